//! Turns float convolutions into integer layers, laid out as the kernels read them.
//!
//! Every scale is a power of two, so rescaling a sum is one shift. A tensor's scale is the largest
//! that keeps its `Clip` within [`WORD_LIMIT`]. Each output channel's weights get the largest scale at
//! which no input within those bounds can overflow the 32-bit sum.

use std::collections::HashMap;

use super::error::NetworkError::{self, Damaged, Unsupported};
use super::graph::{Convolution, Graph, Shape, within};
use super::kernels::{BLOCK, Line, depthwise_taps, lane};

/// Half the range of a word, so that a result which saturates before its residual is added would have
/// been clipped anyway.
const WORD_LIMIT: f64 = 16384.0;

/// Tensors within -16..16 all get this scale, so that any of them can be added to any other. A finer one
/// would only take bits from the weights.
const MAX_FRACTION_BITS: i32 = 10;

/// Inputs are clamped to this, and stored with 12 bits after the point.
pub const INPUT: Range = Range { min: -16384, max: 16384, fraction_bits: 12 };

/// Bounds the memory that a file can claim by using one initializer many times.
const MAX_WEIGHTS: usize = 4 << 20;

/// The words that a tensor can hold. A word `w` stands for `w / 2^fraction_bits`.
#[derive(Clone, Copy, Debug)]
pub struct Range {
    pub min: i16,
    pub max: i16,
    pub fraction_bits: i32,
}

pub struct Layer {
    pub shape: Shape,
    pub source: usize,
    pub residual: Option<usize>,
    pub range: Range,
    /// Where its parameters start. Each block of channels has a line of biases, a line of shifts, and
    /// a line for each pair of weights.
    pub first_line: usize,
}

/// How the last layer's sums become floats.
pub struct Output {
    pub scales: Vec<f32>,
    pub clip: (f32, f32),
}

/// A loaded network. It never changes, so threads can share it; each needs a [`Runner`].
pub struct Network {
    pub(super) input_channels: usize,
    /// Layer `n` makes tensor `n + 1`; tensor 0 is the input.
    pub(super) layers: Vec<Layer>,
    /// Every layer's parameters, in the order of their use.
    pub(super) parameters: Vec<Line>,
    pub(super) output: Output,
    metadata: HashMap<String, String>,
}

impl Network {
    /// Loads the bytes of an ONNX file.
    pub fn from_onnx(bytes: &[u8]) -> Result<Self, NetworkError> {
        Self::new(Graph::read(bytes)?)
    }

    pub(crate) fn new(graph: Graph) -> Result<Self, NetworkError> {
        let Graph { convolutions, metadata } = graph;
        let (Some(first), Some(last)) = (convolutions.first(), convolutions.last()) else {
            return Err(Unsupported("it has no Conv".into()));
        };
        if last.residual.is_some() {
            return Err(Unsupported("its output comes from an Add".into()));
        }
        within(convolutions.iter().map(|conv| conv.weights.values.len()).sum(), MAX_WEIGHTS, "weights")?;

        let input_channels = first.shape.inputs;
        let output = Output { scales: Vec::new(), clip: last.clip.unwrap_or((f32::MIN, f32::MAX)) };
        let mut network =
            Network { input_channels, layers: Vec::new(), parameters: Vec::new(), output, metadata };
        for (index, conv) in convolutions.iter().enumerate() {
            network.push_layer(conv, index + 1 == convolutions.len())?;
        }
        Ok(network)
    }

    /// The value of `key` in the file's `metadata_props`.
    pub fn metadata(&self, key: &str) -> Option<&str> {
        self.metadata.get(key).map(String::as_str)
    }

    pub fn input_channels(&self) -> usize {
        self.input_channels
    }

    pub fn output_channels(&self) -> usize {
        self.output.scales.len()
    }

    /// The channel count and range of a tensor.
    fn tensor(&self, tensor: usize) -> (usize, Range) {
        let maker = tensor.checked_sub(1).map(|layer| &self.layers[layer]);
        maker.map_or((self.input_channels, INPUT), |layer| (layer.shape.outputs, layer.range))
    }

