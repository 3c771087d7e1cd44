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

    /// Reads grey YUV4MPEG2, as `simulate --write` makes it.
    pub fn read(path: impl AsRef<Path>) -> Self {
        let bytes = std::fs::read(path).unwrap();
        let (header, body) = bytes.split_at(bytes.iter().position(|&byte| byte == b'\n').unwrap() + 1);
        let mut fields = std::str::from_utf8(header).unwrap().split(' ').skip(1);
        let [width, height] = [(); 2].map(|()| fields.next().unwrap()[1..].parse().unwrap());
        let frames = body.chunks_exact(width * height + 6).map(|frame| frame[6..].to_vec()).collect();
        Self { width, height, frames }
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
