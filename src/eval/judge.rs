//! The measures: whether a clip was answered rightly, cleanly and how early. No I/O.

use serde::Serialize;

use crate::statistics::median;
use roshambot_booth::EARLIEST_MS;
use roshambot_core::event::{Event, Missed, Round, WristCommand};
use roshambot_core::rules::{Seen, Shape};

/// A move sent later than this after the landing does not count.
pub(crate) const LATEST_MS: f64 = 300.0;
/// Labels are in whole milliseconds, and frame times are not.
pub(super) const ROUNDING_MS: f64 = 1.0;

/// What really happened in a clip.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Truth {
    pub shape: Shape,
    /// When the final stroke landed, or the fingers were straight.
    #[serde(rename = "formed_ms")]
    pub landed_ms: f64,
    /// A throw with a wind-up, as opposed to a still fist that opens or stays shut.
    #[serde(skip)]
    pub is_throw: bool,
}

/// How the robot did on one clip.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Verdict {
    /// The last move in time beats the shape, and there was no false start.
    pub right: bool,
    /// Right, with no wrong move on the way. Answering a fist that has yet to open is not wrong.
    pub clean: bool,
    /// From the last move to the landing; `-LATEST_MS` if not right.
    pub lead_ms: f64,
    /// For a throw: whether there was exactly one round, and it named the shape.
    pub judged: Option<bool>,
    pub false_start: bool,
}

impl Verdict {
    /// What went wrong with the throw that had these `events`, if anything did.
    pub fn miss(self, events: &[Event]) -> Option<&'static str> {
        match self {
            Self { false_start: true, .. } => Some("false start"),
            Self { right: false, .. } if moves(events).is_empty() => Some("no move"),
            Self { right: false, .. } => Some("wrong or late"),
            Self { clean: false, .. } => Some("corrected"),
            Self { judged: Some(false), .. } => Some("misjudged"),
            _ => None,
        }
    }
}

/// The time and shape of every move among `events`.
pub(crate) fn moves(events: &[Event]) -> Vec<(f64, Shape)> {
    let as_move = |event: &Event| match event {
        Event::Command(command) => Some((command.t_ms, command.pose.shape()?)),
        _ => None,
    };
    events.iter().filter_map(as_move).collect()
}

/// The move that the hand holds `after_ms` after the landing (negative: before).
pub(super) fn move_held(truth: Truth, moves: &[(f64, Shape)], after_ms: f64) -> Option<Shape> {
    moves.iter().rfind(|(time, _)| *time <= truth.landed_ms + after_ms + ROUNDING_MS).map(|&(_, shape)| shape)
}

/// Judges each throw of a clip on its own part of the events. `truths` must be in order of time.
pub(crate) fn judge_clip(truths: &[Truth], events: &[Event]) -> Vec<(Truth, Verdict, Vec<Event>)> {
    let landed_ms: Vec<_> = truths.iter().map(|truth| truth.landed_ms).collect();
    let parts = truths.iter().zip(split_by_throw(&landed_ms, events));
    parts.map(|(&truth, events)| (truth, judge(truth, &events), events)).collect()
}

/// Divides a clip's events among throws that landed at these times, which must be in order. A throw's
/// commands are those since the last throw's time ran out, and its rounds are those until the next
/// throw's moves may start.
fn split_by_throw(landed_ms: &[f64], events: &[Event]) -> Vec<Vec<Event>> {
    let mut parts = vec![Vec::new(); landed_ms.len()];
    let Some(last) = landed_ms.len().checked_sub(1) else { return parts };
    for event in events {
        let owner = match event {
            Event::Command(command) => {
                landed_ms[..last].partition_point(|time| time + LATEST_MS < command.t_ms)
            }
            Event::Wrist(WristCommand { t_ms, .. })
            | Event::Round(Round { t_ms, .. })
            | Event::Missed(Missed { t_ms, .. }) => {
                landed_ms[1..].partition_point(|time| time - EARLIEST_MS <= *t_ms)
            }
        };
        parts[owner].push(*event);
    }
    parts
}

/// Judges the events of one throw or opening.
fn judge(truth: Truth, events: &[Event]) -> Verdict {
    let mut moves = moves(events);
    moves.retain(|&(time, _)| time <= truth.landed_ms + LATEST_MS + ROUNDING_MS);
    let false_start =
        truth.is_throw && moves.iter().any(|&(time, _)| time < truth.landed_ms - EARLIEST_MS - ROUNDING_MS);
    let humans = events.iter().filter_map(|event| match event {
        Event::Round(round) => Some(round.human),
        _ => None,
    });
    let judged = truth.is_throw.then(|| humans.eq([Seen::from(truth.shape)]));

    let winning_from =
        moves.iter().rposition(|&(_, shape)| shape != truth.shape.counter()).map_or(0, |last| last + 1);
    match moves[winning_from..].last() {
        Some((time, _)) if !false_start => {
            let excused = |&(_, shape): &(f64, Shape)| !truth.is_throw && shape == Shape::Rock.counter();
            let clean = moves[..winning_from].iter().all(excused);
            let lead_ms = (1000.0 * (truth.landed_ms - time)).round() / 1000.0;
            Verdict { right: true, clean, lead_ms, judged, false_start }
        }
        _ => Verdict { right: false, clean: false, lead_ms: -LATEST_MS, judged, false_start },
    }
}

