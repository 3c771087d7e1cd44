//! Which clips the sources hold, and what labels.jsonl must call them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use same_file::Handle;

use crate::eval::labels::{FILE_NAME, has_clip_ending};
use crate::footage::is_picture;
use crate::recording::is_recording;

/// Each clip once, in the order of the sources, and within a folder by name. A source in which no clip is found stands
/// for itself, so that opening it says what is wrong.
pub(crate) fn clips(sources: &[PathBuf]) -> Vec<PathBuf> {
    let mut clips = Vec::new();
    for source in sources {
        let inside = clips_in(source, &mut BTreeSet::new());
        clips.extend(if inside.is_empty() { vec![source.clone()] } else { inside });
    }
    let mut known = BTreeSet::new();
    clips.retain(|clip| known.insert(absolute(clip)));
    clips
}

/// `entered` holds the folders so far, since links can go in circles.
fn clips_in(folder: &Path, entered: &mut BTreeSet<PathBuf>) -> Vec<PathBuf> {
    if !folder.is_dir() || !folder.canonicalize().is_ok_and(|real| entered.insert(real)) {
        return Vec::new();
    }
    let Ok(entries) = folder.read_dir() else { return vec![folder.to_owned()] };
    let shown = entries.flatten().filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut paths: Vec<_> = shown.map(|entry| entry.path()).collect();
    alphanumeric_sort::sort_path_slice(&mut paths);
    // The pictures beneath a recording are the stills of `record --prompt`.
    let is_recording = is_recording(folder);
    let mut clips = Vec::new();
    for path in &paths {
        if path.is_dir() {
            clips.extend(clips_in(path, entered).into_iter().filter(|clip| !(is_recording && clip.is_dir())));
        } else if has_clip_ending(path) {
            clips.push(path.clone());
        }
    }
    // A cover, or a thumbnail for each video, is no folder of frames.
    if !is_recording && paths.iter().filter(|path| is_picture(path)).count() > 2 * clips.len() + 1 {
        clips.insert(0, folder.to_owned());
    }
    clips
}

/// `eval` looks for a clip from the folder of its labels. So if standard output is a labels.jsonl above the clip, the
/// name is relative to that, and the set can be moved. Otherwise it is absolute, and right wherever the labels go.
pub(crate) fn name_of(clip: &Path) -> Result<String> {
    let path = absolute(clip);
    let is_output = |labels: PathBuf| {
        labels.is_file()
            && Handle::from_path(labels).is_ok_and(|file| Handle::stdout().is_ok_and(|out| out == file))
    };
    let folder = path.ancestors().find(|folder| is_output(folder.join(FILE_NAME)));
    let name = folder.and_then(|folder| path.strip_prefix(folder).ok()).unwrap_or(&path);
    let name = name.to_str().filter(|name| cfg!(windows) || !name.contains('\\'));
    let name = name.with_context(|| {
        format!("cannot label {}: its path is not UTF-8, or has a backslash; rename it", clip.display())
    })?;
    Ok(if name.is_empty() { "." } else { name }.to_owned())
}

/// With the links to its folder resolved. A clip that is itself a link keeps its name.
fn absolute(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let folder = path.parent().and_then(|folder| folder.canonicalize().ok());
    folder.zip(path.file_name()).map(|(folder, name)| folder.join(name)).unwrap_or(path)
}
