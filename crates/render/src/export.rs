//! Animations as YUV4MPEG2 files.

use std::io::{self, Write};
use std::ops::Range;

use crate::animation::Animation;
use crate::optics::Optics;

impl Animation {
    pub fn write_y4m(&mut self, frames: Range<u64>, mut out: impl Write) -> io::Result<()> {
        let Optics { width, height, fps } = self.optics();
        let rate = (fps * 1000.0).round();
        writeln!(out, "YUV4MPEG2 W{width} H{height} F{rate}:1000 Ip A1:1 C420jpeg XCOLORRANGE=FULL")?;
        for index in frames {
            let picture = self.frame(index).picture;
            out.write_all(b"FRAME\n")?;
            for plane in [picture.luma()].into_iter().chain(picture.chroma().into_iter().flatten()) {
                (0..plane.height()).try_for_each(|y| out.write_all(plane.row(y)))?;
            }
        }
        out.flush()
    }
}
