//! NEON: `smlal` multiplies four words and adds them to 32-bit sums.

use std::arch::aarch64::*;

use super::job::{Job, Sums, Target};
use super::loops;
use super::memory::Line;

/// # Safety
/// The CPU must have NEON, and `job.check` must have passed.
#[target_feature(enable = "neon")]
pub unsafe fn convolve(job: &Job<'_>, target: Target<'_>) {
    // SAFETY: the caller's promises are passed on.
    unsafe { loops::convolve::<Neon>(job, target) }
}

/// The quarters of a line: channels 0 to 3, 8 to 11, 4 to 7, and 12 to 15.
#[derive(Clone, Copy)]
struct Neon(int32x4x4_t);

impl Neon {
    /// Adds one weight of each pair times a word, both in the order of the line.
    #[inline(always)]
    unsafe fn add_products(self, weights: [int16x8_t; 2], words: [int16x8_t; 2]) -> Self {
        // SAFETY: the caller has NEON.
        unsafe {
            Self(int32x4x4_t(
                vmlal_s16(self.0.0, vget_low_s16(weights[0]), vget_low_s16(words[0])),
                vmlal_high_s16(self.0.1, weights[0], words[0]),
                vmlal_s16(self.0.2, vget_low_s16(weights[1]), vget_low_s16(words[1])),
                vmlal_high_s16(self.0.3, weights[1], words[1]),
            ))
        }
    }
}

/// Loads a block of words in the order of a line.
#[inline(always)]
unsafe fn load_by_lane(words: *const i16) -> [int16x8_t; 2] {
    // SAFETY: the caller has NEON, and a valid pointer to a block.
    unsafe {
        let low = vld1q_s16(words);
        let high = vld1q_s16(words.add(8));
        [
            vcombine_s16(vget_low_s16(low), vget_low_s16(high)),
            vcombine_s16(vget_high_s16(low), vget_high_s16(high)),
        ]
    }
}

// SAFETY, for every block below: the trait's contract gives NEON and valid pointers.
impl Sums for Neon {
    /// The first weight of every pair, then the second.
    type Weights = [[int16x8_t; 2]; 2];
    type Shifts = Self;

    #[inline(always)]
    unsafe fn load(line: &Line) -> Self {
        // SAFETY: a `Line` is aligned and as large as the sums, and the caller has the instructions.
        unsafe { Self(vld1q_s32_x4(line.0.as_ptr())) }
    }

    #[inline(always)]
    unsafe fn load_weights(line: &Line) -> Self::Weights {
        let words = line.0.as_ptr().cast::<i16>();
        // SAFETY: a `Line` is aligned and as large as the weights, and the caller has the instructions.
        let (low, high) = unsafe { (vld2q_s16(words), vld2q_s16(words.add(16))) };
        [[low.0, high.0], [low.1, high.1]]
    }

    #[inline(always)]
    unsafe fn load_shifts(line: &Line) -> Self {
        // SAFETY: the caller has the instructions.
        unsafe { Self::load(line) }
    }

    #[inline(always)]
    unsafe fn add_dense(self, weights: Self::Weights, pair: *const i16) -> Self {
        // SAFETY: the caller vouches for two words at `pair`, and for the instructions.
        unsafe {
            let first = vld1q_dup_s16(pair);
            let second = vld1q_dup_s16(pair.add(1));
            self.add_products(weights[0], [first; 2]).add_products(weights[1], [second; 2])
        }
    }

    #[inline(always)]
    unsafe fn add_depthwise(self, weights: Self::Weights, first: *const i16, second: *const i16) -> Self {
        // SAFETY: the caller vouches for a block at each pointer, and for the instructions.
        unsafe {
            self.add_products(weights[0], load_by_lane(first)).add_products(weights[1], load_by_lane(second))
        }
    }

    #[inline(always)]
    unsafe fn store_words(self, shifts: Self, residual: Option<*const i16>, clip: (i16, i16), to: *mut i16) {
        // SAFETY: the caller vouches for a block at each pointer, and for the instructions.
        unsafe {
            let sums = self.0;
            let shifts = shifts.0;
            let narrow = |sums, shifts| vqmovn_s32(vshlq_s32(sums, vnegq_s32(shifts)));
            let low = vcombine_s16(narrow(sums.0, shifts.0), narrow(sums.2, shifts.2));
            let high = vcombine_s16(narrow(sums.1, shifts.1), narrow(sums.3, shifts.3));
            for (offset, mut words) in [(0, low), (8, high)] {
                if let Some(residual) = residual {
                    words = vqaddq_s16(words, vld1q_s16(residual.add(offset)));
                }
                vst1q_s16(
                    to.add(offset),
                    vminq_s16(vmaxq_s16(words, vdupq_n_s16(clip.0)), vdupq_n_s16(clip.1)),
                );
            }
        }
    }

    #[inline(always)]
    unsafe fn store(self, to: &mut Line) {
        // SAFETY: a `Line` is aligned and as large as the sums, and the caller has the instructions.
        unsafe { vst1q_s32_x4(to.0.as_mut_ptr(), self.0) }
    }
}
