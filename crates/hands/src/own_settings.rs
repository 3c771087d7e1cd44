//! The settings that only one make has. It declares their keys and forms, and reads their values.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

/// What a setting may hold.
#[derive(Debug, PartialEq, Eq)]
pub enum Form {
    Switch,
    Number(RangeInclusive<u16>),
    /// The bytes of one write.
    Bytes,
}

/// What a setting holds, in its [`Form`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Setting {
    Switch(bool),
    Number(u16),
    Bytes(Vec<u8>),
}

/// Those that the owner has given, by key.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct OwnSettings(pub BTreeMap<&'static str, Setting>);

impl OwnSettings {
    pub fn switch(&self, key: &str) -> Option<bool> {
        let Setting::Switch(on) = self.0.get(key)? else { return None };
        Some(*on)
    }

    pub fn number(&self, key: &str) -> Option<u16> {
        let Setting::Number(number) = self.0.get(key)? else { return None };
        Some(*number)
    }

    /// Empty if none were given.
    pub fn bytes(&self, key: &str) -> &[u8] {
        let Some(Setting::Bytes(bytes)) = self.0.get(key) else { return &[] };
        bytes
    }

    /// Every write that the owner has spelt out.
    pub fn writes(&self) -> impl Iterator<Item = &[u8]> {
        self.0.keys().map(|key| self.bytes(key)).filter(|bytes| !bytes.is_empty())
    }

    /// Puts the settings of a nearer file over these. The bytes of two files could be those of two hands, so
    /// they are never mixed.
    pub fn override_with(&mut self, nearer: Self) {
        if nearer.writes().next().is_some() {
            self.0.retain(|_, setting| !matches!(setting, Setting::Bytes(_)));
        }
        self.0.extend(nearer.0.into_iter().filter(|(_, setting)| *setting != Setting::Bytes(Vec::new())));
    }
}
