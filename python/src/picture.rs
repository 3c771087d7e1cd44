//! From a NumPy array to the planes that the library reads.
//!
//! Grey is read where it lies, even if it is a slice. BGR is converted from where it lies, since the networks take
//! Y'CbCr. Any other view is gathered first. Every buffer is reused.

use numpy::ndarray::{Array3, ArrayView3, ArrayViewD, Axis};
use numpy::prelude::*;
use numpy::{PyArrayDyn, PyReadonlyArrayDyn, PyUntypedArray};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use roshambot::{ColourView, GreyView};
use yuv::{BufferStoreMut, YuvConversionMode, YuvPlanarImageMut, YuvRange, YuvStandardMatrix};

/// As in the program. 8K video fits.
const LONGEST_SIDE: usize = 8192;
/// One channel of BGRA. The library blends the bytes between pixels too, so wider steps are slow.
const WIDEST_GREY_STEP: usize = 4;

/// Borrows `picture`, if it is grey or BGR.
pub(crate) fn checked<'py>(picture: &Bound<'py, PyAny>) -> PyResult<PyReadonlyArrayDyn<'py, u8>> {
    let Ok(array) = picture.cast::<PyUntypedArray>() else {
        let remedy =
            if picture.is_none() { "check that the camera or file gave one" } else { "use numpy.asarray" };
        let kind = picture.get_type().name()?;
        return Err(PyTypeError::new_err(format!(
            "picture is a {kind}, but must be a NumPy array; {remedy}"
        )));
    };
    let Ok(array) = array.cast::<PyArrayDyn<u8>>() else {
        return Err(PyTypeError::new_err(format!(
            "picture holds {}, but must hold uint8; scale it to 0..255, and use astype(numpy.uint8)",
            array.dtype()
        )));
    };
    let refusal = |wanted: &str| {
        let shape = Vec::from_iter(array.shape().iter().map(usize::to_string)).join(", ");
        PyValueError::new_err(format!("picture has the shape ({shape}), but must be {wanted}"))
    };
    let (&[height, width] | &[height, width, 1 | 3]) = array.shape() else {
        return Err(refusal("height x width (grey) or height x width x 3 (BGR)"));
    };
    if height.min(width) == 0 || height.max(width) > LONGEST_SIDE {
        return Err(refusal(&format!("from 1 to {LONGEST_SIDE} pixels a side")));
    }
    Ok(array.try_readonly()?)
}

/// The buffers for pictures that cannot be read as they are.
#[derive(Default)]
pub(crate) struct Converter {
    gathered: Array3<u8>,
    planes: [Vec<u8>; 3],
}

impl Converter {
    /// Takes what [`checked`] has passed.
    pub fn view<'a>(&'a mut self, pixels: ArrayViewD<'a, u8>) -> PyResult<ColourView<'a>> {
        let unreadable = || PyValueError::new_err("picture's layout cannot be read; pass picture.copy()");
        let pixels = if pixels.ndim() == 2 { pixels.insert_axis(Axis(2)) } else { pixels };
        let pixels: ArrayView3<'a, u8> = pixels.into_dimensionality().map_err(|_| unreadable())?;
        let view = match pixels.len_of(Axis(2)) {
            1 => grey(pixels).or_else(|| grey(gather(pixels, &mut self.gathered))).map(ColourView::from),
            _ if pixels.is_standard_layout() => colour(pixels, &mut self.planes),
            _ => colour(gather(pixels, &mut self.gathered), &mut self.planes),
        };
        view.ok_or_else(unreadable)
    }
}

/// Packs `pixels`. Unless a row can go whole, it goes a channel at a time, so that the inner loop is long.
fn gather<'a>(pixels: ArrayView3<'_, u8>, gathered: &'a mut Array3<u8>) -> ArrayView3<'a, u8> {
    if gathered.dim() != pixels.dim() {
        *gathered = Array3::zeros(pixels.dim());
    }
    let axis = if pixels.index_axis(Axis(0), 0).is_standard_layout() { Axis(0) } else { Axis(2) };
    for (mut to, from) in gathered.axis_iter_mut(axis).zip(pixels.axis_iter(axis)) {
        to.assign(&from);
    }
    gathered.view()
}

/// Views one channel where it lies. `None` if an axis is reversed, swapped or spread out.
#[expect(unsafe_code)]
fn grey<'a>(pixels: ArrayView3<'a, u8>) -> Option<GreyView<'a>> {
    let &[height, width, 1] = pixels.shape() else { return None };
    let stride = usize::try_from(pixels.stride_of(Axis(0))).ok()?;
    let step = usize::try_from(pixels.stride_of(Axis(1))).ok().filter(|&step| step <= WIDEST_GREY_STEP)?;
    let last = height.checked_sub(1)? * stride + width.checked_sub(1)? * step;
    // SAFETY: no stride is negative, so this runs from the array's first element to its last. An array lies in one
    // allocation, which `pixels` borrows.
    let bytes = unsafe { std::slice::from_raw_parts(pixels.as_ptr(), last + 1) };
    GreyView::with_layout(bytes, width, height, stride, step)
}

/// Converts packed BGR as JPEG does. `yuv` takes a stride too, but then skips a last row that has no padding.
fn colour<'a>(bgr: ArrayView3<'_, u8>, [luma, cb, cr]: &'a mut [Vec<u8>; 3]) -> Option<ColourView<'a>> {
    let &[height, width, 3] = bgr.shape() else { return None };
    let half_width = width.div_ceil(2);
    let half_height = height.div_ceil(2);
    luma.resize(width * height, 0);
    cb.resize(half_width * half_height, 0);
    cr.resize(half_width * half_height, 0);
    let mut planes = YuvPlanarImageMut {
        y_plane: BufferStoreMut::Borrowed(luma),
        y_stride: width as u32,
        u_plane: BufferStoreMut::Borrowed(cb),
        u_stride: half_width as u32,
        v_plane: BufferStoreMut::Borrowed(cr),
        v_stride: half_width as u32,
        width: width as u32,
        height: height as u32,
    };
    let matrix = YuvStandardMatrix::Bt601;
    let mode = YuvConversionMode::Balanced;
    yuv::bgr_to_yuv420(&mut planes, bgr.as_slice()?, 3 * width as u32, YuvRange::Full, matrix, mode).ok()?;
    let chroma = |plane| GreyView::new(plane, half_width, half_height);
    ColourView::new(GreyView::new(luma, width, height)?, chroma(cb)?, chroma(cr)?)
}
