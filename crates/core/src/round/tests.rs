//! Rounds against scripted forecasts, in pretend time.

use super::*;
use crate::event::{Command, Round, Winner};
use crate::fixtures;
use crate::forecaster::Forecast;
use crate::geometry::Point;
use crate::rules::Shape::{Paper, Rock, Scissors};
use crate::rules::{Mode, Outcome, Pose, Seen, Shape};
use crate::sample::TrackId;
use crate::tuning::Tuning;

const BEAT_MS: usize = 500;
/// How long before its landing a throw is forecast.
const FORESEEN_MS: usize = 120;

/// What a hand looks like and what is forecast for it, for each millisecond.
#[derive(Clone, Default)]
struct Person(Vec<(Seen, Forecast)>);

impl Person {
    fn now(&self) -> f64 {
        self.0.len() as f64
    }

    fn hold(mut self, seen: Seen, ms: usize) -> Self {
        self.0.extend(std::iter::repeat_n((seen, Forecast::default()), ms));
        self
    }

    /// Strokes `first` to `last`, up to the moment at which a throw on the last could be foreseen.
    fn pump(mut self, first: usize, last: usize) -> Self {
        let forecast =
            |ms: usize| Forecast { wind_up: 0.95, strokes: (ms / BEAT_MS) as f32, ..Forecast::default() };
        self.0.extend(
            ((first - 1) * BEAT_MS..last * BEAT_MS - FORESEEN_MS).map(|ms| (Seen::Rock, forecast(ms))),
        );
        self
    }

    /// Forecasts `shape` with this probability, from and to these times after the landing of stroke `strokes`.
    fn show(mut self, shape: Shape, probability: f32, strokes: usize, since: std::ops::Range<i32>) -> Self {
        self.0.extend(since.map(|since| {
            let shapes = Shape::ALL.map(|other| if other == shape { probability } else { 0.0 });
            let strokes = (strokes as f32 - f32::from(since < 0)).max(0.0);
            (
                shape.into(),
                Forecast {
                    shapes,
                    wind_up: 0.0,
                    strokes,
                    landing_in_ms: -since as f32,
                    ..Forecast::default()
                },
            )
        }));
        self
    }

    fn throw(self, strokes: usize, shape: Shape) -> Self {
        self.pump(1, strokes).show(shape, 0.97, strokes, -(FORESEEN_MS as i32)..600)
    }
}

#[derive(Debug, Default)]
struct Played {
    commands: Vec<Command>,
    rounds: Vec<Round>,
}

impl Played {
    /// The first person's hand leads.
    fn by(people: &[&Person], fps: f32, machine: &mut RoundMachine) -> Self {
        let mut played = Self::default();
        let times = (0..).map(|frame| (frame, (frame as f32 * 1000.0 / fps) as usize));
        for (frame, ms) in times.take_while(|&(_, ms)| people.iter().any(|person| ms < person.0.len())) {
            for (hand, person) in (1..).zip(people) {
                let (seen, forecast) = person.0.get(ms).copied().unwrap_or((Seen::None, Forecast::default()));
                let seen = (seen != Seen::None).then(|| fixtures::observation(seen, Point::default()));
                let sample = fixtures::sample(TrackId(hand), frame, ms as f64, seen);
                played.rounds.extend(machine.update(&sample, &forecast));
                played.commands.extend(machine.command(frame));
            }
        }
        played.rounds.extend(machine.finish());
        played
    }

    fn poses(&self) -> Vec<Pose> {
        self.commands.iter().map(|command| command.pose).collect()
    }

    fn moves(&self) -> Vec<Shape> {
        self.commands.iter().filter_map(|command| command.pose.shape()).collect()
    }

    fn results(&self) -> Vec<(Seen, Winner)> {
        self.rounds.iter().map(|round| (round.human, round.result)).collect()
    }
}

fn tuned(person: &Person, fps: f32, tuning: Tuning) -> Played {
    Played::by(&[person], fps, &mut RoundMachine::new(tuning))
}

fn usual(person: &Person) -> Played {
    tuned(person, 100.0, Tuning::default())
}

