//! Stored frames, lent in order with their true times.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};

use super::buffer::Buffer;
use super::{DEFAULT_FPS, check_frame_size, folder, load_photo, y4m};
use crate::picture::{Frame, GreyImage};
use crate::recording::{self, Cues, Playback};
use crate::time::Timestamp;

/// A video file, a YUV4MPEG2 file, a folder of frames or a recording.
pub(crate) struct Clip {
    path: PathBuf,
    store: Store,
    /// Overrides the stored times.
    fps: Option<f64>,
    frames_hint: Option<u64>,
    next_index: u64,
}

enum Store {
    Folder(std::vec::IntoIter<PathBuf>, GreyImage),
    Y4m(y4m::Reader<BufReader<File>>, Buffer),
    #[cfg(feature = "opencv")]
    Video(super::video::VideoFile),
    Recording(Box<Playback>),
}

impl Clip {
    /// `fps` is the rate of a folder of frames. Given for a video, it replaces the stored times, which suits
    /// slow-motion exports. A recording always keeps its own.
    pub fn open(path: &Path, fps: Option<f64>) -> anyhow::Result<Self> {
        let (store, frames_hint) = Store::open(path).with_context(|| cannot_play(path))?;
        Ok(Self { path: path.to_owned(), store, fps, frames_hint, next_index: 0 })
    }

    /// About how many frames there are, for a progress bar.
    pub fn frames_hint(&self) -> Option<u64> {
        self.frames_hint
    }

    /// The next frame. A file that is cut short gives the frames that it has, and then an error.
    pub fn next_frame(&mut self) -> anyhow::Result<Option<Frame<'_>>> {
        Ok(self.next_cued()?.map(|(frame, _)| frame))
    }

    /// The next frame and, from a recording, what the live run did to its pipeline before that frame.
    pub fn next_cued(&mut self) -> anyhow::Result<Option<(Frame<'_>, Option<Cues>)>> {
        let index = self.next_index;
        self.next_index += 1;
        let next = self.store.read(index, self.fps).and_then(|next| {
            ensure!(next.is_some() || index > 0, "it holds no frames");
            Ok(next)
        });
        next.with_context(|| cannot_play(&self.path))
    }

    /// Flaws met so far that did not stop the clip.
    pub fn warnings(&self) -> &[String] {
        match &self.store {
            Store::Recording(playback) => playback.warnings(),
            _ => &[],
        }
    }
}

fn cannot_play(path: &Path) -> String {
    format!("cannot play {}", path.display())
}

impl Store {
    fn open(path: &Path) -> anyhow::Result<(Self, Option<u64>)> {
        let metadata = path.metadata()?;
        if recording::is_recording(path) {
            return Ok((Self::Recording(Box::new(Playback::open(path)?)), None));
        }
        if metadata.is_dir() {
            let frames = folder::list_frames(path)?;
            let count = frames.len() as u64;
            return Ok((Self::Folder(frames.into_iter(), GreyImage::new(1, 1)), Some(count)));
        }
        let mut start = Vec::new();
        if metadata.is_file() {
            File::open(path)?.take(16).read_to_end(&mut start)?;
            ensure!(!start.is_empty(), "the file is empty");
        }
        // A pipe cannot be looked into and then read again, and only YUV4MPEG2 can be played from one.
        if !metadata.is_file() || start.starts_with(y4m::MAGIC.as_bytes()) {
            let reader = y4m::Reader::new(BufReader::new(File::open(path)?))?;
            let count = metadata.len() / (reader.header.frame_bytes + "FRAME\n".len()) as u64;
            return Ok((Self::Y4m(reader, Buffer::default()), metadata.is_file().then_some(count)));
        }
        if folder::is_picture(path) && image::guess_format(&start).is_ok() {
            bail!("it is a photo, not a video; use `roshambot classify`, or name its folder");
        }
        Self::open_video(path)
    }

    #[cfg(feature = "opencv")]
    fn open_video(path: &Path) -> anyhow::Result<(Self, Option<u64>)> {
        let video = super::video::VideoFile::open(path)?;
        let frames_hint = video.frames_hint();
        Ok((Self::Video(video), frames_hint))
    }

    #[cfg(not(feature = "opencv"))]
    fn open_video(_path: &Path) -> anyhow::Result<(Self, Option<u64>)> {
        bail!(
            "it is not a YUV4MPEG2 video or a recording, and this build has no OpenCV for other files; \
             convert it with `ffmpeg -i INPUT -pix_fmt gray clip.y4m`"
        )
    }

    fn read(&mut self, index: u64, fps: Option<f64>) -> anyhow::Result<Option<(Frame<'_>, Option<Cues>)>> {
        let at_rate = |fps: f64| Timestamp::from_millis(index as f64 * 1000.0 / fps);
        let (picture, stored_time) = match self {
            Self::Recording(playback) => {
                return Ok(playback.read()?.map(|(frame, cues)| (frame, Some(cues))));
            }
            Self::Folder(paths, picture) => {
                let Some(path) = paths.next() else { return Ok(None) };
                *picture = load_photo(&path)?;
                check_frame_size(picture.width(), picture.height())?;
                (picture.view(), at_rate(DEFAULT_FPS))
            }
            Self::Y4m(reader, buffer) => {
                if !reader.begin_frame()? {
                    return Ok(None);
                }
                reader.read_pixels(buffer)?;
                (buffer.view().context("a frame is too short")?, at_rate(reader.header.fps))
            }
            #[cfg(feature = "opencv")]
            Self::Video(video) => {
                let Some(frame) = video.read()? else { return Ok(None) };
                frame
            }
        };
        Ok(Some((Frame { picture, index, time: fps.map_or(stored_time, at_rate) }, None)))
    }
}
