//! The deciding thread's end of the capture thread.

use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Context;
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, TryRecvError, bounded};

use super::args::CameraArgs;
use super::backend;
use super::source::{Condition, Description, Fault, Opener, Source};
use super::status::{CameraStatus, LightMeter, RateMeter};
use super::timeline::Position;
use super::worker::{News, Parcel, Patience, Worker, rehearse, stalled};
use crate::delays::Receipt;
use crate::footage::buffer::Buffer;
use roshambot_core::frame::Frame;

/// One being filled, one in the slot and one in use.
const BUFFERS: usize = 3;

/// How long to stay awake for a frame that has begun to arrive. A pipe moves 1920x1080 in less.
const ARRIVAL_SPIN: Duration = Duration::from_millis(5);

/// From 400 fps up, a core that sleeps between frames runs each one about a third slower.
const FAST_FRAME: Duration = Duration::from_micros(2500);

/// Longer than the networks take to warm up, and than most frames are early or late.
const WAKE_EARLY: Duration = Duration::from_micros(1500);

/// How long a device gets to close and restore its controls. It polls ten times a second.
const CLOSING: Duration = Duration::from_millis(300);

/// The newest frame of a live source.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LiveFrame<'a> {
    pub frame: Frame<'a>,
    pub captured: Instant,
    /// Whether `captured` is the driver's stamp. If not, the time before it was read is unknown.
    pub driver_stamped: bool,
    /// When the capture thread had the frame ready.
    pub arrived: Instant,
    /// Since the last frame the camera reconnected, stalled or changed its picture, or the computer slept:
    /// abandon the round.
    pub after_gap: bool,
    /// The source, with its first frame and after each gap, when it may be another or in another mode.
    pub new_source: Option<&'a Description>,
}

impl LiveFrame<'_> {
    pub fn receipt(&self) -> Receipt {
        Receipt { captured: self.captured, driver_stamped: self.driver_stamped, arrived: self.arrived }
    }
}

pub(crate) enum Arrival<'a> {
    Frame(LiveFrame<'a>),
    /// The camera's status has changed. The same news never comes twice in a row.
    Status(CameraStatus),
    /// Nothing happened before the time-out.
    Quiet,
    /// The source has ended, and its last frame has been lent.
    End,
}

/// The channels to one capture thread. Dropping them stops it.
struct Link {
    slot: Receiver<Parcel>,
    spares: Sender<Buffer>,
    news: Receiver<News>,
    stop: Option<Sender<()>>,
}

impl Link {
    fn spawn(opener: &Opener, patience: Patience, last: Option<Position>) -> anyhow::Result<Self> {
        let ends = bounded(1);
        rehearse(&ends);
        let (slot, unread) = ends;
        let (spare_sender, spares) = bounded(BUFFERS);
        let (news, news_receiver) = bounded(16);
        let (stop_sender, stop) = bounded(0);
        for _ in 1..BUFFERS {
            let _ = spare_sender.try_send(Buffer::default());
        }
        let link =
            Self { slot: unread.clone(), spares: spare_sender, news: news_receiver, stop: Some(stop_sender) };
        let worker = Worker { opener: opener.clone(), patience, slot, unread, spares, news, stop, last };
        let thread = thread::Builder::new().name("capture".into());
        thread.spawn(|| worker.run()).context("cannot start the capture thread")?;
        Ok(link)
    }
}

/// A live source on its own thread. Frames that are not read in time are dropped and counted, never queued.
pub(crate) struct Capture {
    opener: Opener,
    patience: Patience,
    link: Link,
    spin: bool,
    /// On a single core, staying awake would only hold up the capture thread.
    has_spare_core: bool,
    lent: Option<Buffer>,
    last: Option<Position>,
    /// Of the last frame lent.
    size: Option<(usize, usize)>,
    /// While frames come fast: when the next is overdue.
    overdue: Option<Instant>,
    /// While they come slower: when the next is due.
    due: Option<Instant>,
    used: u64,
    /// The source that is open, and when it last showed life.
    source: Option<(Description, Instant)>,
    meter: RateMeter,
    light: LightMeter,
    status: CameraStatus,
    /// Frames are coming, and there is something new to say about them.
    has_report: bool,
    /// News that was read while a frame was being lent.
    untold: Option<CameraStatus>,
    /// A final fault, held back until the frames before it have been lent.
    failure: Option<Fault>,
}

impl Capture {
    /// Returns at once. A camera that is missing or busy is reported and waited for.
    pub fn open(args: &CameraArgs) -> anyhow::Result<Self> {
        Self::with_opener(backend::opener(args)?, Patience::USUAL, args.spin)
    }

