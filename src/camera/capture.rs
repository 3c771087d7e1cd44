//! The deciding thread's end of the capture thread.

use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Context;
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, TryRecvError, bounded};

use super::args::CameraArgs;
use super::buffer::Buffer;
use super::health::{Condition, Health, RateMeter};
use super::source::{Description, Fault, Source};
use super::timeline::Place;
use super::worker::{News, Opener, Parcel, Patience, Worker, rehearse, stalled};
use crate::picture::Frame;

/// One being filled, one in the slot and one in use.
const BUFFERS: usize = 3;

/// How long to stay awake for a frame that has begun to arrive. A pipe moves 1920x1080 in less.
const ARRIVAL_SPIN: Duration = Duration::from_millis(5);

/// From 400 fps up, a core that sleeps between frames runs each one about a third slower.
const FAST_FRAME: Duration = Duration::from_micros(2500);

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
    /// The camera reconnected or the computer slept since the last frame: abandon the round.
    pub after_gap: bool,
}

pub(crate) enum Arrival<'a> {
    Frame(LiveFrame<'a>),
    /// The camera's health has changed. The same news never comes twice in a row.
    Health(Health),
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
    fn spawn(opener: &Opener, patience: Patience, last: Option<Place>) -> anyhow::Result<Self> {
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
    last: Option<Place>,
    /// While frames come fast: when the next is overdue.
    overdue: Option<Instant>,
    used: u64,
    /// The source that is open, and when it last showed life.
    source: Option<(Description, Instant)>,
    meter: RateMeter,
    health: Health,
    /// Frames are coming, and there is something new to say about them.
    has_report: bool,
    /// News that was read while a frame was being lent.
    untold: Option<Health>,
    /// A final fault, held back until the frames before it have been lent.
    failure: Option<Fault>,
}

impl Capture {
    /// Returns at once. A camera that is missing or busy is reported and waited for.
    pub fn open(args: &CameraArgs) -> anyhow::Result<Self> {
        Self::with_opener(args.opener()?, Patience::USUAL, args.spin)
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
            overdue: None,
            used: 0,
            source: None,
            meter: RateMeter::default(),
            health: Health::default(),
            has_report: false,
            untold: None,
            failure: None,
        })
    }

    /// Waits up to `timeout` for the newest frame. News of a fault can be as late as that, so keep it short.
    /// It allocates only when the health changes. An error is final.
    pub fn next(&mut self, timeout: Duration) -> anyhow::Result<Arrival<'_>> {
        if let Some(mut buffer) = self.lent.take() {
            buffer.end_loan();
            let _ = self.link.spares.try_send(buffer);
        }
        if let Some(health) = self.untold.take().or_else(|| self.read_news()) {
            return Ok(Arrival::Health(health));
        }
        match self.receive(Instant::now() + timeout) {
            Ok((buffer, place)) => self.lend(buffer, place),
            Err(RecvTimeoutError::Timeout) => Ok(self.watch()?.map_or(Arrival::Quiet, Arrival::Health)),
            Err(RecvTimeoutError::Disconnected) => match (self.read_news(), &self.failure) {
                (Some(health), _) => Ok(Arrival::Health(health)),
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

    /// Frames up to the last one lent that reached the computer, used or not.
    pub fn delivered(&self) -> u64 {
        self.last.map_or(0, |last| last.delivered + 1)
    }

    /// The source, while it is open.
    pub fn description(&self) -> Option<&Description> {
        self.source.as_ref().map(|(description, _)| description)
    }

    fn receive(&self, deadline: Instant) -> Result<(Buffer, Place), RecvTimeoutError> {
        let mut awake_until = self.spin.then_some(deadline).or(self.overdue);
        loop {
            let parcel = match self.link.slot.try_recv() {
                Ok(parcel) => parcel,
                Err(TryRecvError::Empty) if awake_until.is_some_and(|until| Instant::now() < until) => {
                    thread::yield_now();
                    continue;
                }
                Err(_) => self.link.slot.recv_deadline(deadline)?,
            };
            match parcel {
                Parcel::Frame(buffer, place) => return Ok((buffer, place)),
                Parcel::Arriving if self.has_spare_core => {
                    awake_until = awake_until.max(Some(Instant::now() + ARRIVAL_SPIN));
                }
                Parcel::Arriving => {}
            }
        }
    }

    fn lend(&mut self, buffer: Buffer, place: Place) -> anyhow::Result<Arrival<'_>> {
        // A first frame can end the wait before the news that its source is open has been read.
        while self.source.is_none()
            && let Some(health) = self.read_news()
        {
            self.untold = Some(health);
        }
        let after_gap = self.last.is_some_and(|last| last.gaps != place.gaps);
        if after_gap || !self.health.condition.is_working() {
            (self.meter, self.has_report) = (RateMeter::default(), true);
        }
        if let Some((source, alive)) = &mut self.source {
            *alive = place.arrived;
            self.has_report |= self.meter.count(place.delivered, place.arrived, source.granted_fps);
        }
        let fast = self.has_spare_core && self.last.is_some_and(|last| place.time - last.time <= FAST_FRAME);
        self.overdue = fast.then(|| place.arrived + 2 * FAST_FRAME);
        self.last = Some(place);
        self.used += 1;
        let picture = self.lent.insert(buffer).view().context("the camera sent a frame that is too short")?;
        let Place { index, time, captured, driver_stamped, arrived, .. } = place;
        let frame = Frame { picture, index, time };
        Ok(Arrival::Frame(LiveFrame { frame, captured, driver_stamped, arrived, after_gap }))
    }

    fn read_news(&mut self) -> Option<Health> {
        while let Ok(news) = self.link.news.try_recv() {
            match news {
                News::Opened(description) => self.source = Some((description, Instant::now())),
                News::Fault(fault) if fault.condition == Condition::Failed => self.failure = Some(fault),
                News::Fault(fault) => {
                    (self.source, self.has_report) = (None, false);
                    if let Some(health) = self.change_to(fault.into()) {
                        return Some(health);
                    }
                }
            }
        }
        let (source, _) = self.source.as_ref().filter(|_| self.has_report)?;
        self.has_report = false;
        self.change_to(Health::working(source, self.meter.fps, self.meter.slow))
    }

    /// Notices a source that has gone silent inside a call, which the capture thread cannot.
    fn watch(&mut self) -> anyhow::Result<Option<Health>> {
        let news = self.read_news();
        let (None, Some((source, alive))) = (&news, &self.source) else { return Ok(news) };
        let allowed =
            if self.health.condition.is_working() { self.patience.silence } else { self.patience.start };
        if alive.elapsed() < allowed || !self.link.slot.is_empty() {
            return Ok(None);
        }
        let health = (self.health.condition != Condition::Stalled).then(|| stalled(source).into());
        if source.reconnects && alive.elapsed() > self.patience.start + self.patience.silence {
            // The old thread ends, and closes the device, if its call ever returns.
            self.link = Link::spawn(&self.opener, self.patience, self.last)?;
            self.source = None;
        }
        Ok(health.and_then(|health| self.change_to(health)))
    }

    fn change_to(&mut self, health: Health) -> Option<Health> {
        (health != self.health).then(|| {
            self.health = health.clone();
            health
        })
    }
}

impl Drop for Capture {
    fn drop(&mut self) {
        (self.link.stop, self.lent) = (None, None);
        while self.read_news().is_some() {}
        if self.description().is_some_and(|source| source.reconnects) {
            let deadline = Instant::now() + CLOSING;
            while self.link.slot.recv_deadline(deadline).is_ok() {}
        }
    }
}
