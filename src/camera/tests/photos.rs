use std::fs;
use std::io::Cursor;

use image::codecs::jpeg::JpegEncoder;
use image::metadata::Orientation;
use image::{DynamicImage, ImageEncoder, ImageFormat};

use super::{as_image, assert_alike, drawn, ffmpeg, owned, quarters};
use crate::camera::modes::PixelFormat;
use crate::camera::pixels::Pixels;
use crate::camera::{Buffer, load_photo};
use crate::picture::GreyImage;

fn load(bytes: &[u8]) -> Result<GreyImage, String> {
    let file = tempfile::Builder::new().suffix(".JPG").tempfile().unwrap();
    fs::write(&file, bytes).unwrap();
    load_photo(file.path()).map_err(|error| format!("{error:#}"))
}

pub(super) fn encoded(image: &DynamicImage, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

#[test]
fn every_format_and_depth_gives_the_same_grey_whatever_its_name() {
    use ImageFormat::{Bmp, Jpeg, Png, Pnm, Tiff, WebP};
    let clean = quarters(33, 21);
    let image = as_image(&clean);
    let forms: [(DynamicImage, &[ImageFormat]); 6] = [
        (image.clone(), &[Jpeg, Png, Bmp, Tiff, Pnm]),
        (image.to_rgb8().into(), &[Jpeg, Png, Bmp, Tiff, WebP]),
        (image.to_rgba8().into(), &[Png, WebP, Tiff]),
        (image.to_luma_alpha8().into(), &[Png]),
        (image.to_luma16().into(), &[Png, Tiff]),
        (image.to_rgba16().into(), &[Png, Tiff]),
    ];
    for (form, formats) in forms {
        for &format in formats {
            assert_alike(
                &load(&encoded(&form, format)).unwrap(),
                &clean,
                &format!("{format:?} {:?}", form.color()),
            );
        }
    }
}

#[test]
fn what_is_transparent_becomes_white_whatever_lies_under_it() {
    let image = image::RgbaImage::from_raw(3, 1, vec![9, 99, 9, 0, 0, 0, 0, 128, 255, 0, 0, 255]).unwrap();
    assert_eq!(load(&encoded(&image.into(), ImageFormat::Png)).unwrap().pixels(), [255, 127, 76]);
}

#[test]
fn all_eight_exif_orientations_stand_upright() {
    let clean = quarters(48, 32);
    // Each tag, and the tag that undoes it.
    for (tag, inverse) in [(1, 1), (2, 2), (3, 3), (4, 4), (5, 5), (6, 8), (7, 7), (8, 6)] {
        let mut stored = as_image(&clean);
        stored.apply_orientation(Orientation::from_exif(inverse).unwrap());
        let mut bytes = Vec::new();
        let mut encoder = JpegEncoder::new(&mut bytes);
        let exif = [b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0".as_slice(), &[tag, 0, 0, 0, 0, 0, 0, 0]];
        encoder.set_exif_metadata(exif.concat()).unwrap();
        stored.write_with_encoder(encoder).unwrap();
        // Phones append a short film to a "motion photo".
        bytes.extend(b"\0\0\0\x18ftypmp42");
        assert_alike(&load(&bytes).unwrap(), &clean, &format!("tag {tag}"));
    }
}

#[test]
fn bad_photos_are_named_for_what_they_are() {
    let noisy = as_image(&drawn(64, 64, |x, y| (x * y * 37) as u8));
    let [jpeg, png] = [ImageFormat::Jpeg, ImageFormat::Png].map(|format| encoded(&noisy, format));
    let cases: [(&[u8], &str); 6] = [
        (b"", "empty"),
        (b"rock paper scissors", "not a JPEG"),
        (b"\0\0\0\x18ftypheic\0\0\0\0", "export it as JPEG"),
        (&jpeg[..jpeg.len() * 3 / 4], "cut short"),
        (&png[..png.len() / 2], "cut short"),
        (b"P5 16000 16000 255 ", "120 megapixels"),
    ];
    for (bytes, named) in cases {
        let error = load(bytes).unwrap_err();
        assert!(error.contains(named) && error.contains(".JPG"), "{error}");
    }
}

fn converted(
    format: PixelFormat,
    (width, height): (usize, usize),
    stride: usize,
    bytes: &[u8],
) -> Option<GreyImage> {
    let mut buffer = Buffer::default();
    Pixels::new(format, width, height, stride).convert(bytes, &mut buffer)?;
    buffer.view().map(owned)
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
        let frame = row.repeat(241);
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
    let (folder, clean) = (tempfile::tempdir().unwrap(), quarters(320, 240));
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
