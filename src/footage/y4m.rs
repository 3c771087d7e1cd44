//! YUV4MPEG2: a line of text, then raw frames. Their planes are used where they were read.

use std::io::{self, BufRead, Read};

use anyhow::{Context, bail};

use super::buffer::Buffer;
use super::frames::{DEFAULT_FPS, check_frame_size, square_width};
use super::layout::{Layout, Plane};

pub(crate) const MAGIC: &str = "YUV4MPEG2";

/// Real header lines are under 100 bytes.
const MAX_LINE: usize = 4096;

#[derive(Debug, thiserror::Error)]
pub(crate) enum FrameError {
    #[error("it is cut short in the middle of frame {0}")]
    CutShort(u64),
    #[error("frame {0} does not start with FRAME; the header's size or colour form must be wrong")]
    OutOfStep(u64),
    #[error(transparent)]
    Io(#[from] io::Error),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Header {
    /// In square pixels.
    pub width: usize,
    pub height: usize,
    pub fps: f64,
    /// Whether the header gives the rate. If not, it is assumed.
    pub has_rate: bool,
    /// All planes together.
    pub frame_bytes: usize,
    /// Samples of more than 8 bits take two bytes, low byte first.
    bits: u32,
    layout: Layout,
    /// The layout and the length of a frame with square pixels, if the stored ones are not.
    squared: Option<(Layout, usize)>,
}

impl Header {
    fn parse(line: &str) -> anyhow::Result<Self> {
        let field = |tag: char| line.split_whitespace().skip(1).find_map(|word| word.strip_prefix(tag));
        let side = |tag| {
            let side = field(tag).and_then(|number| number.parse::<usize>().ok());
            side.with_context(|| format!("its header has no valid {tag} field"))
        };
        let width = side('W')?;
        let height = side('H')?;
        check_frame_size(width, height)?;
        let rate = field('F').filter(|&rate| rate != "0:0");
        let fps = match rate {
            None => DEFAULT_FPS,
            Some(rate) => ratio(rate).with_context(|| format!("its frame rate F{rate} is not valid"))?,
        };
        let colour = field('C').unwrap_or("420");
        let (layout, frame_bytes, bits) = colour_form(colour, width, height).with_context(|| {
            format!("its colour form C{colour} is not supported; give ffmpeg `-pix_fmt yuv420p`")
        })?;
        let stored_width = width;
        let width = square_width(width, field('A').and_then(ratio).unwrap_or(1.0));
        check_frame_size(width, height)?;
        let squared = colour_form(colour, width, height).filter(|_| width != stored_width);
        let squared = squared.map(|(layout, length, _)| (layout, length));
        Ok(Self { width, height, fps, has_rate: rate.is_some(), frame_bytes, bits, layout, squared })
    }
}

fn ratio(text: &str) -> Option<f64> {
    let (frames, seconds) = text.split_once(':')?;
    let rate = f64::from(frames.parse::<u32>().ok()?) / f64::from(seconds.parse::<u32>().ok()?);
    (0.001..=1e6).contains(&rate).then_some(rate)
}

/// Where a frame's planes lie, its length in bytes, and the bits in each sample.
fn colour_form(name: &str, width: usize, height: usize) -> Option<(Layout, usize, u32)> {
    // How many pixels share a sample of chroma, across and down.
    let forms = [
        ("mono", None),
        ("420", Some((2, 2))),
        ("422", Some((2, 1))),
        ("411", Some((4, 1))),
        ("444alpha", Some((1, 1))),
        ("444", Some((1, 1))),
    ];
    let (rest, sharing) =
        forms.iter().find_map(|&(form, sharing)| Some((name.strip_prefix(form)?, sharing)))?;
    let bits: u32 = match rest {
        "" | "jpeg" | "mpeg2" | "paldv" => 8,
        depth => depth.trim_start_matches('p').parse().ok().filter(|bits| (8..=16).contains(bits))?,
    };
    let step = bits.div_ceil(8) as usize;
    let luma = Plane::packed(width, height, step);
    let chroma =
        sharing.map(|(across, down)| Plane::packed(width.div_ceil(across), height.div_ceil(down), step));
    let alpha_bytes = if name.starts_with("444alpha") { luma.end() } else { 0 };
    Some((Layout::planar(luma, chroma), luma.end() + 2 * chroma.map_or(0, Plane::end) + alpha_bytes, bits))
}

pub(crate) struct Parser<R> {
    input: R,
    line: Vec<u8>,
    frames: u64,
    /// A frame whose pixels are not square, as it was read.
    stored: Vec<u8>,
    pub header: Header,
}

impl<R: BufRead> Parser<R> {
    pub fn new(mut input: R) -> anyhow::Result<Self> {
        let mut line = Vec::with_capacity(MAX_LINE);
        read_line(&mut input, &mut line)?;
        if line.is_empty() {
            bail!("it is empty");
        } else if !line.starts_with(MAGIC.as_bytes()) {
            bail!("it is not a YUV4MPEG2 stream; make one with `ffmpeg -i INPUT -f yuv4mpegpipe -`");
        } else if !line.ends_with(b"\n") {
            bail!("its header is cut short");
        }
        let header = Header::parse(&String::from_utf8_lossy(&line))?;
        Ok(Self { input, line, frames: 0, stored: Vec::new(), header })
    }

    /// Waits for the start of a frame. `false` is the end of the stream.
    pub fn begin_frame(&mut self) -> Result<bool, FrameError> {
        read_line(&mut self.input, &mut self.line)?;
        match self.line.as_slice() {
            [] => Ok(false),
            [b'F', b'R', b'A', b'M', b'E', .., b'\n'] => Ok(true),
            start if b"FRAME".starts_with(start) => Err(FrameError::CutShort(self.frames)),
            _ => Err(FrameError::OutOfStep(self.frames)),
        }
    }

    /// Reads the frame that has begun straight into `buffer`.
    pub fn read_pixels(&mut self, buffer: &mut Buffer) -> Result<(), FrameError> {
        let Header { frame_bytes, bits, layout, squared, .. } = self.header;
        self.stored.resize(squared.map_or(0, |_| frame_bytes), 0);
        let bytes = if squared.is_some() { &mut self.stored } else { buffer.fill(layout, frame_bytes) };
        self.input.read_exact(bytes).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => FrameError::CutShort(self.frames),
            _ => error.into(),
        })?;
        if bits > 8 {
            for sample in bytes.chunks_exact_mut(2) {
                sample[0] = (u16::from_le_bytes([sample[0], sample[1]]) >> (bits - 8)).min(255) as u8;
            }
        }
        if let Some((wanted, length)) = squared {
            layout.stretch(&self.stored, wanted, buffer.fill(wanted, length));
        }
        self.frames += 1;
        Ok(())
    }
}

fn read_line(input: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<usize> {
    line.clear();
    input.take(MAX_LINE as u64).read_until(b'\n', line)
}

#[cfg(any(test, fuzzing))]
pub(crate) fn fuzz(data: &[u8]) {
    let Ok(mut parser) = Parser::new(data) else { return };
    let mut buffer = Buffer::default();
    while parser.header.frame_bytes < 1 << 20
        && matches!(parser.begin_frame(), Ok(true))
        && parser.read_pixels(&mut buffer).is_ok()
    {
        assert_eq!(buffer.view().map(|view| view.height()), Some(parser.header.height));
    }
}
