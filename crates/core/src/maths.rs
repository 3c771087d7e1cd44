//! Functions that give the same bits on every system. Each system's own library rounds them its own way, and a tracker
//! grows the last bit into another move. Double precision makes them as exact as the GNU C library's.

pub(crate) use libm::log1pf as ln_1p;

pub(crate) fn exp(x: f32) -> f32 {
    libm::exp(x.into()) as f32
}

pub(crate) fn ln(x: f32) -> f32 {
    libm::log(x.into()) as f32
}

pub(crate) fn pow(base: f32, exponent: f32) -> f32 {
    libm::pow(base.into(), exponent.into()) as f32
}