#[test]
fn every_throw_is_beaten_once_with_its_true_lead_at_any_count_and_frame_rate() {
    for (shape, strokes) in
        Shape::ALL.into_iter().flat_map(|shape| (1..=5).map(move |strokes| (shape, strokes)))
    {
        for fps in [15.0, 30.0, 120.0, 1000.0] {
            let played = tuned(&Person::default().throw(strokes, shape), fps, Tuning::default());
            assert_eq!(
                played.poses(),
                [Pose::Ready, shape.counter().into()],
                "{shape} on {strokes} at {fps}"
            );
            assert_eq!(played.results(), [(shape.into(), Winner::Robot)]);
            let lead_ms = (strokes * BEAT_MS) as f64 - played.commands[1].t_ms;
            assert!(lead_ms > FORESEEN_MS as f64 - 1001.0 / f64::from(fps), "{played:?}");
            let late_by = played.rounds[0].lead_ms.unwrap() - lead_ms;
            assert!((0.0..=1000.0 / f64::from(fps) + 1.0).contains(&late_by), "{played:?}");
        }
    }
}

#[test]
fn a_rock_that_lifts_again_is_taken_back_and_the_longer_count_is_expected_until_the_hand_rests() {
    let person =
        Person::default().pump(1, 3).show(Rock, 0.7, 3, -120..100).pump(4, 4).show(Paper, 0.97, 4, -120..600);
    let mut machine = RoundMachine::new(Tuning::default());
    let played = Played::by(&[&person], 100.0, &mut machine);
    assert_eq!(played.poses(), [Pose::Ready, Pose::Paper, Pose::Ready, Pose::Scissors]);
    assert_eq!((played.results(), machine.hints().strokes), (vec![(Seen::Paper, Winner::Robot)], 4));

    let mut machine = RoundMachine::new(Tuning::default());
    let played = Played::by(&[&person.hold(Seen::None, 12_000)], 100.0, &mut machine);
    assert_eq!((played.poses().pop(), machine.hints().strokes), (Some(Pose::Rest), 3));
}

#[test]
fn high_certainty_waits_for_a_fist_to_stay_down() {
    let played =
        tuned(&Person::default().throw(3, Rock), 100.0, Tuning { certainty: 0.8, ..Tuning::default() });
    assert_eq!((played.moves(), played.rounds[0].lead_ms), (vec![Paper], Some(-200.0)));
}

#[test]
fn a_doubtful_forecast_draws_a_move_only_at_a_low_certainty() {
    let person = Person::default().pump(1, 3).show(Scissors, 0.5, 3, -120..0).show(Paper, 0.97, 3, 0..600);
    assert_eq!(usual(&person).moves(), [Scissors]);
    assert_eq!(
        tuned(&person, 100.0, Tuning { certainty: 0.0, ..Tuning::default() }).moves(),
        [Rock, Scissors]
    );
}

#[test]
fn a_late_switch_is_corrected_and_its_lead_is_from_the_last_command() {
    let played =
        usual(&Person::default().pump(1, 3).show(Paper, 0.9, 3, -120..40).show(Scissors, 0.97, 3, 40..600));
    assert_eq!(played.moves(), [Scissors, Rock]);
    assert_eq!(
        (played.results(), played.rounds[0].lead_ms),
        (vec![(Seen::Scissors, Winner::Robot)], Some(-30.0))
    );
}

#[test]
fn throws_back_to_back_are_each_one_round() {
    let shapes = [Paper, Rock, Rock, Scissors, Paper];
    let played = usual(&shapes.iter().fold(Person::default(), |person, &shape| person.throw(3, shape)));
    assert_eq!(played.moves(), shapes.map(Shape::counter));
    assert_eq!(played.results(), shapes.map(|shape| (shape.into(), Winner::Robot)));
}

#[test]
fn a_throw_whose_landing_was_not_seen_has_no_lead() {
    for after in [0, 1000] {
        let played =
            usual(&Person::default().pump(1, 3).show(Paper, 0.9, 3, -120..-40).hold(Seen::None, after));
        assert_eq!((played.results(), played.rounds[0].lead_ms), (vec![(Seen::Paper, Winner::Robot)], None));
    }
}

