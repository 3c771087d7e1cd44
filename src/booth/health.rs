//! How each part of the rig is doing, in words for staff who did not build it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use serde::Serialize;

/// Changes of one part that are announced as they come, before the rest are summarised.
const BURST: u32 = 12;
/// The time that earns a part one more announcement, so a flapping cable writes 1,440 lines a day.
const REFILL: Duration = Duration::from_secs(60);
/// Announcements kept while standard error is blocked.
const MAX_NEWS: usize = 100;

/// A part that is starting is announced only if that takes longer than a webcam or a board needs.
const START: Duration = Duration::from_secs(7);

/// Something that can go wrong on its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Part {
    Camera,
    Hand,
    /// Whether the computer keeps up with the camera.
    Speed,
    Recording,
    Log,
    StateFile,
    StopFile,
}

impl Part {
    pub(super) fn name(self) -> &'static str {
        ["camera", "hand", "speed", "recording", "round log", "state file", "stop file"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Level {
    Good,
    Warning,
    Fault,
    #[serde(rename = "fault")]
    Starting,
    #[serde(rename = "warning")]
    Stopped,
}

/// The state of a part, with a sentence that says what it is or which cable to check.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Health {
    pub(super) level: Level,
    pub(super) text: String,
}

impl Health {
    /// The part works.
    pub fn good(text: impl Into<String>) -> Self {
        Self { level: Level::Good, text: text.into() }
    }

    /// The game goes on, but someone should look.
    pub fn warning(text: impl Into<String>) -> Self {
        Self { level: Level::Warning, text: text.into() }
    }

    /// The part does not work.
    pub fn fault(text: impl Into<String>) -> Self {
        Self { level: Level::Fault, text: text.into() }
    }

    /// The part does not work yet, which counts as no failure.
    pub fn starting(text: impl Into<String>) -> Self {
        Self { level: Level::Starting, text: text.into() }
    }

    /// The operator's stop has gone out to the hand, and `text` says what it was.
    pub fn stopped(text: impl Into<String>) -> Self {
        Self { level: Level::Stopped, text: text.into() }
    }
}

/// Collects health from any thread, for the page and for standard error.
#[derive(Clone, Default)]
pub(crate) struct Monitor(Arc<Mutex<Parts>>);

#[derive(Default)]
struct Parts {
    states: BTreeMap<Part, State>,
    news: Vec<String>,
}

struct State {
    health: Health,
    faults: u64,
    /// Changes since the last announcement.
    untold: u64,
    allowance: u32,
    refilled: Instant,
    /// When the level last changed.
    since: Instant,
}

impl Monitor {
    /// Says how `part` is doing; repeating a report is free. It takes a short lock, so it does not
    /// belong between a frame and its serial write.
    pub fn report(&self, part: Part, health: Health) {
        self.lock().report(part, health, Instant::now());
    }

    /// Every part that has reported, with how often it has failed.
    pub(super) fn parts(&self) -> Vec<(Part, Health, u64)> {
        self.lock().states.iter().map(|(&part, state)| (part, state.health.clone(), state.faults)).collect()
    }

    /// The fault that keeps visitors from playing, if there is one.
    pub(super) fn outage(&self) -> Option<(Part, String)> {
        let parts = self.lock();
        [Part::Camera, Part::Hand].into_iter().find_map(|part| {
            let health = &parts.states.get(&part)?.health;
            matches!(health.level, Level::Fault | Level::Starting).then(|| (part, health.text.clone()))
        })
    }

    /// Why the operator's stop would not outlive a restart, if it would not.
    pub(super) fn stop_unsaved(&self) -> Option<String> {
        self.text_at(Part::StopFile, Level::Fault)
    }

    /// What the hand was sent for the operator's stop, once that has gone out.
    pub(super) fn stop_sent(&self) -> Option<String> {
        self.text_at(Part::Hand, Level::Stopped)
    }

    fn text_at(&self, part: Part, level: Level) -> Option<String> {
        let parts = self.lock();
        let health = &parts.states.get(&part)?.health;
        (health.level == level).then(|| health.text.clone())
    }

