use super::*;
use crate::event::Winner;

const NOW: Duration = Duration::ZERO;

fn host(mode: Mode, attract: Option<Attract>) -> Host {
    let tuning = Tuning { mode, ..Tuning::default() };
    Host::new(Rules { tuning, aim: Aim::Win, best_of: 3, seed: 7 }, attract)
}

fn orders(host: &mut Host, now: Duration) -> Vec<Order> {
    let midnight =
        jiff::civil::date(2030, 1, 15).to_zoned_datetime(jiff::tz::TimeZone::system()).unwrap().timestamp();
    std::iter::from_fn(|| host.next_order(now, || midnight + now)).collect()
}

fn gestures(host: &mut Host, seconds: std::ops::Range<u64>) -> Vec<(u64, Pose)> {
    let mut poses = Vec::new();
    for second in seconds {
        for order in orders(host, Duration::from_secs(second)) {
            if let Order::Perform(gesture) = order {
                poses.push((second, gesture.pose));
            }
        }
    }
    poses
}

fn round(robot: Shape, human: Option<Shape>) -> Round {
    let result = Winner::between(Some(robot), human);
    Round { t_ms: 0.0, human: human.into(), robot: robot.into(), result, lead_ms: None, commit_ms: None }
}

/// Plays a fair round, and gives what the robot showed.
fn fair_round(host: &mut Host, human: Option<Shape>) -> Shape {
    let [Order::Plan(Plan::Show(shape))] = orders(host, NOW)[..] else { panic!("no plan") };
    let promised = host.standing().seal;
    host.watch(Timestamp::ZERO, Phase::Commit, Some(shape.into()));
    let played = host.end_round(round(shape, human));
    assert_eq!((played.seal, played.seal.map(|seal| seal.shape)), (promised, Some(shape)));
    assert_ne!(host.standing().seal, promised);
    shape
}

#[test]
fn fair_rounds_play_the_sealed_shape_and_repeat_with_the_seed() {
    let play = || {
        let mut host = host(Mode::Fair, None);
        (0..40).map(|index| fair_round(&mut host, Shape::ALL.get(index % 4).copied())).collect::<Vec<_>>()
    };
    assert_eq!(play(), play());
}

#[test]
fn a_void_round_gives_nothing_away() {
    let mut host = host(Mode::Fair, None);
    for _ in 0..30 {
        fair_round(&mut host, Some(Shape::Rock));
    }
    let shown: Vec<_> = (0..30).map(|_| fair_round(&mut host, None)).collect();
    assert!(Shape::ALL.iter().all(|shape| shown.contains(shape)), "{shown:?}");
}

#[test]
fn a_shape_shown_in_an_abandoned_round_is_sealed_anew() {
    let mut host = host(Mode::Fair, None);
    let promised = host.standing().seal;
    host.watch(Timestamp::ZERO, Phase::WindUp, Some(Pose::Ready));
    host.watch(Timestamp::ZERO, Phase::Idle, None);
    assert_eq!(host.standing().seal, promised);
    host.watch(Timestamp::ZERO, Phase::Commit, Some(Pose::Rock));
    host.watch(Timestamp::ZERO, Phase::Idle, None);
    assert_ne!(host.standing().seal, promised);
}

#[test]
fn losing_on_purpose_changes_the_plan_but_never_a_fair_one() {
    let mut host = host(Mode::Throw, None);
    host.control(Control::Outcome(Aim::Lose), NOW);
    assert_eq!(orders(&mut host, NOW), [Order::Relax, Order::Plan(Plan::Answer(Outcome::Lose))]);
    host.control(Control::Mode(Mode::Fair), NOW);
    assert!(matches!(
        orders(&mut host, NOW)[..],
        [Order::Relax, Order::Retune(_), Order::Plan(Plan::Show(_))]
    ));
    assert_eq!(host.end_round(round(Shape::Rock, Some(Shape::Paper))).aim, Aim::Win);
}

#[test]
fn a_match_lapses_when_the_visitor_leaves() {
    let mut host = host(Mode::Throw, None);
    host.end_round(round(Shape::Paper, Some(Shape::Rock)));
    host.watch(Timestamp::from_millis(44_000.0), Phase::Idle, None);
    assert_eq!(host.standing().game.robot, 1);
    host.watch(Timestamp::from_millis(46_000.0), Phase::Idle, None);
    assert_eq!((host.standing().game.robot, host.standing().totals.robot), (0, 1));
}

#[test]
fn an_empty_day_has_attract_moves_in_opening_hours_only_and_no_score() {
    let attract = Attract::new(Duration::from_secs(120), "09:00-18:00".parse().ok());
    let mut attracting = host(Mode::Throw, Some(attract));
    let moves = gestures(&mut attracting, 0..86_400);
    // Three poses, a second apart here, and then two quiet minutes, for nine hours.
    assert_eq!(moves.len(), 3 * (9 * 3600_usize).div_ceil(122));
    assert!(moves.iter().all(|(second, _)| (9 * 3600..18 * 3600 + 3).contains(second)));
    assert_eq!(moves.last().map(|&(_, pose)| pose), Some(Pose::Rest));
    assert_eq!(attracting.standing().totals.total(), 0);
    assert_eq!(gestures(&mut host(Mode::Throw, None), 0..86_400), []);
}

#[test]
fn a_player_ends_an_attract_move() {
    let mut host = host(Mode::Throw, Some(Attract::new(Duration::from_secs(10), None)));
    assert_eq!(gestures(&mut host, 0..11), [(10, Pose::Paper)]);
    host.watch(Timestamp::ZERO, Phase::WindUp, Some(Pose::Ready));
    assert_eq!(gestures(&mut host, 11..22), [(21, Pose::Paper)]);
}

#[test]
fn a_demonstration_pauses_play_and_shows_every_shape() {
    let mut host = host(Mode::Throw, None);
    host.control(Control::Demonstrate, NOW);
    assert!(host.is_paused());
    let shapes: Vec<_> =
        gestures(&mut host, 0..10).into_iter().filter_map(|(_, pose)| pose.shape()).collect();
    assert_eq!(shapes, Shape::ALL);
    assert!(!host.is_paused());
}

#[test]
fn nothing_moves_a_stopped_hand() {
    let mut host = host(Mode::Throw, Some(Attract::new(Duration::from_secs(1), None)));
    host.control(Control::Stop, NOW);
    assert_eq!(orders(&mut host, NOW).first(), Some(&Order::Relax));
    host.control(Control::Demonstrate, NOW);
    assert_eq!(gestures(&mut host, 0..100), []);
    assert!(host.is_paused());
    host.control(Control::Resume, NOW);
    assert!(!host.is_paused());
}
