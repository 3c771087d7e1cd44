//! AVX-512 with VNNI: one `vpdpwssd` does the work of four AVX2 instructions.

use std::arch::asm;
use std::arch::x86_64::*;

use super::avx2::Avx2;
use super::job::{Job, Sums, Target};
use super::loops;
use super::memory::{BLOCK, Line, lane};

/// Picks each lane's word from the first of two registers, then from the second.
const PAIRS: [i16; 2 * BLOCK] = {
    let mut words = [0; 2 * BLOCK];
    let mut channel = 0;
    while channel < BLOCK {
        words[2 * lane(channel)] = channel as i16;
        words[2 * lane(channel) + 1] = (2 * BLOCK + channel) as i16;
        channel += 1;
    }
    words
};

pub fn is_detected() -> bool {
    is_x86_feature_detected!("avx512bw") && is_x86_feature_detected!("avx512vnni")
}

/// # Safety
/// [`is_detected`] must hold, and `job.check` must have passed.
#[target_feature(enable = "avx512bw,avx512vnni")]
pub unsafe fn convolve(job: &Job<'_>, target: Target<'_>) {
    // SAFETY: the caller's promises are passed on.
    unsafe { loops::convolve::<Avx512>(job, target) }
}

#[derive(Clone, Copy)]
struct Avx512(__m512i);

impl Avx512 {
    /// In assembly, because the compiler splits `_mm512_dpwssd_epi32` into two instructions.
    #[inline]
    #[target_feature(enable = "avx512vnni")]
    fn add_products(mut self, weights: Self, pairs: __m512i) -> Self {
        // SAFETY: the function has the instruction, which touches only these registers.
        unsafe {
            asm!(
                "vpdpwssd {}, {}, {}",
                inout(zmm_reg) self.0,
                in(zmm_reg) weights.0,
                in(zmm_reg) pairs,
                options(pure, nomem, nostack, preserves_flags),
            );
        }
        self
    }
}

// SAFETY, for every block below: the trait's contract gives the instructions, which include AVX2, and valid
// pointers, and a `Line` is one aligned vector.
impl Sums for Avx512 {
    type Weights = Self;
    type Shifts = Self;

    const HAS_SPARE_REGISTERS: bool = true;

    #[inline(always)]
    unsafe fn load(line: &Line) -> Self {
        // SAFETY: a `Line` is aligned and as large as the sums, and the caller has the instructions.
        unsafe { Self(*line.0.as_ptr().cast()) }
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
        unsafe { self.add_products(weights, _mm512_set1_epi32(pair.cast::<i32>().read_unaligned())) }
    }

    #[inline(always)]
    unsafe fn add_depthwise(self, weights: Self, first: *const i16, second: *const i16) -> Self {
        // SAFETY: the caller vouches for a block at each pointer, and for the instructions.
        unsafe {
            let first = _mm512_castsi256_si512(_mm256_loadu_si256(first.cast()));
            let second = _mm512_castsi256_si512(_mm256_loadu_si256(second.cast()));
            let pairs = _mm512_permutex2var_epi16(first, _mm512_loadu_si512(PAIRS.as_ptr().cast()), second);
            self.add_products(weights, pairs)
        }
    }

    #[inline(always)]
    unsafe fn store_words(self, shifts: Self, residual: Option<*const i16>, clip: (i16, i16), to: *mut i16) {
        // SAFETY: the caller vouches for a block at each pointer, and for the instructions.
        unsafe {
            let sums = _mm512_srav_epi32(self.0, shifts.0);
            let halves = Avx2(_mm512_castsi512_si256(sums), _mm512_extracti64x4_epi64::<1>(sums));
            halves.store_shifted(residual, clip, to);
        }
    }

    #[inline(always)]
    unsafe fn store(self, to: &mut Line) {
        // SAFETY: a `Line` is aligned and as large as the sums, and the caller has the instructions.
        unsafe { to.0.as_mut_ptr().cast::<__m512i>().write(self.0) }
    }
}