    fn push_layer(&mut self, conv: &Convolution, is_last: bool) -> Result<(), NetworkError> {
        let Convolution { name, shape, source, residual, .. } = conv;
        let unsupported = |what: &str| Unsupported(format!("the Conv that makes {name:?} has {what}"));
        let (channels, input) = self.tensor(*source);
        let added = residual.map(|tensor| self.tensor(tensor));
        if channels != shape.inputs || added.is_some_and(|(channels, _)| channels != shape.outputs) {
            return Err(Damaged(format!("the channels of {name:?} do not match its inputs")));
        }
        if !shape.outputs.is_multiple_of(BLOCK) && (shape.depthwise || !is_last) {
            return Err(unsupported("a channel count that is not a multiple of 16"));
        }
        let range = match conv.clip {
            Some(clip) if !is_last => Range::of(clip, added.map(|(_, range)| range.fraction_bits)),
            _ => Some(INPUT),
        };
        let range = range.ok_or_else(|| unsupported("a Clip that is too wide"))?;

        let first_line = self.parameters.len();
        let depth = if *source == 0 { shape.inputs } else { BLOCK };
        if shape.depthwise && depth != BLOCK {
            return Err(unsupported("groups, and reads the input"));
        }
        let block_lines = 2 + shape.pairs(depth);
        self.parameters.resize(first_line + shape.outputs.div_ceil(BLOCK) * block_lines, Line::default());
        for (channel, weights) in
            conv.weights.values.chunks(conv.weights.values.len() / shape.outputs).enumerate()
        {
            let bias = conv.bias.as_ref().map_or(0.0, |bias| bias.values[channel]);
            let fixed = Channel::fit(&in_reading_order(shape, depth, weights), bias, input, range, is_last);
            let fixed = fixed.ok_or_else(|| unsupported("weights too large for 16 bits"))?;
            if is_last {
                self.output.scales.push(0.5f32.powi(fixed.shift + range.fraction_bits));
            }
            let pairs = fixed.weights.chunks(2).map(|pair| (pair[1] << 16) | (pair[0] & 0xFFFF));
            let lines = &mut self.parameters[first_line + channel / BLOCK * block_lines..];
            for (line, value) in lines.iter_mut().zip([fixed.bias, fixed.shift].into_iter().chain(pairs)) {
                line.0[lane(channel % BLOCK)] = value;
            }
        }
        self.layers.push(Layer { shape: *shape, source: *source, residual: *residual, range, first_line });
        Ok(())
    }
}

impl Range {
    /// The finest range for a `Clip`. A residual is added as it is, and so dictates the scale.
    fn of((min, max): (f32, f32), residual_bits: Option<i32>) -> Option<Self> {
        let scaled = |value: f32, bits: i32| (f64::from(value) * 2f64.powi(bits)).round();
        let fits = |&bits: &i32| scaled(min.abs().max(max.abs()), bits) <= WORD_LIMIT;
        let fraction_bits =
            residual_bits.or_else(|| (0..=MAX_FRACTION_BITS).rev().find(fits)).filter(fits)?;
        Some(Self {
            min: scaled(min, fraction_bits) as i16,
            max: scaled(max, fraction_bits) as i16,
            fraction_bits,
        })
    }
}

impl Shape {
    /// How many pairs of weights an output channel has, if the source's planes have `depth` channels.
    pub fn pairs(&self, depth: usize) -> usize {
        if self.depthwise {
            (self.kernel * self.kernel).div_ceil(2)
        } else {
            self.inputs / depth * self.kernel * (self.kernel * depth).div_ceil(2)
        }
    }
}

/// One channel's weights as the kernels meet them, with zeros that complete the pairs.
fn in_reading_order(shape: &Shape, depth: usize, weights: &[f32]) -> Vec<f32> {
    let kernel = shape.kernel;
    let weight = |input: usize, row: usize, column: usize| {
        if column < kernel { weights[(input * kernel + row) * kernel + column] } else { 0.0 }
    };
    if shape.depthwise {
        let taps = (0..shape.pairs(depth)).flat_map(|pair| depthwise_taps(kernel, pair));
        return taps.map(|(row, column)| weight(0, row, column)).collect();
    }
    let mut ordered = Vec::new();
    for first_input in (0..shape.inputs).step_by(depth) {
        for row in 0..kernel {
            let run = 0..(kernel * depth).next_multiple_of(2);
            ordered.extend(run.map(|word| weight(first_input + word % depth, row, word / depth)));
        }
    }
    ordered
}

/// An output channel in fixed point: its word is `(bias + weights . inputs) >> shift`.
struct Channel {
    weights: Vec<i32>,
    bias: i32,
    shift: i32,
}

impl Channel {
    /// The most precise form that cannot overflow. The last layer's sums are never shifted, so they get
    /// no rounding term and their shift may be negative.
    fn fit(weights: &[f32], bias: f32, input: Range, output: Range, is_last: bool) -> Option<Self> {
        // Padding reads as zero whatever the range.
        let low = f64::from(input.min.min(0));
        let high = f64::from(input.max.max(0));
        let largest = f64::from(weights.iter().fold(0.0f32, |largest, weight| largest.max(weight.abs())));
        (if is_last { -16 } else { 0 }..=30).rev().find_map(|shift| {
            let scale = 2f64.powi(shift + output.fraction_bits - input.fraction_bits);
            if largest * scale > f64::from(i16::MAX) {
                return None;
            }
            let words = weights.iter().map(|&weight| (f64::from(weight) * scale).round());
            let rounding = if is_last { 0.0 } else { 2f64.powi(shift - 1).floor() };
            let bias = (f64::from(bias) * 2f64.powi(shift + output.fraction_bits)).round() + rounding;
            let (least, most) = words.clone().fold((bias, bias), |(least, most), word| {
                (least + (word * low).min(word * high), most + (word * low).max(word * high))
            });
            let fits = least >= f64::from(i32::MIN) && most <= f64::from(i32::MAX);
            fits.then(|| Self { weights: words.map(|word| word as i32).collect(), bias: bias as i32, shift })
        })
    }
}