#[test]
fn a_wind_up_that_walks_away_is_void_unless_it_was_short_or_may_be_a_lead_in() {
    let walks_away = |strokes| Person::default().pump(1, strokes).hold(Seen::None, 12_000);
    let played = usual(&walks_away(3));
    assert_eq!(played.poses(), [Pose::Ready, Pose::Rest]);
    assert_eq!((played.results(), played.rounds[0].lead_ms), (vec![(Seen::None, Winner::Void)], None));
    assert_eq!(usual(&walks_away(1)).results(), []);
    assert_eq!(tuned(&walks_away(3), 100.0, Tuning { lead_in: true, ..Tuning::default() }).results(), []);
}

#[test]
fn a_second_thrower_and_the_robots_own_fingers_are_passed_over() {
    let player = Person::default().throw(3, Rock).hold(Seen::None, 3000);
    let second = Person::default().hold(Seen::Rock, 50).throw(3, Scissors);
    // It opens to paper after the commit, and seems to again when it goes back to ready.
    let robot =
        Person::default().hold(Seen::Rock, 1500).show(Paper, 0.97, 0, -100..600).hold(Seen::Rock, 1000);
    let robot = robot.show(Paper, 0.97, 0, -100..600);
    let played = Played::by(&[&player, &second, &robot], 100.0, &mut RoundMachine::new(Tuning::default()));
    assert_eq!((played.moves(), played.results()), (vec![Paper], vec![(Seen::Rock, Winner::Robot)]));
}

#[test]
fn a_throw_is_followed_onto_a_new_track_if_its_own_is_lost() {
    let lost = Person::default().pump(1, 3).show(Rock, 0.7, 3, -120..-60);
    let found = Person::default().hold(Seen::None, lost.now() as usize + 80).show(Paper, 0.97, 1, 20..600);
    let played = Played::by(&[&lost, &found], 100.0, &mut RoundMachine::new(Tuning::default()));
    assert_eq!(
        (played.moves(), played.results()),
        (vec![Paper, Scissors], vec![(Seen::Paper, Winner::Robot)])
    );
}

#[test]
fn a_plan_can_lose_tie_or_ignore_the_hand() {
    let plans = [
        (Plan::Answer(Outcome::Lose), Winner::Human),
        (Plan::Answer(Outcome::Tie), Winner::Tie),
        (Plan::Show(Paper), Winner::Human),
    ];
    for (plan, winner) in plans {
        let mut machine = RoundMachine::new(Tuning { mode: Mode::Fair, ..Tuning::default() });
        machine.set_plan(plan);
        let played = Played::by(&[&Person::default().throw(3, Scissors)], 30.0, &mut machine);
        assert_eq!((played.moves().len(), played.results()), (1, vec![(Seen::Scissors, winner)]));
    }
}

#[test]
fn react_answers_each_shape_and_ignores_a_flicker() {
    let person = Person::default().hold(Seen::Scissors, 5).hold(Seen::Rock, 400).hold(Seen::Paper, 500);
    let played =
        tuned(&person.hold(Seen::Other, 500), 1000.0, Tuning { mode: Mode::React, ..Tuning::default() });
    assert_eq!(played.moves(), [Paper, Scissors]);
    assert_eq!(played.results(), [(Seen::Rock, Winner::Robot), (Seen::Paper, Winner::Robot)]);
}

#[test]
fn strokes_that_are_counted_after_a_wind_up_has_become_doubtful_make_no_void_round() {
    let mut passer_by = Person::default().pump(1, 1);
    let doubtful = Forecast { wind_up: 0.3, strokes: 2.0, ..Forecast::default() };
    passer_by.0.extend([(Seen::Rock, doubtful); 300]);
    let passer_by = passer_by.hold(Seen::Rock, 2000);
    let played = Played::by(&[&passer_by], 30.0, &mut RoundMachine::new(Tuning::default()));
    assert_eq!((played.poses(), played.results()), (vec![Pose::Ready], vec![]));
}
