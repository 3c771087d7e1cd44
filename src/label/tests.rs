//! The stages between detections and strokes, on scripted hands.

use std::f64::consts::TAU;

use roshambot_core::detection::{Detection, Reading};
use roshambot_core::geometry::{Point, Rect, Square};

use super::detect::Found;
use super::holds::holds;
use super::link::link;
use super::path::legs;
use super::strokes::strokes;
use super::track::{Moment, Scene, Track};

const SIDE: f32 = 100.0;

fn fist(centre: Point) -> Detection {
    let crop = Square { centre, side: SIDE };
    let reading =
        Reading { square: crop.scaled(0.6), probabilities: [0.97, 0.01, 0.01, 0.0, 0.01], fingers: [0.0; 4] };
    Detection { reading, score: 0.9, motion: 0.0, crop }
}

#[test]
fn strokes_of_any_count_tempo_size_and_direction_are_found_backward_from_the_hold() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let count = random.u8(1..=5);
        let beat_ms = f64::from(random.u16(330..800));
        let height = SIDE * (0.4 + 1.6 * random.f32());
        let (y, x) = (6.3 * random.f32()).sin_cos();
        let frame_ms = 1000.0 / random.choice([24.0, 30.0, 40.0]).unwrap();
        let landed_ms = 500.0 + f64::from(count) * beat_ms;
        let place = |ms: f64| {
            let beats = (ms.clamp(500.0, landed_ms) - 500.0) / beat_ms;
            Point { x, y } * (height * (1.0 - (TAU * beats).cos() as f32) / 2.0)
        };
        let times_ms: Vec<_> =
            (0..).map(|frame| f64::from(frame) * frame_ms).take_while(|&ms| ms < landed_ms + 800.0).collect();
        let moment = |&ms: &f64| {
            let jitter = Point { x: random.f32() - 0.5, y: random.f32() - 0.5 } * 2.0;
            let change = 0.03 + (8.0 * (place(ms) - place(ms - frame_ms)).length() / SIDE).min(1.0);
            Some(Moment { detection: fist(place(ms) + jitter), is_filled: false, change })
        };
        let track = Track { moments: times_ms.iter().map(moment).collect() };
        let scene = Scene {
            times_ms,
            frame_ms,
            area: Rect::of_size(640, 480),
            tracks: Vec::new(),
            motion_energy: Vec::new(),
            is_empty: Vec::new(),
        };
        let legs = legs(&scene, &track);
        let hold = holds(&scene, &track, &legs).pop().unwrap();
        let case = format!("{count} beats of {beat_ms} ms and {height} pixels: {hold:?}");
        assert!((hold.from_ms - landed_ms).abs() < 67.0, "{case}");
        assert_eq!(strokes(&legs, hold.stroke.unwrap(), f64::MIN).len(), usize::from(count), "{case}");
    }
}

#[test]
fn a_hand_that_is_lost_in_a_blur_does_not_become_a_bystander() {
    let bystander = Point { x: 300.0, y: 100.0 };
    let frame = |number: u16| {
        let hand = fist(Point { x: 100.0, y: 100.0 + 10.0 * f32::from(number) });
        let hand = (!(10..16).contains(&number)).then_some(hand);
        Found { detections: hand.into_iter().chain([fist(bystander)]).collect(), motion_energy: 0.0 }
    };
    let frames: Vec<_> = (0..30).map(frame).collect();
    let times_ms: Vec<_> = (0..30).map(|number| 33.0 * f64::from(number)).collect();
    let tracks = link(&frames, &times_ms, 33.0);
    let columns = tracks.iter().map(|track| Vec::from_iter(track.iter().map(|(_, one)| one.crop.centre.x)));
    assert_eq!(Vec::from_iter(columns), [vec![300.0; 30], vec![100.0; 24]]);
}
