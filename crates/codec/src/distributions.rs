//! The distributions of residuals: two-sided geometric ones, whose means are half an octave apart.

use std::borrow::Borrow;
use std::num::NonZeroU16;
use std::sync::LazyLock;

use constriction::stream::model::{DecoderModel, EncoderModel, EntropyModel};

/// Every residual needs a probability, and at this many bits the unlikely ones waste 0.01 bit a sample.
const PRECISION: usize = 15;
const WHOLE: u16 = 1 << PRECISION;
/// A table of every quantile would not stay in the cache, which triples the time to decode.
const QUANTILES_AN_ENTRY: usize = 32;
/// Enough for any sum below 2^15.
const CLASSES: u8 = 31;

/// By class.
pub(crate) static DISTRIBUTIONS: LazyLock<Vec<Distribution>> =
    LazyLock::new(|| (0..CLASSES).map(Distribution::of_class).collect());

/// The class of 128 residuals whose magnitudes have this sum. It is 0 only if they all are.
pub(crate) fn class_of(sum: u16) -> u8 {
    u32::from(sum).pow(2).checked_ilog2().map_or(0, |half_octaves| half_octaves as u8 + 1)
}

/// Residuals wrap, so 255 is -1.
#[inline(always)]
pub(crate) fn magnitude(residual: u8) -> u8 {
    residual.min(residual.wrapping_neg())
}

pub(crate) struct Distribution {
    /// For each residual, the probability of those before it, and its own.
    intervals: [(u16, NonZeroU16); 256],
    /// Where the search for a quantile's residual starts.
    first_residuals: [u8; WHOLE as usize / QUANTILES_AN_ENTRY],
}

impl Distribution {
    /// It uses only arithmetic that IEEE 754 defines to the bit, so every machine gets the same table.
    fn of_class(class: u8) -> Self {
        let mean = (f64::from(1_u32 << class) * 0.75).sqrt() / 128.0;
        let ratio = ((1.0 + mean * mean).sqrt() - 1.0) / mean;
        let weights: [f64; 256] = std::array::from_fn(|residual| {
            (0..magnitude(residual as u8)).fold(1.0, |weight, _| weight * ratio)
        });
        let scale = f64::from(WHOLE - 256) / weights.iter().sum::<f64>();
        let mut probabilities = weights.map(|weight| NonZeroU16::MIN.saturating_add((weight * scale) as u16));
        let total: u16 = probabilities.iter().map(|probability| probability.get()).sum();
        probabilities[0] = probabilities[0].saturating_add(WHOLE - total);
        let mut end = 0;
        let intervals = probabilities.map(|probability| {
            end += probability.get();
            (end - probability.get(), probability)
        });
        let first_residuals = std::array::from_fn(|entry| {
            (intervals.partition_point(|&(start, _)| usize::from(start) <= entry * QUANTILES_AN_ENTRY) - 1)
                as u8
        });
        Self { intervals, first_residuals }
    }
}

impl EntropyModel<PRECISION> for Distribution {
    type Symbol = u8;
    type Probability = u16;
}

impl EncoderModel<PRECISION> for Distribution {
    #[inline(always)]
    fn left_cumulative_and_probability(&self, residual: impl Borrow<u8>) -> Option<(u16, NonZeroU16)> {
        Some(self.intervals[usize::from(*residual.borrow())])
    }
}

impl DecoderModel<PRECISION> for Distribution {
    #[inline(always)]
    fn quantile_function(&self, quantile: u16) -> (u8, u16, NonZeroU16) {
        let mut residual = self.first_residuals[usize::from(quantile) / QUANTILES_AN_ENTRY];
        loop {
            let (start, probability) = self.intervals[usize::from(residual)];
            if quantile - start < probability.get() {
                return (residual, start, probability);
            }
            residual += 1;
        }
    }
}
