//! Compressed video, from a file or the network, decoded by FFmpeg's libraries. Each frame has its own size
//! and rotation, and damage is told apart from the end.

use std::time::Duration;

use anyhow::{Context, ensure};
use ffmpeg_next::format::context::Input;
use ffmpeg_next::{Error, Packet, Rational, codec, decoder, ffi, frame, media, packet};

use super::frames::check_frame_size;
use super::upright::{Turn, Upright};
use roshambot_core::colour::ColourView;

pub(crate) const NOT_A_VIDEO: &str = "it is not a video, or its codec is not installed";

/// A file in which this many reads in a row fail has nothing more to give.
const MOST_FAILED_READS: u32 = 1000;

/// What has gone wrong so far.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Flaws {
    /// Packets and frames that could not be read, or were patched up.
    pub damaged: u64,
    /// The last packet was not whole.
    pub torn: bool,
    /// Reading failed for good, so the true end was not reached.
    pub broken_off: bool,
}

/// A video, positioned at one of its frames.
pub(crate) struct Decoder {
    input: Input,
    stream: usize,
    codec: decoder::Video,
    frame: frame::Video,
    upright: Upright,
    /// The container's rotation, and the one in force, which the frames may set themselves.
    stated_turn: Turn,
    turn: Turn,
    seconds_a_tick: f64,
    packets: u64,
    is_draining: bool,
    is_live: bool,
    /// Frames were lost just before this one, or the camera was turned.
    pub after_cut: bool,
    pub flaws: Flaws,
}

impl Decoder {
    /// Goes to the first frame. A source that `is_live` is given up at its first failed read.
    pub fn open(input: Input, is_live: bool) -> anyhow::Result<Self> {
        let stream = input.streams().best(media::Type::Video).context(NOT_A_VIDEO)?;
        let parameters = stream.parameters();
        // FFmpeg would show a text file as a video of a terminal.
        ensure!(parameters.id() != codec::Id::ANSI, NOT_A_VIDEO);
        let codec = codec::Context::from_parameters(parameters).and_then(|codec| codec.decoder().video());
        let codec = codec.ok().context(NOT_A_VIDEO)?;
        if codec.width() > 0 {
            check_frame_size(codec.width() as usize, codec.height() as usize)?;
        }
        let matrix = stream.side_data().find(|data| data.kind() == packet::side_data::Type::DisplayMatrix);
        let turn = matrix.map_or(Turn::default(), |matrix| Turn::of(matrix.data()));
        let mut decoder = Self {
            stream: stream.index(),
            seconds_a_tick: stream.time_base().into(),
            input,
            codec,
            frame: frame::Video::empty(),
            upright: Upright::default(),
            stated_turn: turn,
            turn,
            packets: 0,
            is_draining: false,
            is_live,
            after_cut: false,
            flaws: Flaws::default(),
        };
        ensure!(decoder.advance(), NOT_A_VIDEO);
        decoder.after_cut = false;
        // A broadcast is joined between key frames, so what comes before its first picture is no damage.
        if decoder.input.format().name().starts_with("mpeg") || !decoder.has_times() {
            decoder.flaws.damaged = 0;
        }
        Ok(decoder)
    }

    /// Goes to the next frame that can be read. `false` at the end.
    pub fn advance(&mut self) -> bool {
        let damaged = self.flaws.damaged;
        let turn = self.turn;
        let mut failures = 0;
        loop {
            match self.codec.receive_frame(&mut self.frame) {
                Ok(()) => break,
                Err(Error::Eof) => return false,
                Err(Error::Other { errno: ffmpeg_next::error::EAGAIN }) if self.is_draining => return false,
                Err(Error::Other { errno: ffmpeg_next::error::EAGAIN }) => self.feed(),
                Err(_) if failures == MOST_FAILED_READS => {
                    self.flaws.broken_off = true;
                    return false;
                }
                Err(_) => {
                    failures += 1;
                    self.flaws.damaged += 1;
                }
            }
        }
        self.turn = match self.frame.side_data(frame::side_data::Type::DisplayMatrix) {
            Some(matrix) => Turn::of(matrix.data()),
            None if self.frame.is_key() => self.stated_turn,
            None => turn,
        };
        self.after_cut = self.flaws.damaged > damaged || self.turn != turn;
        self.flaws.damaged += u64::from(self.frame.is_corrupt() || self.frame.has_decode_errors());
        true
    }

