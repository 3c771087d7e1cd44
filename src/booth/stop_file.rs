//! The operator's stop, kept over a restart. It belongs to the hand: a file in the state folder says, by being
//! there, that the hand is stopped. An empty file needs no room, so a full disk seldom refuses one.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::health::{Health, Monitor, Part};
use crate::outfile::{start_of, sync_folder};
use roshambot_hands::{HandSpec, stable_name};

const VERSION: u32 = 1;

/// Tells two hands of one kind apart. A file without it stops every hand of its kind.
#[derive(Serialize, Deserialize)]
struct Contents {
    version: u32,
    port: Option<String>,
}

/// Its calls wait for the disk, so the deciding thread makes none.
#[derive(Clone)]
pub(super) struct StopFile(Arc<Mutex<Keeper>>);

struct Keeper {
    folder: PathBuf,
    hand: HandSpec,
    monitor: Monitor,
    /// A stop, or its lifting, that the disk has yet to take.
    unsaved: Option<bool>,
    lifts_when_playing: bool,
}

impl StopFile {
    pub fn new(folder: PathBuf, hand: HandSpec, monitor: Monitor) -> Self {
        // Now, while there may still be room for it. A failure shows when a stop is saved.
        let _ = fs::create_dir_all(&folder);
        Self(Arc::new(Mutex::new(Keeper { folder, hand, monitor, unsaved: None, lifts_when_playing: false })))
    }

    /// Whether this hand is stopped.
    pub fn holds(&self) -> bool {
        !self.lock().files().is_empty()
    }

    /// Saves a stop or lifts it, and returns whether the disk took that.
    pub fn set(&self, is_stopped: bool) -> bool {
        let mut keeper = self.lock();
        keeper.lifts_when_playing = false;
        keeper.unsaved = Some(is_stopped);
        keeper.save()
    }

    /// For `--resume`: a start that fails leaves the stop as it was.
    pub fn lift_when_playing(&self) {
        self.lock().lifts_when_playing = true;
    }

    /// Does what is still to be done.
    pub fn catch_up(&self, is_playing: bool) {
        let mut keeper = self.lock();
        if is_playing && std::mem::take(&mut keeper.lifts_when_playing) {
            keeper.unsaved = Some(false);
        }
        keeper.save();
    }

    fn lock(&self) -> MutexGuard<'_, Keeper> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Keeper {
    fn save(&mut self) -> bool {
        let Some(is_stopped) = self.unsaved else { return true };
        let saved =
            if is_stopped { self.create() } else { self.files().iter().try_for_each(fs::remove_file) };
        let folder = self.folder.display();
        let health = match (&saved, is_stopped) {
            (Ok(()), _) => Health::good(format!("stops are kept in {folder}")),
            (Err(error), true) => Health::fault(format!(
                "cannot save the stop in {folder}: {error}. A restart would move the hand again; free some space, \
                 or check the folder's permissions"
            )),
            (Err(error), false) => Health::warning(format!(
                "cannot remove the stop from {folder}: {error}. A restart would stop the hand again; check the \
                 folder's permissions"
            )),
        };
        sync_folder(&self.folder);
        self.monitor.report(Part::StopFile, health);
        self.unsaved.take_if(|_| saved.is_ok()).is_some()
    }

    fn create(&self) -> io::Result<()> {
        let port = self.hand.port.as_deref().map(|port| {
            let absolute = || Some(std::path::absolute(port).ok()?.to_str()?.to_owned());
            let path = stable_name(port).or_else(absolute).filter(|_| self.hand.udp_address().is_none());
            path.unwrap_or_else(|| port.into())
        });
        let digest = Sha256::digest(port.as_deref().unwrap_or_default());
        fs::create_dir_all(&self.folder)?;
        let name = format!("{}-{}.stop", self.hand.kind, hex::encode(&digest[..4]));
        let mut file = File::create(self.folder.join(name))?;
        let line = serde_json::to_string(&Contents { version: VERSION, port })? + "\n";
        // The stop holds without its contents.
        let _ = file.write_all(line.as_bytes()).and_then(|()| file.sync_all());
        Ok(())
    }

    fn files(&self) -> Vec<PathBuf> {
        let prefix = format!("{}-", self.hand.kind);
        let is_of_kind = |name: &str| name.starts_with(&prefix) && name.ends_with(".stop");
        let entries = self.folder.read_dir().into_iter().flatten().flatten();
        let of_kind = entries.filter(|entry| entry.file_name().to_str().is_some_and(is_of_kind));
        of_kind.map(|entry| entry.path()).filter(|path| !self.is_another_hands(path)).collect()
    }

    /// A port that has gone proves nothing, since a replugged hand comes back under another name.
    fn is_another_hands(&self, file: &Path) -> bool {
        let contents = serde_json::from_str::<Contents>(&start_of(file)).ok();
        let stopped =
            contents.filter(|contents| contents.version == VERSION).and_then(|contents| contents.port);
        let Some((stopped, own)) = stopped.zip(self.hand.port.as_ref()) else { return false };
        match (fs::canonicalize(&stopped), fs::canonicalize(own)) {
            (Ok(stopped), Ok(own)) => stopped != own,
            _ => self.hand.udp_address().is_some() && stopped != *own,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stop_follows_its_hand_to_a_new_port_and_spares_another_hand() {
        let folder = tempfile::tempdir().unwrap();
        let ports = ["a", "b"].map(|name| folder.path().join(name));
        let of = |hand: &str| StopFile::new(folder.path().into(), hand.parse().unwrap(), Monitor::default());
        let [first, second] = ports.each_ref().map(|port| {
            fs::write(port, "").unwrap();
            of(&format!("lsc:{}", port.display()))
        });
        assert!(first.set(true) && second.set(false));
        let found = [&first, &second, &of("lsc"), &of("leap")].map(|hand| hand.holds());
        assert_eq!(found, [true, false, true, false]);
        fs::remove_file(&ports[0]).unwrap();
        assert!(second.holds() && second.set(false) && !first.holds());

        of("custom:udp://a:1").set(true);
        assert!(of("custom:udp://a:1").holds() && !of("custom:udp://a:2").holds());
    }

    #[test]
    fn the_stored_sample_holds_and_so_does_a_file_that_a_full_disk_left_empty() {
        let folder = tempfile::tempdir().unwrap();
        let of = |hand: &str| StopFile::new(folder.path().into(), hand.parse().unwrap(), Monitor::default());
        let sample = include_str!("../../fixtures/formats/stop-v1.json");
        for (contents, stops_others) in [(sample, false), ("", true), (&sample[..20], true)] {
            fs::write(folder.path().join("custom-0.stop"), contents).unwrap();
            assert!(of("custom:udp://hand.local:5005").holds());
            assert_eq!(of("custom:udp://other.local:5005").holds(), stops_others);
        }
    }
}
