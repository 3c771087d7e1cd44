//! Rounds between scripted hands, with forecasts that know the truth.

use super::round::GroupRound;
use super::{Call, Verdict};
use crate::detection::Reading;
use crate::fixtures;
use crate::forecaster::Forecast;
use crate::geometry::{Point, Square};
use crate::rules::Shape::{self, Paper, Rock, Scissors};
use crate::sample::{Observation, TrackId};
use crate::time::Timestamp;

const LANDING_MS: f32 = 1600.0;

#[derive(Clone, Copy)]
struct Script {
    /// Where it winds up, and where it lands.
    columns: [f32; 2],
    shape: Shape,
    delay_ms: f32,
    /// It lands as a fist, and opens this much later.
    opens_after_ms: f32,
    pumps: bool,
    arrives_at_ms: f32,
    leaves_at_ms: f32,
    /// It is out of sight for this long before it lands, the forecaster misses its throw, and it bounces.
    hidden_ms: f32,
    /// It is clear to the networks in one frame of this many.
    clear_every: u64,
}

fn at(column: f32, shape: Shape) -> Script {
    Script {
        columns: [column; 2],
        shape,
        delay_ms: 0.0,
        opens_after_ms: 0.0,
        pumps: true,
        arrives_at_ms: 0.0,
        leaves_at_ms: f32::MAX,
        hidden_ms: 0.0,
        clear_every: 1,
    }
}

impl Script {
    fn at(self, ms: f32) -> Option<(Observation, Forecast)> {
        let since = ms - LANDING_MS - self.delay_ms;
        let is_winding_up = self.pumps && since < 0.0;
        let shape = if self.pumps && since < self.opens_after_ms { Rock } else { self.shape };
        let probabilities = std::array::from_fn(|seen| f32::from(seen == shape as usize));
        let is_bouncing = self.hidden_ms > 0.0 && (0.0..350.0).contains(&since);
        let y = if is_bouncing { 235.0 - since / 10.0 } else { 200.0 };
        let centre = Point { x: self.columns[usize::from(since > -100.0)], y };
        let reading = Reading { square: Square { centre, side: 60.0 }, probabilities, fingers: [0.0; 4] };
        let is_throwing = self.pumps && self.hidden_ms == 0.0 && (-100.0..800.0).contains(&since);
        let forecast = Forecast {
            shapes: Shape::ALL.map(|one| f32::from(is_throwing && one == shape)),
            wind_up: f32::from(is_winding_up),
            strokes: if self.pumps { (3.0 + since / 500.0).clamp(0.0, 3.0).floor() } else { 0.0 },
            landing_in_ms: -since,
            ..Forecast::default()
        };
        ((self.arrives_at_ms..self.leaves_at_ms).contains(&ms) && !(-self.hidden_ms..0.0).contains(&since))
            .then_some((
                Observation {
                    reading,
                    score: 0.8,
                    motion: f32::from(is_winding_up || is_bouncing),
                    size: 0.2,
                    margin: 2.0,
                    near: None,
                },
                forecast,
            ))
    }
}

fn calls(hands: &[Script]) -> Vec<Call> {
    calls_at(&mut GroupRound::default(), 0, hands)
}

/// A round of five seconds that starts at this second.
fn calls_at(group: &mut GroupRound, second: u32, hands: &[Script]) -> Vec<Call> {
    let mut calls = Vec::new();
    for frame in 0..150 {
        let ms = frame as f32 * 1000.0 / 30.0;
        let time = Timestamp::from_millis(f64::from(1000 * second) + f64::from(ms));
        for (id, hand) in (1..).zip(hands) {
            let Some((seen, forecast)) = hand.at(ms) else { continue };
            let seen = if frame % hand.clear_every == 0 {
                seen
            } else {
                Observation { score: 0.0, reading: blurred(seen.reading), ..seen }
            };
            let sample = fixtures::sample(TrackId(10 * second + id), frame, time.as_millis(), Some(seen));
            group.update(&sample, forecast);
        }
        calls.extend(group.call_if_due(time));
    }
    calls
}

fn blurred(reading: Reading) -> Reading {
    Reading { probabilities: [0.3, 0.1, 0.1, 0.2, 0.3], ..reading }
}

fn verdict(hands: &[Script]) -> Verdict {
    match &calls(hands)[..] {
        [Call::Verdict(verdict)] => verdict.clone(),
        others => panic!("{others:?}"),
    }
}

fn shapes(verdict: &Verdict) -> Vec<Option<Shape>> {
    verdict.plays.iter().map(|play| play.shape).collect()
}

#[test]
fn players_count_from_where_they_wound_up_and_an_onlooker_is_none() {
    let left = Script { columns: [170.0, 340.0], ..at(0.0, Scissors) };
    let right = Script { columns: [430.0, 260.0], ..at(0.0, Paper) };
    let verdict = verdict(&[right, Script { pumps: false, ..at(20.0, Rock) }, left]);
    assert_eq!((shapes(&verdict), verdict.winner()), (vec![Some(Scissors), Some(Paper)], Some(0)));
    assert_eq!(verdict.late(200.0).count(), 0);
}

