use clap::ValueEnum;

use super::*;
use roshambot_core::geometry::Rect;
use roshambot_core::picture::GreyImage;
use roshambot_core::rules::{Seen, Shape};

fn animation(kind: Kind, seed: u64, fps: f64) -> Animation {
    Animation::new(Script::new(kind, seed), Optics::new(160, 120, fps), seed, Props::default())
}

fn copy(animation: &mut Animation, index: u64) -> GreyImage {
    let mut image = GreyImage::new(1, 1);
    image.copy_from(animation.frame(index).picture.luma());
    image
}

fn player_in(animation: &Animation, index: u64) -> Rect {
    animation.hands_in(index).next().unwrap().outline()
}

/// How many pixels differ by more than noise would make them.
fn changed(first: &GreyImage, second: &GreyImage) -> usize {
    first.pixels().iter().zip(second.pixels()).filter(|(a, b)| a.abs_diff(**b) > 24).count()
}

#[test]
fn a_frame_depends_only_on_its_seed_and_number() {
    let mut used = animation(Kind::SecondHand, 4, 30.0);
    let before = copy(&mut used, 29);
    let frame = copy(&mut used, 20);
    assert_eq!(frame, copy(&mut animation(Kind::SecondHand, 4, 30.0), 20));
    assert!(changed(&frame, &before) > 100);
    assert!(changed(&frame, &copy(&mut animation(Kind::SecondHand, 5, 30.0), 20)) > 2000);
}

#[test]
fn throws_keep_to_what_people_do() {
    for seed in 0..300 {
        let script = Script::new(Kind::BackToBack, seed);
        for thrown in script.throws() {
            let at = |offset: f64| script.roles[0].arm.at(thrown.landed_ms + offset);
            assert!(at(0.0).lift.abs() < 0.1, "seed {seed} has not landed");
            let top = (100..300).map(|early| at(-f64::from(early)).lift).fold(0.0, f32::max);
            assert!((0.95..2.55).contains(&top), "seed {seed} rises {top}");
            assert_eq!(at(-202.0).curls, [1.0; 5], "seed {seed} opens too soon");
            if let Some(onset) = thrown.onset_ms {
                assert!((99.0..=201.0).contains(&(thrown.landed_ms - onset)));
                assert_eq!(script.roles[0].arm.at(onset - 1.0).curls, [1.0; 5]);
                assert!(script.roles[0].arm.at(onset + 5.0).curls[1..].iter().any(|&curl| curl < 1.0));
            }
            let open = match thrown.shape {
                Shape::Rock => [false; 5],
                Shape::Paper => [true; 5],
                Shape::Scissors => [false, true, true, false, false],
            };
            for held in [45.0, 595.0] {
                assert_eq!(at(held).curls.map(|curl| curl < 0.05), open, "seed {seed}");
            }
        }
    }
}

#[test]
fn opening_fingers_are_labelled_with_the_shape_to_come() {
    for seed in (0..60).filter(|seed| seed % 3 != 0) {
        let animation = animation(Kind::Throw, seed, 1000.0);
        let Thrown { shape, onset_ms, .. } = animation.script().throws()[0];
        let onset = onset_ms.unwrap() as u64;
        let mut hands = (onset..onset + 200).map(|index| animation.hands_in(index).next().unwrap());
        assert_eq!(hands.next().unwrap().shapes(), [Seen::Rock], "seed {seed}");
        let first = hands.find(|hand| hand.shapes() == [Seen::from(shape)]).unwrap();
        assert!(first.curls[1..].iter().all(|&curl| curl > 0.7), "seed {seed}: {:?}", first.curls);
    }
}

#[test]
fn a_late_switch_shows_paper_first() {
    for seed in 0..50 {
        let script = Script::new(Kind::LateSwitch, seed);
        let landing = script.throws()[0].landed_ms;
        assert!(script.roles[0].arm.at(landing - 76.0).curls.iter().all(|&curl| curl < 0.05));
        assert!(script.roles[0].arm.at(landing + 60.0).curls[3] > 0.9);
    }
}

#[test]
fn the_thrown_hand_is_in_the_picture() {
    for seed in 0..120 {
        let kind = Kind::value_variants()[seed as usize / 3 % Kind::value_variants().len()];
        let animation = animation(kind, seed, 100.0);
        for thrown in animation.script().throws() {
            let hand = player_in(&animation, thrown.landed_ms as u64 / 10 + 20);
            let x = (hand.x0 + hand.x1) / 2.0;
            let y = (hand.y0 + hand.y1) / 2.0;
            assert!((0.0..160.0).contains(&x) && (0.0..120.0).contains(&y), "{kind} {seed}: {hand:?}");
        }
    }
}

#[test]
fn a_long_exposure_smears_the_last_stroke() {
    // The squared steps between rows shrink when an edge is spread over several of them.
    let sharpness = |fps: f64| -> u32 {
        let mut animation = Animation::demo(Optics::new(320, 240, fps));
        let index = ((animation.script().throws()[0].landed_ms - 30.0) * fps / 1000.0) as u64;
        let image = copy(&mut animation, index);
        let hand = player_in(&animation, index);
        let step = |at: usize| u32::from(image.pixels()[at].abs_diff(image.pixels()[at + 320]));
        let rows = hand.y0 as usize..hand.y1 as usize;
        let pixels = rows.flat_map(|y| (hand.x0 as usize..hand.x1 as usize).map(move |x| y * 320 + x));
        pixels.map(step).filter(|&step| step > 20).map(|step| step * step).sum()
    };
    assert!(sharpness(1000.0) > 2 * sharpness(50.0));
}

#[test]
fn hands_follow_the_curls_that_they_are_given() {
    let mut animation = animation(Kind::RobotInView, 2, 30.0);
    let [open, shut] = [0.0, 1.0].map(|curl| {
        animation.pose_robot([curl; 5]);
        copy(&mut animation, 0)
    });
    assert!(changed(&open, &shut) > 20);

    let mut portrait = Portrait::new(161, 121);
    let [open, again, shut] = [0.0, 0.0, 1.0].map(|curl| {
        let mut image = GreyImage::new(1, 1);
        image.copy_from(portrait.draw([curl; 5]).luma());
        image
    });
    assert_ne!(open, again);
    assert_eq!(changed(&open, &again), 0);
    assert!(changed(&open, &shut) > 60);
}

#[test]
fn odd_picture_sizes_render() {
    for (width, height) in [(1, 1), (3, 200), (201, 2), (67, 65)] {
        let mut animation = Animation::new(
            Script::new(Kind::SecondHand, 1),
            Optics::new(width, height, 30.0),
            1,
            Props::default(),
        );
        assert_eq!(copy(&mut animation, 25).pixels().len(), width * height);
    }
}
