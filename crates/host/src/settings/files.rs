//! Which settings files a run reads: the user's own, and over it one that is nearer to the run.

use std::path::{Path, PathBuf};

use anyhow::ensure;

use super::read::{FILE_NAME, parse_over, read_text};
use super::values::Settings;
use crate::folders;

pub struct Files {
    /// In the configuration folder, where every run finds it.
    users: Option<PathBuf>,
    /// The file that was named, or else the working folder's.
    nearer: PathBuf,
    is_named: bool,
}

impl Files {
    pub fn find(named: Option<&Path>) -> Self {
        Self {
            users: folders::configuration().map(|folder| folder.join(FILE_NAME)),
            nearer: named.unwrap_or(Path::new(FILE_NAME)).into(),
            is_named: named.is_some(),
        }
    }

    /// Whether or not they exist. A later one wins.
    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.users.iter().chain([&self.nearer]).cloned()
    }

    /// A file that was named must exist.
    pub fn load(&self) -> anyhow::Result<Settings> {
        ensure!(
            !self.is_named || self.nearer.try_exists().unwrap_or(true),
            "the settings file {} does not exist; check the path, or leave `--settings` out",
            self.nearer.display()
        );
        self.load_those_that_exist()
    }

    pub fn load_those_that_exist(&self) -> anyhow::Result<Settings> {
        self.paths().try_fold(Settings::default(), |settings, path| {
            let Some(text) = read_text(&path)? else { return Ok(settings) };
            let mut settings = parse_over(settings, &text, &path)?;
            settings.read_from.push(path);
            Ok(settings)
        })
    }

    /// Where a calibration goes. A named file may describe one hand of several, so it alone gets it. Otherwise
    /// the user's file does, and so does the working folder's, which would hide it.
    pub fn for_calibration(&self) -> Vec<PathBuf> {
        let users = self.users.clone().filter(|_| !self.is_named);
        let nearer = (users.is_none() || self.nearer.exists()).then(|| self.nearer.clone());
        users.into_iter().chain(nearer).collect()
    }
}
