//! A frame's pixels as a browser hands them over, brought to what the program reads from a video.

use serde::Deserialize;

use roshambot_core::colour::{Channels, ColourImage, ColourView};
use roshambot_core::picture::{GreyImage, GreyView};

/// As WebCodecs names them.
#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "UPPERCASE")]
enum Format {
    I420,
    Nv12,
    Rgba,
}

/// The planes lie one after another, with no padding.
#[derive(Clone, Copy, Deserialize)]
pub(crate) struct Layout {
    format: Format,
    width: usize,
    height: usize,
    /// If not, luma runs from 16 to 235.
    is_full_range: bool,
}

impl Layout {
    /// Changes `pixels`, and keeps a conversion in `converted`. `None` if they are too few.
    pub fn view<'a>(
        self,
        pixels: &'a mut [u8],
        converted: &'a mut Option<ColourImage>,
    ) -> Option<ColourView<'a>> {
        let Self { format, width, height, is_full_range } = self;
        let count = width.checked_mul(height).filter(|&count| count > 0)?;
        if format == Format::Rgba {
            let rgba = pixels.get(..count.checked_mul(4)?)?;
            let image = converted.get_or_insert_with(|| GreyImage::new(width, height).into());
            image.luma_mut().reshape(width, height);
            image.fill_from_rows(rgba, 4 * width, Channels::Rgbx);
            return Some(image.view());
        }
        let (luma, chroma) = pixels.split_at_mut_checked(count)?;
        if !is_full_range {
            luma.iter_mut().for_each(|level| *level = to_full_range(*level));
        }
        let columns = width.div_ceil(2);
        let rows = height.div_ceil(2);
        let (step, second) = if format == Format::Nv12 { (2, 1) } else { (1, columns * rows) };
        let plane =
            |first: usize| GreyView::with_layout(chroma.get(first..)?, columns, rows, step * columns, step);
        ColourView::new(GreyView::new(luma, width, height)?, plane(0)?, plane(second)?)
    }
}

/// Times 255/219, rounded, in 16 bits so that it vectorises.
fn to_full_range(level: u8) -> u8 {
    let level = u16::from(level.clamp(16, 235) - 16);
    (level + ((level * 42 + ((level * 21) >> 8) + 128) >> 8)) as u8
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn luma_is_brought_to_the_full_range_exactly() {
        for level in 0..=255 {
            let wanted = ((f64::from(level) - 16.0) * 255.0 / 219.0).round() as u8;
            assert_eq!(to_full_range(level), wanted, "{level}");
        }
    }

    #[test]
    fn interleaved_chroma_gives_the_picture_of_planar_chroma_at_an_odd_size() {
        let picture = |format, chroma: [u8; 4]| {
            let mut pixels = [[16, 126, 235].as_slice(), &chroma].concat();
            let mut image = ColourImage::from(GreyImage::new(1, 1));
            let layout = Layout { format, width: 3, height: 1, is_full_range: false };
            assert!(layout.view(&mut pixels.clone()[1..], &mut None).is_none());
            image.copy_from(layout.view(&mut pixels, &mut None).unwrap());
            image
        };
        let planar = picture(Format::I420, [1, 2, 3, 4]);
        assert_eq!(planar.view().luma().row(0), [0, 128, 255]);
        assert_eq!(planar.view().chroma().unwrap()[1].row(0), [3, 4]);
        assert_eq!(picture(Format::Nv12, [1, 3, 2, 4]), planar);
    }
}
