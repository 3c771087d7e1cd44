//! What is drawn on a frame, and the notes that a game gives.

use roshambot_core::event::{Command, Round, Winner};
use roshambot_core::frame::Frame;
use roshambot_core::geometry::Rect;
use roshambot_core::pipeline::Step;
use roshambot_core::round::Phase;
use roshambot_core::rules::Shape;

/// How long the picture is framed after a move: long enough to see at full speed.
const FLASH_MS: f64 = 100.0;

#[derive(Default)]
#[cfg_attr(not(feature = "opencv"), allow(dead_code))]
pub(crate) struct Notes {
    /// In the frame's pixels, each with a caption.
    pub boxes: Vec<(Rect, String)>,
    /// Whether to frame the picture.
    pub flash: bool,
    pub lines: [String; 4],
    /// Each a name and a fraction.
    pub bars: [(String, f32); 3],
}

/// Remembers a game's last move and round, so that they stay on the picture.
#[derive(Default)]
pub(crate) struct GameNotes {
    last_move: Option<Command>,
    last_round: Option<Round>,
}

impl GameNotes {
    pub fn on(&mut self, frame: Frame<'_>, step: &Step) -> Notes {
        self.last_round = step.round.or(self.last_round);
        if let Some(command) = step.command {
            self.last_move = command.pose.shape().map(|_| command);
            self.last_round = self.last_round.filter(|_| self.last_move.is_none());
        }
        let phase = match step.progress.phase {
            Phase::Idle => "idle".into(),
            Phase::WindUp => format!("wind-up, stroke {}", step.progress.strokes),
            Phase::Commit => "committed".into(),
            Phase::Result => "result".into(),
        };
        let describe_move = |command: Command| {
            format!("plays {} at frame {}, {:.0} ms", command.pose, command.frame, command.t_ms)
        };
        Notes {
            boxes: step.classification.hand.map(|hand| (hand, String::new())).into_iter().collect(),
            flash: self.last_move.is_some_and(|command| frame.time.as_millis() - command.t_ms < FLASH_MS),
            lines: [
                format!("frame {}, {:.0} ms: {phase}", frame.index, frame.time.as_millis()),
                format!("sees {} ({:.0}%)", step.classification.seen, 100.0 * step.classification.confidence),
                self.last_move.map(describe_move).unwrap_or_default(),
                self.last_round.map(describe_round).unwrap_or_default(),
            ],
            bars: Shape::ALL.map(|shape| (shape.name().into(), step.progress.evidence[shape as usize])),
        }
    }
}

fn describe_round(round: Round) -> String {
    let result = match round.result {
        Winner::Robot => "robot wins",
        Winner::Human => "human wins",
        Winner::Tie => "tie",
        Winner::Void => "void",
    };
    let lead = round.lead_ms.map(|lead| format!(", lead {lead:.0} ms")).unwrap_or_default();
    format!("{result}: {} against {}{lead}", round.robot, round.human)
}
