//! Today's rounds and misses by the hour, for the operator's chart. The deciding thread never takes its lock.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{io, thread};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use super::hour::Hour;
use super::log::{Entry, older_half};
use super::log_parser::read_log;
use super::tally::Tally;

/// More than any day has.
const KEPT_HOURS: i64 = 48;

#[derive(Clone, Default)]
pub(super) struct Today(Arc<Mutex<Hours>>);

#[derive(Default)]
struct Hours {
    tallies: BTreeMap<Hour, Tally>,
    /// Whether they include what was logged before this start.
    is_whole: bool,
}

impl Today {
    /// Adds what the log held until now. A year's takes seconds to read, so that has a thread of its own.
    pub fn recall(&self, log: &Path) -> io::Result<()> {
        let today = self.clone();
        let log = log.to_owned();
        let started = Timestamp::now();
        thread::Builder::new().name("today".into()).spawn(move || today.read(&log, started)).map(drop)
    }

    fn read(&self, log: &Path, until: Timestamp) {
        let is_new = !log.exists() && !older_half(log).exists();
        let keep = |entry: Entry| {
            if entry.time().is_some_and(|time| time < until) {
                self.add(&entry, until);
            }
            Ok(())
        };
        let is_whole = is_new || read_log(log, keep).is_ok();
        self.lock().is_whole = is_whole;
    }

    pub fn add(&self, entry: &Entry, now: Timestamp) {
        let oldest = hours_before(now, KEPT_HOURS);
        let Some(time) = entry.time().filter(|&time| time >= oldest) else { return };
        let zone = TimeZone::system();
        let tallies = &mut self.lock().tallies;
        tallies.entry(Hour::of(time, &zone)).or_default().add(entry);
        *tallies = tallies.split_off(&Hour::of(oldest, &zone));
    }

    /// Every hour from midnight until `now`.
    pub fn to_json(&self, now: Timestamp) -> Value {
        let zone = TimeZone::system();
        let date = zone.to_datetime(now).date();
        let Hours { tallies, is_whole } = &*self.lock();
        let empty = (0..KEPT_HOURS).map(|back| (Hour::of(hours_before(now, back), &zone), Tally::default()));
        let mut hours = BTreeMap::from_iter(empty);
        hours.extend(tallies);
        hours.retain(|hour, _| hour.local().date() == date);
        let hours = hours.into_iter().map(|(hour, tally)| {
            let mut fields = json!(tally);
            fields["hour"] = hour.to_string().into();
            fields
        });
        json!({"whole": is_whole, "hours": Vec::from_iter(hours)})
    }

    fn lock(&self) -> MutexGuard<'_, Hours> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn hours_before(time: Timestamp, hours: i64) -> Timestamp {
    Timestamp::from_second(time.as_second() - hours * Hour::SECONDS).unwrap_or(time)
}
