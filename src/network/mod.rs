//! Runs small convolutional networks from ONNX files, in 16-bit fixed point.
//!
//! Every tensor is bounded by a `Clip`, so scales follow from the file with no calibration, and no
//! sum can overflow. The arithmetic is exact, so every CPU gives the same output, bit for bit.
//! Nothing here knows what the networks are for.

mod graph;
mod kernels;
mod onnx;
mod quantise;
mod runner;
#[cfg(test)]
mod tests;

pub(crate) use runner::Runner;

/// The largest ONNX file that is accepted, in bytes.
pub(crate) const MAX_FILE_BYTES: usize = 8 << 20;

/// Why a network cannot be loaded or run.
#[derive(Debug, thiserror::Error)]
pub(crate) enum NetworkError {
    #[error("it is not an ONNX file, or it is damaged ({0}); export or copy it again")]
    Damaged(String),
    #[error("{0}, which is not supported; export it with the trainer, or see docs/inference.md")]
    Unsupported(String),
    #[error("it has more than {limit} {what}; use a smaller network")]
    TooLarge { what: &'static str, limit: usize },
    #[error("the network cannot take a picture of {width}x{height} pixels")]
    BadSize { height: usize, width: usize },
}

/// A loaded network. It never changes, so threads can share it; each needs a [`Runner`].
pub(crate) struct Network {
    input_channels: usize,
    /// Layer `n` makes tensor `n + 1`; tensor 0 is the input.
    layers: Vec<quantise::Layer>,
    /// Every layer's parameters, in the order of their use.
    parameters: Vec<kernels::Line>,
    output: quantise::Output,
    metadata: Vec<(String, String)>,
}

impl Network {
    /// Loads the bytes of an ONNX file.
    pub fn from_onnx(bytes: &[u8]) -> Result<Self, NetworkError> {
        quantise::network(graph::read(bytes)?)
    }

    /// The value of `key` in the file's `metadata_props`.
    pub fn metadata(&self, key: &str) -> Option<&str> {
        self.metadata.iter().find(|(name, _)| name == key).map(|(_, value)| value.as_str())
    }

    pub fn input_channels(&self) -> usize {
        self.input_channels
    }

    pub fn output_channels(&self) -> usize {
        self.output.scales.len()
    }
}

/// Loads and runs arbitrary bytes.
#[cfg(any(test, fuzzing))]
pub(crate) fn fuzz(data: &[u8]) {
    let runner = Network::from_onnx(data).and_then(|network| Runner::new(network.into(), 16, 16));
    if let Ok(mut runner) = runner {
        runner.input_mut().fill(4.0);
        assert!(runner.run().iter().all(|value| value.is_finite()));
    }
}
