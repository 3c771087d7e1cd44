//! `eval --need`: a bound on a figure of the summary, such as `throws.right>=0.95`.

use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::collections::BTreeMap;
use std::str::FromStr;

use crate::usage_error::UsageError;

/// Figures by their dotted names. One with nothing to go on is `None`.
pub(crate) type Named = BTreeMap<String, Option<f64>>;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Need {
    pub text: String,
    figure: String,
    /// How the figure may compare with `bound`.
    allowed: &'static [Ordering],
    bound: f64,
}

impl FromStr for Need {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const FORM: &str =
            "write a figure, one of >= <= > < ==, and a number, all in quotes: 'throws.right>=0.95'";
        const SIGNS: [char; 3] = ['<', '>', '='];
        let (left, bound) = text.split_at(text.rfind(SIGNS).ok_or(FORM)? + 1);
        let figure = left.trim_end_matches(SIGNS);
        let allowed: &[_] = match &left[figure.len()..] {
            ">=" => &[Greater, Equal],
            "<=" => &[Less, Equal],
            ">" => &[Greater],
            "<" => &[Less],
            "==" | "=" => &[Equal],
            _ => return Err(FORM),
        };
        let bound = bound.trim().parse().ok().filter(|bound: &f64| bound.is_finite()).ok_or(FORM)?;
        Ok(Self { text: text.trim().into(), figure: figure.trim().into(), allowed, bound })
    }
}

impl Need {
    pub fn check_known(&self, known: &Named) -> Result<(), UsageError> {
        if known.contains_key(&self.figure) {
            return Ok(());
        }
        let names: Vec<_> = known.keys().map(String::as_str).collect();
        Err(UsageError(format!("--need: `{}` is not a figure; use one of {}", self.figure, names.join(", "))))
    }

    /// How `figures` fall short, if they do. A figure with nothing to go on meets no need.
    pub fn shortfall(&self, figures: &Named) -> Option<String> {
        match figures.get(&self.figure).copied().flatten() {
            Some(value)
                if value.partial_cmp(&self.bound).is_some_and(|order| self.allowed.contains(&order)) =>
            {
                None
            }
            Some(value) => Some(format!("{}, but it is {value}", self.text)),
            None => Some(format!("{}, but nothing was scored for it", self.text)),
        }
    }
}

/// Whatever is read as a need must have a finite bound, and read the same again.
#[cfg(any(test, fuzzing))]
pub(crate) fn fuzz(data: &[u8]) {
    if let Ok(need) = crate::text::decode(data).parse::<Need>() {
        assert!(need.bound.is_finite() && need.text.parse().as_ref() == Ok(&need));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_sign_means_what_it_says() {
        for (sign, met) in [
            (">=", [false, true, true]),
            (" > ", [false, false, true]),
            ("<=", [true, true, false]),
            ("<", [true, false, false]),
            ("==", [false, true, false]),
        ] {
            let need: Need = format!("photos.sets.a>b{sign}-0.5").parse().unwrap();
            let is_met = |value| need.shortfall(&[("photos.sets.a>b".into(), value)].into()).is_none();
            assert_eq!([-0.6, -0.5, -0.4].map(Some).map(is_met), met, "{sign}");
            assert!(!is_met(None));
        }
    }

    #[test]
    fn any_text_is_a_finite_bound_or_is_refused() {
        let pieces = ["errors", ".", ">", "<", "=", "!", "0", "1e999", "nan", "-", " ", "é", "%"];
        let mut random = fastrand::Rng::with_seed(1);
        let texts =
            (0..20_000).map(|count| (0..count % 7).map(|_| pieces[random.usize(..13)]).collect::<String>());
        let needs = texts.inspect(|text| fuzz(text.as_bytes())).filter(|text| text.parse::<Need>().is_ok());
        assert!(needs.count() > 20);
        assert!(
            ["errors", "errors=>1", "errors>=", "errors>=95%"]
                .iter()
                .all(|text| text.parse::<Need>().is_err())
        );
    }
}
