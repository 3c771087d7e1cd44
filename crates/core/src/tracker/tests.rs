//! The tracker against scripted detections, with no pictures.

use super::*;
use crate::detection::{Detection, Reading};
use crate::fixtures::time;
use crate::geometry::{Point, Rect, Square};
use crate::sample::TrackId;

const AREA: Rect = Rect { x0: 0.0, y0: 0.0, x1: 640.0, y1: 480.0 };

fn detected(x: f32, y: f32, score: f32, motion: f32) -> Detection {
    let square = Square { centre: Point { x, y }, side: 80.0 };
    let reading = Reading { square, probabilities: [0.96, 0.01, 0.01, 0.01, 0.01], fingers: [0.0; 4] };
    Detection { reading, score, motion, crop: square.scaled(1.5) }
}

fn with_presence(mut detection: Detection, presence: f32) -> Detection {
    detection.reading.probabilities = [presence, 0.0, 0.0, 0.0, 1.0 - presence];
    detection
}

fn tracker() -> Tracker {
    let mut tracker = Tracker::default();
    tracker.set_area(AREA);
    tracker
}

/// For each frame, the hand that each of its detections went to.
fn owners(frames: u64, detections_in: impl Fn(u64) -> Vec<Detection>) -> Vec<Vec<Option<TrackId>>> {
    let mut tracker = tracker();
    let update = |frame| {
        let detections = detections_in(frame);
        let samples = tracker.update(&detections, 0.0, frame, time(frame));
        let owner = |one: &Detection| {
            samples.iter().find(|sample| sample.seen.is_some_and(|seen| seen.reading == one.reading))
        };
        detections.iter().map(|detection| Some(owner(detection)?.track)).collect()
    };
    (0..frames).map(update).collect()
}

/// The height of a fist that pumps twice a second.
fn pumping(frame: u64, bottom: f32, stroke: f32) -> f32 {
    bottom - stroke * (frame as f32 * 0.21).sin().powi(2)
}

#[test]
fn three_hands_keep_their_tracks_in_whatever_order_they_are_found() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..50 {
        let phases = [(); 3].map(|()| random.u64(..15));
        let turn = random.u64(1..3);
        let hand_at = |frame: u64, place: u64| ((place + frame * turn) % 3) as usize;
        let detections_in = |frame| {
            let of = |hand: usize| {
                detected(150.0 + 170.0 * hand as f32, pumping(frame + phases[hand], 400.0, 200.0), 0.7, 0.5)
            };
            (0..3).map(|place| of(hand_at(frame, place))).collect()
        };
        for (frame, owners) in (0..).zip(owners(60, detections_in)) {
            let expected: Vec<_> =
                (0..3).map(|place| Some(TrackId(1 + hand_at(frame, place) as u32))).collect();
            assert_eq!(owners, expected, "frame {frame}");
        }
    }
}

#[test]
fn hands_that_cross_keep_their_tracks() {
    let detections_in = |frame| {
        let travelled = 20.0 * frame as f32;
        vec![detected(100.0 + travelled, 220.0, 0.7, 0.5), detected(540.0 - travelled, 260.0, 0.7, 0.5)]
    };
    assert!(owners(22, detections_in).iter().all(|owners| owners == &[Some(TrackId(1)), Some(TrackId(2))]));
}

#[test]
fn a_hand_that_leaves_the_picture_on_every_lift_is_one_hand_even_beside_a_face() {
    let detections_in = |frame| {
        let fist = detected(300.0, pumping(frame, 250.0, 420.0), 0.7, 0.6);
        [detected(450.0, 90.0, 0.4, 0.0), fist]
            .into_iter()
            .filter(|detection| detection.crop.centre.y > 0.0)
            .collect()
    };
    for owners in owners(90, detections_in) {
        assert_eq!(owners, [Some(TrackId(1)), Some(TrackId(2))][..owners.len()]);
    }
}

#[test]
fn hands_that_come_back_keep_their_tracks_wherever_their_arms_led_them() {
    let detections_in = |frame| {
        let arm = |x: f32| with_presence(detected(x - 40.0 * (frame - 19) as f32, 60.0, 0.1, 0.5), 0.6);
        match frame {
            20..24 => vec![arm(250.0), arm(500.0)],
            24..32 => vec![],
            _ => vec![detected(250.0, 60.0, 0.7, 0.5), detected(500.0, 60.0, 0.7, 0.5)],
        }
    };
    assert_eq!(owners(33, detections_in)[32], [Some(TrackId(1)), Some(TrackId(2))]);
}

#[test]
fn a_hand_is_awaited_through_a_teasing_pause_and_then_forgotten() {
    let comes_back_after = |away: u64| {
        let detections_in = |frame| {
            Vec::from_iter((!(20..20 + away).contains(&frame)).then(|| detected(300.0, 60.0, 0.7, 0.5)))
        };
        owners(21 + away, detections_in).pop().unwrap()
    };
    assert_eq!(comes_back_after(45), [Some(TrackId(1))]);
    assert_eq!(comes_back_after(90), [Some(TrackId(2))]);
}

