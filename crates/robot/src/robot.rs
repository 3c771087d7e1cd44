//! A robot that is given frames and decides on poses.

use std::fmt;
use std::time::Duration;

use roshambot_core::event::{Command, Round};
use roshambot_core::fair::FairChoice;
use roshambot_core::frame::Frame as ColourFrame;
use roshambot_core::pipeline::Pipeline;
use roshambot_core::round::{Phase, Plan, WristTiming};
use roshambot_core::rules::{Mode, Wrist};

use crate::error::Error;
use crate::options::Options;
use crate::update::Update;

/// Watches frames and decides on poses. It owns no camera, clock or thread, so the same frames always give
/// the same commands.
///
/// ```
/// # use roshambot_robot as roshambot;
/// use roshambot::{Frame, GreyView, Options, Robot, Timestamp};
///
/// let mut robot = Robot::new(&Options::default())?;
/// let pixels = vec![128; 640 * 480];
/// for index in 0..10 {
///     let picture = GreyView::new(&pixels, 640, 480).expect("there is a byte for each pixel");
///     let time = Timestamp::from_millis(index as f64 * 1000.0 / 120.0);
///     let update = robot.watch(Frame { picture, index, time });
///     assert_eq!(update.round, None, "a blank wall throws nothing");
/// }
/// # Ok::<(), roshambot::Error>(())
/// ```
pub struct Robot {
    pipeline: Pipeline,
    fair: Option<FairChoice>,
    wrist_travel: Option<Duration>,
    camera_delay: Duration,
    /// Where the wrist was last told to go. It outlasts a reset, so that the next frame lowers it.
    wrist: Wrist,
}

impl Robot {
    /// Loads the networks.
    ///
    /// # Errors
    ///
    /// If an option is out of range, or the networks in [`Options::models`] cannot be used.
    pub fn new(options: &Options) -> Result<Self, Error> {
        let tuning = options.tuning().map_err(Error)?;
        let models = crate::models::load(options.models.as_deref()).map_err(Error)?;
        let seed = options.seed.unwrap_or_else(|| fastrand::u64(..));
        let fair = (options.mode == Mode::Fair).then(|| FairChoice::new(seed));
        let Options { wrist_travel, camera_delay, .. } = *options;
        let pipeline = Pipeline::new(&models, tuning);
        let mut robot = Self { pipeline, fair, wrist_travel, camera_delay, wrist: Wrist::Down };
        robot.replan(|_| {});
        Ok(robot)
    }

    /// Takes the next [`ColourFrame`] or grey [`Frame`](crate::Frame), whose time must not be before the last
    /// one's. It allocates only when the picture's size changes.
    pub fn watch<'a>(&mut self, frame: impl Into<ColourFrame<'a>>) -> Update {
        self.step(frame.into(), self.wrist_travel, |_| {})
    }

    /// Like [`watch`](Self::watch), but shows the pose on `hand` the moment that it is decided, before the
    /// work that can wait, and then moves its wrist.
    ///
    /// The second value is what the hand returned. The frame counts even if the hand failed.
    #[cfg(feature = "hands")]
    pub fn play<'a>(
        &mut self,
        frame: impl Into<ColourFrame<'a>>,
        hand: &mut dyn roshambot_hands::RobotHand,
    ) -> (Update, std::io::Result<()>) {
        let mut shown = Ok(());
        let wrist_travel = hand.wrist_travel().or(self.wrist_travel);
        let update = self.step(frame.into(), wrist_travel, |command| shown = hand.show(command.pose));
        (update, shown.and(update.wrist.map_or(Ok(()), |to| hand.move_wrist(to))))
    }

    /// Judges a round that is still open when the frames end, and starts afresh.
    pub fn finish(&mut self) -> Option<Round> {
        let round = self.pipeline.finish().round;
        self.replan(|fair| _ = fair.follow(round, None, Phase::Idle));
        self.pipeline.reset();
        round
    }

    /// Abandons the round in progress and forgets all frames, as after a gap in the stream.
    pub fn reset(&mut self) {
        self.pipeline.reset();
        self.replan(|fair| _ = fair.abandon());
    }

    /// `send` gets the command the moment that it is decided.
    fn step(
        &mut self,
        frame: ColourFrame<'_>,
        wrist_travel: Option<Duration>,
        send: impl FnMut(&Command),
    ) -> Update {
        let millis = |span: Duration| span.as_millis() as f32;
        let camera_ms = millis(self.camera_delay);
        self.pipeline
            .set_wrist(wrist_travel.map(|travel| WristTiming { travel_ms: millis(travel), camera_ms }));
        let step = self.pipeline.step(frame, send);
        self.replan(|fair| _ = fair.follow(step.round, step.command, step.progress.phase));
        let before = std::mem::replace(&mut self.wrist, step.progress.wrist);
        Update::of(&step, Some(self.wrist).filter(|&to| to != before))
    }

    /// In fair mode, lets the choice hear `news` and plays what comes of it.
    fn replan(&mut self, news: impl FnOnce(&mut FairChoice)) {
        let Some(fair) = &mut self.fair else { return };
        news(fair);
        self.pipeline.set_plan(Plan::Show(fair.shape()));
    }
}

impl fmt::Debug for Robot {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Robot").finish_non_exhaustive()
    }
}