#[test]
fn of_three_only_one_who_beats_both_others_wins() {
    let winner = |[a, b, c]: [Shape; 3]| verdict(&[at(100.0, a), at(300.0, b), at(500.0, c)]).winner();
    assert_eq!(winner([Rock, Rock, Paper]), Some(2));
    assert_eq!(winner([Rock, Paper, Paper]), None);
    assert_eq!(winner([Rock, Paper, Scissors]), None);
}

#[test]
fn a_late_landing_is_late_and_so_is_a_fist_that_opens_after_it() {
    let fair = at(500.0, Paper);
    for cheat in [
        Script { delay_ms: 300.0, ..fair },
        Script { delay_ms: 1000.0, ..fair },
        Script { opens_after_ms: 300.0, ..fair },
    ] {
        let verdict = verdict(&[at(100.0, Rock), cheat]);
        assert_eq!((verdict.winner(), verdict.late(200.0).collect()), (Some(1), vec![1]));
    }
}

#[test]
fn a_player_who_winds_up_and_is_lost_makes_the_round_void() {
    let verdict = verdict(&[at(100.0, Rock), Script { leaves_at_ms: 1400.0, ..at(500.0, Paper) }]);
    assert_eq!((shapes(&verdict), verdict.winner(), verdict.is_void()), (vec![Some(Rock), None], None, true));
}

#[test]
fn one_thrower_or_four_get_no_verdict() {
    for count in [1, 4] {
        let hands: Vec<_> = (0..count).map(|place| at(200.0 * place as f32, Rock)).collect();
        assert!(matches!(calls(&hands)[..], [Call::Miscounted { players, .. }] if players == count));
    }
}

#[test]
fn no_winner_is_named_among_the_rest_whenever_a_player_is_lost_and_however_blurred() {
    for leaves_at_ms in (700..=2000).step_by(100) {
        for clear_every in [1, 4] {
            let lost = Script { leaves_at_ms: leaves_at_ms as f32, clear_every, ..at(100.0, Scissors) };
            let others = [at(400.0, Rock), at(700.0, Paper)];
            let verdict = verdict(&[lost, others[0], others[1]]);
            assert_eq!((verdict.plays.len(), verdict.winner()), (3, None), "{leaves_at_ms} ms");
            let four = calls(&[lost, others[0], others[1], at(1000.0, Rock)]);
            assert!(matches!(four[..], [Call::Miscounted { players: 4, .. }]), "{leaves_at_ms} ms: {four:?}");
        }
    }
}

#[test]
fn a_player_whose_last_stroke_is_out_of_the_picture_counts_and_is_not_called_late() {
    for hidden_ms in [300.0, 600.0, 800.0] {
        let verdict =
            verdict(&[Script { hidden_ms, ..at(100.0, Scissors) }, at(400.0, Rock), at(700.0, Paper)]);
        assert_eq!(shapes(&verdict), [Some(Scissors), Some(Rock), Some(Paper)], "{hidden_ms} ms");
        assert_eq!(verdict.late(200.0).count(), 0);
    }
}

#[test]
fn a_track_that_strays_to_the_arm_while_its_hand_throws_on_another_is_no_lost_player() {
    let before = Script { leaves_at_ms: 1350.0, ..at(100.0, Rock) };
    let after = Script { arrives_at_ms: 1250.0, ..at(200.0, Rock) };
    assert_eq!(shapes(&verdict(&[before, after, at(700.0, Paper)])), [Some(Rock), Some(Paper)]);
}

#[test]
fn a_track_that_breaks_early_in_the_wind_up_is_no_lost_player() {
    let before = Script { leaves_at_ms: 900.0, ..at(100.0, Rock) };
    let after = Script { arrives_at_ms: 800.0, ..at(350.0, Rock) };
    assert_eq!(shapes(&verdict(&[before, after, at(700.0, Paper)])), [Some(Rock), Some(Paper)]);
}

#[test]
fn a_player_who_is_missed_once_keeps_the_seat_and_one_who_is_missed_twice_has_left() {
    let [left, middle, right] = [at(100.0, Rock), at(400.0, Rock), at(700.0, Paper)];
    let mut group = GroupRound::default();
    let mut round = |second, hands: &[Script]| {
        let [Call::Verdict(verdict)] = &calls_at(&mut group, second, hands)[..] else { panic!("no verdict") };
        (verdict.plays.iter().map(|play| play.seat.0).collect::<Vec<_>>(), verdict.winner())
    };
    assert_eq!(round(0, &[left, middle, right]), (vec![1, 2, 3], Some(2)));
    assert_eq!(round(5, &[middle, right]), (vec![1, 2, 3], None));
    assert_eq!(round(10, &[left, middle, right]), (vec![1, 2, 3], Some(2)));
    assert_eq!(round(15, &[left, right]), (vec![1, 2, 3], None));
    assert_eq!(round(20, &[left, right]), (vec![1, 3], Some(1)));
    assert_eq!(round(25, &[left, middle, right]), (vec![1, 4, 3], Some(2)));
    assert_eq!(round(90, &[left, right]), (vec![5, 6], Some(1)));
}
