//! Colours. Light adds up in linear red, green and blue, and the camera's tone curve is a square root.

use std::array::from_fn;

use crate::random::{Random, mix};

/// Linear light, or the fraction of it that a surface returns. White is 1.
pub(crate) type Rgb = [f32; 3];

#[inline(always)]
pub(crate) fn blend(from: Rgb, to: Rgb, fraction: f32) -> Rgb {
    from_fn(|channel| mix(from[channel], to[channel], fraction))
}

pub(crate) fn times(colour: Rgb, filter: Rgb) -> Rgb {
    from_fn(|channel| colour[channel] * filter[channel])
}

/// The luma, and Cb and Cr about zero, of red, green and blue that have been through the tone curve.
#[inline(always)]
pub(crate) fn to_ycbcr([red, green, blue]: [f32; 3]) -> [f32; 3] {
    let luma = 0.299 * red + 0.587 * green + 0.114 * blue;
    [luma, 0.564 * (blue - luma), 0.713 * (red - luma)]
}

/// The light that gave this luma, and Cb and Cr about zero.
pub(crate) fn from_ycbcr([luma, cb, cr]: [f32; 3]) -> Rgb {
    [luma + 1.402 * cr, luma - 0.344 * cb - 0.714 * cr, luma + 1.772 * cb].map(|level| level.max(0.0).powi(2))
}

/// Any hue, mostly muted, as clothes and furniture are. `level` is its brightness on the picture.
pub(crate) fn dye(random: &mut Random, level: f32) -> Rgb {
    let saturation = random.between(0.0..1.0).powi(2);
    [(); 3].map(|()| (level * (1.0 + saturation * random.between(-0.8..0.6))).min(1.0).powi(2))
}

/// Human skin whose red has this `level` on the picture: about 0.3 for the darkest, and 0.95 for the lightest.
pub(crate) fn skin(random: &mut Random, level: f32) -> Rgb {
    let green = mix(0.62, 0.76, level) + 0.05 * random.normal();
    let blue = green - random.between(0.0..0.2);
    [1.0, green, blue].map(|fraction| (level * fraction).powi(2))
}
