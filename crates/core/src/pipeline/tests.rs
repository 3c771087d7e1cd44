//! All four stages together, on a rendered throw.

use super::*;
use crate::event::Winner;
use crate::fixtures::{LANDING_MS, MODELS, frames};
use crate::geometry::FractionRect;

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
