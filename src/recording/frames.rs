//! The pixels in a stretch's records. format.rs specifies them.

use std::io::Cursor;

use image::codecs::png::PngDecoder;
use image::{ColorType, ImageDecoder};

use roshambot_core::colour::{ColourImage, ColourView, NEUTRAL};
use roshambot_core::picture::{GreyImage, GreyView};

pub(super) const MAX_SIDE: usize = 16_384;

/// How a plane's samples are stored. Both ways are lossless.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Coding {
    Raw = 0,
    /// A fraction of the room, for many times the work.
    Predicted = 1,
}

/// The latest luma, Cb and Cr of a stretch, from which the next are predicted.
pub(super) struct Planes {
    planes: [GreyImage; 3],
    has_chroma: bool,
}

impl Default for Planes {
    fn default() -> Self {
        Self { planes: [(); 3].map(|()| GreyImage::new(1, 1)), has_chroma: false }
    }
}

impl Planes {
    /// `None` if the planes do not fit together.
    pub fn view(&self) -> Option<ColourView<'_>> {
        let [luma, cb, cr] = self.planes.each_ref().map(GreyImage::view);
        if self.has_chroma { ColourView::new(luma, cb, cr) } else { Some(luma.into()) }
    }

    /// Appends `picture` to `bytes`.
    pub fn encode(&mut self, picture: &ColourImage, coding: Coding, bytes: &mut Vec<u8>) {
        let picture = picture.view();
        let planes = [picture.luma()].into_iter().chain(picture.chroma().into_iter().flatten());
        for (plane, before) in planes.zip(&mut self.planes) {
            let start = bytes.len();
            bytes.extend(
                [0, plane.width() as u32, plane.height() as u32].map(u32::to_le_bytes).as_flattened(),
            );
            bytes.push(coding as u8);
            match coding {
                Coding::Raw => (0..plane.height()).for_each(|y| bytes.extend_from_slice(plane.row(y))),
                Coding::Predicted => roshambot_codec::encode(plane, before.view(), bytes),
            }
            let length = (bytes.len() - start - 4) as u32;
            bytes[start..][..4].copy_from_slice(&length.to_le_bytes());
            before.copy_from(plane);
        }
    }

    pub fn decode(&mut self, mut bytes: &[u8]) -> Option<()> {
        self.decode_plane(0, &mut bytes)?;
        self.has_chroma = !bytes.is_empty();
        if self.has_chroma {
            self.decode_plane(1, &mut bytes)?;
            self.decode_plane(2, &mut bytes)?;
        }
        self.view().filter(|_| bytes.is_empty()).map(drop)
    }

    fn decode_plane(&mut self, place: usize, bytes: &mut &[u8]) -> Option<()> {
        let length = take_number(bytes)?;
        let mut bytes = bytes.split_off(..length)?;
        let (width, height) = take_size(&mut bytes)?;
        let plane = &mut self.planes[place];
        match *bytes.split_off_first()? {
            0 => GreyView::new(bytes, width, height).map(|view| plane.copy_from(view)),
            1 => roshambot_codec::decode(bytes, width, height, plane),
            _ => None,
        }
    }

    /// Makes the picture plain grey, at the size that it has.
    pub fn blank(&mut self) {
        self.planes.iter_mut().for_each(|plane| plane.pixels_mut().fill(NEUTRAL));
    }

    /// Reads a frame of version 1, which is monochrome, and raw or a PNG.
    pub fn decode_version_1(&mut self, mut bytes: &[u8], is_png: bool) -> Option<()> {
        let (width, height) = take_size(&mut bytes)?;
        let luma = &mut self.planes[0];
        self.has_chroma = false;
        if !is_png {
            return GreyView::new(bytes, width, height).map(|view| luma.copy_from(view));
        }
        let png = PngDecoder::new(Cursor::new(bytes)).ok()?;
        if png.dimensions() != (width as u32, height as u32) || png.color_type() != ColorType::L8 {
            return None;
        }
        luma.reshape(width, height);
        png.read_image(luma.pixels_mut()).ok()
    }
}

fn take_number(bytes: &mut &[u8]) -> Option<usize> {
    Some(u32::from_le_bytes(bytes.split_off(..4)?.try_into().ok()?) as usize)
}

fn take_size(bytes: &mut &[u8]) -> Option<(usize, usize)> {
    let mut side = || take_number(bytes).filter(|side| (1..=MAX_SIDE).contains(side));
    side().zip(side())
}
