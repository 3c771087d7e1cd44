//! Video files: every frame that can be read, on a clock that always advances, and then what was wrong.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use ffmpeg_next::format::context::{Input, StreamIo};
use ffmpeg_next::{Dictionary, format};

use super::decoder::{Decoder, NOT_A_VIDEO};
use super::ffmpeg;
use super::frames::DEFAULT_FPS;
use roshambot_core::colour::ColourView;
use roshambot_core::time::Timestamp;

/// The count of frames that FFmpeg gives an AVI whose writer could not go back to fill it in.
const UNCOUNTED: u64 = 1 << 30;

pub(super) struct VideoFile {
    decoder: Decoder,
    /// Whether the file is shorter than it says.
    cut_short: bool,
    /// The stored time of the first frame.
    first_ms: f64,
    /// Of the last frame given.
    time: Timestamp,
    frames: u64,
    /// The last frame before the first damage, and its time.
    damage: Option<(u64, Timestamp)>,
}

impl VideoFile {
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        let (decoder, cut_short) = ffmpeg::noting_truncation(|| Decoder::open(demuxer(path)?, false));
        let decoder = decoder?;
        let first_ms = decoder.stored_ms().unwrap_or_default();
        Ok(Self { decoder, cut_short, first_ms, time: Timestamp::ZERO, frames: 0, damage: None })
    }

    /// Whether the file says how fast its frames come.
    pub fn has_rate(&self) -> bool {
        self.decoder.stored_ms().or(self.decoder.stated_fps()).is_some()
    }

    pub fn frames_hint(&self) -> Option<u64> {
        let by_length = || Some((self.decoder.length()?.as_secs_f64() * self.decoder.stated_fps()?) as u64);
        self.decoder.listed().map(|(frames, _)| frames).or_else(by_length)
    }

    /// The next frame, its time, and whether it follows a cut.
    pub fn read(&mut self) -> anyhow::Result<Option<(ColourView<'_>, Timestamp, bool)>> {
        let (has_frame, cut_short) = ffmpeg::noting_truncation(|| self.frames == 0 || self.decoder.advance());
        self.cut_short |= cut_short;
        if self.decoder.flaws.damaged > 0 {
            self.damage.get_or_insert((self.frames.saturating_sub(1), self.time));
        }
        if !has_frame {
            return self.check_whole().map(|()| None);
        }
        if self.frames > 0 {
            self.time = self.next_time();
        }
        self.frames += 1;
        let after_cut = self.decoder.after_cut;
        let picture = self.decoder.picture().with_context(|| format!("frame {}", self.frames - 1))?;
        Ok(Some((picture, self.time, after_cut)))
    }

    /// A frame whose stored time is missing or does not advance follows at the file's rate.
    fn next_time(&self) -> Timestamp {
        let fps = self.decoder.stated_fps().unwrap_or(DEFAULT_FPS).max(0.001);
        let stored_ms = self.decoder.stored_ms().map(|stored_ms| stored_ms - self.first_ms);
        let time = Timestamp::from_millis(stored_ms.unwrap_or(self.frames as f64 * 1000.0 / fps));
        if time > self.time { time } else { self.time + Duration::from_secs_f64(1.0 / fps) }
    }

    fn check_whole(&self) -> anyhow::Result<()> {
        let frames = self.frames;
        let flaws = self.decoder.flaws;
        let end_ms = self.time.as_millis();
        let is_mp4 = self.decoder.input().format().name().starts_with("mov");
        // An edit can hide listed frames, and a last frame can be shown for long, so neither sign is enough alone.
        let ends_early = self.decoder.listed().filter(|_| is_mp4).is_some_and(|(listed, listed_ms)| {
            self.decoder.packets() < listed && end_ms + 2.5 * end_ms / (frames as f64) < listed_ms
        });
        // What was written to a pipe states no size to fall short of.
        let states_size = self.decoder.length().is_some()
            && self.decoder.listed().is_none_or(|(listed, _)| listed < UNCOUNTED);
        let is_truncated =
            self.cut_short && states_size || ffmpeg::ends_inside_a_packet(self.decoder.input()) || flaws.torn;
        // The torn last frames of a truncated file are no second fault.
        if let Some((frame, time)) = self.damage.filter(|&(frame, _)| !is_truncated || frame + 16 < frames) {
            bail!(
                "the video is damaged at {:.2} s, after frame {frame}; the {frames} frames that could be read \
                 were played; copy or record it again",
                time.as_millis() / 1000.0
            );
        }
        ensure!(
            !is_truncated && !ends_early && !flaws.broken_off,
            "the video is truncated or damaged at {:.2} s, after {frames} frames; copy or record it again",
            end_ms / 1000.0
        );
        Ok(())
    }
}

/// FFmpeg gets the open file, whatever its name looks like. A playlist may name other files, but no host.
fn demuxer(path: &Path) -> anyhow::Result<Input> {
    ffmpeg::start();
    let file = StreamIo::from_read_seek(File::open(path)?)?;
    let options = Dictionary::from_iter([("protocol_whitelist", "file,crypto,data")]);
    if let Ok(input) = format::input_from_stream(file, Some(&path.to_string_lossy()), Some(options)) {
        return Ok(input);
    }
    let mut start = Vec::new();
    File::open(path)?.take(4096).read_to_end(&mut start)?;
    match ffmpeg::probe(start).unwrap_or_default().split(',').next() {
        Some("mov" | "matroska" | "avi" | "mpegts") => bail!(
            "the video is truncated or damaged, and the index of its frames is lost; copy or record it again"
        ),
        _ => bail!(NOT_A_VIDEO),
    }
}
