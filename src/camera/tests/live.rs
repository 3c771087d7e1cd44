//! The capture thread, with scripted cameras.

use std::io::Cursor;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, bounded};

use super::{PATIENCE, next_frame, next_status, wait_for};
use crate::camera::devices::{busy, unplugged};
use crate::camera::pipe::Pipe;
use crate::camera::worker::{Parcel, Patience, Worker, rehearse};
use crate::camera::{Arrival, Buffer, Capture, Condition, Description, Fault, Grab, Shot, Source};
use crate::footage::buffer::Lender;
use crate::footage::layout::Layout;

const HASTY: Patience = Patience {
    silence: Duration::from_millis(200),
    start: Duration::from_millis(400),
    retry: Duration::from_millis(5),
};

enum Act {
    /// Lend a frame of one pixel of this grey.
    Show(u8),
    /// Do nothing. Once it has been taken, the act before it is complete.
    Pause,
    Unplug,
    /// Block inside the call until the channel closes.
    Hang(Receiver<()>),
}

/// Stands for the device: it is held by each open camera and by each frame on loan.
struct Handle([u8; 256]);

impl Lender for Handle {
    fn bytes(&self, slot: usize) -> &[u8] {
        &self.0[slot..]
    }
}

struct Scripted(Receiver<Act>, Arc<Handle>);

impl Source for Scripted {
    fn describe(&self) -> Description {
        Description { name: "scripted".into(), reconnects: true, ..Description::default() }
    }

    fn grab(&mut self, buffer: &mut Buffer, _arriving: &dyn Fn()) -> Result<Grab, Fault> {
        match self.0.recv_timeout(Duration::from_millis(10)) {
            Ok(Act::Show(grey)) => {
                buffer.lend(self.1.clone(), grey.into(), Layout::packed(1, 1));
                Ok(Grab::Frame(Shot::now()))
            }
            Ok(Act::Unplug) => Err(unplugged("scripted")),
            Ok(Act::Hang(until)) => Ok(until.recv().map_or(Grab::Nothing, |()| Grab::End)),
            Ok(Act::Pause) | Err(RecvTimeoutError::Timeout) => Ok(Grab::Nothing),
            Err(RecvTimeoutError::Disconnected) => Ok(Grab::End),
        }
    }
}

/// A camera that, if `exclusive`, refuses to open while any old handle lives.
fn camera(patience: Patience, exclusive: bool) -> (Sender<Act>, Capture) {
    let (acts, script) = bounded(0);
    let handle = Arc::new(Handle(std::array::from_fn(|grey| grey as u8)));
    let opener = move || match Arc::strong_count(&handle) {
        2.. if exclusive => Err(busy("scripted")),
        _ => Ok(Box::new(Scripted(script.clone(), handle.clone())) as Box<dyn Source>),
    };
    (acts, Capture::with_opener(Arc::new(opener), patience, false).unwrap())
}

const PATIENT: Patience = Patience { silence: PATIENCE, start: PATIENCE, ..HASTY };

/// The next frame's grey, index, and whether it follows a gap.
fn read(capture: &mut Capture) -> (u8, u64, bool) {
    next_frame(capture, |live| (live.frame.picture.luma().row(0)[0], live.frame.index, live.after_gap))
}

/// Shows frames until one is read, which a reopening may take a few tries to allow.
fn recovers(acts: &Sender<Act>, capture: &mut Capture) -> bool {
    wait_for(capture, |arrival| match arrival {
        Arrival::Frame(live) => Some(live.after_gap),
        _ => acts.send_timeout(Act::Show(9), Duration::from_millis(10)).ok().and(None),
    })
}

#[test]
fn after_a_stall_only_the_newest_frame_is_lent_and_never_twice() {
    let (acts, mut capture) = camera(PATIENT, true);
    acts.send(Act::Show(0)).unwrap();
    assert_eq!(read(&mut capture), (0, 0, false));
    assert_eq!(capture.description().unwrap().name, "scripted");
    (1..=6).map(Act::Show).chain([Act::Pause]).for_each(|act| acts.send(act).unwrap());
    assert_eq!(read(&mut capture), (6, 6, false));
    assert_eq!((capture.used(), capture.dropped()), (2, 5));
    for _ in 0..3 {
        assert!(!matches!(capture.next(Duration::ZERO).unwrap(), Arrival::Frame(_)));
    }
}

#[test]
fn the_last_frame_comes_before_the_end() {
    let (acts, mut capture) = camera(PATIENT, true);
    acts.send(Act::Show(7)).unwrap();
    drop(acts);
    assert_eq!(read(&mut capture).0, 7);
    wait_for(&mut capture, |arrival| matches!(arrival, Arrival::End).then_some(()));
}

#[test]
fn an_unplugged_camera_is_released_and_found_again() {
    let (acts, mut capture) = camera(PATIENT, true);
    acts.send(Act::Show(0)).unwrap();
    read(&mut capture);
    // One frame is in use and one is unread when the cable is pulled, and both hold the device.
    [Act::Show(1), Act::Unplug].into_iter().for_each(|act| acts.send(act).unwrap());
    assert!(next_status(&mut capture, Condition::Unplugged).message.contains("cable"));
    assert!(recovers(&acts, &mut capture), "the round must be abandoned");
    next_status(&mut capture, Condition::Ready);
}

