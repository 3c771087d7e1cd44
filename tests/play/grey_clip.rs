//! Grey clips in memory, to cut up and feed to the program.

use std::io::{self, Write};
use std::path::Path;

use crate::common::fixture;

#[derive(Clone)]
pub struct GreyClip {
    pub width: usize,
    pub height: usize,
    pub frames: Vec<Vec<u8>>,
}

impl GreyClip {
    pub const FPS: f64 = 30.0;
    /// A frame of [`Self::paper`] shortly before the fist opens.
    pub const LAST_STROKE: usize = 58;

    /// One throw of paper.
    pub fn paper() -> Self {
        Self::read(fixture("paper-small.y4m"))
    }

    /// Reads the luma of YUV4MPEG2 that is grey or, as `simulate --write` makes it, 4:2:0.
    pub fn read(path: impl AsRef<Path>) -> Self {
        let bytes = std::fs::read(path).unwrap();
        let (header, body) = bytes.split_at(bytes.iter().position(|&byte| byte == b'\n').unwrap() + 1);
        let mut fields = std::str::from_utf8(header).unwrap().split(' ').skip(1);
        let [width, height]: [usize; 2] = [(); 2].map(|()| fields.next().unwrap()[1..].parse().unwrap());
        let is_grey = fields.any(|field| field.starts_with("Cmono"));
        let chroma = if is_grey { 0 } else { 2 * width.div_ceil(2) * height.div_ceil(2) };
        let luma = |frame: &[u8]| frame.strip_prefix(b"FRAME\n").unwrap()[..width * height].to_vec();
        Self { width, height, frames: body.chunks(6 + width * height + chroma).map(luma).collect() }
    }

    pub fn header(&self) -> String {
        format!("YUV4MPEG2 W{} H{} F30:1 Cmono\n", self.width, self.height)
    }

    /// The whole clip as YUV4MPEG2.
    pub fn bytes(&self) -> Vec<u8> {
        let mut bytes = self.header().into_bytes();
        self.frames.iter().for_each(|frame| write_frame(&mut bytes, frame).unwrap());
        bytes
    }
}

pub fn write_frame(out: &mut impl Write, pixels: &[u8]) -> io::Result<()> {
    out.write_all(&[b"FRAME\n", pixels].concat())
}
