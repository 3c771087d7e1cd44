//! Stored frames, lent in order with their true times.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};

use super::buffer::Buffer;
use super::darkness::{NEARLY_BLACK, is_nearly_black};
use super::frames::{DEFAULT_FPS, assumed_rate, check_frame_size};
use super::names::Timeline;
use super::photo::load_photo;
use super::{folder, y4m};
use crate::recording::{self, Cues, Playback};
use roshambot_core::colour::ColourImage;
use roshambot_core::frame::Frame;
use roshambot_core::picture::GreyImage;
use roshambot_core::time::Timestamp;

/// A video file, a YUV4MPEG2 file, a folder of frames or a recording.
pub(crate) struct Clip {
    path: PathBuf,
    store: Store,
    /// Overrides the stored times.
    fps: Option<f64>,
    frames_hint: Option<u64>,
    next_index: u64,
    /// Of the last frame.
    size: Option<(usize, usize)>,
    /// Says which rate is assumed, if one is.
    rate_warning: Option<String>,
    black_frames: u64,
}

pub(crate) struct StoredFrame<'a> {
    pub frame: Frame<'a>,
    /// From a recording: what the live run did to its pipeline before this frame.
    pub cues: Option<Cues>,
    /// The picture changed its size or rotation here, or frames were lost: abandon the round.
    pub after_cut: bool,
}

#[expect(clippy::large_enum_variant, reason = "a clip has only one")]
enum Store {
    Folder(Vec<PathBuf>, Timeline, ColourImage),
    Y4m(y4m::Parser<BufReader<Box<dyn Read>>>, Buffer),
    #[cfg(feature = "opencv")]
    Video(Box<super::video::VideoFile>),
    Recording(Box<Playback>),
}

impl Clip {
    /// `fps` is the rate of a folder of frames. Given for a video, it replaces the stored times, which suits
    /// slow-motion exports. A recording always keeps its own. `-` is standard input.
    pub fn open(path: &Path, fps: Option<f64>) -> anyhow::Result<Self> {
        let path = standard_input_as_file(path);
        let (store, frames_hint) = Store::open(path).with_context(|| cannot_play(path))?;
        let rate_warning = (fps.is_none() && store.lacks_rate())
            .then(|| format!("{}: {}", path.display(), assumed_rate("--fps")));
        Ok(Self {
            path: path.to_owned(),
            store,
            fps,
            frames_hint,
            next_index: 0,
            size: None,
            rate_warning,
            black_frames: 0,
        })
    }

    pub(crate) fn is_rate_assumed(&self) -> bool {
        self.rate_warning.is_some()
    }

    /// Whether the times are the file's word for it, which in a slow-motion export is not the truth.
    pub fn may_be_slowed(&self) -> bool {
        self.fps.is_none() && !self.is_rate_assumed() && !matches!(self.store, Store::Recording(_))
    }

    /// About how many frames there are, for a progress bar.
    pub fn frames_hint(&self) -> Option<u64> {
        self.frames_hint
    }

    /// The next frame. A file that is damaged or cut short gives the frames that it has, and then an error.
    pub fn next_frame(&mut self) -> anyhow::Result<Option<Frame<'_>>> {
        Ok(self.next_stored()?.map(|stored| stored.frame))
    }

    /// The next frame, with all that is known about it.
    pub fn next_stored(&mut self) -> anyhow::Result<Option<StoredFrame<'_>>> {
        let index = self.next_index;
        let next = self.store.read(index, self.fps).and_then(|next| {
            ensure!(next.is_some() || index > 0, "it holds no frames");
            Ok(next)
        });
        let mut next = next.with_context(|| cannot_play(&self.path))?;
        if let Some(StoredFrame { frame, after_cut, .. }) = &mut next {
            self.next_index += 1;
            self.black_frames += u64::from(is_nearly_black(frame.picture.luma()));
            let size = (frame.picture.width(), frame.picture.height());
            *after_cut |= self.size.replace(size).is_some_and(|last| last != size);
        }
        Ok(next)
    }

    /// Flaws met so far that did not stop the clip.
    pub fn warnings(&self) -> Vec<String> {
        let name = self.path.display();
        let black = self.black_frames;
        let frames = self.next_index;
        let mut warnings = match &self.store {
            Store::Recording(playback) => playback.warnings().to_vec(),
            Store::Folder(_, timeline, _) => {
                Vec::from_iter(timeline.doubt.iter().map(|doubt| format!("{name}: {doubt}")))
            }
            _ => Vec::from_iter(self.rate_warning.clone()),
        };
        warnings.extend(
            (2 * black > frames).then(|| {
                format!("{name}: {NEARLY_BLACK} in {black} of {frames} frames; film with more light")
            }),
        );
        warnings
    }
}

