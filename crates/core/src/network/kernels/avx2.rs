//! AVX2: `vpmaddwd` multiplies sixteen words and adds them in pairs.

use std::arch::x86_64::*;

use super::job::{Job, Sums, Target};
use super::loops;
use super::memory::Line;

/// # Safety
/// The CPU must have AVX2, and `job.check` must have passed.
#[target_feature(enable = "avx2")]
pub unsafe fn convolve(job: &Job<'_>, target: Target<'_>) {
    // SAFETY: the caller's promises are passed on.
    unsafe { loops::convolve::<Avx2>(job, target) }
}

/// The two halves of a line.
#[derive(Clone, Copy)]
pub struct Avx2(pub __m256i, pub __m256i);

impl Avx2 {
    #[inline(always)]
    unsafe fn add_products(self, weights: Self, pairs: Self) -> Self {
        // SAFETY: the caller has AVX2.
        unsafe {
            Self(
                _mm256_add_epi32(self.0, _mm256_madd_epi16(weights.0, pairs.0)),
                _mm256_add_epi32(self.1, _mm256_madd_epi16(weights.1, pairs.1)),
            )
        }
    }

    /// What follows the shift in [`Sums::store_words`], under the same contract.
    #[inline(always)]
    pub unsafe fn store_shifted(self, residual: Option<*const i16>, clip: (i16, i16), to: *mut i16) {
        // SAFETY: the caller has AVX2, and valid pointers.
        unsafe {
            let mut words = _mm256_packs_epi32(self.0, self.1);
            if let Some(residual) = residual {
                words = _mm256_adds_epi16(words, _mm256_loadu_si256(residual.cast()));
            }
            let words = _mm256_max_epi16(words, _mm256_set1_epi16(clip.0));
            _mm256_storeu_si256(to.cast(), _mm256_min_epi16(words, _mm256_set1_epi16(clip.1)));
        }
    }
}

// SAFETY, for every block below: the trait's contract gives AVX2 and valid pointers, and a `Line` is
// two aligned vectors.
impl Sums for Avx2 {
    type Weights = Self;
    type Shifts = Self;

    #[inline(always)]
    unsafe fn load(line: &Line) -> Self {
        let halves = line.0.as_ptr().cast::<__m256i>();
        // SAFETY: a `Line` is aligned and as large as the sums, and the caller has the instructions.
        unsafe { Self(*halves, *halves.add(1)) }
    }

    #[inline(always)]
    unsafe fn load_weights(line: &Line) -> Self {
        // SAFETY: a `Line` is aligned and as large as the weights, and the caller has the instructions.
        unsafe { Self::load(line) }
    }

    #[inline(always)]
    unsafe fn load_shifts(line: &Line) -> Self {
        // SAFETY: the caller has the instructions.
        unsafe { Self::load(line) }
    }

    #[inline(always)]
    unsafe fn add_dense(self, weights: Self, pair: *const i16) -> Self {
        // SAFETY: the caller vouches for two words at `pair`, and for the instructions.
        unsafe {
            let pair = _mm256_set1_epi32(pair.cast::<i32>().read_unaligned());
            self.add_products(weights, Self(pair, pair))
        }
    }

    #[inline(always)]
    unsafe fn add_depthwise(self, weights: Self, first: *const i16, second: *const i16) -> Self {
        // SAFETY: the caller vouches for a block at each pointer, and for the instructions.
        unsafe {
            let first = _mm256_loadu_si256(first.cast());
            let second = _mm256_loadu_si256(second.cast());
            let pairs = Self(_mm256_unpacklo_epi16(first, second), _mm256_unpackhi_epi16(first, second));
            self.add_products(weights, pairs)
        }
    }

    #[inline(always)]
    unsafe fn store_words(self, shifts: Self, residual: Option<*const i16>, clip: (i16, i16), to: *mut i16) {
        // SAFETY: the caller vouches for a block at each pointer, and for the instructions.
        unsafe {
            let shifted = Self(_mm256_srav_epi32(self.0, shifts.0), _mm256_srav_epi32(self.1, shifts.1));
            shifted.store_shifted(residual, clip, to);
        }
    }

    #[inline(always)]
    unsafe fn store(self, to: &mut Line) {
        // SAFETY: a `Line` is aligned and as large as the sums, and the caller has the instructions.
        unsafe { to.0.as_mut_ptr().cast::<[__m256i; 2]>().write([self.0, self.1]) }
    }
}
