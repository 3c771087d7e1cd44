//! WebAssembly's SIMD: `i32x4.dot_i16x8_s` multiplies eight words and adds them in pairs.

use std::arch::wasm32::*;
use std::array::from_fn;

use super::job::Sums;
use super::memory::Line;

/// The four quarters of a line.
#[derive(Clone, Copy)]
pub struct Simd128([v128; 4]);

/// A different arithmetic shift for each lane, which WebAssembly lacks. A sum without its low bits is exact as a
/// float, and adding 1.5 * 2^(23 + shift) to that leaves the shifted sum in the low bits of the mantissa.
#[derive(Clone, Copy)]
pub struct Shift {
    mask: v128,
    offset: v128,
}

impl Shift {
    /// Exact up to 2^22. Anything larger stays larger, with its sign, and so saturates as it should.
    #[inline(always)]
    fn apply(self, sums: v128) -> v128 {
        let moved = f32x4_add(f32x4_convert_i32x4(v128_and(sums, self.mask)), self.offset);
        i32x4_sub(i32x4_max(moved, i32x4_splat(0)), self.offset)
    }
}

impl Simd128 {
    #[inline(always)]
    fn add_products(self, weights: Self, pairs: [v128; 4]) -> Self {
        Self(from_fn(|at| i32x4_add(self.0[at], i32x4_dot_i16x8(weights.0[at], pairs[at]))))
    }
}

impl Sums for Simd128 {
    type Weights = Self;
    type Shifts = [Shift; 4];

    const HAS_FEW_REGISTERS: bool = true;

    #[inline(always)]
    unsafe fn load(line: &Line) -> Self {
        // SAFETY: a `Line` is aligned, and as large as the sums.
        Self(unsafe { line.0.as_ptr().cast::<[v128; 4]>().read() })
    }

    #[inline(always)]
    unsafe fn load_weights(line: &Line) -> Self {
        // SAFETY: it asks for nothing but the instructions.
        unsafe { Self::load(line) }
    }

    #[inline(always)]
    unsafe fn load_shifts(line: &Line) -> Self::Shifts {
        let lanes = |quarter: usize, of: fn(i32) -> i32| {
            let [a, b, c, d] = from_fn(|lane| of(line.0[4 * quarter + lane]));
            i32x4(a, b, c, d)
        };
        from_fn(|quarter| Shift {
            mask: lanes(quarter, |shift| (-1_i32).wrapping_shl(shift as u32)),
            offset: lanes(quarter, |shift| (127 + 23 + shift) << 23 | 1 << 22),
        })
    }

    #[inline(always)]
    unsafe fn add_dense(self, weights: Self, pair: *const i16) -> Self {
        // SAFETY: the caller vouches for two words at `pair`.
        self.add_products(weights, [unsafe { v128_load32_splat(pair.cast()) }; 4])
    }

    #[inline(always)]
    unsafe fn add_depthwise(self, weights: Self, first: *const i16, second: *const i16) -> Self {
        // SAFETY: the caller vouches for a block at each pointer.
        let [[a, c], [b, d]] =
            [first, second].map(|words| unsafe { words.cast::<[v128; 2]>().read_unaligned() });
        let low = i16x8_shuffle::<0, 8, 1, 9, 2, 10, 3, 11>;
        let high = i16x8_shuffle::<4, 12, 5, 13, 6, 14, 7, 15>;
        self.add_products(weights, [low(a, b), low(c, d), high(a, b), high(c, d)])
    }

    #[inline(always)]
    unsafe fn store_words(
        self,
        shifts: Self::Shifts,
        residual: Option<*const i16>,
        clip: (i16, i16),
        to: *mut i16,
    ) {
        for half in 0..2 {
            let shifted = |quarter: usize| shifts[quarter].apply(self.0[quarter]);
            let mut words = i16x8_narrow_i32x4(shifted(half), shifted(half + 2));
            // SAFETY: the caller vouches for a block at each pointer.
            unsafe {
                if let Some(residual) = residual {
                    words = i16x8_add_sat(words, v128_load(residual.add(8 * half).cast()));
                }
                let clipped = i16x8_min(i16x8_max(words, i16x8_splat(clip.0)), i16x8_splat(clip.1));
                v128_store(to.add(8 * half).cast(), clipped);
            }
        }
    }

    #[inline(always)]
    unsafe fn store(self, to: &mut Line) {
        // SAFETY: a `Line` is aligned, and as large as the sums.
        unsafe { to.0.as_mut_ptr().cast::<[v128; 4]>().write(self.0) }
    }
}
