//! Pumps the robot's wrist along with the player, so that the two come down together.
//!
//! Times are those of the scene: a command that is decided on a frame takes effect one camera's delay after it.

use super::plan::Phase;
use crate::forecaster::{Forecast, LIKELY};
use crate::rules::{Shape, Wrist};
use crate::time::Timestamp;

/// A wrist that would have to be down again sooner than this stays down. It is over half of the quickest beat, and
/// more than a forecast is late by, so that the wrist does not bounce.
const SHORTEST_STROKE_MS: f32 = 150.0;
/// How long the wrist may wait at the top. A forecast from so far off is rough, and an early lift does no harm.
const POISED_MS: f32 = 120.0;
/// How likely a wind-up must be for the wrist to rise.
const WINDING_UP: f32 = 0.8;
/// A longer gap between two frames is no camera's rate.
const SLOW_FRAME_MS: f32 = 100.0;

/// What stands between a scene and the robot's answer to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WristTiming {
    /// From a command until the wrist has gone the whole way.
    pub travel_ms: f32,
    /// From a moment in the scene until its frame is played.
    pub camera_ms: f32,
}

impl WristTiming {
    /// A hobby servo, on footage that has no camera. The hand on the screen moves like it.
    pub const USUAL: Self = Self { travel_ms: 180.0, camera_ms: 0.0 };
}

/// Strokes that are called out to the player.
#[derive(Clone, Copy)]
struct CountIn {
    from: Timestamp,
    beat_ms: f32,
    strokes: u8,
}

#[derive(Default)]
pub(super) struct Pump {
    /// `None` if the hand has no wrist.
    pub timing: Option<WristTiming>,
    heading: Wrist,
    /// How long the wrist would take to come down from where it is.
    height_ms: f32,
    now: Timestamp,
    /// The player's latest, and when it was made.
    forecast: Option<(Timestamp, Forecast)>,
    count_in: Option<CountIn>,
}

impl Pump {
    /// Takes a forecast of the player's hand, in sight or not.
    pub fn follow(&mut self, forecast: &Forecast, now: Timestamp) {
        self.forecast = Some((now, *forecast));
    }

    /// The first of `strokes` lands one beat from now.
    pub fn count_in(&mut self, strokes: u8, beat_ms: f32) {
        self.count_in = Some(CountIn { from: self.now, beat_ms, strokes });
    }

    pub fn heading(&self) -> Wrist {
        self.heading
    }

    /// Call it once a frame. Gives the way that the wrist must turn, if it must.
    pub fn advance(&mut self, phase: Phase, now: Timestamp) -> Option<Wrist> {
        let elapsed_ms = now.millis_since(std::mem::replace(&mut self.now, now));
        let WristTiming { travel_ms, camera_ms } = self.timing?;
        let rise_ms = if self.heading == Wrist::Up { elapsed_ms } else { -elapsed_ms };
        self.height_ms = (self.height_ms + rise_ms).clamp(0.0, travel_ms);
        self.count_in.take_if(|_| matches!(phase, Phase::Commit | Phase::Result));

        // A player who pumps sets the beat, whatever is called out.
        let player = self.forecast.filter(|_| matches!(phase, Phase::WindUp | Phase::Commit));
        let left_ms = match player {
            Some((then, forecast)) => Some(forecast.next_stroke_in_ms - now.millis_since(then) - camera_ms),
            None => self.count_in.and_then(|count| count.next_stroke_in_ms(now)),
        };
        let frame_ms = elapsed_ms.min(SLOW_FRAME_MS);
        let must_turn = match self.heading {
            // On whichever frame brings it down nearest to the landing. If it is still rising, the stroke is shorter.
            Wrist::Up => {
                let later_ms = frame_ms + (self.height_ms + frame_ms).min(travel_ms);
                left_ms.is_none_or(|left_ms| left_ms <= (self.height_ms + later_ms) / 2.0)
            }
            Wrist::Down => {
                let is_pumping = player.is_none_or(|(_, forecast)| is_pumping(&forecast));
                let is_time = |left_ms| (SHORTEST_STROKE_MS..2.0 * travel_ms + POISED_MS).contains(&left_ms);
                self.height_ms <= frame_ms / 2.0 && is_pumping && left_ms.is_some_and(is_time)
            }
        };
        must_turn.then(|| {
            self.heading = if self.heading == Wrist::Up { Wrist::Down } else { Wrist::Up };
            self.heading
        })
    }
}

/// A fist that seemed to be thrown may yet rise again, but a hand that has opened will not.
fn is_pumping(forecast: &Forecast) -> bool {
    let opening = forecast.throwing() - forecast.probability(Shape::Rock);
    forecast.wind_up > WINDING_UP && opening < LIKELY && forecast.sees_a_stroke()
}

