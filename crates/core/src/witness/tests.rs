//! The witness against scripted samples and drawn pictures.

use super::proof::Proof;
use super::sharpness::Blur;
use super::*;
use crate::fixtures::{observation, sample};
use crate::picture::GreyImage;
use crate::rules::{Seen, Shape};
use crate::sample::Observation;
use crate::sight::Sight;
use crate::tuning::Tuning;

/// What is testified of a fist that comes in after a second, and is then `across(ms)` pixels from the left.
fn watch(fps: f64, motion: f32, across: impl Fn(f32) -> f32) -> Vec<(f64, Testimony)> {
    let round = RoundMachine::new(Tuning::default());
    let mut witness = Witness::default();
    let testify = |frame: u64| {
        let ms = frame as f64 * 1000.0 / fps;
        let place = Point { x: across(ms as f32 - 1000.0), y: 0.0 };
        let seen = (ms >= 1000.0).then(|| Observation { motion, ..observation(Seen::Rock, place) });
        witness.follow(&[sample(TrackId(1), frame, ms, seen)], &round, None);
        (ms, witness.testify(None, Phase::Idle))
    };
    (0..4 * fps as u64).map(testify).collect()
}

#[test]
fn a_hand_that_is_raised_and_held_is_offered_within_a_second_at_any_rate() {
    for fps in [10.0, 30.0, 120.0, 1000.0] {
        let seen = watch(fps, 0.5, |ms| ms.min(200.0));
        let (offered_ms, _) = seen.iter().find(|(_, testimony)| testimony.offered.is_some()).unwrap();
        assert!((1900.0..2200.0).contains(offered_ms), "{offered_ms} at {fps}");
        assert_eq!(seen.iter().filter(|(_, testimony)| testimony.stopped.is_some()).count(), 1);
    }
}

#[test]
fn a_passing_hand_and_still_clutter_are_not_offered() {
    for seen in [watch(30.0, 0.5, |ms| ms / 10.0), watch(30.0, 0.0, |_| 0.0)] {
        assert!(seen.iter().all(|(_, testimony)| testimony.offered.or(testimony.stopped).is_none()));
    }
}

#[test]
fn a_shape_needs_more_proof_at_the_edge_in_the_dark_and_far_away() {
    let plain = Sight { size: 0.3, size_px: 100.0, inside: 1.0, blur: None, brightness: 120.0 };
    let shows = |probability: f32, margin: f32, sight: Sight| {
        let mut seen = Observation { margin, ..observation(Seen::Scissors, Point::default()) };
        seen.reading.probabilities[Shape::Scissors as usize] = probability;
        let mut proof = Proof::default();
        proof.add(&seen);
        proof.shows(Shape::Scissors, &sight)
    };
    assert!(shows(0.4, 1.0, plain) && !shows(0.05, 1.0, plain));
    assert!(shows(0.98, 0.37, plain) && !shows(0.7, 0.37, plain) && !shows(1.0, 0.1, plain));
    for poor in [Sight { brightness: 10.0, ..plain }, Sight { size: 0.05, ..plain }] {
        assert!(shows(0.9, 1.0, poor) && !shows(0.6, 1.0, poor));
    }
    assert!(!Proof::default().shows(Shape::Rock, &plain), "a hand that landed out of sight showed nothing");
}

#[test]
fn blur_grows_with_the_smear_along_the_path_and_not_across_it() {
    let hand = Square { centre: Point { x: 50.0, y: 50.0 }, side: 80.0 };
    // A chequered board, averaged over so many rows.
    let look = |rows: usize| {
        let mut picture = GreyImage::new(100, 100);
        for (at, pixel) in picture.pixels_mut().iter_mut().enumerate() {
            let light = (0..rows).filter(|row| (at % 100 / 25 + (at / 100 + row) / 25).is_multiple_of(2));
            *pixel = (200 * light.count() / rows) as u8;
        }
        Gauge::default().measure(picture.view(), hand).unwrap()
    };
    let blur = |rows: usize, velocity: Point| {
        let mut blur = Blur::default();
        blur.add(look(1), Point::default());
        assert_eq!(blur.fraction(), None);
        blur.add(look(rows), velocity);
        blur.fraction().unwrap()
    };
    let [none, short, long] = [1, 8, 20].map(|rows| blur(rows, Point { x: 0.0, y: 6.0 }));
    assert!(none < 0.01 && short > 0.2 && long > short + 0.15, "{none} {short} {long}");
    assert!(blur(8, Point { x: 6.0, y: 0.0 }) < short / 2.0);
    assert!((look(1).brightness - 100.0).abs() < 5.0);
}
