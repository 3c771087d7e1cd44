use super::*;
use crate::marks::Marks;
use crate::snapshot::Showing;
use roshambot_core::detector::Classification;
use roshambot_core::event::{Cause, Command, Missed, Round, Winner};
use roshambot_core::geometry::Rect;
use roshambot_core::rules::{Seen, Shape};

const NOW: Duration = Duration::ZERO;

fn booth(mode: Mode, attract: Option<Attract>) -> State {
    let setup = Setup { tuning: Tuning { mode, ..Tuning::default() }, aim: Aim::Win, best_of: 3 };
    let mut state = State::new(Source::Live, setup, Kept::default(), 7, attract);
    state.set_can_see(true);
    state
}

/// A frame between rounds, in which something like a hand of 100 pixels is at this column.
fn showing(column: f32) -> Step {
    let hand = Some(Rect { x0: column, y0: 0.0, x1: column + 100.0, y1: 100.0 });
    Step { classification: Classification { hand, ..Classification::default() }, ..step(Phase::Idle, None) }
}

fn orders(state: &mut State, now: Duration) -> Vec<Order> {
    let midnight =
        jiff::civil::date(2030, 1, 15).to_zoned_datetime(jiff::tz::TimeZone::system()).unwrap().timestamp();
    std::iter::from_fn(|| state.next_order(now, || midnight + now)).collect()
}

fn gestures(state: &mut State, seconds: std::ops::Range<u64>) -> Vec<(u64, Pose)> {
    let mut poses = Vec::new();
    for second in seconds {
        for order in orders(state, Duration::from_secs(second)) {
            if let Order::Perform(gesture) = order {
                poses.push((second, gesture.pose));
            }
        }
    }
    poses
}

fn step(phase: Phase, pose: Option<Pose>) -> Step {
    Step {
        command: pose.map(|pose| Command::new(0.0, 0, Seen::None, pose)),
        round: None,
        classification: Classification::default(),
        progress: Progress { phase, ..Progress::default() },
        ..Step::default()
    }
}

fn follow(state: &mut State, second: u64, step: Step) -> Option<Played> {
    state.follow(Timestamp::from_micros(second * 1_000_000), &step, HandReport::default())
}

fn play(state: &mut State, second: u64, robot: Shape, human: Option<Shape>) -> Played {
    follow(state, second, step(Phase::Commit, Some(robot.into())));
    let round = Some(Round::new(0.0, human.into(), robot.into()));
    follow(state, second, Step { round, ..step(Phase::Result, None) }).unwrap()
}

/// Plays a fair round, and gives what the robot showed.
fn fair_round(state: &mut State, human: Option<Shape>) -> Shape {
    let [Order::Plan(Plan::Show(shape))] = orders(state, NOW)[..] else { panic!("no plan") };
    let promised = state.now.seal;
    let played = play(state, 0, shape, human);
    assert_eq!((played.seal, played.seal.map(|seal| seal.shape)), (promised, Some(shape)));
    assert_ne!(state.now.seal, promised);
    shape
}

#[test]
fn fair_rounds_play_the_sealed_shape_and_repeat_with_the_seed() {
    let play = || {
        let mut state = booth(Mode::Fair, None);
        (0..40).map(|index| fair_round(&mut state, Shape::ALL.get(index % 4).copied())).collect::<Vec<_>>()
    };
    assert_eq!(play(), play());
}

#[test]
fn a_void_round_gives_nothing_away() {
    let mut state = booth(Mode::Fair, None);
    for _ in 0..30 {
        fair_round(&mut state, Some(Shape::Rock));
    }
    let shown: Vec<_> = (0..30).map(|_| fair_round(&mut state, None)).collect();
    assert!(Shape::ALL.iter().all(|shape| shown.contains(shape)), "{shown:?}");
}

#[test]
fn a_shape_shown_in_an_abandoned_round_is_sealed_anew() {
    let mut state = booth(Mode::Fair, None);
    let promised = state.now.seal;
    follow(&mut state, 0, step(Phase::WindUp, Some(Pose::Ready)));
    state.abandoned();
    assert_eq!(state.now.seal, promised);
    follow(&mut state, 0, step(Phase::Commit, Some(Pose::Rock)));
    follow(&mut state, 0, step(Phase::Idle, None));
    assert_ne!(state.now.seal, promised);
}

