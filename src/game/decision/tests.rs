//! The decision rule against scripted observations, in pretend time.

use super::*;
use crate::game::observation::Reading;
use crate::place::{Point, Square};

const RATES: [f32; 4] = [15.0, 30.0, 120.0, 1000.0];
const SIZE: f32 = 80.0;
const DOWN: Point = Point { x: 0.0, y: 1.0 };

/// A hand's height, in squares above where it lands, and its shape, for each millisecond.
#[derive(Clone)]
struct Person {
    path: Vec<(f32, Seen)>,
    beat_ms: usize,
    down: Point,
    /// Above this height the hand is out of the picture.
    ceiling: f32,
    /// How far the square's centre moves when the hand opens.
    open_shift: Point,
}

impl Person {
    fn new() -> Self {
        Self { path: Vec::new(), beat_ms: 500, down: DOWN, ceiling: f32::MAX, open_shift: Point::default() }
            .hold(Seen::Rock, 300)
    }

    fn now(&self) -> f64 {
        self.path.len() as f64
    }

    fn hold(mut self, shape: Seen, ms: usize) -> Self {
        self.path.extend(std::iter::repeat_n((0.0, shape), ms));
        self
    }

    /// Lifts and strokes, with a rest before each. The last shows `shape` for its final 120 ms.
    fn pump(mut self, strokes: usize, carried: Seen, shape: Seen) -> Self {
        let (lift, fall) = (self.beat_ms / 2, self.beat_ms * 35 / 100);
        for stroke in 1..=strokes {
            self = self.clone().hold(carried, self.beat_ms - lift - fall);
            let eased = |ms: usize| 1.0 - (ms as f32 / lift as f32 * std::f32::consts::PI).cos();
            self.path.extend((0..lift).map(|ms| (eased(ms), carried)));
            self.path.extend((0..fall).map(|ms| {
                let opened = stroke == strokes && fall - ms <= 120;
                (2.0 - 2.0 * (ms as f32 / fall as f32).powi(2), if opened { shape } else { carried })
            }));
        }
        self
    }

    fn throw(self, strokes: usize, shape: Shape) -> Self {
        self.pump(strokes, Seen::Rock, shape.into())
    }

    fn observe(&self, ms: usize) -> Option<Observation> {
        let (height, seen) = self.path[ms];
        let shift = if seen == Seen::Rock { Point::default() } else { self.open_shift * SIZE };
        let square =
            Square { centre: Point { x: 300.0, y: 300.0 } + shift - self.down * (height * SIZE), side: SIZE };
        let chances = Seen::ALL.map(|other| if other == seen { 0.96 } else { 0.01 });
        let fingers = [Seen::Rock, Seen::Rock, Seen::Scissors, Seen::Scissors]
            .map(|shut| if seen == shut || seen == Seen::Rock { 0.0 } else { 1.0 });
        let at_edge = height > self.ceiling - 0.4;
        let visible = seen != Seen::None && height <= self.ceiling;
        visible.then_some(Observation {
            reading: Reading { square, chances, fingers },
            player: 1,
            vouched: true,
            at_edge,
        })
    }
}

#[derive(Debug, Default)]
struct Game {
    commands: Vec<Command>,
    rounds: Vec<Round>,
}

impl Game {
    fn play(person: &Person, fps: f32, mut decider: Decider) -> Self {
        let mut game = Self::default();
        let times = (0..).map(|frame| (frame, (frame as f32 * 1000.0 / fps) as usize));
        for (frame, ms) in times.take_while(|&(_, ms)| ms < person.path.len()) {
            let (command, round) = decider.step(person.observe(ms), Timestamp::from_millis(ms as f64), frame);
            game.commands.extend(command);
            game.rounds.extend(round);
        }
        game.rounds.extend(decider.finish());
        game
    }

    fn moves(&self) -> Vec<Shape> {
        self.commands.iter().filter_map(|command| command.pose.shape()).collect()
    }

    fn first_move_ms(&self) -> f64 {
        self.commands.iter().find(|command| command.pose.shape().is_some()).unwrap().t_ms
    }

    fn results(&self) -> Vec<(Seen, Winner)> {
        self.rounds.iter().map(|round| (round.human, round.result)).collect()
    }
}

fn decider(mode: Mode, certainty: f32) -> Decider {
    Decider::new(Style { mode, certainty, strokes: 3 })
}

fn usual(person: &Person, fps: f32) -> Game {
    Game::play(person, fps, decider(Mode::Throw, 0.5))
}

