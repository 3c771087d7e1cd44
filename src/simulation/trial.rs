//! One robot against a scripted person: the real pipeline on a rendered clip, judged like a real one.

use std::time::Duration;

use serde::Serialize;

use super::scenario::Scenario;
use crate::eval::{Game, Manner, Truth, Verdict, judge_clip, judge_games, moves};
use roshambot_core::event::Event;
use roshambot_core::pipeline::Pipeline;
use roshambot_core::sample::Sample;
use roshambot_hands::VirtualHand;
use roshambot_render::{Animation, Kind, Thrown, WindUp};

/// The finger travel of the robot's hand where it is in view, as with hobby servos.
const ROBOT_TRAVEL: Duration = Duration::from_millis(150);

/// One throw of a clip, or the whole of a clip without any, and what the robot did in it.
#[derive(Debug, Serialize)]
pub(crate) struct Trial {
    #[serde(flatten)]
    pub clip: Scenario,
    pub thrown: Option<Thrown>,
    pub verdict: Option<Verdict>,
    #[serde(skip)]
    pub game: Option<Game>,
    pub events: Vec<Event>,
}

impl Trial {
    /// Plays an animation through, and gives its events. `keep` gets each frame's samples.
    pub fn play(
        animation: &mut Animation,
        mut pipeline: Pipeline,
        mut keep: impl FnMut(&[Sample]),
    ) -> Vec<Event> {
        let mut hand = VirtualHand::new(ROBOT_TRAVEL);
        let mut events = Vec::new();
        for index in 0..animation.frames() {
            let now = animation.optics().time_of(index);
            animation.pose_robot(hand.curls(now));
            let step = pipeline.step(animation.frame(index), |command| hand.show(command.pose, now));
            keep(pipeline.samples());
            events.extend(step.events());
        }
        events.extend(pipeline.finish().events());
        events
    }

    /// Judges the events of a clip, and gives a trial for each throw.
    pub fn split<'a>(
        clip: Scenario,
        wind_ups: impl IntoIterator<Item = &'a WindUp>,
        events: &[Event],
    ) -> Vec<Self> {
        let throws =
            wind_ups.into_iter().filter_map(|wind_up| Some((wind_up.thrown?, wind_up.landings_ms.len())));
        let (throws, strokes): (Vec<_>, Vec<_>) = throws.unzip();
        if throws.is_empty() {
            return vec![Self { clip, thrown: None, verdict: None, game: None, events: events.to_vec() }];
        }
        let truths: Vec<_> = throws.iter().map(|&thrown| truth(clip, thrown)).collect();
        let manner = Manner { lacks_wind_up: strokes[0] < 2, ..Manner::default() };
        let games = judge_games(&truths, events, &manner, clip.optics.fps);
        (throws.iter().zip(judge_clip(&truths, events)).zip(games))
            .map(|((&thrown, (_, verdict, events)), game)| Self {
                game: Some(game),
                clip,
                thrown: Some(thrown),
                verdict: Some(verdict),
                events,
            })
            .collect()
    }

    pub fn scored(&self) -> Option<(Truth, Verdict)> {
        self.thrown.map(|thrown| truth(self.clip, thrown)).zip(self.verdict)
    }

    /// What went wrong, if anything did.
    pub fn fault(&self) -> Option<&'static str> {
        let Some(verdict) = self.verdict else {
            let played = !moves(&self.events).is_empty()
                || self.events.iter().any(|event| matches!(event, Event::Round(_)));
            return played.then_some("played with no throw");
        };
        // A late switch is meant to draw a wrong move first.
        Verdict { clean: verdict.clean || self.clip.is(Kind::LateSwitch), ..verdict }.miss(&self.events)
    }
}

fn truth(clip: Scenario, thrown: Thrown) -> Truth {
    Truth { shape: thrown.shape, landed_ms: thrown.landed_ms, is_throw: !clip.is(Kind::Opening) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use roshambot_core::event::{Command, Round};
    use roshambot_core::rules::{Seen, Shape};

    fn clip(kind: Kind) -> Scenario {
        Scenario {
            cast: crate::simulation::Cast::Kind(kind),
            seed: 0,
            optics: roshambot_render::Optics::new(64, 64, 30.0),
        }
    }

    fn sent(t_ms: f64, shape: Shape) -> Event {
        Event::Command(Command::new(t_ms, 0, Seen::None, shape.into()))
    }

    fn judged(t_ms: f64, human: Seen) -> Event {
        Event::Round(Round::new(t_ms, human, Seen::None))
    }

    #[test]
    fn each_throw_of_a_series_is_judged_on_its_own_events() {
        let throws = [1000.0, 3000.0, 5000.0, 7000.0].map(|landed_ms| WindUp {
            from_ms: landed_ms - 400.0,
            landings_ms: vec![landed_ms],
            thrown: Some(Thrown { shape: Shape::Rock, onset_ms: None, landed_ms }),
            until_ms: landed_ms + 600.0,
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
    fn a_rendered_frame_allocates_nothing() {
        let mut animation = clip(Kind::SecondHand).animation(roshambot_render::Props::default());
        let made = allocation_counter::measure(|| {
            (0..animation.frames()).for_each(|index| _ = animation.frame(index))
        });
        assert_eq!(made.count_total, 0);
    }

    #[test]
    fn any_move_at_a_wave_is_a_fault() {
        let fault = |events: &[Event]| Trial::split(clip(Kind::Wave), &[], events)[0].fault();
        assert_eq!(fault(&[]), None);
        assert_eq!(fault(&[sent(900.0, Shape::Scissors)]), Some("played with no throw"));
    }
}
