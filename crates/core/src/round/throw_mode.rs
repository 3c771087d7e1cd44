//! Throw and fair mode: gets ready in a wind-up, commits when the forecast is sure enough, and judges.

use std::time::Duration;

use super::plan::{Phase, Plan};
use super::state::RobotState;
use crate::event::Round;
use crate::forecaster::{Forecast, LIKELY, Throw, UNLIKELY};
use crate::maths::pow;
use crate::rules::Shape;
use crate::sample::{Sample, TrackId};
use crate::time::Timestamp;
use crate::tuning::Tuning;

/// How likely a shape must be to draw a move, at the middle certainty: at its landing; while that is so far off
/// that there is time for another look; and with no hurry, as there was no beat or it is too late to look fair.
const OPENING: [f32; 3] = [0.65, 0.85, 0.8];
const ROCK: [f32; 3] = [0.45, 0.7, 0.6];
const FAR_OFF_MS: f32 = 150.0;
/// Fewer strokes than this are no beat.
const BEAT: f32 = 1.5;
/// A wind-up is over when it has not been likely for this long.
const LAPSE_MS: f32 = 600.0;
/// From this certainty up, rock is answered only once the fist has stayed down for longer than a beat's rest.
const NO_PREDICTION: f32 = 0.75;
const REST_OF_A_BEAT_MS: f32 = 210.0;
/// After a round is judged, nobody can close their hand and throw again sooner than this.
const QUICKEST_REMATCH: Duration = Duration::from_millis(300);
/// How long the robot's own fingers may be seen to move after a command.
const ROBOT_MOVES_MS: f32 = 800.0;

/// The hand that the round is about, as it was last seen.
#[derive(Clone, Copy)]
pub(super) struct Player {
    pub track: TrackId,
    pub forecast: Forecast,
    seen: Timestamp,
}

/// The strokes of the wind-up so far.
#[derive(Clone, Copy, Default)]
pub(super) struct Count {
    pub strokes: u8,
    pub beat_ms: Option<f32>,
    landed: Timestamp,
    /// When the wind-up was last likely.
    likely: Timestamp,
}

#[derive(Default)]
pub(super) struct ThrowMode {
    pub player: Option<Player>,
    pub count: Count,
    /// The stroke on which the present player is expected to throw.
    pub final_stroke: u8,
    /// The throw that is being answered.
    throw: Option<Throw>,
    /// No throw that lands before this is answered: it is one that has been judged, or was made beside it.
    closed_until: Option<Timestamp>,
    /// A hand that may be the robot's own, and still shows what it seemed to throw.
    passed_over: Option<TrackId>,
}

impl ThrowMode {
    pub fn new(final_stroke: u8) -> Self {
        Self { final_stroke, ..Self::default() }
    }

    pub fn update(
        &mut self,
        sample: &Sample,
        forecast: &Forecast,
        tuning: &Tuning,
        state: &mut RobotState,
    ) -> Option<Round> {
        let track = sample.track;
        let now = sample.time;
        self.passed_over.take_if(|passed| *passed == track && forecast.throwing() < UNLIKELY);
        let candidate = Player { track, forecast: *forecast, seen: now };
        let is_player = self.player.is_some_and(|player| player.track == track);
        if is_player && state.phase == Phase::WindUp && forecast.wind_up > UNLIKELY {
            self.count.likely = now;
        }
        if sample.seen.is_some() && self.passed_over != Some(track) {
            match state.phase {
                Phase::Commit if is_player => self.follow_through(candidate, tuning, state),
                _ => self.consider(candidate, is_player, tuning, state),
            }
        }
        match state.phase {
            Phase::Commit if self.throw.is_none_or(|throw| throw.is_final(now)) => {
                Some(self.judge(state, now))
            }
            Phase::WindUp if now.millis_since(self.count.likely) > LAPSE_MS => {
                self.give_up(tuning, state, now)
            }
            _ => None,
        }
    }