/// The measures over a set of clips. Fractions run from 0 to 1; a figure with no clips to go on is `None`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Figures {
    pub clips: usize,
    pub right: Option<f64>,
    pub clean: Option<f64>,
    pub judged: Option<f64>,
    /// The median over paper and scissors.
    pub lead_ms: Option<f64>,
    /// The median over thrown rocks.
    pub rock_lead_ms: Option<f64>,
}

impl Figures {
    pub fn of(clips: &[(Truth, Verdict)]) -> Self {
        let lead = |counts: fn(&Truth) -> bool| {
            median_ms(clips.iter().filter(|(truth, _)| counts(truth)).map(|(_, verdict)| verdict.lead_ms))
        };
        Self {
            clips: clips.len(),
            right: fraction(clips.iter().map(|(_, verdict)| verdict.right)),
            clean: fraction(clips.iter().map(|(_, verdict)| verdict.clean)),
            judged: fraction(clips.iter().filter_map(|(_, verdict)| verdict.judged)),
            lead_ms: lead(|truth| truth.shape != Shape::Rock),
            rock_lead_ms: lead(|truth| truth.shape == Shape::Rock && truth.is_throw),
        }
    }
}

/// The median, in whole milliseconds.
pub(super) fn median_ms(times: impl Iterator<Item = f64>) -> Option<f64> {
    // Adding zero turns a negative zero into a plain one.
    median(times).map(|millis| millis.round_ties_even() + 0.0)
}

/// The fraction of true values, to three places.
pub(super) fn fraction(values: impl Iterator<Item = bool>) -> Option<f64> {
    let (hits, count) = values.fold((0u32, 0u32), |(hits, count), hit| (hits + u32::from(hit), count + 1));
    (count > 0).then(|| (1000.0 * f64::from(hits) / f64::from(count)).round() / 1000.0)
}

#[cfg(test)]
mod tests {
    use super::Shape::{Paper, Rock, Scissors};
    use super::*;
    use roshambot_core::event::Command;
    use roshambot_core::rules::Pose;

    const THROW: Truth = Truth { shape: Paper, landed_ms: 1000.0, is_throw: true };
    const OPENING: Truth = Truth { is_throw: false, ..THROW };

    fn sent(moves: &[(f64, Shape)]) -> Vec<Event> {
        let ready = (0.0, Pose::Ready);
        let poses = [ready].into_iter().chain(moves.iter().map(|&(time, shape)| (time, shape.into())));
        poses.map(|(t_ms, pose)| Event::Command(Command::new(t_ms, 0, Seen::None, pose))).collect()
    }

    fn outcome(truth: Truth, moves: &[(f64, Shape)]) -> (bool, bool, f64) {
        let verdict = judge(truth, &sent(moves));
        (verdict.right, verdict.clean, verdict.lead_ms)
    }

    #[test]
    fn the_last_move_in_time_decides() {
        assert_eq!(outcome(THROW, &[(900.0, Scissors), (950.0, Scissors)]), (true, true, 50.0));
        assert_eq!(outcome(THROW, &[(900.0, Paper), (1033.0, Scissors)]), (true, false, -33.0));
        assert_eq!(outcome(THROW, &[(900.0, Scissors), (1300.0, Rock)]), (false, false, -300.0));
        assert_eq!(outcome(THROW, &[(900.0, Scissors), (1302.0, Rock)]), (true, true, 100.0));
        assert_eq!(outcome(THROW, &[]), (false, false, -300.0));
    }

    #[test]
    fn only_a_throw_has_false_starts() {
        assert_eq!(outcome(THROW, &[(598.0, Scissors)]), (false, false, -300.0));
        assert_eq!(outcome(THROW, &[(599.5, Scissors)]), (true, true, 400.5));
        assert_eq!(outcome(OPENING, &[(100.0, Scissors)]), (true, true, 900.0));
    }

    #[test]
    fn an_opening_excuses_answering_the_fist() {
        assert_eq!(outcome(OPENING, &[(0.0, Paper), (900.0, Scissors)]), (true, true, 100.0));
        assert_eq!(outcome(OPENING, &[(0.0, Paper), (850.0, Rock), (900.0, Scissors)]), (true, false, 100.0));
    }

    #[test]
    fn a_throw_is_judged_by_exactly_one_round_that_names_it() {
        let round = |human| Event::Round(Round::new(0.0, human, Seen::None));
        assert_eq!(judge(THROW, &[round(Seen::Paper)]).judged, Some(true));
        assert_eq!(judge(THROW, &[round(Seen::Rock)]).judged, Some(false));
        assert_eq!(judge(THROW, &[round(Seen::Paper); 2]).judged, Some(false));
        assert_eq!(judge(OPENING, &[]).judged, None);
    }

    #[test]
    fn a_move_belongs_to_the_first_throw_whose_time_has_not_run_out() {
        let events = sent(&[(1300.0, Rock), (1301.0, Paper), (9000.0, Scissors)]);
        assert_eq!(split_by_throw(&[1000.0, 3000.0], &events), [&events[..2], &events[2..]]);
    }

    #[test]
    fn rocks_have_a_median_of_their_own() {
        let rock = Truth { shape: Rock, ..THROW };
        let clips = [(THROW, 900.0, Scissors), (THROW, 900.0, Rock), (rock, 980.0, Paper)]
            .map(|(truth, time, shape)| (truth, judge(truth, &sent(&[(time, shape)]))));
        let figures = Figures::of(&clips);
        assert_eq!(
            (figures.right, figures.lead_ms, figures.rock_lead_ms),
            (Some(0.667), Some(-100.0), Some(20.0))
        );
        assert_eq!(Figures::of(&[]).right, None);
    }
}
