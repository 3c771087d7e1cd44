//! Runs small convolutional networks from ONNX files, in 16-bit fixed point.
//!
//! Every tensor is bounded by a `Clip`, so scales follow from the file with no calibration, and no
//! sum can overflow. The arithmetic is exact, so every CPU gives the same output, bit for bit.
//! It is within 1% of the largest float output. Nothing here knows what the networks are for.
//!
//! Words halve the memory traffic, and the kernels (AVX-512 VNNI, AVX2, NEON, WebAssembly SIMD or plain Rust)
//! never allocate. That makes this several times as fast as a general runtime.
//! Pointwise, dense 3x3 at stride 2, and depthwise 3x3 and 5x5 are fastest, on widths that are multiples
//! of 4. Batch normalisation must be folded in.
//!
//! | part | supported; anything else is refused |
//! |---|---|
//! | graph | One float32 input and output, weights inside; up to 8 MiB and 1,024 nodes. |
//! | pattern | `Conv`, optionally `Add`, then `Clip`. The last `Conv` has no `Add`, and needs no `Clip`. Also `Constant` and `Identity`. |
//! | `Conv` | Dense or depthwise; square, up to 7x7; one stride; equal padding, up to half the kernel; no dilation. |
//! | `Clip` | Constant bounds (opset 11), which after an `Add` must fit the added tensor's scale. |
//! | channels | Multiples of 16, up to 4,096; any number in input and output. |

mod error;
mod graph;
#[allow(unsafe_code)]
mod kernels;
mod onnx;
mod quantise;
mod runner;
#[cfg(test)]
mod tests;

pub use error::{MAX_FILE_BYTES, NetworkError};
pub(crate) use graph::Graph;
pub use quantise::Network;
pub use runner::Runner;

/// Loads and runs arbitrary bytes.
#[cfg(any(test, fuzzing))]
pub fn fuzz(data: &[u8]) {
    let runner = Network::from_onnx(data).and_then(|network| Runner::new(network.into(), 16, 16));
    if let Ok(mut runner) = runner {
        runner.input_mut().fill(4.0);
        assert!(runner.run().iter().all(|value| value.is_finite()));
    }
}
