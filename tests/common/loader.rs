//! The tests start the program about a thousand times, and most of a start goes on loading the 240 libraries that
//! Debian's OpenCV brings in. These settings of the loader nearly halve that.

use std::env;
use std::ffi::{OsStr, OsString};
use std::process::Command;

/// The loader looks for each symbol in one library after another. These have the most symbols, and come late.
const LARGEST: [&str; 2] = ["libgdal.", "libxerces-c"];

/// The variables with which `program` loads the same libraries sooner.
pub fn quick_start(program: &OsStr) -> [(&'static str, OsString); 2] {
    let listing = Command::new("ldd").arg(program).output().map(|done| done.stdout).unwrap_or_default();
    let listing = String::from_utf8_lossy(&listing);
    let is_large = |word: &&str| LARGEST.iter().any(|name| word.starts_with(name));
    let largest: Vec<_> = listing.split_whitespace().filter(is_large).collect();
    // Cargo adds folders of its own, in which every library would be looked for in vain.
    let folders = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    let used = env::split_paths(&folders).filter(|folder| listing.contains(&*folder.to_string_lossy()));
    [("LD_PRELOAD", largest.join(":").into()), ("LD_LIBRARY_PATH", env::join_paths(used).unwrap())]
}