#[test]
fn faint_detections_and_those_outside_the_play_area_start_no_track() {
    let detections_in =
        |_| vec![with_presence(detected(300.0, 200.0, 0.12, 0.0), 0.8), detected(-40.0, 200.0, 0.9, 0.5)];
    assert!(owners(10, detections_in).iter().all(|owners| owners == &[None, None]));
}

#[test]
fn a_track_that_the_finder_stops_proposing_ends_unless_the_reader_is_very_sure() {
    for (presence, goes_on) in [(0.55, false), (0.99, true)] {
        let detections_in = |frame| match frame {
            ..5 => vec![detected(300.0, 200.0, 0.7, 0.0)],
            _ => vec![with_presence(detected(300.0, 200.0, 0.0, 0.0), presence)],
        };
        assert_eq!(owners(60, detections_in)[59][0].is_some(), goes_on);
    }
}

#[test]
fn the_far_end_of_a_smeared_hand_starts_no_track() {
    let detections_in = |frame| {
        let fist = detected(300.0, pumping(frame, 350.0, 200.0), 0.8, 0.5);
        let smear = (frame % 15 == 11).then(|| detected(300.0, fist.crop.centre.y + 48.0, 0.7, 0.5));
        [fist].into_iter().chain(smear).collect()
    };
    assert!(owners(60, detections_in).iter().all(|owners| owners.iter().flatten().eq([&TrackId(1)])));
}

#[test]
fn the_first_look_goes_ahead_of_the_wanted_hand_and_gives_its_only_sample() {
    let mut tracker = tracker();
    let detections_in = |frame: u64| {
        [detected(100.0, 100.0, 0.9, 0.0), detected(400.0, 100.0 + 30.0 * frame as f32, 0.6, 0.5)]
    };
    for frame in 0..5 {
        tracker.update(&detections_in(frame), 0.0, frame, time(frame));
    }
    let (hand, square) = tracker.predict(Some(TrackId(2)), time(5)).unwrap();
    let own = detections_in(5)[1];
    assert!(hand == TrackId(2) && square.distance(own.crop) < 0.1, "{square:?}");

    assert_eq!(tracker.confirm(hand, with_presence(own, 0.3), 5, time(5)), None);
    assert_eq!(tracker.confirm(hand, detections_in(5)[0], 5, time(5)), None, "that is the other hand");
    let unclear = with_presence(own, 0.65);
    assert_eq!(tracker.confirm(hand, unclear, 5, time(5)).unwrap().seen.unwrap().reading, unclear.reading);
    let rest: Vec<_> =
        tracker.update(&detections_in(5), 0.0, 5, time(5)).iter().map(|sample| sample.track).collect();
    assert_eq!(rest, [TrackId(1), TrackId::UNSEEN]);
}

#[test]
fn a_crowd_of_any_detections_gives_each_hand_one_sample_a_frame() {
    let mut tracker = tracker();
    let mut random = fastrand::Rng::with_seed(2);
    for frame in 0..2000 {
        let count = random.usize(..12);
        let mut any = || detected(700.0 * random.f32(), 500.0 * random.f32(), random.f32(), random.f32());
        let detections: Vec<_> = (0..count).map(|_| any()).collect();
        let samples = tracker.update(&detections, 0.0, frame, time(frame));
        let hands: std::collections::HashSet<_> = samples.iter().map(|sample| sample.track.0).collect();
        assert_eq!(hands.len(), samples.len());
        assert!(samples.iter().filter(|sample| sample.leading).count() <= 1);
    }
}

#[test]
fn a_hand_that_left_is_not_lost_to_a_doubtful_sleeve_that_comes_in_before_it() {
    let sleeve = |frame: u64| with_presence(detected(20.0, 150.0 + frame as f32, 0.2, 0.8), 0.2);
    let detections_in = |frame: u64| match frame {
        ..10 => vec![detected(200.0, 380.0 - 40.0 * frame as f32, 0.7, 0.8)],
        10..20 => vec![],
        20 => vec![sleeve(frame)],
        _ => vec![detected(200.0, 30.0 + 50.0 * (frame - 21) as f32, 0.7, 0.8), sleeve(frame)],
    };
    let owners = owners(27, detections_in);
    assert!(owners[21..].iter().all(|detections| detections[0] == owners[0][0]), "{owners:?}");
}

#[test]
fn a_sample_tells_of_the_palm_that_a_fist_lands_in() {
    let mut tracker = tracker();
    let mut palm = detected(300.0, 340.0, 0.7, 0.0);
    palm.reading.fingers = [1.0; 4];
    let detections_in = |frame| [detected(300.0, pumping(frame, 280.0, 150.0), 0.7, 0.5), palm];
    let samples =
        (0..31).map(|frame| tracker.update(&detections_in(frame), 0.0, frame, time(frame))).last().unwrap();
    let [of_fist, of_palm] = [0, 1].map(|hand| samples[hand].seen.unwrap().near.unwrap());
    assert!((of_fist.offset.y - 0.75).abs() < 0.01 && of_fist.open == 1.0, "{of_fist:?}");
    assert!(of_palm.open == 0.0 && of_palm.peak_speed > 1.5 * of_fist.peak_speed, "{of_palm:?}");
}