#[test]
fn losing_on_purpose_changes_the_plan_and_ends_with_fair_mode() {
    let mut state = booth(Mode::Throw, None);
    state.control(Control::Outcome(Aim::Lose), NOW);
    assert_eq!(orders(&mut state, NOW), [Order::Abandon, Order::Plan(Plan::Answer(Outcome::Lose))]);
    state.control(Control::Mode(Mode::Fair), NOW);
    assert!(matches!(orders(&mut state, NOW)[..], [_, Order::Retune(_), Order::Plan(Plan::Show(_))]));
    state.control(Control::Mode(Mode::Throw), NOW);
    assert_eq!(orders(&mut state, NOW).last(), Some(&Order::Plan(Plan::Answer(Outcome::Win))));
}

#[test]
fn a_match_lapses_when_nobody_plays_whatever_the_robot_does() {
    let mut state = booth(Mode::Throw, None);
    play(&mut state, 0, Shape::Paper, Some(Shape::Rock));
    for second in 1..44 {
        follow(&mut state, second, showing(50.0 * (second % 2) as f32));
    }
    follow(&mut state, 44, step(Phase::Idle, Some(Pose::Rest)));
    assert_eq!((state.now.score.robot, state.now.showing), (1, Showing::SlowMotion));
    follow(&mut state, 46, step(Phase::Idle, None));
    assert_eq!((state.now.score.robot, state.now.totals.robot, state.now.showing), (0, 1, Showing::Nothing));
}

#[test]
fn a_hand_that_has_been_gone_for_ten_seconds_ends_the_match_though_a_lamp_stays() {
    for left_behind in [step(Phase::Idle, None), showing(400.0)] {
        let mut state = booth(Mode::Throw, None);
        play(&mut state, 0, Shape::Paper, Some(Shape::Rock));
        for (second, column) in [(1, 0.0), (2, 60.0), (5, 60.0)] {
            follow(&mut state, second, showing(column));
        }
        let scores = [6, 15, 16].map(|second| {
            follow(&mut state, second, left_behind);
            state.now.score.robot
        });
        assert_eq!(scores, [1, 1, 0]);
    }
}

#[test]
fn only_what_has_moved_like_a_hand_is_a_visitor() {
    let mut state = booth(Mode::Throw, None);
    let mut is_visitor = |second, column| {
        follow(&mut state, second, showing(column));
        state.snapshot(Pose::Rest, Progress::default()).has_visitor
    };
    let mut random = fastrand::Rng::with_seed(1);
    assert!((0..100).all(|second| !is_visitor(second, 400.0 + 20.0 * random.f32())));
    let walk = [(100, 0.0), (101, 20.0), (102, 50.0), (130, 50.0), (131, 400.0)];
    assert_eq!(walk.map(|(second, column)| is_visitor(second, column)), [false, false, true, true, false]);
}

#[test]
fn attract_moves_wait_for_a_camera_that_shows_no_hand_and_end_when_one_comes() {
    let mut state = booth(Mode::Throw, Some(Attract::new(Duration::from_secs(10), None)));
    state.set_can_see(false);
    assert_eq!(gestures(&mut state, 0..30), []);
    state.set_can_see(true);
    follow(&mut state, 30, showing(0.0));
    assert_eq!(gestures(&mut state, 30..90), []);
    // By now it has proved to be scenery.
    follow(&mut state, 90, showing(0.0));
    assert_eq!(gestures(&mut state, 90..100), [(99, Pose::Paper)]);
    follow(&mut state, 100, showing(300.0));
    assert_eq!(gestures(&mut state, 100..130), [(100, Pose::Rest)]);
}

