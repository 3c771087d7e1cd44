//! All four stages together, on a rendered throw.

use super::*;
use crate::event::{Cause, Winner};
use crate::fixtures::{LANDING_MS, MODELS, frames};
use crate::geometry::FractionRect;
use crate::picture::{GreyImage, GreyView};
use crate::rules::{Mode, Seen};
use crate::sight::Flaw;

fn pipeline() -> Pipeline {
    Pipeline::new(&MODELS, Tuning::default())
}

fn commands(pipeline: &mut Pipeline) -> Vec<Command> {
    frames().filter_map(|frame| pipeline.step(frame, |_| {}).command).collect()
}

#[test]
fn paper_is_beaten_before_it_lands_and_without_waiting_for_a_search() {
    let mut pipeline = pipeline();
    let mut sent = Vec::new();
    let steps: Vec<_> = frames().map(|frame| pipeline.step(frame, |&command| sent.push(command))).collect();
    assert_eq!(Vec::from_iter(sent.iter().map(|command| command.pose)), [Pose::Ready, Pose::Scissors]);
    assert!(sent[1].t_ms < LANDING_MS && !steps[sent[1].frame as usize].searched, "{sent:?}");
    assert_eq!(Vec::from_iter(steps.iter().filter_map(|step| step.command)), sent);
    assert_eq!(Vec::from_iter(steps.iter().filter_map(|step| Some(step.round?.result))), [Winner::Robot]);
}

#[test]
fn its_samples_alone_give_the_same_commands_and_rounds() {
    let mut seeing = pipeline();
    let mut blind = pipeline();
    for frame in frames() {
        let step = seeing.step(frame, |_| {});
        let again = blind.step_samples(seeing.samples(), |_, _| {});
        assert_eq!((again.command, again.round, again.progress), (step.command, step.round, step.progress));
    }
}

#[test]
fn a_reset_in_mid_round_leaves_no_trace_and_nor_does_warming_up() {
    let mut used = pipeline();
    frames().take(64).for_each(|frame| _ = used.step(frame, |_| {}));
    assert_eq!(used.pose(), Pose::Scissors);
    used.reset();
    used.warm_up();
    assert_eq!(used.finish().round, None);
    assert_eq!(commands(&mut used), commands(&mut pipeline()));
}

#[test]
fn a_hand_outside_the_play_area_is_not_answered() {
    let mut pipeline = pipeline();
    assert_ne!(commands(&mut pipeline), []);
    pipeline
        .retune(Tuning { play_area: FractionRect::from_edges([0.0, 0.0, 0.1, 0.1]), ..Tuning::default() });
    assert_eq!(commands(&mut pipeline), []);
}

/// The steps of the throw as `film` shows it in pictures of this size, and then the finish. It gets a pixel's place.
fn filmed(
    mode: Mode,
    [width, height]: [usize; 2],
    mut film: impl FnMut(GreyView<'_>, usize, usize) -> u8,
) -> Vec<Step> {
    let mut pipeline = Pipeline::new(&MODELS, Tuning { mode, ..Tuning::default() });
    let mut picture = GreyImage::new(width, height);
    let mut steps = Vec::from_iter(frames().map(|frame| {
        for (at, pixel) in picture.pixels_mut().iter_mut().enumerate() {
            *pixel = film(frame.picture.luma(), at % width, at / width);
        }
        pipeline.step(Frame { picture: picture.view().into(), ..frame }, |_| {})
    }));
    steps.push(pipeline.finish());
    steps
}

/// A wall lies beyond the picture.
fn pixel(picture: GreyView<'_>, x: usize, y: usize) -> u8 {
    picture.array().get((y, x)).copied().unwrap_or(128)
}

/// Asserts that the throw was missed once, for this cause, and gives when the advice came.
fn advised_ms(steps: &[Step], cause: Cause, flaw: Flaw) -> Option<f64> {
    assert!(steps.iter().filter_map(|step| step.round).all(|round| round.human == Seen::None));
    assert_eq!(Vec::from_iter(steps.iter().filter_map(|step| Some(step.missed?.why))), [cause]);
    let sights = Vec::from_iter(steps.iter().filter_map(|step| step.sight));
    assert!(sights.len() == 1 && sights[0].worst_flaw() == Some(flaw), "{sights:?}");
    assert!(steps.iter().filter_map(|step| step.progress.advice).all(|advice| advice == cause));
    steps.iter().find_map(|step| Some(step.advice?.t_ms))
}

#[test]
fn a_throw_in_plain_sight_gets_no_advice_and_its_hand_is_measured() {
    let steps = filmed(Mode::Throw, [160, 120], pixel);
    assert!(steps.iter().all(|step| step.missed.is_none() && step.progress.advice.is_none()));
    let sight = steps.iter().find_map(|step| step.sight).unwrap();
    assert!((0.15..0.4).contains(&sight.size) && sight.inside > 0.9, "{sight:?}");
    assert!((sight.size_px / sight.size - (160.0_f32 * 120.0).sqrt()).abs() < 1.0, "{sight:?}");
}

#[test]
fn a_far_thrower_is_told_to_come_closer_before_the_throw_in_every_mode() {
    for mode in [Mode::Throw, Mode::React, Mode::Fair] {
        let steps = filmed(mode, [960, 720], |picture, x, y| {
            pixel(picture, x.wrapping_sub(500).saturating_mul(2), y.wrapping_sub(100).saturating_mul(2))
        });
        assert!(advised_ms(&steps, Cause::TooSmall, Flaw::Small).unwrap() < LANDING_MS);
        assert!(steps.iter().all(|step| step.command.is_none()) && steps.iter().any(|step| step.glimpsed));
    }
}

#[test]
fn a_thrower_in_the_dark_is_told_of_the_light_before_the_throw() {
    let mut random = fastrand::Rng::with_seed(1);
    let steps = filmed(Mode::Throw, [320, 240], |picture, x, y| {
        (f32::from(pixel(picture, x / 2, y / 2)) / 90.0 + 2.0 * random.f32()) as u8
    });
    assert!(advised_ms(&steps, Cause::TooDark, Flaw::Dark).unwrap() < LANDING_MS);
}

#[test]
fn half_a_hand_is_never_scored_whichever_half_it_is() {
    let held = filmed(Mode::Throw, [160, 120], pixel)
        .iter()
        .rev()
        .find_map(|step| step.classification.hand)
        .unwrap();
    let middle = ((held.x0 + held.x1) / 2.0) as usize;
    for shift in [middle, middle.wrapping_sub(160)] {
        let steps = filmed(Mode::Throw, [160, 120], |picture, x, y| pixel(picture, x.wrapping_add(shift), y));
        advised_ms(&steps, Cause::CutOff, Flaw::Outside);
    }
}

#[test]
fn noise_alone_is_nobody_however_dark_or_bright() {
    let mut random = fastrand::Rng::with_seed(2);
    for levels in [0..1, 0..12, 100..156, 0..255] {
        let steps = filmed(Mode::Throw, [160, 120], |_, _, _| random.u8(levels.clone()));
        assert!(steps.iter().all(|step| step.missed.is_none() && step.advice.is_none()), "{levels:?}");
    }
}
