//! No mangling of a sound file makes a parser panic.

use image::ImageFormat;

use super::{as_image, encoded, mangled, quarters};
use crate::footage::{photo, y4m};

#[test]
fn photos() {
    use ImageFormat::{Bmp, Jpeg, Png, Pnm, Tiff, WebP};
    for format in [Jpeg, Png, Bmp, Tiff, Pnm, WebP] {
        mangled(&encoded(&as_image(&quarters(16, 8)), format), 60).for_each(|bytes| photo::fuzz(&bytes));
    }
}

#[test]
fn y4m_streams() {
    let stream = b"YUV4MPEG2 W3 H1 F30:1 Ip C420p10\nFRAME\n12345678901234FRAME\n12345678901234";
    mangled(stream, 3000).for_each(|bytes| y4m::fuzz(&bytes));
}