impl CountIn {
    fn next_stroke_in_ms(self, now: Timestamp) -> Option<f32> {
        let beats = now.millis_since(self.from) / self.beat_ms;
        (beats < f32::from(self.strokes)).then(|| (1.0 - beats.fract()) * self.beat_ms)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Where a wrist really is: the times at which it lands, and the height of each stroke as a fraction.
    fn strokes(turns: &[(f32, Wrist)], timing: WristTiming) -> Vec<(f32, f32)> {
        assert!(turns.iter().map(|turn| turn.1).eq([Wrist::Up, Wrist::Down].repeat(turns.len() / 2)));
        let stroke = |pair: &[(f32, Wrist)]| {
            let height_ms = (pair[1].0 - pair[0].0).min(timing.travel_ms);
            (pair[1].0 + timing.camera_ms + height_ms, height_ms / timing.travel_ms)
        };
        turns.chunks(2).map(stroke).collect()
    }

    /// Five seconds, in which `player` gives the phase and the time to the next stroke.
    fn turns(pump: &mut Pump, fps: f32, player: impl Fn(f32) -> (Phase, f32)) -> Vec<(f32, Wrist)> {
        let turn = |frame| {
            let ms = frame as f32 * 1000.0 / fps;
            let now = Timestamp::from_millis(ms.into());
            let (phase, in_ms) = player(ms);
            let next_stroke_in_ms = in_ms.min(800.0);
            pump.follow(&Forecast { wind_up: 0.95, next_stroke_in_ms, ..Forecast::default() }, now);
            pump.advance(phase, now).map(|to| (ms, to))
        };
        (0..5 * fps as u32).filter_map(turn).collect()
    }

    fn pumping(beat_ms: f32, count: u8) -> impl Fn(f32) -> (Phase, f32) {
        move |ms| match f32::from(count) * beat_ms - ms {
            100.0.. => (Phase::WindUp, beat_ms - ms % beat_ms),
            left_ms @ 0.0.. => (Phase::Commit, left_ms),
            _ => (Phase::Result, f32::INFINITY),
        }
    }

    #[test]
    fn it_lands_with_every_stroke_of_any_tempo_count_camera_and_wrist() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let timing =
                WristTiming { travel_ms: random.u16(60..500).into(), camera_ms: random.u8(0..90).into() };
            let beat_ms = f32::from(random.u16(300..950));
            let count = random.u8(1..=5);
            let fps = random.choice([25.0, 30.0, 60.0, 240.0]).unwrap();
            let mut pump = Pump { timing: Some(timing), ..Pump::default() };
            let strokes = strokes(&turns(&mut pump, fps, pumping(beat_ms, count)), timing);
            assert_eq!(strokes.len(), usize::from(count), "{timing:?} {beat_ms} {fps}");
            for (number, (landing_ms, _)) in (1_u8..).zip(strokes) {
                let late_ms = landing_ms - f32::from(number) * beat_ms;
                assert!(late_ms.abs() <= 1000.0 / fps + 1.0, "{late_ms}: {timing:?} {beat_ms} {fps}");
            }
        }
    }

    #[test]
    fn a_slow_wrist_makes_shorter_strokes() {
        for (travel_ms, height) in [(180.0, 1.0), (400.0, 0.5)] {
            let timing = WristTiming { travel_ms, camera_ms: 0.0 };
            let mut pump = Pump { timing: Some(timing), ..Pump::default() };
            let strokes = strokes(&turns(&mut pump, 200.0, pumping(400.0, 3)), timing);
            assert!(strokes.iter().all(|stroke| (stroke.1 - height).abs() < 0.03), "{strokes:?}");
        }
    }

    #[test]
    fn it_keeps_still_with_no_wind_up_and_comes_down_from_one_that_is_given_up() {
        let mut pump = Pump { timing: Some(WristTiming::USUAL), ..Pump::default() };
        let poised = |ms| (if (1000.0..2000.0).contains(&ms) { Phase::WindUp } else { Phase::Idle }, 400.0);
        assert_eq!(turns(&mut pump, 50.0, poised), [(1000.0, Wrist::Up), (2000.0, Wrist::Down)]);
        assert_eq!(turns(&mut Pump::default(), 50.0, poised), [], "there is no wrist");
    }

    #[test]
    fn it_rises_again_after_a_rock_that_was_one_more_beat_but_not_after_paper() {
        for (shapes, turn) in [([0.7, 0.0, 0.0], Some(Wrist::Up)), ([0.0, 0.7, 0.0], None)] {
            let mut pump = Pump { timing: Some(WristTiming::USUAL), ..Pump::default() };
            let forecast = Forecast { shapes, wind_up: 0.9, next_stroke_in_ms: 400.0, ..Forecast::default() };
            pump.follow(&forecast, Timestamp::ZERO);
            assert_eq!(pump.advance(Phase::Commit, Timestamp::ZERO), turn);
        }
    }

    #[test]
    fn it_keeps_the_beat_of_a_count_in() {
        let timing = WristTiming { travel_ms: 180.0, camera_ms: 60.0 };
        let mut pump = Pump { timing: Some(timing), ..Pump::default() };
        pump.count_in(3, 550.0);
        let strokes = strokes(&turns(&mut pump, 100.0, |_| (Phase::Idle, f32::INFINITY)), timing);
        // The count began as the first frame was played, one camera's delay after its scene.
        assert_eq!(strokes, [610.0, 1160.0, 1710.0].map(|landing_ms| (landing_ms, 1.0)));
    }
}
