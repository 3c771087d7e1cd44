//! The public API: a robot that is given frames and decides on poses.

use std::path::PathBuf;
use std::{fmt, io};

use crate::event::{Command, Round};
use crate::game::decision::{Phase, Plan};
use crate::game::fair::FairPlayer;
use crate::game::rules::Mode;
use crate::hand::RobotHand;
use crate::picture::{Frame, Rect};
use crate::pipeline::{Pipeline, Tuning};
use crate::vision::Models;

/// Why a [`Robot`] could not be made. It displays the cause and the remedy.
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
    /// Where hands count: left, top, right and bottom, in shares of the picture from 0 to 1.
    pub play_area: [f32; 4],
    /// The stroke on which players usually throw, from 2 to 6.
    pub strokes: u8,
    /// A folder with `finder.onnx` and `reader.onnx`, in place of the built-in networks.
    pub models: Option<PathBuf>,
    /// The seed of [`Mode::Fair`]'s choices; `None` draws one at random.
    pub seed: Option<u64>,
}

impl Default for Options {
    fn default() -> Self {
        let Tuning { mode, certainty, play_area: Rect { x0, y0, x1, y1 }, strokes } = Tuning::default();
        Self { mode, certainty, play_area: [x0, y0, x1, y1], strokes, models: None, seed: None }
    }
}

impl Options {
    fn tuning(&self) -> anyhow::Result<Tuning> {
        let Self { mode, certainty, play_area: area @ [x0, y0, x1, y1], strokes, .. } = *self;
        let is_share = |value: &f32| (0.0..=1.0).contains(value);
        anyhow::ensure!(is_share(&certainty), "certainty is {certainty}, but must be from 0 to 1");
        anyhow::ensure!((2..=6).contains(&strokes), "strokes is {strokes}, but must be from 2 to 6");
        anyhow::ensure!(
            area.iter().all(is_share) && x0 < x1 && y0 < y1,
            "play_area is {area:?}, but must be left, top, right and bottom in shares from 0 to 1"
        );
        Ok(Tuning { mode, certainty, play_area: Rect { x0, y0, x1, y1 }, strokes })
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
    fair: Option<FairPlayer>,
    /// Whether the fair player's choice has been shown, and so is no secret.
    has_shown: bool,
}

impl Robot {
    /// Loads the networks.
    ///
    /// # Errors
    ///
    /// If an option is out of range, or the networks in [`Options::models`] cannot be used.
    pub fn new(options: &Options) -> Result<Self, Error> {
        let tuning = options.tuning().map_err(Error)?;
        let models = Models::load(options.models.as_deref()).map_err(Error)?;
        let seed = options.seed.unwrap_or_else(|| fastrand::u64(..));
        let fair = (options.mode == Mode::Fair).then(|| FairPlayer::new(seed));
        let mut robot = Self { pipeline: Pipeline::new(&models, tuning), fair, has_shown: false };
        robot.choose(None);
        Ok(robot)
    }

    /// Takes the next frame, whose time must not be before the last one's. It allocates only when the
    /// picture's size changes.
    pub fn watch(&mut self, frame: Frame<'_>) -> Update {
        self.step(frame, |_| {})
    }

    /// Like [`watch`](Self::watch), but shows the pose on `hand` the moment that it is decided, before the
    /// work that can wait.
    ///
    /// The second value is what the hand returned. The frame counts even if the hand failed.
    pub fn play(&mut self, frame: Frame<'_>, hand: &mut dyn RobotHand) -> (Update, io::Result<()>) {
        let mut shown = Ok(());
        let update = self.step(frame, |command| shown = hand.show(command.pose));
        (update, shown)
    }

    /// Judges a round that is still open when the frames end, and starts afresh.
    pub fn finish(&mut self) -> Option<Round> {
        let round = self.pipeline.finish();
        self.pipeline.reset();
        self.choose(round);
        round
    }

    /// Abandons the round in progress and forgets all frames, as after a gap in the stream.
    pub fn reset(&mut self) {
        self.pipeline.reset();
        self.choose(None);
    }

    fn step(&mut self, frame: Frame<'_>, send: impl FnOnce(&Command)) -> Update {
        let step = self.pipeline.step(frame, send);
        if step.round.is_some() || (self.has_shown && step.progress.phase == Phase::Idle) {
            self.choose(step.round);
        }
        self.has_shown |= step.command.is_some_and(|command| command.pose.shape().is_some());
        Update { round: step.round, command: step.command }
    }

    /// In fair mode, learns from `round` and chooses the next shape.
    fn choose(&mut self, round: Option<Round>) {
        self.has_shown = false;
        let Some(fair) = &mut self.fair else { return };
        if let Some((own, opponent)) = round.and_then(|round| round.robot.shape().zip(round.human.shape())) {
            fair.observe(own, opponent);
        }
        self.pipeline.set_plan(Plan::Show(fair.choose()));
    }
}

impl fmt::Debug for Robot {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Robot").finish_non_exhaustive()
    }
}