/// A file that the shell has put on standard input can be read as any other.
fn standard_input_as_file(path: &Path) -> &Path {
    let alias = Path::new("/dev/stdin");
    if path == Path::new("-") && alias.is_file() { alias } else { path }
}

fn cannot_play(path: &Path) -> String {
    if path == Path::new("-") {
        "cannot play standard input".into()
    } else {
        format!("cannot play {}", path.display())
    }
}

impl Store {
    fn open(path: &Path) -> anyhow::Result<(Self, Option<u64>)> {
        let parser = |input: Box<dyn Read>| y4m::Parser::new(BufReader::new(input));
        if path == Path::new("-") {
            return Ok((Self::Y4m(parser(Box::new(io::stdin()))?, Buffer::default()), None));
        }
        let metadata = path.metadata()?;
        if recording::is_recording(path) {
            return Ok((Self::Recording(Box::new(Playback::open(path)?)), None));
        }
        if metadata.is_dir() {
            let (frames, timeline) = folder::list_frames(path)?;
            let count = frames.len() as u64;
            return Ok((Self::Folder(frames, timeline, GreyImage::new(1, 1).into()), Some(count)));
        }
        let mut start = Vec::new();
        if metadata.is_file() {
            File::open(path)?.take(16).read_to_end(&mut start)?;
            ensure!(!start.is_empty(), "the file is empty");
        }
        // A pipe cannot be looked into and then read again, and only YUV4MPEG2 can be played from one.
        if !metadata.is_file() || start.starts_with(y4m::MAGIC.as_bytes()) {
            let parser = parser(Box::new(File::open(path)?))?;
            let count = metadata.len() / (parser.header.frame_bytes + "FRAME\n".len()) as u64;
            return Ok((Self::Y4m(parser, Buffer::default()), metadata.is_file().then_some(count)));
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
        Ok((Self::Video(Box::new(video)), frames_hint))
    }

    #[cfg(not(feature = "opencv"))]
    fn open_video(_path: &Path) -> anyhow::Result<(Self, Option<u64>)> {
        bail!(
            "it is not a YUV4MPEG2 video or a recording, and this build has no OpenCV for other files; \
             convert it with `ffmpeg -i INPUT -pix_fmt yuvj420p clip.y4m`"
        )
    }

    /// A folder has its rate by convention.
    fn lacks_rate(&self) -> bool {
        match self {
            Self::Y4m(parser, _) => !parser.header.has_rate,
            #[cfg(feature = "opencv")]
            Self::Video(video) => !video.has_rate(),
            Self::Folder(..) | Self::Recording(_) => false,
        }
    }

    fn read(&mut self, index: u64, fps: Option<f64>) -> anyhow::Result<Option<StoredFrame<'_>>> {
        let at_rate = |fps: f64| Timestamp::from_millis(index as f64 * 1000.0 / fps);
        let (picture, stored_time, after_cut) = match self {
            Self::Recording(playback) => {
                let stored = |(frame, cues)| StoredFrame { frame, cues: Some(cues), after_cut: false };
                return Ok(playback.read()?.map(stored));
            }
            Self::Folder(paths, timeline, picture) => {
                let Some(&(place, ms)) = timeline.frames.get(index as usize) else { return Ok(None) };
                *picture = load_photo(&paths[place])?;
                let picture = picture.view();
                check_frame_size(picture.width(), picture.height())?;
                // Numbers keep their gaps at any rate.
                let time = match fps {
                    Some(fps) if timeline.is_stamped => at_rate(fps),
                    _ => Timestamp::from_millis(fps.map_or(ms, |fps| ms * DEFAULT_FPS / fps)),
                };
                return Ok(Some(StoredFrame {
                    frame: Frame { picture, index, time },
                    cues: None,
                    after_cut: false,
                }));
            }
            Self::Y4m(parser, buffer) => {
                if !parser.begin_frame()? {
                    return Ok(None);
                }
                parser.read_pixels(buffer)?;
                (buffer.view().context("a frame is too short")?, at_rate(parser.header.fps), false)
            }
            #[cfg(feature = "opencv")]
            Self::Video(video) => {
                let Some(frame) = video.read()? else { return Ok(None) };
                frame
            }
        };
        let frame = Frame { picture, index, time: fps.map_or(stored_time, at_rate) };
        Ok(Some(StoredFrame { frame, cues: None, after_cut }))
    }
}
