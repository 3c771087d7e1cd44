use std::fs;

use image::codecs::jpeg::JpegEncoder;
use image::metadata::Orientation;
use image::{DynamicImage, ImageEncoder, ImageFormat};

use super::{as_image, assert_alike, drawn, encoded, owned, quarters};
use crate::footage::load_photo;
use roshambot_core::picture::GreyImage;

fn load(bytes: &[u8]) -> Result<GreyImage, String> {
    let file = tempfile::Builder::new().suffix(".JPG").tempfile().unwrap();
    fs::write(&file, bytes).unwrap();
    load_photo(file.path()).map(|photo| owned(photo.view().luma())).map_err(|error| format!("{error:#}"))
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
        // Phones append a short video to a "motion photo".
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
