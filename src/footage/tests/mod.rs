//! Tests on real files, and what the tests of other parts borrow from them.

mod clips;
mod colours;
mod parsers;
mod photos;
#[cfg(feature = "opencv")]
mod videos;

use std::io::Cursor;
use std::path::Path;
use std::process::Command;

use image::{DynamicImage, ImageFormat};

use super::Clip;
use roshambot_core::colour::{ColourImage, ColourView};
use roshambot_core::picture::{GreyImage, GreyView};

pub(crate) fn owned(view: GreyView<'_>) -> GreyImage {
    let mut picture = GreyImage::new(1, 1);
    picture.copy_from(view);
    picture
}

pub(crate) fn drawn(width: usize, height: usize, grey: impl Fn(usize, usize) -> u8) -> GreyImage {
    let mut picture = GreyImage::new(width, height);
    picture.pixels_mut().iter_mut().enumerate().for_each(|(at, pixel)| *pixel = grey(at % width, at / width));
    picture
}

/// Four quarters of different greys, so that every turn and mirroring shows.
pub(crate) fn quarters(width: usize, height: usize) -> GreyImage {
    drawn(width, height, |x, y| [[30, 90], [160, 230]][2 * y / height][2 * x / width])
}

#[track_caller]
pub(crate) fn assert_alike(got: &GreyImage, wanted: &GreyImage, what: &str) {
    assert_eq!((got.width(), got.height()), (wanted.width(), wanted.height()), "{what}");
    let total: usize =
        got.pixels().iter().zip(wanted.pixels()).map(|(a, b)| usize::from(a.abs_diff(*b))).sum();
    let mean = total as f64 / got.pixels().len() as f64;
    assert!(mean < 4.0, "{what}: {mean} grey levels apart");
}

/// Quarters of different hues and like brightness, so that only chroma tells them apart.
pub(crate) fn hues(width: u32, height: u32) -> DynamicImage {
    let hues = [[[190, 90, 80], [70, 160, 70]], [[90, 110, 200], [150, 130, 40]]];
    let pixel = |x: u32, y: u32| image::Rgb(hues[(2 * y / height) as usize][(2 * x / width) as usize]);
    image::RgbImage::from_fn(width, height, pixel).into()
}

/// Checks the middle of each quarter of `hues`. Video's narrower range of chroma is within the tolerance.
#[track_caller]
pub(crate) fn assert_hues(picture: ColourView<'_>, what: &str) {
    let planes = picture.chroma().unwrap_or_else(|| panic!("{what} has no colour"));
    for (plane, wanted) in planes.into_iter().zip([[106, 98, 176, 80], [179, 90, 111, 145]]) {
        let at = |(x, y): (usize, usize)| plane.array()[[y * plane.height() / 4, x * plane.width() / 4]];
        let got = [(1, 1), (3, 1), (1, 3), (3, 3)].map(at);
        assert!(got.iter().zip(wanted).all(|(got, wanted)| got.abs_diff(wanted) < 10), "{what}: {got:?}");
    }
}

pub(crate) fn owned_colour(view: ColourView<'_>) -> ColourImage {
    let mut picture = ColourImage::from(GreyImage::new(1, 1));
    picture.copy_from(view);
    picture
}

pub(crate) fn as_image(picture: &GreyImage) -> DynamicImage {
    let width = picture.width() as u32;
    let height = picture.height() as u32;
    image::GrayImage::from_raw(width, height, picture.pixels().to_vec()).unwrap().into()
}

/// Seeded variations of `sound`, with a few bytes changed, put in or cut off.
pub(crate) fn mangled(sound: &[u8], count: usize) -> impl Iterator<Item = Vec<u8>> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..count).map(move |_| {
        let mut bytes = sound.to_vec();
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..bytes.len());
            match random.u8(..8) {
                0 => bytes.truncate(at + 1),
                1 => bytes.insert(at, random.u8(b'0'..=b'9')),
                2 => bytes[at] = 0,
                3 => bytes[at] = 0xFF,
                _ => bytes[at] = random.u8(..),
            }
        }
        bytes
    })
}

pub(crate) fn ffmpeg(folder: &Path, arguments: &str) {
    let mut command = Command::new("ffmpeg");
    command.args(["-nostdin", "-v", "error", "-y"]).args(arguments.split_whitespace()).current_dir(folder);
    assert!(command.status().expect("these tests need ffmpeg").success(), "ffmpeg {arguments}");
}

/// A clip's frames with their times in milliseconds, and the error that ended it.
fn read_clip(path: &Path, fps: Option<f64>) -> (Vec<(f64, GreyImage)>, Option<String>) {
    let mut frames = Vec::new();
    let ending = Clip::open(path, fps).and_then(|mut clip| {
        while let Some(frame) = clip.next_frame()? {
            assert_eq!(frame.index, frames.len() as u64);
            frames.push((frame.time.as_millis(), owned(frame.picture.luma())));
        }
        Ok(())
    });
    (frames, ending.err().map(|error| format!("{error:#}")))
}

pub(crate) fn encoded(image: &DynamicImage, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}
