//! Counts of missed throws.

use std::fmt;

use serde::{Serialize, Serializer};

use roshambot_core::event::Cause;

/// By cause. In JSON, each cause's name with its count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Misses([u64; Cause::ALL.len()]);

impl Misses {
    pub fn add(&mut self, why: Cause) {
        self.0[why as usize] += 1;
    }

    pub fn total(&self) -> u64 {
        self.0.iter().sum()
    }

    pub fn commonest(&self) -> Option<Cause> {
        self.seen().max_by_key(|&(_, count)| count).map(|(why, _)| why)
    }

    fn counts(&self) -> impl Iterator<Item = (Cause, u64)> {
        Cause::ALL.into_iter().zip(self.0)
    }

    fn seen(&self) -> impl Iterator<Item = (Cause, u64)> {
        self.counts().filter(|&(_, count)| count > 0)
    }
}

impl Serialize for Misses {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.counts())
    }
}

/// As in "3 (too small 2, cut off 1)", or "0".
impl fmt::Display for Misses {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let causes = self.seen().map(|(why, count)| format!("{} {count}", why.name().replace('_', " ")));
        match self.total() {
            0 => write!(out, "0"),
            total => write!(out, "{total} ({})", Vec::from_iter(causes).join(", ")),
        }
    }
}
