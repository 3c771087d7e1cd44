//! The shipped finder and reader on a rendered throw.

use super::flip::Flip;
use super::*;
use crate::detection::Detection;
use crate::fixtures::{MODELS, frames};
use crate::frame::Frame;
use crate::geometry::{FractionRect, Point, Square};
use crate::picture::GreyImage;
use crate::rules::Seen;

/// The frames in which the hand waits as a fist, and has landed as paper.
const FIST: usize = 2;
const PAPER: usize = 72;

fn frame(index: usize) -> Frame<'static> {
    frames().nth(index).unwrap()
}

fn detector() -> Detector {
    Detector::new(&MODELS, FractionRect::WHOLE, 1.0)
}

/// The confident detections of a whole search.
fn search(detector: &mut Detector, frame: Frame<'_>, predicted: &[Square]) -> Vec<Detection> {
    detector.begin(frame);
    let detections = detector.search(frame, None, predicted.iter().copied());
    detector.remember(frame);
    detections.into_iter().filter(|detection| detection.confidence() > 0.5).collect()
}

#[test]
fn a_search_finds_the_one_hand_and_reads_its_shape() {
    for (index, seen) in [(FIST, Seen::Rock), (PAPER, Seen::Paper)] {
        let detections = search(&mut detector(), frame(index), &[]);
        assert_eq!(Vec::from_iter(detections.iter().map(|one| one.reading.likeliest())), [seen]);
    }
}

#[test]
fn crops_that_are_predicted_beside_one_hand_give_one_detection_on_it() {
    let hand = search(&mut detector(), frame(PAPER), &[])[0];
    let beside =
        |x: f32| Square { centre: hand.crop.centre + Point { x, y: 0.0 } * hand.crop.side, ..hand.crop };
    let detections = search(&mut detector(), frame(PAPER), &[beside(-0.2), beside(0.2)]);
    assert_eq!(detections.len(), 1);
    assert!(detections[0].reading.square.is_like(hand.reading.square, 0.1, 1.2), "{detections:?}");
}

#[test]
fn a_wall_of_any_size_holds_no_hand() {
    let mut detector = detector();
    for (width, height) in [(1, 1), (160, 120), (3, 900), (900, 3)] {
        let wall = GreyImage::new(width, height);
        let frame = Frame { picture: wall.view().into(), ..frame(0) };
        assert_eq!(search(&mut detector, frame, &[]), []);
        assert_eq!(Classifier::new(&MODELS).classify(frame.picture).hand, None);
    }
}

#[test]
fn searches_are_spaced_by_stream_time() {
    let mut detector = detector();
    search(&mut detector, frame(0), &[]);
    let is_due_at = |ms| detector.is_search_due(crate::time::Timestamp::from_millis(ms));
    assert_eq!([1.0, 23.0, 24.0].map(is_due_at), [false, false, true]);
}

#[test]
fn motion_is_measured_against_a_recent_frame_but_not_against_a_stale_one() {
    let motion_after = |earlier: usize| {
        let mut detector = detector();
        search(&mut detector, frame(earlier), &[]);
        search(&mut detector, frame(61), &[]);
        detector.motion_energy()
    };
    assert!(motion_after(60) > 0.005, "{}", motion_after(60));
    assert_eq!(motion_after(50), 0.0);
}

#[test]
fn a_photo_is_classified_alike_any_way_up() {
    let mut classifier = Classifier::new(&MODELS);
    for flip in Flip::all() {
        assert_eq!(classifier.classify(flip.picture(frame(PAPER).picture).view()).seen, Seen::Paper);
    }
}
