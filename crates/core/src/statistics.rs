//! Medians and percentiles.

/// Values in rising order, at least one.
pub struct Ranked(Vec<f64>);

impl Ranked {
    pub fn of(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        let mut values = Vec::from_iter(values);
        values.sort_by(f64::total_cmp);
        (!values.is_empty()).then_some(Self(values))
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// By nearest rank: 0 gives the least, and 100 the greatest.
    pub fn percentile(&self, percent: usize) -> f64 {
        self.0[(self.count() * percent).div_ceil(100).clamp(1, self.count()) - 1]
    }
}

/// Of an even count, the mean of the middle two.
pub fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    Ranked::of(values).map(|ranked| ranked.percentile(50).midpoint(ranked.0[ranked.count() / 2]))
}