    /// Looks at a hand that is not being answered.
    fn consider(&mut self, candidate: Player, is_player: bool, tuning: &Tuning, state: &mut RobotState) {
        let Player { forecast, seen: now, .. } = candidate;
        let player_is_in_view = self.player.is_some_and(|player| now.millis_since(player.seen) < 70.0);
        if let Some(guess) = guess(&forecast, None, tuning.certainty, state.plan) {
            let may_be_the_robot = forecast.strokes < 0.5 && state.has_moved_within(ROBOT_MOVES_MS, now);
            if may_be_the_robot && !is_player {
                self.passed_over = Some(candidate.track);
                return;
            }
            let is_old =
                self.closed_until.is_some_and(|until| forecast.landing_in_ms < until.millis_since(now));
            if is_old || Throw::is_over(&forecast) || state.phase == Phase::Commit && player_is_in_view {
                return;
            }
            self.throw = Some(Throw::new(&forecast, now));
            self.set_player(candidate);
            state.commit(guess, now);
        } else if state.phase == Phase::WindUp && is_player {
            self.set_player(candidate);
        } else if forecast.wind_up > LIKELY && state.phase != Phase::Commit {
            let is_likelier =
                |player: Player| !player_is_in_view || forecast.wind_up > player.forecast.wind_up;
            if state.phase != Phase::WindUp || self.player.is_none_or(is_likelier) {
                self.count = Count { likely: now, ..Count::default() };
                self.set_player(candidate);
                state.get_ready(Phase::WindUp, now);
            }
        }
    }

    /// After committing: corrects the guess, or takes it back if the hand was not throwing after all.
    fn follow_through(&mut self, candidate: Player, tuning: &Tuning, state: &mut RobotState) {
        let Player { forecast, seen: now, .. } = candidate;
        self.set_player(candidate);
        self.throw.iter_mut().for_each(|throw| throw.update(&forecast, now));
        if forecast.throwing() < UNLIKELY {
            self.count.likely = now;
            state.get_ready(Phase::WindUp, now);
        } else if let Some(guess) = guess(&forecast, state.guess, tuning.certainty, state.plan) {
            state.commit(guess, now);
        }
    }

    fn set_player(&mut self, candidate: Player) {
        let Player { forecast, seen: now, .. } = candidate;
        self.player = Some(candidate);
        let strokes = forecast.strokes.round() as u8;
        // The count means nothing of a hand that is neither winding up nor throwing.
        let is_playing = forecast.wind_up.max(forecast.probability(forecast.likeliest())) > LIKELY;
        if is_playing && strokes > self.count.strokes {
            self.count.beat_ms = (self.count.strokes > 0).then(|| now.millis_since(self.count.landed));
            self.count.strokes = strokes;
            self.count.landed = now;
        }
    }

    pub fn judge(&mut self, state: &mut RobotState, now: Timestamp) -> Round {
        let throw = self.throw.take();
        self.closed_until = Some(now + QUICKEST_REMATCH);
        state.judge(throw.map(|throw| throw.shape()), throw.and_then(|throw| throw.landing()), now)
    }

    /// A wind-up of two strokes or more that ends in no throw is a void round. A lead-in is none.
    pub fn give_up(&mut self, tuning: &Tuning, state: &mut RobotState, now: Timestamp) -> Option<Round> {
        let round = state.void(now);
        self.player = None;
        (std::mem::take(&mut self.count).strokes >= 2 && !tuning.lead_in).then_some(round)
    }
}

/// The shape being thrown, if it is time to say. `answered` is the guess so far.
fn guess(forecast: &Forecast, answered: Option<Shape>, certainty: f32, plan: Plan) -> Option<Shape> {
    let shape = forecast.likeliest();
    let (probability, [near, far, unhurried]) = match (plan, shape, answered) {
        // A shape that was chosen beforehand need not wait for the fingers.
        (Plan::Show(_), ..) => (forecast.throwing(), OPENING),
        // Rock shows only by fingers not opening, and its answer has the furthest to travel. But fingers
        // that have opened seldom close again.
        (_, Shape::Rock, None | Some(Shape::Rock)) => (forecast.probability(shape), ROCK),
        _ => (forecast.probability(shape), OPENING),
    };
    let far = if forecast.landing_in_ms > 0.0 { far } else { unhurried };
    let at_middling = near + (far - near) * (forecast.landing_in_ms.abs() / FAR_OFF_MS).min(1.0);
    // People who are not playing make fists and open them too, but seldom to a beat.
    let at_middling = if forecast.strokes < BEAT { at_middling.max(unhurried) } else { at_middling };
    let must_wait =
        shape == Shape::Rock && certainty >= NO_PREDICTION && forecast.landing_in_ms > -REST_OF_A_BEAT_MS;
    // `certainty` scales the doubt that is allowed: by 2.5 at 0, and by 0.4 at 1.
    let doubt = (1.0 - at_middling) * pow(2.5, 1.0 - 2.0 * certainty);
    (probability > (1.0 - doubt).max(0.3) && !must_wait).then_some(shape)
}
