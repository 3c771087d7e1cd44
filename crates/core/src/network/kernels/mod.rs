//! The convolution kernels: one set of loops, over a few vector operations for each instruction set.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod job;
mod loops;
mod memory;
#[cfg(all(target_arch = "aarch64", target_endian = "little"))]
mod neon;
mod portable;
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
mod simd128;

pub use job::{Job, Target};
pub use memory::{BLOCK, Grid, Line, SLACK, Words, depthwise_taps, lane};

/// A set of kernels that this CPU can run.
#[derive(Clone, Copy)]
pub struct Kernels(unsafe fn(&Job<'_>, Target<'_>));

impl Kernels {
    const PORTABLE: Self = Self(loops::convolve::<portable::Portable>);

    /// Every set that this CPU can run, fastest first.
    pub fn available() -> Vec<Self> {
        [
            #[cfg(target_arch = "x86_64")]
            avx512::is_detected().then_some(Self(avx512::convolve)),
            #[cfg(target_arch = "x86_64")]
            is_x86_feature_detected!("avx2").then_some(Self(avx2::convolve)),
            #[cfg(all(target_arch = "aarch64", target_endian = "little"))]
            std::arch::is_aarch64_feature_detected!("neon").then_some(Self(neon::convolve)),
            #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
            Some(Self(loops::convolve::<simd128::Simd128>)),
            Some(Self::PORTABLE),
        ]
        .into_iter()
        .flatten()
        .collect()
    }

    pub fn fastest() -> Self {
        Self::available().first().copied().unwrap_or(Self::PORTABLE)
    }

    /// Runs one layer. Panics if the job's sizes disagree, which no file can cause.
    pub fn convolve(self, job: &Job<'_>, target: Target<'_>) {
        job.check(&target);
        // SAFETY: `available` found the instructions, and `check` that every access is in bounds.
        unsafe { self.0(job, target) }
    }
}