#[test]
fn every_shape_is_beaten_once_and_in_time_at_any_frame_rate() {
    for (shape, fps) in Shape::ALL.into_iter().flat_map(|shape| RATES.map(|fps| (shape, fps))) {
        let thrown = Person::new().throw(3, shape);
        let game = usual(&thrown.clone().hold(shape.into(), 700), fps);
        let frame_ms = 1000.0 / f64::from(fps);
        assert_eq!(game.commands[0].pose, Pose::Ready);
        assert_eq!(game.moves(), [shape.counter()], "{shape} at {fps}");
        assert_eq!(game.results(), [(shape.into(), Winner::Robot)]);
        let lead = thrown.now() - game.first_move_ms();
        let least = if shape == Shape::Rock { 0.0 } else { 90.0 };
        assert!((least - frame_ms..=120.0).contains(&lead), "{shape} at {fps}: {lead}");
        assert!((game.rounds[0].lead_ms.unwrap() - lead).abs() < frame_ms + 45.0, "{game:?}");
    }
}

#[test]
fn any_tempo_works_with_the_camera_on_either_side_and_the_hand_leaving_the_picture() {
    let mut random = fastrand::Rng::with_seed(7);
    for case in 0..300 {
        let shape = Shape::ALL[case % 3];
        let down = [DOWN, Point { x: 1.0, y: 0.0 }, Point { x: -1.0, y: 0.0 }][random.usize(..3)];
        let ceiling = if random.bool() { 1.3 } else { f32::MAX };
        let thrown =
            Person { beat_ms: random.usize(380..700), down, ceiling, ..Person::new() }.throw(3, shape);
        let game = usual(&thrown.clone().hold(shape.into(), 700), RATES[random.usize(1..3)]);
        assert_eq!(game.moves(), [shape.counter()], "case {case}: {game:?}");
        assert!((-40.0..=120.0).contains(&(thrown.now() - game.first_move_ms())), "case {case}: {game:?}");
    }
}

#[test]
fn opening_fingers_are_answered_whatever_the_count() {
    for strokes in 2..=6 {
        let game = usual(&Person::new().throw(strokes, Shape::Scissors).hold(Seen::Scissors, 600), 30.0);
        assert_eq!(game.moves().last(), Some(&Shape::Rock), "{strokes}: {game:?}");
        assert_eq!(game.results(), [(Seen::Scissors, Winner::Robot)]);
    }
}

#[test]
fn a_count_of_four_is_learned_after_one_round() {
    let round = |person: Person| person.throw(4, Shape::Paper).hold(Seen::Paper, 700);
    let game = usual(&round(round(Person::new())), 30.0);
    assert_eq!(game.moves(), [Shape::Paper, Shape::Scissors, Shape::Scissors]);
}

#[test]
fn high_certainty_waits_for_a_fist_to_stop() {
    let thrown = Person::new().throw(4, Shape::Rock);
    let game = Game::play(&thrown.clone().hold(Seen::Rock, 700), 120.0, decider(Mode::Throw, 0.8));
    assert_eq!(game.moves(), [Shape::Paper]);
    assert!((200.0..300.0).contains(&(game.first_move_ms() - thrown.now())), "{game:?}");
}

#[test]
fn a_late_switch_is_corrected_and_judged_afresh() {
    let game = usual(&Person::new().throw(3, Shape::Paper).hold(Seen::Scissors, 700), 120.0);
    assert_eq!(game.moves(), [Shape::Scissors, Shape::Rock]);
    assert_eq!(game.results(), [(Seen::Scissors, Winner::Robot)]);
    assert!(game.rounds[0].lead_ms.unwrap() < 30.0);
}

#[test]
fn throws_back_to_back_do_not_cling_to_the_past() {
    let shapes = [Shape::Paper, Shape::Rock, Shape::Rock, Shape::Scissors, Shape::Paper];
    let person =
        shapes.iter().fold(Person::new(), |person, &shape| person.throw(3, shape).hold(shape.into(), 500));
    let game = usual(&person, 30.0);
    assert_eq!(game.moves(), shapes.map(Shape::counter));
    assert_eq!(game.results(), shapes.map(|shape| (shape.into(), Winner::Robot)));
}

#[test]
fn a_square_that_shifts_as_the_fingers_close_is_no_stroke() {
    for shift in [Point { x: 0.4, y: 0.0 }, Point { x: 0.0, y: -0.4 }] {
        let thrown =
            Person { open_shift: shift, ..Person::new() }.hold(Seen::Paper, 700).throw(3, Shape::Rock);
        let game = usual(&thrown.clone().hold(Seen::Rock, 700), 30.0);
        assert_eq!(game.moves(), [Shape::Paper]);
        assert!((game.first_move_ms() - thrown.now()).abs() < 60.0, "{game:?}");
    }
}

#[test]
fn waving_pointing_and_one_lift_start_no_round() {
    let people = [
        Person::new().pump(6, Seen::Paper, Seen::Paper),
        Person::new().pump(6, Seen::Other, Seen::Other),
        Person::new().hold(Seen::Paper, 500),
        Person::new().throw(1, Shape::Paper).hold(Seen::Paper, 1000),
    ];
    for person in people {
        let game = usual(&person, 30.0);
        assert_eq!((game.moves(), game.results()), (vec![], vec![]));
    }
}

