//! A robot that is given frames and decides on poses.

use std::fmt;

use roshambot_core::event::{Command, Round};
use roshambot_core::fair::FairChoice;
use roshambot_core::frame::Frame as ColourFrame;
use roshambot_core::pipeline::Pipeline;
use roshambot_core::round::{Phase, Plan};
use roshambot_core::rules::Mode;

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
        let mut robot = Self { pipeline: Pipeline::new(&models, tuning), fair };
        robot.replan(|_| {});
        Ok(robot)
    }

    /// Takes the next [`ColourFrame`] or grey [`Frame`](crate::Frame), whose time must not be before the last
    /// one's. It allocates only when the picture's size changes.
    pub fn watch<'a>(&mut self, frame: impl Into<ColourFrame<'a>>) -> Update {
        self.step(frame.into(), |_| {})
    }

    /// Like [`watch`](Self::watch), but shows the pose on `hand` the moment that it is decided, before the
    /// work that can wait.
    ///
    /// The second value is what the hand returned. The frame counts even if the hand failed.
    #[cfg(feature = "hands")]
    pub fn play<'a>(
        &mut self,
        frame: impl Into<ColourFrame<'a>>,
        hand: &mut dyn roshambot_hands::RobotHand,
    ) -> (Update, std::io::Result<()>) {
        let mut shown = Ok(());
        let update = self.step(frame.into(), |command| shown = hand.show(command.pose));
        (update, shown)
    }

    /// Judges a round that is still open when the frames end, and starts afresh.
    pub fn finish(&mut self) -> Option<Round> {
        let round = self.pipeline.finish();
        self.replan(|fair| _ = fair.follow(round, None, Phase::Idle));
        self.pipeline.reset();
        round
    }

    /// Abandons the round in progress and forgets all frames, as after a gap in the stream.
    pub fn reset(&mut self) {
        self.pipeline.reset();
        self.replan(|fair| _ = fair.abandon());
    }

    /// [`Robot::play`], for a binding that has no `RobotHand`: `send` gets the command the moment that it is decided.
    #[doc(hidden)]
    pub fn step(&mut self, frame: ColourFrame<'_>, send: impl FnMut(&Command)) -> Update {
        let step = self.pipeline.step(frame, send);
        self.replan(|fair| _ = fair.follow(step.round, step.command, step.progress.phase));
        Update::of(&step)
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