    /// Runs a source that is open already. Its first fault is final. With `spin`, `next` never sleeps.
    pub fn start(source: impl Source + Send + 'static, spin: bool) -> anyhow::Result<Self> {
        let source = Mutex::new(Some(source));
        let opener = move || match source.lock().ok().and_then(|mut source| source.take()) {
            Some(source) => Ok(Box::new(source) as Box<dyn Source>),
            None => Err(Fault::new(Condition::Failed, "the camera has stopped")),
        };
        Self::with_opener(Arc::new(opener), Patience::USUAL, spin)
    }

    pub(super) fn with_opener(opener: Opener, patience: Patience, spin: bool) -> anyhow::Result<Self> {
        Ok(Self {
            link: Link::spawn(&opener, patience, None)?,
            opener,
            patience,
            spin,
            has_spare_core: thread::available_parallelism().is_ok_and(|cores| cores.get() > 1),
            lent: None,
            last: None,
            size: None,
            overdue: None,
            due: None,
            used: 0,
            source: None,
            meter: RateMeter::default(),
            light: LightMeter::default(),
            status: CameraStatus::default(),
            has_report: false,
            untold: None,
            failure: None,
        })
    }

    /// Waits up to `timeout` for the newest frame. News of a fault can be as late as that, so keep it short.
    /// It allocates only when the status changes. An error is final.
    pub fn next(&mut self, timeout: Duration) -> anyhow::Result<Arrival<'_>> {
        self.due = None;
        self.next_warmed(timeout, &mut || {})
    }

    /// As [`Self::next`], but wakes just before a frame is due. While awake it keeps calling `warm_up`, which
    /// must be brief.
    pub fn next_warmed(
        &mut self,
        timeout: Duration,
        warm_up: &mut dyn FnMut(),
    ) -> anyhow::Result<Arrival<'_>> {
        if let Some(mut buffer) = self.lent.take() {
            // Only now, when the frame's move has gone out.
            if let Some((picture, last)) = buffer.view().zip(self.last) {
                self.has_report |= self.light.follow(picture.luma(), last.time);
            }
            buffer.end_loan();
            let _ = self.link.spares.try_send(buffer);
        }
        if let Some(status) = self.untold.take().or_else(|| self.read_news()) {
            return Ok(Arrival::Status(status));
        }
        match self.receive(Instant::now() + timeout, warm_up) {
            Ok((buffer, position)) => self.lend(buffer, position),
            Err(RecvTimeoutError::Timeout) => Ok(self.watch()?.map_or(Arrival::Quiet, Arrival::Status)),
            Err(RecvTimeoutError::Disconnected) => match (self.read_news(), &self.failure) {
                (Some(status), _) => Ok(Arrival::Status(status)),
                (None, Some(fault)) => Err(fault.clone().into()),
                (None, None) => Ok(Arrival::End),
            },
        }
    }

    /// Frames lent so far.
    pub fn used(&self) -> u64 {
        self.used
    }

    /// Frames up to the last one lent that were never lent.
    pub fn dropped(&self) -> u64 {
        self.last.map_or(0, |last| last.index + 1 - self.used)
    }

    /// Those of the dropped frames that came too late after a stall.
    pub fn late(&self) -> u64 {
        self.last.map_or(0, |last| last.late)
    }

    /// Frames up to the last one lent that reached the computer, used or not.
    pub fn delivered(&self) -> u64 {
        self.last.map_or(0, |last| last.delivered + 1)
    }

    /// The source, while it is open.
    pub fn description(&self) -> Option<&Description> {
        self.source.as_ref().map(|(description, _)| description)
    }

    fn receive(
        &self,
        deadline: Instant,
        warm_up: &mut dyn FnMut(),
    ) -> Result<(Buffer, Position), RecvTimeoutError> {
        let mut awake_until = self.spin.then_some(deadline).or(self.overdue);
        let mut wake = self.due.and_then(|due| due.checked_sub(WAKE_EARLY));
        loop {
            let now = Instant::now();
            let parcel = match self.link.slot.try_recv() {
                Ok(parcel) => parcel,
                Err(TryRecvError::Empty) if wake.take_if(|wake| *wake <= now).is_some() => {
                    awake_until = awake_until.max(Some(now + 2 * WAKE_EARLY));
                    continue;
                }
                Err(TryRecvError::Empty) if awake_until.is_some_and(|until| now < until) => {
                    warm_up();
                    thread::yield_now();
                    continue;
                }
                Err(_) => {
                    match self.link.slot.recv_deadline(wake.map_or(deadline, |wake| wake.min(deadline))) {
                        Err(RecvTimeoutError::Timeout) if Instant::now() < deadline => continue,
                        parcel => parcel?,
                    }
                }
            };
            match parcel {
                Parcel::Frame(buffer, position) => return Ok((buffer, position)),
                Parcel::Arriving if self.has_spare_core => {
                    awake_until = awake_until.max(Some(Instant::now() + ARRIVAL_SPIN));
                }
                Parcel::Arriving => {}
            }
        }
    }

    fn lend(&mut self, buffer: Buffer, position: Position) -> anyhow::Result<Arrival<'_>> {
        // A first frame can end the wait before the news that its source is open has been read.
        while self.source.is_none()
            && let Some(status) = self.read_news()
        {
            self.untold = Some(status);
        }
        let size = buffer.view().map(|picture| (picture.width(), picture.height()));
        let is_resized = std::mem::replace(&mut self.size, size).is_some_and(|last| Some(last) != size);
        if let Some(((source, _), size)) = self.source.as_mut().zip(size).filter(|_| is_resized) {
            (source.width, source.height) = size;
        }
        let after_gap = is_resized || self.last.is_some_and(|last| last.gaps != position.gaps);
        if after_gap || !self.status.condition.is_working() {
            self.meter = RateMeter::default();
            self.has_report = true;
        }
        if let Some((source, alive)) = &mut self.source {
            *alive = position.arrived;
            self.has_report |= self.meter.count(position.delivered, position.arrived, source.granted_fps);
        }
        let interval = self.last.filter(|_| self.has_spare_core).map(|last| position.time - last.time);
        let fast = interval.filter(|&one| one <= FAST_FRAME);
        let slow = interval.filter(|&one| one > FAST_FRAME);
        self.overdue = fast.map(|_| position.arrived + 2 * FAST_FRAME);
        self.due = slow.and_then(|interval| position.arrived.checked_add(interval));
        self.last = Some(position);
        self.used += 1;
        let picture = self.lent.insert(buffer).view().context("the camera sent a frame that is too short")?;
        let Position { index, time, captured, driver_stamped, arrived, .. } = position;
        let frame = Frame { picture, index, time };
        let new_source =
            self.source.as_ref().map(|(source, _)| source).filter(|_| after_gap || self.used == 1);
        Ok(Arrival::Frame(LiveFrame { frame, captured, driver_stamped, arrived, after_gap, new_source }))
    }

    fn read_news(&mut self) -> Option<CameraStatus> {
        while let Ok(news) = self.link.news.try_recv() {
            match news {
                News::Opened(description) => self.source = Some((description, Instant::now())),
                News::Late(delay) => {
                    let Some((source, alive)) = &mut self.source else { continue };
                    *alive = Instant::now();
                    self.has_report = false;
                    let late = CameraStatus::late(source, delay);
                    if let Some(status) = self.change_to(late) {
                        return Some(status);
                    }
                }
                News::Fault(fault) if fault.condition == Condition::Failed => self.failure = Some(fault),
                News::Fault(fault) => {
                    self.source = None;
                    self.has_report = false;
                    if let Some(status) = self.change_to(fault.into()) {
                        return Some(status);
                    }
                }
            }
        }
        let (source, _) = self.source.as_ref().filter(|_| self.has_report)?;
        self.has_report = false;
        self.change_to(match self.light.is_dark {
            true => CameraStatus::dark(source),
            false => CameraStatus::working(source, self.meter.fps, self.meter.slow),
        })
    }

    /// Notices a source that has gone silent inside a call, which the capture thread cannot.
    fn watch(&mut self) -> anyhow::Result<Option<CameraStatus>> {
        let news = self.read_news();
        let (None, Some((source, alive))) = (&news, &self.source) else { return Ok(news) };
        let allowed =
            if self.status.condition.is_working() { self.patience.silence } else { self.patience.start };
        if alive.elapsed() < allowed || !self.link.slot.is_empty() {
            return Ok(None);
        }
        let status = (self.status.condition != Condition::Stalled).then(|| stalled(source).into());
        if source.reconnects && alive.elapsed() > self.patience.start + self.patience.silence {
            // The old thread ends, and closes the device, if its call ever returns.
            self.link = Link::spawn(&self.opener, self.patience, self.last)?;
            self.source = None;
        }
        Ok(status.and_then(|status| self.change_to(status)))
    }

    fn change_to(&mut self, status: CameraStatus) -> Option<CameraStatus> {
        (status != self.status).then(|| {
            self.status = status.clone();
            status
        })
    }
}

impl Drop for Capture {
    fn drop(&mut self) {
        self.link.stop = None;
        self.lent = None;
        while self.read_news().is_some() {}
        if self.description().is_some_and(|source| source.reconnects) {
            let deadline = Instant::now() + CLOSING;
            while self.link.slot.recv_deadline(deadline).is_ok() {}
        }
    }
}
