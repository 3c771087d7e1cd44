//! The photos and the rigged hand that rendered clips borrow.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;
use image::ImageFormat;
use roshambot_core::colour::ColourImage;
use roshambot_render::{Animation, Mesh, Props, Venue};

use super::scenario::Scenario;
use crate::footage::load_photo;

#[derive(Default)]
pub(crate) struct PropRoom {
    /// In the order of their names.
    rooms: Vec<PathBuf>,
    faces: Vec<PathBuf>,
    hand: Option<Arc<Mesh>>,
    venue: Option<Venue>,
}

impl PropRoom {
    pub fn open(
        rooms: Option<&Path>,
        faces: Option<&Path>,
        hand: Option<&Path>,
        venue: Option<Venue>,
    ) -> anyhow::Result<Self> {
        let mesh = |path: &Path| -> anyhow::Result<_> {
            let read = || anyhow::Ok(Mesh::from_glb(&std::fs::read(path)?)?);
            Ok(Arc::new(read().with_context(|| format!("cannot use {}", path.display()))?))
        };
        Ok(Self {
            rooms: photos_in(rooms)?,
            faces: photos_in(faces)?,
            hand: hand.map(mesh).transpose()?,
            venue,
        })
    }

    /// The clip's seed chooses its props. Some clips go without each, so that no network comes to need it.
    pub fn stage(&self, clip: &Scenario) -> anyhow::Result<Animation> {
        let mut random = fastrand::Rng::with_seed(clip.seed);
        let mut borrow = |photos: &[PathBuf], fraction: f32| {
            let is_lent = random.f32() < fraction;
            let place = random.u32(..) as usize;
            let path = photos.get(place % photos.len().max(1)).filter(|_| is_lent);
            path.map(|path| load_photo(path).with_context(|| path.display().to_string())).transpose()
        };
        let room = borrow(&self.rooms, 0.7)?;
        let face = borrow(&self.faces, 0.85)?;
        Ok(clip.animation(Props {
            room: room.as_ref().map(ColourImage::view),
            face: face.as_ref().map(ColourImage::view),
            hand: self.hand.as_ref().filter(|_| random.f32() < 0.7),
            venue: self.venue,
        }))
    }
}

fn photos_in(folder: Option<&Path>) -> anyhow::Result<Vec<PathBuf>> {
    let Some(folder) = folder else { return Ok(Vec::new()) };
    let entries = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut photos: Vec<PathBuf> = entries.with_context(|| format!("cannot list {}", folder.display()))?;
    photos.retain(|path| ImageFormat::from_path(path).is_ok_and(|format| format == ImageFormat::Jpeg));
    anyhow::ensure!(!photos.is_empty(), "{} holds no JPEG photo; name a folder that does", folder.display());
    photos.sort();
    Ok(photos)
}
