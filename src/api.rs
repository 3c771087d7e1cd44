//! The public API: a robot that is given frames and decides on poses.

pub(crate) mod camera;
pub(crate) mod frame;
pub(crate) mod serial_hand;
pub(crate) mod vision;

use std::path::PathBuf;
use std::{fmt, io};

use roshambot_core::event::{Command, Round};
use roshambot_core::fair::FairChoice;
use roshambot_core::frame::Frame as ColourFrame;
use roshambot_core::pipeline::Pipeline;
use roshambot_core::round::{Phase, Plan};
use roshambot_core::rules::Mode;
use roshambot_core::tuning::Tuning;
use roshambot_hands::RobotHand;

/// Why a part could not be made or opened. It displays the cause and the remedy.
#[derive(Debug, thiserror::Error)]
#[error("{0:#}")]
pub struct Error(anyhow::Error);

/// How a [`Robot`] plays. Start from the default, and change the fields that you need.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Options {
    /// When it moves, and what it chooses from.
    pub mode: Mode,
    /// From 0 (commit as early as possible) to 1 (commit only when sure).
    pub certainty: f32,
    /// Where hands count: left, top, right and bottom, in fractions of the picture from 0 to 1.
    pub play_area: [f32; 4],
    /// The stroke on which players usually throw, from 2 to 6. Other counts are answered too.
    pub strokes: u8,
    /// Whether players first pump to a fist that they hold ("saisho wa guu"), which is no throw.
    pub lead_in: bool,
    /// A folder with `finder.onnx`, `reader.onnx` and optionally `forecaster.onnx`, in place of the built-in networks.
    pub models: Option<PathBuf>,
    /// The seed of [`Mode::Fair`]'s choices; `None` draws one at random.
    pub seed: Option<u64>,
}

impl Default for Options {
    fn default() -> Self {
        let Tuning { mode, certainty, play_area, strokes, lead_in } = Tuning::default();
        Self { mode, certainty, play_area: play_area.edges(), strokes, lead_in, models: None, seed: None }
    }
}

impl Options {
    fn tuning(&self) -> anyhow::Result<Tuning> {
        let tuning = Tuning { mode: self.mode, lead_in: self.lead_in, ..Tuning::default() };
        Ok(tuning
            .with_certainty(self.certainty)?
            .with_play_area(self.play_area)?
            .with_strokes(self.strokes)?)
    }
}

/// What a frame led to. If it has both, the round ended before the command.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Update {
    /// A round that has just been judged.
    pub round: Option<Round>,
    /// A pose that the hand should take now.
    pub command: Option<Command>,
}

/// Watches frames and decides on poses. It owns no camera, clock or thread, so the same frames always give
/// the same commands.
///
/// ```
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
    pub fn play<'a>(
        &mut self,
        frame: impl Into<ColourFrame<'a>>,
        hand: &mut dyn RobotHand,
    ) -> (Update, io::Result<()>) {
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

    fn step(&mut self, frame: ColourFrame<'_>, send: impl FnMut(&Command)) -> Update {
        let step = self.pipeline.step(frame, send);
        self.replan(|fair| _ = fair.follow(step.round, step.command, step.progress.phase));
        Update { round: step.round, command: step.command }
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
