//! A photo of a face, worn by a rendered head.

use roshambot_core::colour::{ColourImage, ColourView, NEUTRAL};
use roshambot_core::geometry::Rect;
use roshambot_core::picture::GreyImage;
use roshambot_core::resample::Resampler;

use crate::canvas::unit_range;
use crate::paint::{self, Rgb};
use crate::person::Face;
use crate::random::mix;

const SIDE: usize = 128;
/// A face's width over its height.
const NARROWNESS: f32 = 0.78;

/// Luma, Cb and Cr, of a photo that the face fills.
pub(crate) struct FacePhoto([GreyImage; 3]);

impl FacePhoto {
    pub fn new(photo: ColourView<'_>) -> Self {
        let mut planes = [(); 3].map(|()| GreyImage::new(SIDE, SIDE));
        planes.iter_mut().for_each(|plane| plane.pixels_mut().fill(NEUTRAL));
        let sources = [photo.luma()].into_iter().chain(photo.chroma().into_iter().flatten());
        for (plane, source) in planes.iter_mut().zip(sources) {
            Resampler::default().resample(source, Rect::of_size(source.width(), source.height()), plane);
        }
        Self(planes)
    }

    /// The colour of its cheeks and nose.
    pub fn complexion(&self) -> Rgb {
        let [luma, cb, cr] = self.0.each_ref().map(|plane| {
            let rows = plane.pixels().chunks(SIDE).skip(SIDE / 2).take(SIDE / 8);
            let total: f32 =
                rows.flat_map(|row| &row[SIDE / 4..3 * SIDE / 4]).map(|&level| f32::from(level)).sum();
            total / (SIDE * SIDE / 16) as f32 / 255.0
        });
        paint::from_ycbcr([luma.max(0.2), cb - 0.5, cr - 0.5]).map(|light| light * 1.4)
    }

    /// Pastes an oval of it over a head.
    pub(super) fn paste(&self, face: &Face, picture: &mut ColourImage) {
        let width = picture.view().width();
        let height = picture.view().height();
        paste_plane(&self.0[0], face, 1.0, picture.luma_mut());
        for (source, target) in
            self.0[1..].iter().zip(picture.chroma_mut(width.div_ceil(2), height.div_ceil(2)))
        {
            paste_plane(source, face, 0.5, target);
        }
    }
}

fn paste_plane(source: &GreyImage, face: &Face, scale: f32, target: &mut GreyImage) {
    let centre = face.centre * scale;
    let up = face.up * scale;
    let width = target.width();
    let radius = up.x.hypot(up.y).max(1.0);
    let reach = |middle: f32, length: usize| {
        (middle - radius) as usize..((middle + radius + 1.0) as usize).min(length)
    };
    for y in reach(centre.y, target.height()) {
        for x in reach(centre.x, width) {
            let [right, down] =
                [x as f32 - centre.x, y as f32 - centre.y].map(|pixels| pixels / (radius * radius));
            let across = down * up.x - right * up.y;
            let along = -right * up.x - down * up.y;
            let opacity = unit_range(4.0 * (1.0 - (across / NARROWNESS).powi(2) - along * along));
            if opacity > 0.0 {
                let pixel = &mut target.pixels_mut()[y * width + x];
                *pixel = mix(f32::from(*pixel), sample(source, across, along), opacity) as u8;
            }
        }
    }
}

/// Bilinear, with the photo running from -1 to 1.
fn sample(source: &GreyImage, x: f32, y: f32) -> f32 {
    let [x, y] = [x, y].map(|at| (at + 1.0) * (SIDE as f32 - 1.01) / 2.0);
    let row = |y: usize| {
        let pair = &source.pixels()[y * SIDE + x as usize..];
        mix(f32::from(pair[0]), f32::from(pair[1]), x.fract())
    };
    mix(row(y as usize), row(y as usize + 1), y.fract())
}
