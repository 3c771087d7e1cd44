//! How well the last few tries were seen, and what to change first, for the operator's view and `doctor`.

use std::fmt;

use serde::Serialize;

use crate::misses::Misses;
use roshambot_core::event::Cause;
use roshambot_core::pipeline::Step;
use roshambot_core::sight::{Flaw, Sight};
use roshambot_core::statistics::median;

/// Enough that one odd throw sways no median, and few enough that three more show what a change did.
const TRIES: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Try {
    sight: Option<Sight>,
    missed: Option<Cause>,
}

/// The last few tries, newest first.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sights([Option<Try>; TRIES]);

/// Medians over those tries.
#[derive(Debug, Serialize)]
pub struct SightSummary {
    pub tries: usize,
    pub missed: Misses,
    /// `None` if no try showed a hand to measure.
    median: Option<Sight>,
    measures: Vec<Measure>,
    worst_flaw: Option<Flaw>,
    /// What to change first.
    pub remedy: Option<&'static str>,
}

#[derive(Debug, Serialize)]
struct Measure {
    flaw: Flaw,
    name: &'static str,
    text: String,
    /// As `Sight::severity`. `None` if it was not measured.
    severity: Option<f32>,
}

impl Sights {
    /// Takes note of the try that `step` ends, if it ends one.
    pub fn follow(&mut self, step: &Step) {
        if step.sight.is_some() || step.missed.is_some() {
            self.0.rotate_right(1);
            self.0[0] = Some(Try { sight: step.sight, missed: step.missed.map(|missed| missed.why) });
        }
    }

    /// `None` before the first try.
    pub fn summary(&self) -> Option<SightSummary> {
        let tries = self.tries().count();
        let mut missed = Misses::default();
        self.tries().filter_map(|attempt| attempt.missed).for_each(|why| missed.add(why));
        let median = self.median();
        let worst_flaw = median.as_ref().and_then(Sight::worst_flaw);
        let measures =
            median.iter().flat_map(|sight| Flaw::ALL.map(|flaw| Measure::of(sight, flaw))).collect();
        let remedy = worst_flaw.map(remedy).or(missed.commonest().map(remedy_for));
        (tries > 0).then_some(SightSummary { tries, missed, median, measures, worst_flaw, remedy })
    }

    fn tries(&self) -> impl Iterator<Item = &Try> {
        self.0.iter().flatten()
    }

    fn median(&self) -> Option<Sight> {
        let of = |value: fn(Sight) -> Option<f32>| {
            let values = self.tries().filter_map(|attempt| value(attempt.sight?));
            median(values.map(f64::from)).map(|middle| middle as f32)
        };
        Some(Sight {
            size: of(|sight| Some(sight.size))?,
            size_px: of(|sight| Some(sight.size_px))?,
            inside: of(|sight| Some(sight.inside))?,
            blur: of(|sight| sight.blur),
            brightness: of(|sight| Some(sight.brightness))?,
        })
    }
}

impl Measure {
    fn of(sight: &Sight, flaw: Flaw) -> Self {
        let percent = |fraction: f32| format!("{:.0}%", 100.0 * fraction);
        let (name, text) = match flaw {
            Flaw::Small => (
                "size",
                Some(format!("{:.0} px, {} of the play area's side", sight.size_px, percent(sight.size))),
            ),
            Flaw::Outside => ("stroke", Some(format!("{} in the picture", percent(sight.inside)))),
            Flaw::Blurred => ("blur", sight.blur.map(|blur| format!("{} of its detail lost", percent(blur)))),
            Flaw::Dark => ("brightness", Some(format!("{:.0} of 255", sight.brightness))),
        };
        let severity = text.is_some().then(|| sight.severity(flaw));
        Self { flaw, name, text: text.unwrap_or_else(|| "not measured".into()), severity }
    }
}

/// Without the remedy.
impl fmt::Display for SightSummary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let measures =
            Vec::from_iter(self.measures.iter().map(|measure| format!("{} {}", measure.name, measure.text)));
        match self.tries {
            1 => write!(out, "in 1 try: ")?,
            tries => write!(out, "in the last {tries} tries: ")?,
        }
        if measures.is_empty() {
            write!(out, "no hand to measure")
        } else {
            write!(out, "{}", measures.join("; "))
        }
    }
}

fn remedy(flaw: Flaw) -> &'static str {
    match flaw {
        Flaw::Small => "the hand is too small: move the camera closer to where people throw",
        Flaw::Outside => "the stroke is cut off: turn the camera, move it back, or widen the play area",
        Flaw::Blurred => "the hand blurs: add light, and shorten the exposure with --exposure-ms",
        Flaw::Dark => "the hand is too dark: put a lamp beside the camera",
    }
}

/// What the operator can do about a cause.
pub fn remedy_for(why: Cause) -> &'static str {
    match why {
        Cause::TooSmall => remedy(Flaw::Small),
        Cause::TooDark => remedy(Flaw::Dark),
        Cause::CutOff => remedy(Flaw::Outside),
        Cause::Unclear => {
            "the shape is unclear: film the hand from the side, and ask people to hold their shape"
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use roshambot_core::event::Missed;

    const GOOD: Sight = Sight { size: 0.3, size_px: 160.0, inside: 1.0, blur: None, brightness: 150.0 };

    fn step(sight: Option<Sight>, why: Option<Cause>) -> Step {
        Step { sight, missed: why.map(|why| Missed::new(0.0, why)), ..Step::default() }
    }

    #[test]
    fn three_good_throws_outweigh_any_number_of_dark_ones() {
        let mut sights = Sights::default();
        sights.follow(&Step::default());
        assert!(sights.summary().is_none());
        (0..20).for_each(|_| sights.follow(&step(Some(Sight { brightness: 4.0, ..GOOD }), None)));
        let flaws = [(); 3].map(|()| {
            sights.follow(&step(Some(GOOD), None));
            sights.summary().unwrap().worst_flaw
        });
        assert_eq!(flaws, [Some(Flaw::Dark), Some(Flaw::Dark), None]);
        assert_eq!(
            sights.summary().unwrap().to_string(),
            "in the last 5 tries: size 160 px, 30% of the play area's side; stroke 100% in the picture; \
             blur not measured; brightness 150 of 255"
        );
    }

    #[test]
    fn a_miss_has_a_remedy_though_no_median_is_bad() {
        for sight in [None, Some(GOOD)] {
            let mut sights = Sights::default();
            sights.follow(&step(sight, Some(Cause::CutOff)));
            assert_eq!(sights.summary().unwrap().remedy, Some(remedy(Flaw::Outside)));
        }
    }
}