    /// Gives the codec the next packet of the video, or the end.
    fn feed(&mut self) {
        let mut failures = 0;
        loop {
            let mut packet = Packet::empty();
            match packet.read(&mut self.input) {
                Ok(()) => {
                    failures = 0;
                    self.flaws.torn = packet.is_corrupt();
                    if packet.stream() == self.stream && packet.size() > 0 {
                        self.packets += 1;
                        self.flaws.damaged += u64::from(self.codec.send_packet(&packet).is_err());
                        return;
                    }
                }
                Err(Error::Eof) => break,
                Err(Error::InvalidData | Error::Other { errno: ffmpeg_next::error::EAGAIN })
                    if !self.is_live && failures < MOST_FAILED_READS =>
                {
                    failures += 1;
                    self.flaws.damaged += 1;
                }
                Err(_) => {
                    self.flaws.broken_off = true;
                    break;
                }
            }
        }
        self.is_draining = true;
        self.flaws.damaged += u64::from(self.codec.send_eof().is_err());
    }

    /// The frame, upright.
    pub fn picture(&mut self) -> anyhow::Result<ColourView<'_>> {
        let stream = self.input.stream(self.stream).context(NOT_A_VIDEO)?;
        // SAFETY: all three pointers are to live objects, which the call only reads.
        let aspect = unsafe {
            let input = self.input.as_ptr().cast_mut();
            let stream = stream.as_ptr().cast_mut();
            ffi::av_guess_sample_aspect_ratio(input, stream, self.frame.as_mut_ptr())
        };
        self.upright.convert(&self.frame, positive(aspect.into()).unwrap_or(1.0), self.turn)
    }

    /// The frame's time as it is stored, from any origin.
    pub fn stored_ms(&self) -> Option<f64> {
        let ticks = self.frame.timestamp().filter(|_| self.has_times())?;
        Some(ticks as f64 * self.seconds_a_tick * 1000.0)
    }

    /// The rate that the container or the codec states. FFmpeg makes one up for a run of bare pictures.
    pub fn stated_fps(&self) -> Option<f64> {
        if self.has_times() {
            let stream = self.input.stream(self.stream)?;
            positive(stream.avg_frame_rate()).or(positive(stream.rate()))
        } else {
            self.codec
                .frame_rate()
                .and_then(positive)
                .filter(|_| !self.input.format().name().contains("jpeg"))
        }
        .filter(|&fps| fps <= 10_000.0)
    }

    /// Whether the format is that of a photo, of which several may follow each other.
    pub fn is_photo_format(&self) -> bool {
        let format = self.input.format();
        format.name().ends_with("_pipe") || ["image2", "mjpeg"].contains(&format.name())
    }

    fn has_times(&self) -> bool {
        // SAFETY: the format is one of FFmpeg's static descriptions.
        let flags = unsafe { (*self.input.format().as_ptr()).flags };
        flags & ffi::AVFMT_NOTIMESTAMPS == 0 && !self.is_photo_format()
    }

    /// The length that the container states. A live stream has none.
    pub fn length(&self) -> Option<Duration> {
        u64::try_from(self.input.duration()).ok().filter(|&micros| micros > 0).map(Duration::from_micros)
    }

    /// The frames that the container lists, and the milliseconds that they last.
    pub fn listed(&self) -> Option<(u64, f64)> {
        let stream = self.input.stream(self.stream)?;
        let frames = u64::try_from(stream.frames()).ok().filter(|&frames| frames > 0)?;
        Some((frames, stream.duration() as f64 * self.seconds_a_tick * 1000.0))
    }

    pub(super) fn input(&self) -> &Input {
        &self.input
    }

    /// The video's packets that have been read.
    pub fn packets(&self) -> u64 {
        self.packets
    }
}

fn positive(ratio: Rational) -> Option<f64> {
    (ratio.numerator() > 0 && ratio.denominator() > 0).then(|| ratio.into())
}
