//! Video files, decoded by OpenCV.

use std::fs::File;
use std::path::Path;
use std::sync::Once;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use opencv::core::{self, CV_8U, Mat, Size};
use opencv::imgproc;
use opencv::prelude::*;
use opencv::videoio::{self, VideoCapture};

use super::container::{self, Turn};
use super::{DEFAULT_FPS, check_frame_size};
use crate::picture::GreyView;
use crate::time::Timestamp;

const NOT_A_VIDEO: &str = "it is not a video, or its codec is not installed";

/// Stops OpenCV and FFmpeg from logging: they write to standard output, and once a frame on a bad stream.
/// Call it before any other use of OpenCV.
pub(super) fn silence_opencv() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        // SAFETY: Rust's own readers of the environment take a lock, and OpenCV, which does not, is used
        // only after this `Once`. The variable is OpenCV's only switch for FFmpeg's log.
        unsafe { std::env::set_var("OPENCV_FFMPEG_LOGLEVEL", "-8") };
        let _ = core::set_log_level(core::LogLevel::LOG_LEVEL_SILENT);
    });
}

/// Turns OpenCV's frames into grey ones, in buffers that are reused.
#[derive(Default)]
pub(super) struct Converter {
    decoded: Mat,
    grey: Mat,
    spare: Mat,
}

impl Converter {
    /// Fetches the frame that `video` has grabbed.
    pub fn retrieve(&mut self, video: &mut VideoCapture) -> anyhow::Result<()> {
        ensure!(
            video.retrieve(&mut self.decoded, 0)? && !self.decoded.empty() && self.decoded.depth() == CV_8U,
            "OpenCV cannot convert its colours; convert it with `ffmpeg -i INPUT -pix_fmt gray clip.y4m`"
        );
        check_frame_size(self.decoded.cols() as usize, self.decoded.rows() as usize)?;
        match self.decoded.channels() {
            1 => self.decoded.copy_to(&mut self.grey)?,
            2 => imgproc::cvt_color_def(&self.decoded, &mut self.grey, imgproc::COLOR_YUV2GRAY_YUY2)?,
            _ => imgproc::cvt_color_def(&self.decoded, &mut self.grey, imgproc::COLOR_BGR2GRAY)?,
        }
        Ok(())
    }

    fn transform(&mut self, change: impl FnOnce(&Mat, &mut Mat) -> opencv::Result<()>) -> opencv::Result<()> {
        change(&self.grey, &mut self.spare)?;
        std::mem::swap(&mut self.grey, &mut self.spare);
        Ok(())
    }

    pub fn view(&self) -> anyhow::Result<GreyView<'_>> {
        let (width, height) = (self.grey.cols() as usize, self.grey.rows() as usize);
        GreyView::new(self.grey.data_bytes()?, width, height).context("a frame is empty")
    }
}

pub(super) struct VideoFile {
    video: VideoCapture,
    converter: Converter,
    turn: Turn,
    /// A pixel's width over its height.
    pixel_aspect: f64,
    cut_short: bool,
    clock: Clock,
    frames: u64,
}