#[test]
fn losing_on_purpose_ends_with_its_day() {
    let mut state = booth(Mode::Throw, None);
    state.control(Control::Outcome(Aim::Lose), NOW);
    orders(&mut state, Duration::from_secs(15 * 3600));
    assert_eq!(orders(&mut state, Duration::from_secs(24 * 3600 - 1)), []);
    let at_midnight = orders(&mut state, Duration::from_secs(24 * 3600));
    assert_eq!(at_midnight.last(), Some(&Order::Plan(Plan::Answer(Outcome::Win))));
    assert_eq!(state.kept(), Kept::default());
}

#[test]
fn the_winner_stays_up_until_it_has_been_shown_and_a_hand_is_in_view() {
    let mut state = booth(Mode::Throw, None);
    let classification = Classification { hand: Some(Rect::of_size(1, 1)), ..Classification::default() };
    let empty = step(Phase::Idle, None);
    let hand = Step { classification, ..step(Phase::Idle, None) };
    (0..2).for_each(|_| _ = play(&mut state, 0, Shape::Paper, Some(Shape::Rock)));
    let shown = [(3, hand), (30, empty), (31, hand)].map(|(second, step)| {
        follow(&mut state, second, step);
        (state.now.score.robot, state.now.showing)
    });
    assert_eq!(shown, [(2, Showing::Result), (2, Showing::Result), (0, Showing::Nothing)]);
}

#[test]
fn an_empty_day_has_attract_moves_in_opening_hours_only_and_no_score() {
    let attract = Attract::new(Duration::from_secs(120), "09:00-18:00".parse().ok());
    let mut attracting = booth(Mode::Throw, Some(attract));
    let moves = gestures(&mut attracting, 0..86_400);
    // Three poses, a second apart here, and then two quiet minutes, for nine hours.
    assert_eq!(moves.len(), 3 * (9 * 3600_usize).div_ceil(122));
    assert!(moves.iter().all(|(second, _)| (9 * 3600..18 * 3600 + 3).contains(second)));
    assert_eq!(moves.last().map(|&(_, pose)| pose), Some(Pose::Rest));
    assert_eq!(attracting.now.totals.total(), 0);
    assert_eq!(gestures(&mut booth(Mode::Throw, None), 0..86_400), []);
}

#[test]
fn a_player_ends_an_attract_move() {
    let mut state = booth(Mode::Throw, Some(Attract::new(Duration::from_secs(10), None)));
    assert_eq!(gestures(&mut state, 0..11), [(10, Pose::Paper)]);
    follow(&mut state, 0, step(Phase::WindUp, Some(Pose::Ready)));
    assert_eq!(gestures(&mut state, 11..22), [(21, Pose::Paper)]);
}

#[test]
fn a_demonstration_pauses_play_and_shows_every_shape() {
    let mut state = booth(Mode::Throw, None);
    state.control(Control::Demonstrate, NOW);
    assert!(state.is_paused());
    let shapes: Vec<_> =
        gestures(&mut state, 0..10).into_iter().filter_map(|(_, pose)| pose.shape()).collect();
    assert_eq!(shapes, Shape::ALL);
    assert!(!state.is_paused());
}

#[test]
fn nothing_moves_a_stopped_hand() {
    let mut state = booth(Mode::Throw, Some(Attract::new(Duration::from_secs(1), None)));
    for _ in 0..2 {
        state.control(Control::Stop, NOW);
        assert_eq!(orders(&mut state, NOW).first(), Some(&Order::SetStopped(true)));
    }
    state.control(Control::Demonstrate, NOW);
    state.control(Control::Reset, NOW);
    assert_eq!(gestures(&mut state, 0..100), []);
    assert!(state.is_paused());
    state.control(Control::Resume, NOW);
    assert!(!state.is_paused());
}

fn miss(round: Option<Round>) -> Step {
    Step { round, missed: Some(Missed::new(0.0, Cause::TooSmall)), ..Step::default() }
}

fn held_up_in_the_dark() -> Step {
    Step { progress: Progress { advice: Some(Cause::TooDark), ..Progress::default() }, ..Step::default() }
}

