//! The capture thread: it keeps a source open and leaves its newest frame in a slot for one.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant, SystemTime};

use crossbeam_channel::{
    Receiver, RecvTimeoutError, Select, SendTimeoutError, Sender, TryRecvError, bounded,
};

use super::source::{Condition, Description, Fault, Grab, Opener};
use super::timeline::Position;
use crate::footage::buffer::Buffer;

#[derive(Clone, Copy)]
pub(super) struct Patience {
    /// How long a source may be silent between frames.
    pub silence: Duration,
    /// How long it may take over its first frame, or to return from a call at all.
    pub start: Duration,
    /// The pause before it is opened again.
    pub retry: Duration,
}

impl Patience {
    /// Webcams take up to three seconds over their first frame while they set their exposure.
    pub const USUAL: Self = Self {
        silence: Duration::from_secs(2),
        start: Duration::from_secs(6),
        retry: Duration::from_millis(500),
    };
}

#[expect(clippy::large_enum_variant, reason = "a box would allocate for each frame")]
pub(super) enum Parcel {
    /// A frame has begun to come in.
    Arriving,
    Frame(Buffer, Position),
}

pub(super) enum News {
    /// The source is open. Frames may or may not follow.
    Opened(Description),
    /// Frames are being dropped for coming up to this late.
    Late(Duration),
    Fault(Fault),
}

pub(super) struct Worker {
    pub opener: Opener,
    pub patience: Patience,
    pub slot: Sender<Parcel>,
    /// The other end of `slot`, to take back a frame that was not read in time.
    pub unread: Receiver<Parcel>,
    pub spares: Receiver<Buffer>,
    pub news: Sender<News>,
    /// Nothing is sent on it. The thread stops when it is closed.
    pub stop: Receiver<()>,
    pub last: Option<Position>,
}

impl Worker {
    pub fn run(mut self) {
        rehearse(&bounded::<Parcel>(1));
        loop {
            // Camera libraries are known to panic on odd replies from a device.
            let outcome = catch_unwind(AssertUnwindSafe(|| self.serve())).unwrap_or_else(|_| {
                Err(Fault::new(Condition::Failed, "the camera library failed; try another --camera-backend"))
            });
            let Err(fault) = outcome else { return };
            let fatal = fault.condition == Condition::Failed;
            if !fatal {
                // An unread frame may be a loan, which would keep the device open.
                let _ = self.unread.try_recv();
            }
            let _ = self.news.send(News::Fault(fault));
            if fatal || self.stop.recv_timeout(self.patience.retry) != Err(RecvTimeoutError::Timeout) {
                return;
            }
        }
    }

    /// Opens the source and passes on its frames, until it ends or fails, or the thread is stopped.
    fn serve(&mut self) -> Result<(), Fault> {
        let mut source = (self.opener)()?;
        let description = source.describe();
        let _ = self.news.send(News::Opened(description.clone()));
        let mut deadline = Instant::now() + self.patience.start;
        let mut reopened = true;
        let mut is_late = false;
        let mut buffer = Buffer::default();
        while self.stop.try_recv() == Err(TryRecvError::Empty) {
            match source.grab(&mut buffer, &|| drop(self.slot.try_send(Parcel::Arriving)))? {
                Grab::Frame(shot) => {
                    let position =
                        Position::after(self.last, shot, reopened, Instant::now(), SystemTime::now());
                    buffer =
                        self.hand_over(Parcel::Frame(buffer, position), shot.due.unwrap_or(position.arrived));
                    self.last = Some(position);
                    reopened = false;
                    is_late = false;
                    deadline = position.arrived + self.patience.silence;
                }
                Grab::Late(delay) => {
                    if !std::mem::replace(&mut is_late, true) {
                        let _ = self.news.try_send(News::Late(delay));
                    }
                }
                Grab::Nothing if description.reconnects && Instant::now() > deadline => {
                    return Err(stalled(&description));
                }
                Grab::Nothing => {}
                Grab::End => break,
            }
        }
        Ok(())
    }

    /// Leaves `parcel` in the slot, in place of any frame still unread at `due`. Returns a buffer to use next.
    fn hand_over(&self, parcel: Parcel, due: Instant) -> Buffer {
        if let Err(SendTimeoutError::Timeout(parcel)) = self.slot.send_deadline(parcel, due) {
            let displaced = self.unread.try_recv();
            // Only this thread fills the slot, so it is empty now.
            let _ = self.slot.try_send(parcel);
            if let Ok(Parcel::Frame(mut buffer, _)) = displaced {
                buffer.end_loan();
                return buffer;
            }
        }
        self.spares.try_recv().unwrap_or_default()
    }
}

/// Waits once at each end of a slot that nobody else has yet. The first wait of a thread, and the first at each
/// end, allocate, and would otherwise do so in the middle of some round.
pub(super) fn rehearse((sender, receiver): &(Sender<Parcel>, Receiver<Parcel>)) {
    let mut receiving = Select::new();
    let mut sending = Select::new();
    receiving.recv(receiver);
    sending.send(sender);
    let _ = receiving.select_timeout(Duration::ZERO);
    let _ = sender.try_send(Parcel::Arriving);
    let _ = sending.select_timeout(Duration::ZERO);
    let _ = receiver.try_recv();
}

pub(super) fn stalled(source: &Description) -> Fault {
    let remedy = if source.reconnects { "check its cable, or plug it in again" } else { "waiting for more" };
    Fault::new(Condition::Stalled, format!("{} sends no frames; {remedy}", source.name))
}