#[test]
fn a_silent_camera_is_closed_and_opened_again() {
    let (acts, mut capture) = camera(HASTY, true);
    recovers(&acts, &mut capture);
    // Only a reopening makes a gap out of so short a silence. On a loaded machine it may take a few tries.
    let reopened = (0..20).any(|_| {
        next_status(&mut capture, Condition::Stalled);
        std::thread::sleep(HASTY.silence);
        recovers(&acts, &mut capture)
    });
    assert!(reopened);
}

#[test]
fn a_call_that_never_returns_stops_neither_play_nor_shutdown() {
    let (acts, mut capture) = camera(HASTY, false);
    let (_never, forever) = bounded(0);
    recovers(&acts, &mut capture);
    acts.send(Act::Hang(forever.clone())).unwrap();
    next_status(&mut capture, Condition::Stalled);
    assert!(recovers(&acts, &mut capture));
    acts.send(Act::Hang(forever)).unwrap();
    drop(capture);
}

#[test]
fn a_long_wait_for_a_camera_is_reported_once() {
    let tries = Arc::new(AtomicU64::new(0));
    let counted = tries.clone();
    let opener = move || {
        counted.fetch_add(1, Ordering::Relaxed);
        Err(busy("it"))
    };
    let mut capture = Capture::with_opener(Arc::new(opener), HASTY, false).unwrap();
    assert!(next_status(&mut capture, Condition::Busy).message.contains("another program"));
    wait_for(&mut capture, |arrival| {
        assert!(matches!(arrival, Arrival::Quiet));
        (tries.load(Ordering::Relaxed) > 50).then_some(())
    });
}

/// `count` numbered frames at 1 fps, so slow that none of them is ever overdue.
fn numbered_stream(count: u8, ending: &[u8]) -> Pipe<Cursor<Vec<u8>>> {
    let mut bytes = b"YUV4MPEG2 W32 H32 F1:1 Cmono\n".to_vec();
    (0..count).for_each(|grey| bytes.extend(b"FRAME\n".iter().chain(&[grey; 1024])));
    bytes.extend(ending);
    Pipe::open("the pipe", Cursor::new(bytes), None).unwrap()
}

#[test]
fn a_stream_faster_than_its_rate_loses_nothing_even_before_an_error() {
    for (spin, ending, fails) in [(false, "", false), (true, "FRAME\nhalf", false), (false, "noise\n", true)]
    {
        let mut capture = Capture::start(numbered_stream(100, ending.as_bytes()), spin).unwrap();
        let mut greys = Vec::new();
        let failed = loop {
            match capture.next(PATIENCE) {
                Ok(Arrival::Frame(live)) => greys.push(live.frame.picture.luma().row(31)[31]),
                Ok(Arrival::End) => break false,
                Ok(_) => {}
                Err(_) => break true,
            }
        };
        assert_eq!((greys, failed), ((0..100).collect(), fails), "{ending}");
    }
}

#[test]
fn the_deciding_thread_allocates_for_no_frame() {
    let mut capture = Capture::start(numbered_stream(250, b""), false).unwrap();
    let mut next = || while !matches!(capture.next(PATIENCE), Ok(Arrival::Frame(_))) {};
    let made: Vec<_> = (0..250).map(|_| allocation_counter::measure(&mut next).count_total).collect();
    // Buffers grow on first use, and news of the source and of its rate is made of strings.
    assert!(made[10..].iter().filter(|&&count| count > 0).count() <= 2, "{made:?}");
}

/// How often the capture thread allocates in its whole life, over a stream of so many frames.
fn capture_thread_allocations(frames: u8) -> u64 {
    let ends = bounded(1);
    rehearse(&ends);
    let (slot, parcels) = ends;
    let (returns, spares) = bounded(3);
    (0..2).for_each(|_| returns.send(Buffer::default()).unwrap());
    let (news, _news) = bounded(16);
    let (_running, stop) = bounded(0);
    let stream = Mutex::new(Some(numbered_stream(frames, b"")));
    let opener = Arc::new(move || Ok(Box::new(stream.lock().unwrap().take().unwrap()) as Box<dyn Source>));
    let worker =
        Worker { opener, patience: PATIENT, slot, unread: parcels.clone(), spares, news, stop, last: None };
    let thread = std::thread::spawn(|| allocation_counter::measure(|| worker.run()).count_total);
    let mut received = 0;
    for parcel in parcels {
        if let Parcel::Frame(buffer, _) = parcel {
            received += 1;
            let _ = returns.try_send(buffer);
        }
    }
    assert_eq!(received, frames);
    thread.join().unwrap()
}

#[test]
fn the_capture_thread_allocates_for_no_frame() {
    assert_eq!(capture_thread_allocations(250), capture_thread_allocations(10));
}
