//! A folder of pictures, one a frame.

use std::path::{Path, PathBuf};

use anyhow::ensure;
use image::ImageFormat;

use super::names::{Timeline, timeline};

/// The frames in `folder`, and what their names say of them.
pub(super) fn list_frames(folder: &Path) -> anyhow::Result<(Vec<PathBuf>, Timeline)> {
    let mut frames = Vec::new();
    for entry in folder.read_dir()? {
        let path = entry?.path();
        // macOS leaves a `._0001.jpg` beside each picture on a foreign disk.
        if is_picture(&path) && !stem(&path).starts_with('.') && !path.is_dir() {
            frames.push(path);
        }
    }
    ensure!(
        !frames.is_empty(),
        "the folder holds no recorded rounds, and no JPEG, PNG, WebP, BMP, TIFF or PNM frames"
    );
    let numbered = |path: &PathBuf| stem(path).contains(|letter: char| letter.is_ascii_digit());
    if frames.iter().filter(|path| numbered(path)).count() * 2 > frames.len() {
        // A `cover.jpg` among numbered pictures is no frame.
        frames.retain(numbered);
    }
    frames.sort();
    let timeline = timeline(&Vec::from_iter(frames.iter().map(|path| stem(path))));
    Ok((frames, timeline))
}

pub(crate) fn is_picture(path: &Path) -> bool {
    ImageFormat::from_path(path).is_ok_and(|format| format.reading_enabled())
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
}
