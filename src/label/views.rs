//! Reads a crop in several views, since their errors differ. Gloves and coloured light mislead the reader less in grey.

use std::array::from_fn;

use roshambot_core::colour::ColourImage;
use roshambot_core::detection::{Detection, Reading};
use roshambot_core::detector::FlippedReader;
use roshambot_core::geometry::{Point, Square};
use roshambot_core::models::Models;
use roshambot_core::rules::Seen;

/// A view that sees no hand still has this say in whether there is one, against 1 more for a view that does.
const DISSENT: f32 = 0.3;

#[derive(Clone, Copy)]
pub(super) enum View {
    Colour,
    Grey,
}

pub(super) struct Examiner<'a> {
    reader: FlippedReader,
    pictures: &'a [ColourImage],
}

impl<'a> Examiner<'a> {
    pub fn new(models: &Models, pictures: &'a [ColourImage]) -> Self {
        Self { reader: FlippedReader::new(models), pictures }
    }

    /// Each of eight values of `flip` mirrors or turns the crop another way.
    pub fn read(&mut self, frame: usize, crop: Square, view: View, flip: usize) -> Detection {
        let picture = self.pictures[frame].view();
        let picture = match view {
            View::Colour => picture,
            View::Grey => picture.luma().into(),
        };
        let earlier = frame.checked_sub(1).map(|earlier| self.pictures[earlier].view().luma());
        self.reader.read(picture, earlier, crop, flip)
    }
}

/// The mean of several views of one hand. A view that sees no hand has no say in its place or its shape.
pub(super) fn blend(views: &[Detection]) -> Detection {
    let weighted = |least: f32, value: &dyn Fn(&Detection) -> f32| {
        let weight = |view: &Detection| view.reading.presence() + least;
        views.iter().map(|view| weight(view) * value(view)).sum::<f32>()
            / views.iter().map(weight).sum::<f32>()
    };
    let mean = |value: &dyn Fn(&Detection) -> f32| weighted(1e-3, value);
    let square = |of: fn(&Detection) -> Square| Square {
        centre: Point { x: mean(&|view| of(view).centre.x), y: mean(&|view| of(view).centre.y) },
        side: mean(&|view| of(view).side),
    };
    let presence = weighted(DISSENT, &|view| view.reading.presence());
    let reading = Reading {
        square: square(|view| view.reading.square),
        probabilities: Seen::ALL.map(|seen| match seen {
            Seen::None => 1.0 - presence,
            _ => presence * mean(&|view| view.reading.given_hand(seen)),
        }),
        fingers: from_fn(|finger| mean(&|view| view.reading.fingers[finger])),
    };
    Detection { reading, crop: square(|view| view.crop), ..views[0] }
}
