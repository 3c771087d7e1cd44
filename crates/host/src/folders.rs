//! Where the program keeps what belongs to the user, and not to the folder that it was started in.

use std::path::PathBuf;

use etcetera::{BaseStrategy, choose_base_strategy};

/// `None` for a user who has no home.
pub fn configuration() -> Option<PathBuf> {
    Some(choose_base_strategy().ok()?.config_dir().join("roshambot"))
}

/// For the round log and the stops. systemd names a service's own.
pub fn state() -> PathBuf {
    let users = variable("XDG_STATE_HOME")
        .or_else(|| variable("LOCALAPPDATA"))
        .or_else(|| Some(std::env::home_dir()?.join(".local/state")));
    variable("STATE_DIRECTORY").or_else(|| Some(users?.join("roshambot"))).unwrap_or_default()
}

/// An empty one counts as unset.
pub fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}
