//! A place in a settings file, so that an error can name its key and its line.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::Path;

use serde::{Deserialize, Deserializer};
use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use crate::text::UNREAD;
use crate::usage_error::UsageError;

pub(super) type Result<T> = std::result::Result<T, UsageError>;

#[derive(Clone, Copy, Deserialize)]
#[serde(untagged, expecting = "expected a number, without quotes")]
pub(super) enum Number {
    Integer(i64),
    Decimal(f64),
}

impl Number {
    pub fn get(self) -> f64 {
        match self {
            Self::Integer(integer) => integer as f64,
            Self::Decimal(decimal) => decimal,
        }
    }

    /// `120.0` is whole too.
    pub fn whole<T: TryFrom<i64>>(self) -> Option<T> {
        T::try_from(self.get() as i64).ok().filter(|_| self.get().fract() == 0.0)
    }
}

#[derive(Clone)]
pub(super) struct Place<'a> {
    path: &'a Path,
    text: &'a str,
    document: &'a DeTable<'a>,
    /// From the top of the file down.
    keys: Vec<String>,
}

impl<'a> Place<'a> {
    pub fn top(path: &'a Path, text: &'a str, document: &'a DeTable<'a>) -> Self {
        Self { path, text, document, keys: Vec::new() }
    }

    pub fn at(&self, key: &str) -> Self {
        Self { keys: [&self.keys[..], &[key.to_owned()]].concat(), ..*self }
    }

    /// `None` for a key that this file lacks.
    fn entry(&self) -> Option<(&'a Spanned<DeString<'a>>, &'a Spanned<DeValue<'a>>)> {
        let (last, parents) = self.keys.split_last()?;
        let table = parents
            .iter()
            .try_fold(self.document, |table, key| table.get(key.as_str())?.get_ref().as_table())?;
        table.get_key_value(last.as_str())
    }

    /// The value as it stands in the file.
    pub fn written(&self) -> &'a str {
        self.entry().and_then(|(_, value)| self.text.get(value.span())).unwrap_or_default()
    }

    pub fn error(&self, problem: impl Display) -> UsageError {
        let before = self.entry().and_then(|(key, _)| self.text.get(..key.span().start));
        let line =
            before.map(|text| format!(", line {}", text.matches('\n').count() + 1)).unwrap_or_default();
        UsageError(format!(
            "{}{line}: `{}` {problem}",
            self.path.display(),
            self.keys.join(".").escape_debug()
        ))
    }

    pub fn must_be(&self, expected: impl Display) -> UsageError {
        self.error(format!("is {}, but must be {expected}", self.written()))
    }

    pub fn not_one_of(&self, known: &[&str]) -> UsageError {
        let key = self.keys.last().map(|key| key.to_lowercase()).unwrap_or_default();
        let likeness = |known: &str| strsim::jaro_winkler(known, &key);
        let nearest = known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        self.error(match nearest.filter(|known| likeness(known) > 0.8) {
            Some(known) => format!("is not a setting; did you mean `{known}`?"),
            None => format!("is not a setting; the settings in this place are {}", known.join(", ")),
        })
    }

    /// serde's own refusal needs the keys at compile time, and these depend on the make.
    pub fn refuse_unknown(&self, table: &toml::Value, known: &[&str]) -> Result<()> {
        let unknown =
            table.as_table().and_then(|table| table.keys().find(|key| !known.contains(&key.as_str())));
        unknown.map_or(Ok(()), |key| Err(self.at(key).not_one_of(known)))
    }

    /// Deserialises the value that stands here.
    pub fn read<T: Deserialize<'a>>(
        &self,
        value: impl Deserializer<'a, Error = toml::de::Error>,
    ) -> Result<T> {
        serde_path_to_error::deserialize(value).map_err(|error| {
            let keys = error.path().iter().map_while(|segment| match segment {
                serde_path_to_error::Segment::Map { key } => Some(key),
                _ => None,
            });
            let place = keys.fold(self.clone(), |place, key| place.at(key));
            place.error(format!("is wrong: {}", error.inner().message()))
        })
    }

    pub fn within<T: TryFrom<i64> + PartialOrd + Display>(
        &self,
        number: Number,
        range: &RangeInclusive<T>,
    ) -> Result<T> {
        let refusal = || self.must_be(format!("a whole number from {} to {}", range.start(), range.end()));
        number.whole().filter(|number| range.contains(number)).ok_or_else(refusal)
    }

    /// The number that the table here has under `key`, if it has one.
    pub fn optional<T: TryFrom<i64> + PartialOrd + Display>(
        &self,
        key: &str,
        number: Option<Number>,
        range: RangeInclusive<T>,
    ) -> Result<Option<T>> {
        number.map(|number| self.at(key).within(number, &range)).transpose()
    }

    pub fn legible<'t>(&self, text: &'t str) -> Result<&'t str> {
        if text.contains(UNREAD) {
            return Err(self.error("has a letter that cannot be read; save the file as UTF-8"));
        }
        Ok(text)
    }
}
