//! Success as a visitor and an audience see it: a throw is won, clean and on time. No I/O.

use std::collections::BTreeMap;

use serde::Serialize;

use super::judge::{LATEST_MS, ROUNDING_MS, Truth, fraction, median_ms, moves};
use roshambot_booth::EARLIEST_MS;
use roshambot_core::event::Event;
use roshambot_core::rules::Shape;

/// In slower footage, the fingers open between two frames.
const SLOWEST_TIMED_FPS: f64 = 24.0;

/// What a label says of how a clip was played.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Manner {
    pub person: Option<String>,
    /// Fewer than two strokes.
    pub lacks_wind_up: bool,
    pub is_cartoon: bool,
}

impl Manner {
    /// Whether the clip shows enough of a wind-up that a move can be on time.
    pub fn is_pumped(&self, fps: f64) -> bool {
        !self.lacks_wind_up && !self.is_cartoon && fps >= SLOWEST_TIMED_FPS
    }
}

/// How one throw went.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Game {
    #[serde(skip)]
    shape: Shape,
    person: Option<String>,
    /// The last move in time beats the shape, and the clip's rounds name its throws and no others.
    won: bool,
    /// Won, with no other move.
    clean: bool,
    /// Clean, with the move in the `EARLIEST_MS` up to the landing. `None` unless the throw is pumped.
    on_time: Option<bool>,
    /// From the winning move to the landing; `-LATEST_MS` if not won.
    lead_ms: f64,
}

/// Judges the throws of a clip at `fps`, which must be in order of time.
pub(crate) fn judge_games(throws: &[Truth], events: &[Event], manner: &Manner, fps: f64) -> Vec<Game> {
    let named = events.iter().filter_map(|event| match event {
        Event::Round(round) => round.human.shape(),
        Event::Command(_) | Event::Wrist(_) | Event::Missed(_) => None,
    });
    let is_judged = named.eq(throws.iter().map(|throw| throw.shape));
    let moves = moves(events);
    let mut later = moves.as_slice();
    let judge = |&Truth { shape, landed_ms, .. }: &Truth| {
        let (sent, rest) =
            later.split_at(later.partition_point(|&(time, _)| time <= landed_ms + LATEST_MS + ROUNDING_MS));
        later = rest;
        let winning = sent.last().filter(|&&(_, last)| is_judged && last == shape.counter());
        let lead_ms = winning.map_or(-LATEST_MS, |(time, _)| (1000.0 * (landed_ms - time)).round() / 1000.0);
        let clean = winning.is_some() && sent.len() == 1;
        let on_time = manner.is_pumped(fps).then(|| clean && (-ROUNDING_MS..=EARLIEST_MS).contains(&lead_ms));
        Game { shape, person: manner.person.clone(), won: winning.is_some(), clean, on_time, lead_ms }
    };
    throws.iter().map(judge).collect()
}

/// The figures over many throws. Fractions run from 0 to 1; a figure with no throws to go on is `None`.
#[derive(Debug, Default, PartialEq, Serialize)]
pub(crate) struct Games {
    pub throws: usize,
    pub won: Option<f64>,
    pub clean: Option<f64>,
    /// Of the pumped throws.
    pub on_time: Option<f64>,
    /// The medians over paper and scissors, over those that are pumped, and over pumped rocks.
    pub lead_ms: Option<f64>,
    pub pumped_lead_ms: Option<f64>,
    pub rock_lead_ms: Option<f64>,
    pub people: BTreeMap<String, Person>,
}

/// How the robot did against one person.
#[derive(Debug, Default, PartialEq, Serialize)]
pub(crate) struct Person {
    pub throws: usize,
    pub won: Option<f64>,
}

