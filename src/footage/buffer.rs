//! The memory that a live frame travels in.

use std::sync::Arc;

use super::layout::Layout;
use roshambot_core::colour::{ColourImage, ColourView};
use roshambot_core::picture::GreyImage;

/// Memory that belongs to a source, such as a driver's mapped buffers, and is read where it lies.
pub(crate) trait Lender: Send + Sync {
    /// The bytes of a slot that is on loan.
    fn bytes(&self, slot: usize) -> &[u8];

    /// Ends the loan. Either thread may call it, so it must not wait.
    fn give_back(&self, _slot: usize) {}
}

struct Loan {
    lender: Arc<dyn Lender>,
    slot: usize,
}

impl Drop for Loan {
    fn drop(&mut self) {
        self.lender.give_back(self.slot);
    }
}

/// One frame's pixels, owned or on loan. Buffers are reused, so they allocate only to grow.
#[derive(Default)]
pub(crate) struct Buffer {
    owned: Vec<u8>,
    loan: Option<Loan>,
    /// Of the bytes on loan, or else of `owned`. `None` if the frame is in `picture`.
    layout: Option<Layout>,
    picture: Option<ColourImage>,
}

impl Buffer {
    /// `length` bytes to write a picture of this layout into.
    pub fn fill(&mut self, layout: Layout, length: usize) -> &mut [u8] {
        self.loan = None;
        self.layout = Some(layout);
        self.owned.resize(length, 0);
        &mut self.owned
    }

    /// A picture of this size to convert a frame into.
    pub fn picture(&mut self, width: usize, height: usize) -> &mut ColourImage {
        self.loan = None;
        self.layout = None;
        let picture = self.picture.get_or_insert_with(|| GreyImage::new(width, height).into());
        picture.luma_mut().reshape(width, height);
        picture
    }

    /// Becomes a packed copy of `view`.
    pub fn copy_from(&mut self, view: ColourView<'_>) {
        self.picture(view.width(), view.height()).copy_from(view);
    }

    /// Shows a slot of `lender` until the frame has been used or dropped.
    pub fn lend(&mut self, lender: Arc<dyn Lender>, slot: usize, layout: Layout) {
        self.loan = Some(Loan { lender, slot });
        self.layout = Some(layout);
    }

    pub(crate) fn end_loan(&mut self) {
        self.loan = None;
    }

    /// `None` if the bytes are too few for the layout.
    pub(crate) fn view(&self) -> Option<ColourView<'_>> {
        let Some(layout) = self.layout else { return self.picture.as_ref().map(ColourImage::view) };
        layout.view(self.loan.as_ref().map_or(&self.owned, |loan| loan.lender.bytes(loan.slot)))
    }
}
