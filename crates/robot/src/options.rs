//! What a robot is made with.

use std::path::PathBuf;
use std::time::Duration;

use roshambot_core::rules::Mode;
use roshambot_core::tuning::Tuning;

/// How a [`Robot`](crate::Robot) plays. Start from the default, and change the fields that you need.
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
    /// How long a wrist takes one way, for [`Update::wrist`](crate::Update::wrist). `Robot::play` asks its hand first.
    pub wrist_travel: Option<Duration>,
    /// From a moment in the scene until its frame is given; the wrist is sent this much earlier. The default is a
    /// webcam's 50 ms.
    pub camera_delay: Duration,
    /// A folder with `finder.onnx`, `reader.onnx` and optionally `forecaster.onnx`, in place of the built-in networks.
    pub models: Option<PathBuf>,
    /// The seed of [`Mode::Fair`]'s choices; `None` draws one at random.
    pub seed: Option<u64>,
}

impl Default for Options {
    fn default() -> Self {
        let Tuning { mode, certainty, play_area, strokes, lead_in } = Tuning::default();
        Self {
            mode,
            certainty,
            play_area: play_area.edges(),
            strokes,
            lead_in,
            wrist_travel: None,
            camera_delay: Duration::from_millis(50),
            models: None,
            seed: None,
        }
    }
}

impl Options {
    pub(crate) fn tuning(&self) -> anyhow::Result<Tuning> {
        let tuning = Tuning { mode: self.mode, lead_in: self.lead_in, ..Tuning::default() };
        Ok(tuning
            .with_certainty(self.certainty)?
            .with_play_area(self.play_area)?
            .with_strokes(self.strokes)?)
    }
}