#[test]
fn a_miss_counts_once_and_scores_nothing_with_or_without_a_void_round() {
    for round in [None, Some(Round::new(0.0, Seen::None, Seen::Paper))] {
        let mut state = booth(Mode::Throw, None);
        play(&mut state, 0, Shape::Paper, Some(Shape::Rock));
        let played = follow(&mut state, 2, miss(round)).unwrap();
        assert_eq!((played.missed, played.round.result), (Some(Cause::TooSmall), Winner::Void));
        assert_eq!((state.now.missed, state.now.totals.total()), (1, 1));
        assert_eq!((state.now.score.robot, state.now.score.human), (1, 0));
    }
}

#[test]
fn advice_lasts_while_a_hand_needs_it_and_after_a_miss_until_a_round_or_five_seconds() {
    let mut state = booth(Mode::Throw, None);
    let judged = Step { round: Some(Round::new(0.0, Seen::Rock, Seen::Paper)), ..step(Phase::Result, None) };
    let [small, dark] = [Cause::TooSmall, Cause::TooDark].map(Some);
    for (second, step, advice) in [
        (0, held_up_in_the_dark(), dark),
        (1, Step::default(), None),
        (2, miss(None), small),
        (7, step(Phase::WindUp, None), small),
        (8, Step::default(), None),
        (9, miss(None), small),
        (10, judged, None),
        (11, Step::default(), None),
    ] {
        follow(&mut state, second, step);
        assert_eq!(state.now.advice, advice, "at {second} s");
    }
}

#[test]
fn a_hand_that_needs_advice_ends_an_attract_move_and_clears_the_last_winner() {
    let mut state = booth(Mode::Throw, Some(Attract::new(Duration::from_secs(10), None)));
    (0..2).for_each(|_| _ = play(&mut state, 0, Shape::Paper, Some(Shape::Rock)));
    assert_eq!(gestures(&mut state, 0..11), [(10, Pose::Paper)]);
    follow(&mut state, 11, held_up_in_the_dark());
    assert_eq!(gestures(&mut state, 11..60), [(11, Pose::Rest)]);
    assert_eq!(state.now.score.winner, None);
}

#[test]
fn a_miss_never_opens_a_seal_that_still_holds() {
    let mut state = booth(Mode::Fair, None);
    let promised = state.now.seal;
    assert_eq!(follow(&mut state, 0, miss(None)).unwrap().seal, None);
    assert_eq!(state.now.seal, promised);
    let void = Round::new(0.0, Seen::None, Seen::None);
    assert_eq!(follow(&mut state, 0, miss(Some(void))).unwrap().seal, promised);
    assert_ne!(state.now.seal, promised);
}

#[test]
fn a_round_is_on_time_if_its_one_move_won_within_400_ms_before_the_landing() {
    let mut state = booth(Mode::Throw, None);
    // A move that is taken back, in a wind-up that lapses, belongs to no round.
    follow(&mut state, 0, step(Phase::Commit, Some(Pose::Rock)));
    follow(&mut state, 0, step(Phase::Idle, None));
    let [yes, no] = [true, false].map(Some);
    for (poses, lead_ms, wanted) in [
        (&[Pose::Ready, Pose::Paper][..], Some(400.0), [no, no, yes]),
        (&[Pose::Paper], Some(-1.0), [no, no, yes]),
        (&[Pose::Paper], Some(-2.0), [no, yes, no]),
        (&[Pose::Paper], Some(401.0), [no, no, no]),
        (&[Pose::Paper], None, [no, None, None]),
        (&[Pose::Rock], Some(100.0), [no, no, no]),
        (&[Pose::Rock, Pose::Paper], Some(100.0), [yes, no, no]),
        (&[Pose::Paper, Pose::Ready, Pose::Paper], Some(-50.0), [yes, yes, no]),
        (&[Pose::Ready], None, [None; 3]),
    ] {
        poses.iter().for_each(|&pose| _ = follow(&mut state, 0, step(Phase::Commit, Some(pose))));
        let robot = poses.last().unwrap().shape().into();
        let round = Some(Round::new(0.0, Seen::Rock, robot).timed(None, lead_ms));
        let played = follow(&mut state, 0, Step { round, ..step(Phase::Result, None) }).unwrap();
        let Marks { corrected, late, on_time } = Marks::of(&played);
        assert_eq!([corrected, late, on_time], wanted, "{poses:?}, {lead_ms:?}");
    }
}