    /// The lines for standard error since the last call.
    pub(super) fn take_news(&self) -> Vec<String> {
        self.lock().take_news(Instant::now())
    }

    fn lock(&self) -> MutexGuard<'_, Parts> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Parts {
    fn report(&mut self, part: Part, health: Health, now: Instant) {
        let state = self.states.entry(part).or_insert_with(|| State {
            health: Health::good(""),
            faults: 0,
            untold: 0,
            allowance: BURST,
            refilled: now,
            since: now,
        });
        // A working camera still has news: its mode, and then the rate that it really gives.
        let stays_good = state.health.level == Level::Good && health.level == Level::Good;
        let stays_starting = state.health.level == Level::Starting && health.level == Level::Starting;
        if state.health.level != health.level {
            state.since = now;
            // A start that was never announced is no change to confess.
            state.untold = state.untold.saturating_sub(u64::from(state.health.level == Level::Starting));
        }
        let is_news = (!stays_good || part == Part::Camera) && state.health != health;
        state.untold += u64::from(is_news && !(state.untold > 0 && stays_starting));
        state.faults += u64::from(state.health.level != Level::Fault && health.level == Level::Fault);
        state.health = health;
        if self.news.len() < MAX_NEWS {
            self.news.extend(state.announce(part, now));
        }
    }

    fn take_news(&mut self, now: Instant) -> Vec<String> {
        self.news.extend(self.states.iter_mut().filter_map(|(&part, state)| state.announce(part, now)));
        std::mem::take(&mut self.news)
    }
}

impl State {
    fn announce(&mut self, part: Part, now: Instant) -> Option<String> {
        if now - self.refilled >= REFILL {
            self.allowance = (self.allowance + 1).min(BURST);
            self.refilled = now;
        }
        if self.health.level == Level::Starting && now - self.since < START {
            return None;
        }
        let skipped = self.untold.checked_sub(1)?;
        self.allowance = self.allowance.checked_sub(1)?;
        self.untold = 0;
        let state = ["ready", "warning", "fault", "fault", "stopped"][self.health.level as usize];
        let summary =
            if skipped > 0 { format!(" (after {skipped} changes not shown)") } else { String::new() };
        Some(format!("{} {state}: {}{summary}", part.name(), self.health.text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fault_is_told_once_and_clears_on_recovery() {
        let monitor = Monitor::default();
        monitor.report(Part::Camera, Health::good("30 fps"));
        for _ in 0..1000 {
            monitor.report(Part::Camera, Health::fault("check its cable"));
        }
        assert_eq!(monitor.outage(), Some((Part::Camera, "check its cable".into())));
        monitor.report(Part::Camera, Health::good("29 fps"));
        monitor.report(Part::Hand, Health::good("no news"));
        let told = ["camera ready: 30 fps", "camera fault: check its cable", "camera ready: 29 fps"];
        assert_eq!(monitor.take_news(), told);
        assert_eq!(monitor.outage(), None);
    }

    #[test]
    fn a_start_is_announced_only_if_it_lasts() {
        let mut parts = Parts::default();
        let start = Instant::now();
        parts.report(Part::Camera, Health::starting("no frame"), start);
        for health in [Health::starting("connecting"), Health::starting("booting"), Health::good("up")] {
            parts.report(Part::Hand, health, start);
        }
        assert_eq!(parts.take_news(start), ["hand ready: up"]);
        assert_eq!(parts.take_news(start + START), ["camera fault: no frame"]);
    }

    #[test]
    fn a_day_of_a_flapping_cable_is_summarised_and_ends_on_the_true_state() {
        let mut parts = Parts::default();
        let start = Instant::now();
        let mut lines = Vec::new();
        for second in 0..86_400 {
            let health = if second % 2 == 0 { Health::fault("gone") } else { Health::good("back") };
            let now = start + Duration::from_secs(second);
            parts.report(Part::Hand, health, now);
            lines.extend(parts.take_news(now));
        }
        lines.extend(parts.take_news(start + Duration::from_secs(86_500)));
        assert_eq!(lines.len(), 1440 + BURST as usize);
        assert_eq!(lines.last().unwrap(), "hand ready: back (after 58 changes not shown)");
    }
}