#[test]
fn a_wind_up_that_walks_away_is_void_and_the_hand_then_rests() {
    let game = usual(&Person::new().throw(2, Shape::Rock).hold(Seen::None, 12_000), 30.0);
    assert_eq!(
        game.commands.iter().map(|command| command.pose).collect::<Vec<_>>(),
        [Pose::Ready, Pose::Rest]
    );
    assert_eq!(game.results(), [(Seen::None, Winner::Void)]);
    assert_eq!(game.rounds[0].lead_ms, None);
}

#[test]
fn a_round_still_open_at_the_end_is_judged() {
    let game = usual(&Person::new().throw(3, Shape::Paper).hold(Seen::Paper, 80), 30.0);
    assert_eq!(game.results(), [(Seen::Paper, Winner::Robot)]);
}

#[test]
fn a_plan_can_lose_tie_or_ignore_the_hand() {
    let person = Person::new().throw(3, Shape::Scissors).hold(Seen::Scissors, 600);
    let plans = [
        (Plan::Answer(Outcome::Lose), Winner::Human),
        (Plan::Answer(Outcome::Tie), Winner::Tie),
        (Plan::Show(Shape::Paper), Winner::Human),
    ];
    for (plan, winner) in plans {
        let mut decider = decider(Mode::Fair, 0.5);
        decider.set_plan(plan);
        let game = Game::play(&person, 30.0, decider);
        assert_eq!((game.moves().len(), game.results()), (1, vec![(Seen::Scissors, winner)]));
    }
}

#[test]
fn react_answers_each_shape_and_ignores_a_flicker() {
    let person = Person::new().hold(Seen::Scissors, 5).hold(Seen::Rock, 400).hold(Seen::Paper, 500);
    let game = Game::play(&person.hold(Seen::Other, 500), 1000.0, decider(Mode::React, 0.5));
    assert_eq!(game.moves(), [Shape::Paper, Shape::Scissors]);
    assert_eq!(game.results(), [(Seen::Rock, Winner::Robot), (Seen::Paper, Winner::Robot)]);
}

/// Plays at 120 fps, with each observation changed by `distort`, which is also given its time.
fn distorted(person: &Person, distort: impl Fn(usize, &mut Reading)) -> Vec<(Shape, f64)> {
    let mut decider = decider(Mode::Throw, 0.5);
    let step = |ms: usize| {
        let mut hand = person.observe(ms)?;
        distort(ms, &mut hand.reading);
        let command = decider.step(Some(hand), Timestamp::from_millis(ms as f64), 0).0?;
        Some((command.pose.shape()?, command.t_ms))
    };
    (0..person.path.len()).step_by(8).filter_map(step).collect()
}

#[test]
fn reaching_in_and_slips_of_the_track_are_not_counted_as_strokes() {
    let thrown = Person::new().throw(3, Shape::Rock);
    let reaching_in = |ms: usize, reading: &mut Reading| {
        let to_go = 200_usize.saturating_sub(ms) as f32;
        reading.square.centre = reading.square.centre - Point { x: 0.8, y: 0.2 } * to_go;
    };
    let slipping = |ms: usize, reading: &mut Reading| {
        reading.square.centre.y += if (1000..1024).contains(&ms) { SIZE } else { 0.0 };
    };
    let person = thrown.clone().hold(Seen::Rock, 700);
    for moves in [distorted(&person, reaching_in), distorted(&person, slipping)] {
        assert!(matches!(moves[..], [(Shape::Paper, ms)] if (ms - thrown.now()).abs() < 60.0), "{moves:?}");
    }
}

#[test]
fn a_fist_that_looks_half_open_on_every_stroke_is_still_rock() {
    let person = Person::new().throw(3, Shape::Rock).hold(Seen::Rock, 700);
    let moves = distorted(&person, |ms, reading| {
        if (0.8..1.8).contains(&person.path[ms].0) {
            reading.chances = [0.4, 0.0, 0.6, 0.0, 0.0];
        }
    });
    assert!(matches!(moves[..], [(Shape::Paper, _)]), "{moves:?}");
}

#[test]
fn a_hand_that_lifts_and_sets_down_at_leisure_starts_no_round() {
    let mut person = Person::new();
    for height in [2.0, 0.0].repeat(4) {
        person
            .path
            .extend((0..400).map(|ms| (2.0 - height + (height - 1.0) * ms as f32 / 200.0, Seen::Rock)));
        person.path.extend([(height, Seen::Rock); 450]);
    }
    let game = usual(&person, 30.0);
    assert!(game.moves().is_empty() && game.rounds.is_empty(), "{game:?}");
}

#[test]
fn a_shape_that_stays_is_answered_even_if_the_fist_looked_as_open() {
    let person = Person::new().throw(3, Shape::Paper).hold(Seen::Paper, 700);
    let moves = distorted(&person, |ms, reading| {
        let (height, seen) = person.path[ms];
        if seen == Seen::Paper || ms > 1000 && (0.1..1.0).contains(&height) {
            reading.chances = [0.25, 0.75, 0.0, 0.0, 0.0];
        }
    });
    assert!(matches!(moves[..], [(Shape::Scissors, _)]), "{moves:?}");
}
