//! One robot against a scripted person: the real pipeline on a rendered clip, judged like a real one.

use std::time::Duration;

use serde::Serialize;

use crate::eval::{Truth, Verdict, judge, split_by_throw};
use crate::event::Event;
use crate::game::rules::Shape;
use crate::hand::VirtualHand;
use crate::pipeline::{Pipeline, Tuning};
use crate::render::{Film, Kind, Optics, Script, Thrown};
use crate::vision::Models;

/// The finger travel of the robot's hand where it is in view, as with hobby servos.
const ROBOT_TRAVEL: Duration = Duration::from_millis(150);

/// All that is needed to render a clip again.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Clip {
    pub kind: Kind,
    pub seed: u64,
    #[serde(flatten)]
    pub optics: Optics,
}

impl Clip {
    pub fn film(&self) -> Film {
        Film::new(Script::new(self.kind, self.seed), self.optics, self.seed)
    }
}

/// One throw of a clip, or the whole of a clip without any, and what the robot did in it.
#[derive(Debug, Serialize)]
pub(crate) struct Trial {
    #[serde(flatten)]
    pub clip: Clip,
    pub thrown: Option<Thrown>,
    pub verdict: Option<Verdict>,
    pub events: Vec<Event>,
}

impl Trial {
    /// Plays a clip, and gives a trial for each throw.
    pub fn run(clip: Clip, models: &Models, tuning: Tuning) -> Vec<Self> {
        let mut film = clip.film();
        let events = play(&mut film, Pipeline::new(models, tuning));
        Self::split(clip, film.script().throws(), &events)
    }

    fn split(clip: Clip, throws: &[Thrown], events: &[Event]) -> Vec<Self> {
        if throws.is_empty() {
            return vec![Self { clip, thrown: None, verdict: None, events: events.to_vec() }];
        }
        let formed_ms: Vec<_> = throws.iter().map(|thrown| thrown.formed_ms).collect();
        (throws.iter().zip(split_by_throw(&formed_ms, events)))
            .map(|(&thrown, events)| {
                let verdict = judge(truth(clip.kind, thrown), &events);
                Self { clip, thrown: Some(thrown), verdict: Some(verdict), events }
            })
            .collect()
    }

    pub fn scored(&self) -> Option<(Truth, Verdict)> {
        self.thrown.map(|thrown| truth(self.clip.kind, thrown)).zip(self.verdict)
    }

    /// The time and shape of each move sent.
    pub fn moves(&self) -> impl Iterator<Item = (f64, Shape)> {
        self.events.iter().filter_map(|event| match event {
            Event::Command(command) => Some((command.t_ms, command.pose.shape()?)),
            Event::Round(_) => None,
        })
    }

    /// What went wrong, if anything did.
    pub fn fault(&self) -> Option<&'static str> {
        let Some(verdict) = self.verdict else {
            let played = self.moves().next().is_some()
                || self.events.iter().any(|event| matches!(event, Event::Round(_)));
            return played.then_some("played with no throw");
        };
        match verdict {
            Verdict { false_start: true, .. } => Some("false start"),
            Verdict { right: false, .. } if self.moves().next().is_none() => Some("no move"),
            Verdict { right: false, .. } => Some("wrong or late"),
            Verdict { judged: Some(false), .. } => Some("misjudged"),
            // A late switch is meant to draw a wrong move first.
            Verdict { clean: false, .. } if self.clip.kind != Kind::LateSwitch => Some("corrected"),
            _ => None,
        }
    }
}

fn truth(kind: Kind, thrown: Thrown) -> Truth {
    Truth { shape: thrown.shape, formed_ms: thrown.formed_ms, is_throw: kind != Kind::Opening }
}

fn play(film: &mut Film, mut pipeline: Pipeline) -> Vec<Event> {
    let (mut hand, mut events) = (VirtualHand::new(ROBOT_TRAVEL), Vec::new());
    for index in 0..film.frames() {
        let now = film.optics().time_of(index);
        film.pose_robot(hand.curls(now));
        let step = pipeline.step(film.frame(index), |command| hand.show(command.pose, now));
        events.extend(step.round.map(Event::Round));
        events.extend(step.command.map(Event::Command));
    }
    events.extend(pipeline.finish().map(Event::Round));
    events
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::event::{Command, Round, Winner};
    use crate::game::rules::Seen;

    fn clip(kind: Kind) -> Clip {
        Clip { kind, seed: 0, optics: Optics::new(64, 64, 30.0) }
    }

    fn sent(t_ms: f64, shape: Shape) -> Event {
        Event::Command(Command { t_ms, frame: 0, seen: Seen::None, pose: shape.into() })
    }

    fn judged(t_ms: f64, human: Seen) -> Event {
        Event::Round(Round {
            t_ms,
            human,
            robot: Seen::None,
            result: Winner::Void,
            lead_ms: None,
            commit_ms: None,
        })
    }

    #[test]
    fn each_throw_of_a_series_is_judged_on_its_own_events() {
        let throws = [1000.0, 3000.0, 5000.0, 7000.0].map(|formed_ms| Thrown {
            shape: Shape::Rock,
            onset_ms: None,
            formed_ms,
        });
        let events = [
            sent(950.0, Shape::Paper),
            judged(1500.0, Seen::Rock),
            sent(2000.0, Shape::Paper),
            judged(3200.0, Seen::Rock),
            sent(4950.0, Shape::Paper),
            judged(5200.0, Seen::Paper),
        ];
        let trials = Trial::split(clip(Kind::BackToBack), &throws, &events);
        let faults: Vec<_> = trials.iter().map(Trial::fault).collect();
        assert_eq!(faults, [None, Some("false start"), Some("misjudged"), Some("no move")]);
    }

    #[test]
    fn any_move_at_a_wave_is_a_fault() {
        let fault = |events: &[Event]| Trial::split(clip(Kind::Wave), &[], events)[0].fault();
        assert_eq!(fault(&[]), None);
        assert_eq!(fault(&[sent(900.0, Shape::Scissors)]), Some("played with no throw"));
    }
}
