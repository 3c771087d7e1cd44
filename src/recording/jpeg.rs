//! Stills as JPEG files.

use image::codecs::jpeg::JpegEncoder;
use image::{GrayImage, ImageResult, Luma, Rgb, RgbImage};

use roshambot_core::colour::{ColourView, NEUTRAL};

const QUALITY: u8 = 95;

/// A monochrome picture gives a grey file.
pub(super) fn encode(picture: ColourView<'_>) -> ImageResult<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = JpegEncoder::new_with_quality(&mut bytes, QUALITY);
    let width = picture.width();
    let height = picture.height();
    let luma = picture.luma().array();
    if let Some(chroma) = picture.chroma() {
        let chroma = chroma.map(|plane| plane.array());
        let pixel = |x: u32, y: u32| {
            let x = x as usize;
            let y = y as usize;
            let [cb, cr] = chroma.map(|plane| plane[[y * plane.nrows() / height, x * plane.ncols() / width]]);
            rgb(luma[[y, x]], cb, cr)
        };
        encoder.encode_image(&RgbImage::from_fn(width as u32, height as u32, pixel))?;
    } else {
        let pixel = |x: u32, y: u32| Luma([luma[[y as usize, x as usize]]]);
        encoder.encode_image(&GrayImage::from_fn(width as u32, height as u32, pixel))?;
    }
    Ok(bytes)
}

/// The encoder takes no Y'CbCr, so this is the inverse of its own conversion, and the file gets the source's levels.
fn rgb(luma: u8, cb: u8, cr: u8) -> Rgb<u8> {
    let [cb, cr] = [cb, cr].map(|level| f32::from(level) - f32::from(NEUTRAL));
    let differences = [1.402 * cr, -0.344_136 * cb - 0.714_136 * cr, 1.772 * cb];
    Rgb(differences.map(|difference| (f32::from(luma) + difference).round() as u8))
}
