//! What every part of the soak has: its settings, its faults, and the checks at its end.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::resources::Resources;
use crate::rig::Rig;

pub fn setting(name: &str) -> u64 {
    std::env::var(name).ok().and_then(|text| text.parse().ok()).expect("run this through scripts/soak")
}

#[derive(Clone, Copy, Debug)]
enum Trouble {
    Unplugged,
    /// The board reads nothing.
    Stalled,
    Noisy,
    /// The board is deaf, and then restarts.
    BrownOut,
}

impl Trouble {
    fn set(self, rig: &Rig, is_on: bool) {
        match self {
            Self::Unplugged if is_on => rig.unplug(),
            Self::Unplugged => rig.plug_in("ttyUSB0"),
            Self::Stalled => rig.board().hung = is_on,
            Self::Noisy => rig.board().noisy = is_on,
            Self::BrownOut => {
                let mut board = rig.board();
                board.deaf = is_on;
                let announcement = board.device.restart();
                board.outgoing = if is_on { Vec::new() } else { announcement };
            }
        }
    }
}

/// What the threads of a run share.
#[derive(Clone, Default)]
pub struct Run {
    ended: Arc<AtomicBool>,
    faults: Arc<Mutex<BTreeMap<String, u64>>>,
    /// `None` during a trouble.
    well_since: Arc<Mutex<Option<Instant>>>,
}

impl Run {
    pub fn goes_on(&self) -> bool {
        !self.ended.load(Ordering::Relaxed)
    }

    pub fn end(&self) {
        self.ended.store(true, Ordering::Relaxed);
    }

    pub fn count(&self, part: &str, fault: impl std::fmt::Debug) {
        *self.faults.lock().unwrap().entry(format!("{part} {fault:?}")).or_default() += 1;
    }

    /// Whether the hand has had no trouble for as long as `span`.
    pub fn has_been_well_for(&self, span: Duration) -> bool {
        self.well_since.lock().unwrap().is_some_and(|since| since.elapsed() > span)
    }

    /// Troubles the hand every few seconds, each time for up to `longest_ms`.
    pub fn trouble(&self, rig: &Arc<Rig>, longest_ms: u64) -> JoinHandle<()> {
        let run = self.clone();
        let rig = Arc::clone(rig);
        let mut random = fastrand::Rng::with_seed(setting("SOAK_SEED"));
        thread::spawn(move || {
            let troubles = [Trouble::Unplugged, Trouble::Stalled, Trouble::Noisy, Trouble::BrownOut];
            for trouble in troubles.into_iter().cycle().take_while(|_| run.goes_on()) {
                *run.well_since.lock().unwrap() = Some(Instant::now());
                thread::sleep(Duration::from_millis(random.u64(3000..9000)));
                run.count("hand", trouble);
                *run.well_since.lock().unwrap() = None;
                trouble.set(&rig, true);
                thread::sleep(Duration::from_millis(random.u64(20..longest_ms)));
                trouble.set(&rig, false);
            }
        })
    }

    /// Checks that the log holds exactly `rounds`, that the hand is limp, and that nothing grew. Returns
    /// the figures.
    pub fn check(&self, rounds: &[Value], log: &Path, rig: &Rig, resources: Resources) -> Value {
        let outline = |round: &Value| ["human", "robot", "result"].map(|key| round[key].to_string());
        let log = std::fs::read_to_string(log).unwrap();
        let logged = log.lines().map(|line| outline(&serde_json::from_str(line).unwrap()));
        // A miss is logged as void, whether or not a round came with it.
        let is_judged = |[_, _, result]: &[String; 3]| result != "\"void\"";
        assert!(
            logged.filter(is_judged).eq(rounds.iter().map(outline).filter(is_judged)),
            "the log differs from the {} rounds played",
            rounds.len()
        );
        // A board that was in trouble at the very end relaxes by its own watchdog.
        thread::sleep(Duration::from_secs(2));
        let poses = rig.poses();
        assert_eq!(poses.held, None, "the hand is not limp");
        json!({
            "rounds": rounds.len(),
            "won": rounds.iter().filter(|round| round["result"] == "robot").count(),
            "moves": poses.moves.len(),
            "faults": *self.faults.lock().unwrap(),
            "first_and_last_third": resources.check(),
        })
    }
}
