use std::fs;

use image::ImageFormat;

use crate::camera::pixels::{self, Pixels};
use crate::camera::{Buffer, PixelFormat};
use crate::footage::tests::{as_image, assert_alike, drawn, encoded, ffmpeg, mangled, owned, quarters};
use roshambot_core::picture::GreyImage;

fn converted(
    format: PixelFormat,
    (width, height): (usize, usize),
    stride: usize,
    bytes: &[u8],
) -> Option<GreyImage> {
    let mut buffer = Buffer::default();
    Pixels::new(format, width, height, stride).convert(bytes, &mut buffer)?;
    buffer.view().map(|picture| owned(picture.luma()))
}

#[test]
fn padded_rows_do_not_shear_stripes() {
    use PixelFormat::{Bgr, Grey, Nv12, Rgb, Uyvy, Yuyv};
    let stripes = drawn(321, 241, |x, _| if x % 2 == 0 { 20 } else { 220 });
    for format in [Grey, Nv12, Yuyv, Uyvy, Rgb, Bgr] {
        let pixel = |&grey: &u8| match format {
            Yuyv => vec![grey, 128],
            Uyvy => vec![128, grey],
            Rgb | Bgr => vec![grey; 3],
            _ => vec![grey],
        };
        let row: Vec<u8> = stripes.view().row(0).iter().flat_map(pixel).chain([7; 31]).collect();
        let frame = row.repeat(if format == Nv12 { 241 + 121 } else { 241 });
        assert_eq!(converted(format, (321, 241), row.len(), &frame).as_ref(), Some(&stripes), "{format}");
        assert_eq!(
            converted(format, (321, 241), row.len(), &frame[..frame.len() - 32 - 1]),
            None,
            "{format}"
        );
    }
}

#[test]
fn motion_jpeg_without_huffman_tables_is_read_and_a_torn_frame_is_not() {
    let folder = tempfile::tempdir().unwrap();
    let clean = quarters(320, 240);
    as_image(&clean).save(folder.path().join("clean.png")).unwrap();
    ffmpeg(folder.path(), "-i clean.png -pix_fmt yuvj422p -huffman default frame.jpg");
    let whole = fs::read(folder.path().join("frame.jpg")).unwrap();
    let tables = whole.windows(2).position(|marker| marker == [0xFF, 0xC4]).unwrap();
    let length = usize::from(u16::from_be_bytes([whole[tables + 2], whole[tables + 3]]));
    let bare = [&whole[..tables], &whole[tables + 2 + length..]].concat();
    assert!(!bare.windows(2).any(|marker| marker == [0xFF, 0xC4]));
    let own_tables = encoded(&as_image(&clean), ImageFormat::Jpeg);
    ffmpeg(folder.path(), "-i clean.png -pix_fmt yuvj420p -huffman optimal frame.jpg");
    for frame in [&whole, &bare, &own_tables, &fs::read(folder.path().join("frame.jpg")).unwrap()] {
        assert_alike(&converted(PixelFormat::Mjpeg, (320, 240), 0, frame).unwrap(), &clean, "MJPEG");
    }
    assert_eq!(converted(PixelFormat::Mjpeg, (320, 240), 0, &bare[..bare.len() - 50]), None);
}

#[test]
fn no_mangling_of_a_frame_makes_it_panic() {
    let frame = encoded(&as_image(&quarters(16, 8)).to_rgb8().into(), ImageFormat::Jpeg);
    mangled(&frame, 1000).for_each(|bytes| pixels::fuzz(&bytes));
}