impl Games {
    pub fn of(games: &[&Game]) -> Self {
        let lead = |counts: fn(&Game) -> bool| {
            median_ms(games.iter().filter(|game| counts(game)).map(|game| game.lead_ms))
        };
        let mut wins = BTreeMap::<_, Vec<_>>::new();
        for game in games {
            if let Some(person) = &game.person {
                wins.entry(person.clone()).or_default().push(game.won);
            }
        }
        let person = |wins: Vec<bool>| Person { throws: wins.len(), won: fraction(wins.into_iter()) };
        Self {
            throws: games.len(),
            won: fraction(games.iter().map(|game| game.won)),
            clean: fraction(games.iter().map(|game| game.clean)),
            on_time: fraction(games.iter().filter_map(|game| game.on_time)),
            lead_ms: lead(|game| game.shape != Shape::Rock),
            pumped_lead_ms: lead(|game| game.shape != Shape::Rock && game.on_time.is_some()),
            rock_lead_ms: lead(|game| game.shape == Shape::Rock && game.on_time.is_some()),
            people: wins.into_iter().map(|(name, wins)| (name, person(wins))).collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Shape::{Paper, Rock, Scissors};
    use super::*;
    use roshambot_core::event::{Command, Round};
    use roshambot_core::rules::Seen;

    const PAPER: Truth = Truth { shape: Paper, landed_ms: 1000.0, is_throw: true };

    fn events(moves: &[(f64, Shape)], rounds: &[Seen]) -> Vec<Event> {
        let sent =
            |&(t_ms, shape): &(f64, Shape)| Event::Command(Command::new(t_ms, 0, Seen::None, shape.into()));
        let judged = |&human| Event::Round(Round::new(0.0, human, Seen::None));
        moves.iter().map(sent).chain(rounds.iter().map(judged)).collect()
    }

    /// Won, clean and on time.
    fn outcome(moves: &[(f64, Shape)], rounds: &[Seen]) -> [bool; 3] {
        let game = judge_games(&[PAPER], &events(moves, rounds), &Manner::default(), 30.0).remove(0);
        [game.won, game.clean, game.on_time.unwrap()]
    }

    #[test]
    fn a_move_wins_until_300_ms_after_the_landing_and_is_on_time_in_the_400_before() {
        for (time, won, on_time) in [
            (599.0, true, false),
            (600.0, true, true),
            (1001.0, true, true),
            (1002.0, true, false),
            (1301.0, true, false),
            (1302.0, false, false),
        ] {
            assert_eq!(outcome(&[(time, Scissors)], &[Seen::Paper]), [won, won, on_time], "{time}");
        }
    }

    #[test]
    fn any_earlier_move_is_unclean_and_the_last_one_decides() {
        assert_eq!(outcome(&[(100.0, Rock), (900.0, Scissors)], &[Seen::Paper]), [true, false, false]);
        assert_eq!(outcome(&[(800.0, Scissors), (900.0, Scissors)], &[Seen::Paper]), [true, false, false]);
        assert_eq!(outcome(&[(800.0, Scissors), (900.0, Rock)], &[Seen::Paper]), [false; 3]);
    }

    #[test]
    fn exactly_one_round_must_name_a_shape() {
        let won = |rounds: &[Seen]| outcome(&[(900.0, Scissors)], rounds)[0];
        assert!(won(&[Seen::None, Seen::Paper]));
        assert!(!won(&[]) && !won(&[Seen::Rock]) && !won(&[Seen::Paper; 2]));
    }

    #[test]
    fn only_pumped_throws_are_timed_and_each_person_has_a_fraction() {
        let throws = [PAPER, Truth { shape: Rock, landed_ms: 3000.0, ..PAPER }];
        let ana = Manner { person: Some("ana".into()), ..Manner::default() };
        let right = events(&[(900.0, Scissors), (3020.0, Paper)], &[Seen::Paper, Seen::Rock]);
        let games = [
            judge_games(&throws, &right, &ana, 24.0),
            judge_games(&throws, &right[..3], &ana, 23.0),
            judge_games(&throws, &right, &Manner { is_cartoon: true, ..Manner::default() }, 30.0),
            judge_games(&throws, &[], &Manner { lacks_wind_up: true, ..Manner::default() }, 30.0),
        ];
        let wanted = Games {
            throws: 8,
            won: Some(0.5),
            clean: Some(0.5),
            on_time: Some(0.5),
            lead_ms: Some(-100.0),
            pumped_lead_ms: Some(100.0),
            rock_lead_ms: Some(-20.0),
            people: [("ana".into(), Person { throws: 4, won: Some(0.5) })].into(),
        };
        assert_eq!(Games::of(&games.iter().flatten().collect::<Vec<_>>()), wanted);
    }
}
