//! The figures over everything that was scored.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

use super::games::{Games, Person};
use super::judge::{Figures, fraction};
use super::labels::{Content, Label};
use super::need::Named;
use super::score::{Finding, Scored};
use roshambot_core::rules::Seen;

/// The last line of `eval --json`. A kind with nothing to score is `None`.
#[derive(Serialize)]
#[serde(tag = "event", rename = "eval")]
pub(crate) struct Summary {
    games: Option<Games>,
    throws: Option<Figures>,
    openings: Option<Figures>,
    idle: Option<Idle>,
    photos: Option<Photos>,
    /// Files that could not be scored, and are in no figure.
    errors: usize,
}

#[derive(Serialize)]
struct Idle {
    clips: usize,
    moves: usize,
}

#[derive(Serialize)]
struct Photos {
    photos: usize,
    /// The fraction of photos of a hand that were given their shape.
    right: Option<f64>,
    /// The fraction of photos with no hand that were given a game shape.
    false_hands: Option<f64>,
    /// `right` for each shape, and for each set.
    shapes: BTreeMap<String, f64>,
    sets: BTreeMap<String, f64>,
}

/// A kind of footage, and its figures with their names.
pub(crate) type Section = (&'static str, Vec<(String, String)>);

impl Summary {
    pub fn of(scored: &[Scored], errors: usize) -> Self {
        let clips = |is_throw: bool| {
            let attempts =
                scored.iter().filter_map(Scored::attempt).filter(|it| it.truth.is_throw == is_throw);
            let clips: Vec<_> = attempts.map(|attempt| (attempt.truth, attempt.verdict)).collect();
            (!clips.is_empty()).then(|| Figures::of(&clips))
        };
        let idle = scored.iter().filter(|scored| matches!(scored.finding, Finding::Idle));
        let idle = Idle { clips: idle.clone().count(), moves: idle.map(|scored| scored.moves().len()).sum() };
        let games: Vec<_> = scored.iter().filter_map(|scored| scored.game.as_ref()).collect();
        Self {
            games: (!games.is_empty()).then(|| Games::of(&games)),
            throws: clips(true),
            openings: clips(false),
            idle: Some(idle).filter(|idle| idle.clips > 0),
            photos: Some(Photos::of(scored)).filter(|photos| photos.photos > 0),
            errors,
        }
    }

    /// Every figure that these labels can give, and those of the kinds that they lack.
    pub fn figures_for(labels: &[Label]) -> Named {
        let sets = labels.iter().filter_map(|label| match &label.content {
            Content::Photo { set, .. } => Some((set.clone()?, 0.0)),
            _ => None,
        });
        let people = labels.iter().filter_map(|label| match &label.content {
            Content::Clip { manner, .. } => Some((manner.person.clone()?, Person::default())),
            _ => None,
        });
        let games = Some(Games { people: people.collect(), ..Games::default() });
        let shapes =
            Seen::ALL.into_iter().filter(|&seen| seen != Seen::None).map(|seen| (seen.to_string(), 0.0));
        let photos = Photos { shapes: shapes.collect(), sets: sets.collect(), ..Photos::of(&[]) };
        let clips = Some(Figures::of(&[]));
        let idle = Some(Idle { clips: 0, moves: 0 });
        Self { games, throws: clips, openings: clips, idle, photos: Some(photos), errors: 0 }.figures()
    }

    /// The figures as the JSON line has them, by their dotted names.
    pub fn figures(&self) -> Named {
        fn gather(name: &str, value: &Value, figures: &mut Named) {
            match value {
                Value::Object(fields) => fields.iter().for_each(|(field, value)| {
                    gather(
                        &if name.is_empty() { field.clone() } else { format!("{name}.{field}") },
                        value,
                        figures,
                    );
                }),
                Value::Number(_) | Value::Null => drop(figures.insert(name.into(), value.as_f64())),
                _ => {}
            }
        }
        let mut figures = Named::new();
        gather("", &serde_json::to_value(self).unwrap_or_default(), &mut figures);
        figures
    }

    /// The figures in words, for the terminal and the report.
    pub fn sections(&self) -> Vec<Section> {
        let count = |name: &str, count: usize| Some((name.to_owned(), count.to_string()));
        let percent =
            |name: &str, fraction: Option<f64>| Some((name.to_owned(), format!("{:.1}%", 100.0 * fraction?)));
        let time = |name: &str, millis: Option<f64>| Some((name.to_owned(), format!("{} ms", millis?)));
        let games = self.games.as_ref().map(|games| {
            vec![
                percent("won", games.won),
                percent("on time", games.on_time),
                percent("clean", games.clean),
                time("lead", games.lead_ms),
                time("pumped lead", games.pumped_lead_ms),
                time("rock lead", games.rock_lead_ms),
                count("count", games.throws),
            ]
        });
        let people = self.games.as_ref().map(|games| &games.people).filter(|people| !people.is_empty());
        let people =
            people.map(|people| people.iter().map(|(name, person)| percent(name, person.won)).collect());
        let clips = |figures: Figures| {
            vec![
                count("count", figures.clips),
                percent("right", figures.right),
                percent("clean", figures.clean),
                percent("judged", figures.judged),
                time("lead", figures.lead_ms),
                time("rock lead", figures.rock_lead_ms),
            ]
        };
        let photos = self.photos.as_ref().map(|photos| {
            let whole = [
                count("count", photos.photos),
                percent("right", photos.right),
                percent("false hands", photos.false_hands),
            ];
            let groups =
                photos.shapes.iter().chain(&photos.sets).map(|(name, &right)| percent(name, Some(right)));
            whole.into_iter().chain(groups).collect()
        });
        let idle =
            self.idle.as_ref().map(|idle| vec![count("count", idle.clips), count("moves", idle.moves)]);
        [
            ("Games", games),
            ("Won against", people),
            ("Throws", self.throws.map(clips)),
            ("Openings", self.openings.map(clips)),
            ("Idle clips", idle),
            ("Photos", photos),
        ]
        .into_iter()
        .filter_map(|(title, figures)| Some((title, figures?.into_iter().flatten().collect())))
        .collect()
    }
}

impl Photos {
    fn of(scored: &[Scored]) -> Self {
        let mut hands = Vec::new();
        let mut empty = Vec::new();
        let mut shapes = BTreeMap::<_, Vec<_>>::new();
        let mut sets = BTreeMap::<_, Vec<_>>::new();
        for Scored { finding, miss, .. } in scored {
            match finding {
                Finding::Photo { shape: Seen::None, .. } => empty.push(miss.is_some()),
                Finding::Photo { shape, set, .. } => {
                    hands.push(miss.is_none());
                    shapes.entry(shape.to_string()).or_default().push(miss.is_none());
                    if let Some(set) = set {
                        sets.entry(set.clone()).or_default().push(miss.is_none());
                    }
                }
                _ => {}
            }
        }
        let fractions = |groups: BTreeMap<String, Vec<bool>>| {
            groups.into_iter().filter_map(|(name, hits)| Some((name, fraction(hits.into_iter())?))).collect()
        };
        Self {
            photos: hands.len() + empty.len(),
            right: fraction(hands.into_iter()),
            false_hands: fraction(empty.into_iter()),
            shapes: fractions(shapes),
            sets: fractions(sets),
        }
    }
}