impl VideoFile {
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        silence_opencv();
        let mut file = File::open(path)?;
        let facts = container::inspect(&mut file)?;
        let name = name_for_opencv(path, &file)?;
        let mut video = VideoCapture::from_file(&name, videoio::CAP_FFMPEG).context(NOT_A_VIDEO)?;
        let opened = video.is_opened()?;
        if !opened && facts.cut_short {
            bail!("the video is truncated, and the index of its frames is lost; copy or record it again");
        }
        // FFmpeg would show a text file as a film of a terminal.
        let codec = (video.get(videoio::CAP_PROP_FOURCC)? as u32).to_le_bytes();
        ensure!(opened && &codec != b"ansi", NOT_A_VIDEO);
        if facts.turn.is_some() {
            video.set(videoio::CAP_PROP_ORIENTATION_AUTO, 0.0)?;
        }
        let get = |property| video.get(property).ok().filter(|value| value.is_finite() && *value > 0.0);
        let side = |property| get(property).map(|side| side as usize).context(NOT_A_VIDEO);
        check_frame_size(side(videoio::CAP_PROP_FRAME_WIDTH)?, side(videoio::CAP_PROP_FRAME_HEIGHT)?)?;
        let aspect = get(videoio::CAP_PROP_SAR_NUM).zip(get(videoio::CAP_PROP_SAR_DEN));
        Ok(Self {
            pixel_aspect: aspect.map_or(1.0, |(wide, high)| (wide / high).clamp(0.25, 4.0)),
            clock: Clock::new(get(videoio::CAP_PROP_FPS).unwrap_or(DEFAULT_FPS), facts.gaps_us),
            video,
            converter: Converter::default(),
            turn: facts.turn.unwrap_or_default(),
            cut_short: facts.cut_short,
            frames: 0,
        })
    }

    pub fn frames_hint(&self) -> Option<u64> {
        let count = self.video.get(videoio::CAP_PROP_FRAME_COUNT).ok();
        count.filter(|count| (1.0..1e9).contains(count)).map(|count| count as u64)
    }

    pub fn read(&mut self) -> anyhow::Result<Option<(GreyView<'_>, Timestamp)>> {
        if !self.video.grab()? {
            let frames = self.frames;
            ensure!(!self.cut_short, "the video is truncated after {frames} frames; copy or record it again");
            ensure!(frames > 0, NOT_A_VIDEO);
            return Ok(None);
        }
        let time = self.clock.time_of(self.frames, self.video.get(videoio::CAP_PROP_POS_MSEC)?);
        self.frames += 1;
        self.converter.retrieve(&mut self.video)?;
        self.stand_upright()?;
        Ok(Some((self.converter.view()?, time)))
    }

    fn stand_upright(&mut self) -> opencv::Result<()> {
        if (self.pixel_aspect - 1.0).abs() > 0.01 {
            self.converter.transform(|from, to| {
                imgproc::resize(from, to, Size::default(), self.pixel_aspect, 1.0, imgproc::INTER_LINEAR)
            })?;
        }
        if self.turn.transpose {
            self.converter.transform(core::transpose)?;
        }
        for (mirror, axis) in [(self.turn.mirror_x, 1), (self.turn.mirror_y, 0)] {
            if mirror {
                self.converter.transform(|from, to| core::flip(from, to, axis))?;
            }
        }
        Ok(())
    }
}

/// FFmpeg takes a relative name with a colon for a URL, and OpenCV takes only UTF-8.
fn name_for_opencv(path: &Path, _file: &File) -> anyhow::Result<String> {
    match std::path::absolute(path)?.into_os_string().into_string() {
        Ok(name) => Ok(name),
        #[cfg(target_os = "linux")]
        Err(_) => Ok(format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(_file))),
        #[cfg(not(target_os = "linux"))]
        Err(_) => bail!("its name is not valid Unicode; rename it"),
    }
}

/// Makes stored times start at zero and always advance. OpenCV reports 0 for the frames that were still in the
/// decoder at the end of the file, and raw streams have no times at all. Such frames take the gap that the
/// file lists, or else the mean gap so far.
struct Clock {
    first_ms: f64,
    last: Timestamp,
    listed_gaps_us: Vec<u32>,
    nominal_gap: Duration,
}

impl Clock {
    fn new(fps: f64, listed_gaps_us: Vec<u32>) -> Self {
        let nominal_gap = Duration::from_secs_f64(1.0 / fps.clamp(0.001, 1e5));
        Self { first_ms: 0.0, last: Timestamp::ZERO, listed_gaps_us, nominal_gap }
    }

    fn time_of(&mut self, index: u64, stored_ms: f64) -> Timestamp {
        let Some(gaps_so_far) = index.checked_sub(1) else {
            self.first_ms = stored_ms;
            return Timestamp::ZERO;
        };
        let listed = self.listed_gaps_us.get(gaps_so_far as usize).map(|&gap| u64::from(gap));
        let gap = listed.filter(|&gap| gap > 0).or(self.last.as_micros().checked_div(gaps_so_far));
        let stored = Timestamp::from_millis(stored_ms - self.first_ms);
        self.last = if stored > self.last {
            stored
        } else {
            self.last + gap.map_or(self.nominal_gap, Duration::from_micros)
        };
        self.last
    }
}
