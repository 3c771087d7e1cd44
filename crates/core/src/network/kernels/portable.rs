//! Plain Rust, for any CPU. It defines the arithmetic that the other kernels must match.

use std::array::from_fn;

use super::job::Sums;
use super::memory::{BLOCK, Line, lane};

#[derive(Clone, Copy)]
pub struct Portable([i32; BLOCK]);

impl Portable {
    #[inline(always)]
    fn add_products(self, weights: [i32; BLOCK], pair: impl Fn(usize) -> [i16; 2]) -> Self {
        Self(from_fn(|index| {
            let [first, second] = pair(index).map(i32::from);
            self.0[index] + i32::from(weights[index] as i16) * first + (weights[index] >> 16) * second
        }))
    }
}

// SAFETY, for every block below: the trait's contract gives valid pointers.
impl Sums for Portable {
    type Weights = [i32; BLOCK];
    type Shifts = Self;

    #[inline(always)]
    unsafe fn load(line: &Line) -> Self {
        Self(line.0)
    }

    #[inline(always)]
    unsafe fn load_weights(line: &Line) -> Self::Weights {
        line.0
    }

    #[inline(always)]
    unsafe fn load_shifts(line: &Line) -> Self {
        // SAFETY: the caller has the instructions.
        unsafe { Self::load(line) }
    }

    #[inline(always)]
    unsafe fn add_dense(self, weights: Self::Weights, pair: *const i16) -> Self {
        // SAFETY: the caller vouches for two words at `pair`.
        let pair = unsafe { pair.cast::<[i16; 2]>().read() };
        self.add_products(weights, |_| pair)
    }

    #[inline(always)]
    unsafe fn add_depthwise(self, weights: Self::Weights, first: *const i16, second: *const i16) -> Self {
        // SAFETY: the caller vouches for a block at each pointer.
        let [first, second] = [first, second].map(|words| unsafe { words.cast::<[i16; BLOCK]>().read() });
        self.add_products(weights, |index| [first[lane(index)], second[lane(index)]])
    }

    #[inline(always)]
    unsafe fn store_words(self, shifts: Self, residual: Option<*const i16>, clip: (i16, i16), to: *mut i16) {
        // SAFETY: the caller vouches for a block at each pointer.
        let residual = residual.map_or([0; BLOCK], |words| unsafe { words.cast::<[i16; BLOCK]>().read() });
        let words = from_fn(|channel| {
            let shifted = self.0[lane(channel)] >> shifts.0[lane(channel)];
            let word = shifted.clamp(i16::MIN.into(), i16::MAX.into()) as i16;
            word.saturating_add(residual[channel]).max(clip.0).min(clip.1)
        });
        // SAFETY: the caller vouches for a block at each pointer.
        unsafe { to.cast::<[i16; BLOCK]>().write(words) }
    }

    #[inline(always)]
    unsafe fn store(self, to: &mut Line) {
        to.0 = self.0;
    }
}
