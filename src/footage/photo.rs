//! Photos as phones, cameras and editors save them.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::Path;

use anyhow::{Context, bail, ensure};
use image::metadata::Orientation;
use image::{DynamicImage, GrayImage, ImageDecoder, ImageFormat, ImageReader, Limits, RgbImage};

use roshambot_core::colour::ColourImage;
use roshambot_core::picture::GreyImage;

/// Photos from 108-megapixel phones fit.
const MAX_PIXELS: u64 = 120_000_000;
const MAX_SIDE: u32 = 16_384;
const MAX_FILE_BYTES: u64 = 512 << 20;
/// What a PNG's colour profile and other metadata may inflate to. A larger profile is passed over.
const MAX_METADATA_BYTES: u64 = 32 << 20;

/// Reads a JPEG, PNG, WebP, BMP, TIFF or PNM file, upright. What is transparent becomes white.
pub(crate) fn load_photo(path: &Path) -> anyhow::Result<ColourImage> {
    read(path).and_then(|bytes| decode(&bytes)).with_context(|| format!("cannot read {}", path.display()))
}

fn read(path: &Path) -> anyhow::Result<Vec<u8>> {
    ensure!(!path.is_dir(), "it is a folder; name the pictures in it");
    let mut file = File::open(path)?;
    let size = file.metadata()?.len();
    ensure!(size <= MAX_FILE_BYTES, "it is larger than the limit of {} MB", MAX_FILE_BYTES >> 20);
    // The start tells a picture from a video or an endless device, without reading all of it.
    let mut bytes = Vec::new();
    file.by_ref().take(32).read_to_end(&mut bytes)?;
    format_of(&bytes)?;
    file.take(MAX_FILE_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn format_of(bytes: &[u8]) -> anyhow::Result<ImageFormat> {
    ensure!(!bytes.is_empty(), "the file is empty");
    if matches!(bytes.get(4..12), Some(b"ftypheic" | b"ftypheix" | b"ftypmif1" | b"ftypavif")) {
        bail!("HEIC and AVIF pictures are not supported; export it as JPEG");
    }
    let format = image::guess_format(bytes).ok().filter(ImageFormat::reading_enabled);
    format.context("it is not a JPEG, PNG, WebP, BMP, TIFF or PNM picture")
}

fn decode(bytes: &[u8]) -> anyhow::Result<ColourImage> {
    const DAMAGED: &str = "the picture is damaged or cut short";
    let format = format_of(bytes)?;
    ensure!(format != ImageFormat::Jpeg || jpeg_is_whole(bytes), DAMAGED);
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut limits = Limits::default();
    // The PNG decoder spends its allowance on metadata and one row; the others count their pixels against it.
    limits.max_alloc = Some(if format == ImageFormat::Png { MAX_METADATA_BYTES } else { MAX_PIXELS * 8 });
    reader.limits(limits);
    let mut decoder = reader.into_decoder().context(DAMAGED)?;
    let (width, height) = decoder.dimensions();
    ensure!(width > 0 && height > 0, "the picture has no pixels");
    ensure!(
        width.max(height) <= MAX_SIDE && u64::from(width) * u64::from(height) <= MAX_PIXELS,
        "it is {width}x{height}, past the limit of {MAX_SIDE} pixels a side and {} megapixels; scale it down",
        MAX_PIXELS / 1_000_000
    );
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    let mut upright = opaque(DynamicImage::from_decoder(decoder).context(DAMAGED)?).context(DAMAGED)?;
    upright.apply_orientation(orientation);
    let width = upright.width() as usize;
    let height = upright.height() as usize;
    if upright.color().has_color() {
        return ColourImage::from_rgb(upright.as_bytes(), width, height).context(DAMAGED);
    }
    let mut grey = GreyImage::new(width, height);
    grey.pixels_mut().copy_from_slice(upright.as_bytes());
    Ok(grey.into())
}

/// The picture in front of white, as 8-bit RGB or grey.
fn opaque(image: DynamicImage) -> Option<DynamicImage> {
    let on_white = |level: u8, alpha: u8| 255 - (u16::from(255 - level) * u16::from(alpha) / 255) as u8;
    let width = image.width();
    let height = image.height();
    let colour = image.color();
    Some(match (colour.has_color(), colour.has_alpha()) {
        (true, true) => {
            let blend = |&image::Rgba([r, g, b, alpha]): &_| [r, g, b].map(|level| on_white(level, alpha));
            RgbImage::from_raw(width, height, image.into_rgba8().pixels().flat_map(blend).collect())?.into()
        }
        (false, true) => {
            let blend = |&image::LumaA([grey, alpha]): &_| on_white(grey, alpha);
            GrayImage::from_raw(width, height, image.into_luma_alpha8().pixels().map(blend).collect())?.into()
        }
        (true, false) => image.into_rgb8().into(),
        (false, false) => image.into_luma8().into(),
    })
}

/// Whether a JPEG's scan reaches its end marker. Decoders fill a missing part with grey and say nothing.
pub(crate) fn jpeg_is_whole(bytes: &[u8]) -> bool {
    // Segments are skipped by their length, because an EXIF thumbnail has an end marker of its own.
    let mut rest = bytes.get(2..).unwrap_or_default();
    loop {
        match *rest {
            [0xFF, 0xDA, ..] => return rest.windows(2).rev().any(|pair| pair == [0xFF, 0xD9]),
            [0xFF, 0xC0..=0xCF | 0xDB..=0xFE, high, low, ..] => {
                rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
            }
            [_, ..] => rest = &rest[1..],
            [] => return false,
        }
    }
}

#[cfg(any(test, fuzzing))]
pub(crate) fn fuzz(data: &[u8]) {
    if let Ok(picture) = decode(data) {
        assert!(
            picture.view().chroma().is_none_or(|[cb, _]| cb.width() == picture.view().width().div_ceil(2))
        );
    }
}
