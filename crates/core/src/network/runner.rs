//! Plans a network's memory for one input size, and runs it without allocating.

use std::sync::Arc;

use ndarray::{Array3, ArrayView3};

use super::error::NetworkError;
use super::kernels::{BLOCK, Grid, Job, Kernels, Line, SLACK, Target, Words, lane};
use super::quantise::{INPUT, Network};

/// Bounds the memory that all tensors would take together.
const MAX_VALUES: usize = 1 << 27;

/// Where a tensor lives.
#[derive(Clone, Copy)]
struct Tensor {
    grid: Grid,
    buffer: usize,
}

/// A network with the memory to run it at one input size.
pub struct Runner {
    network: Arc<Network>,
    kernels: Kernels,
    /// For each tensor. Tensors take turns in a few buffers, which therefore stay in the cache.
    tensors: Vec<Tensor>,
    buffers: Vec<Words>,
    input: Vec<f32>,
    sums: Vec<Line>,
    output: Array3<f32>,
    next_to_warm: usize,
}

impl Runner {
    /// Prepares `network` for inputs of this size, with the fastest kernels that this CPU has.
    pub fn new(network: Arc<Network>, height: usize, width: usize) -> Result<Self, NetworkError> {
        Self::with_kernels(network, height, width, Kernels::fastest())
    }

    pub(super) fn with_kernels(
        network: Arc<Network>,
        height: usize,
        width: usize,
        kernels: Kernels,
    ) -> Result<Self, NetworkError> {
        let grids = grids(&network, height, width).ok_or(NetworkError::BadSize { height, width })?;
        let last = grids[network.layers.len()];
        let (tensors, lengths) = share_buffers(&network, &grids[..network.layers.len()]);
        let last_place = Tensor { grid: last, buffer: usize::MAX };
        Ok(Self {
            kernels,
            tensors: tensors.into_iter().chain([last_place]).collect(),
            buffers: lengths.into_iter().map(Words::zeroed).collect(),
            input: vec![0.0; height * width * network.input_channels],
            sums: vec![Line::default(); last.len() / BLOCK],
            output: Array3::zeros((last.height, last.width, network.output_channels())),
            next_to_warm: 0,
            network,
        })
    }

    /// The next input, by row, column and channel. Values are clamped to -4..4. A run leaves it as it is.
    pub fn input_mut(&mut self) -> &mut [f32] {
        &mut self.input
    }

    /// Runs the network. The output is by row, column and channel.
    pub fn run(&mut self) -> ArrayView3<'_, f32> {
        (0..self.network.layers.len()).for_each(|index| self.run_layer(index));
        self.next_to_warm = 0;
        self.scale_output();
        self.output.view()
    }

    /// Runs one layer to no purpose, and the next at the next call. It changes no later result.
    pub fn warm_up(&mut self) {
        self.run_layer(self.next_to_warm);
        self.next_to_warm = (self.next_to_warm + 1) % self.network.layers.len();
    }

    fn run_layer(&mut self, index: usize) {
        if index == 0 {
            self.quantise_input();
        }
        let layer = &self.network.layers[index];
        let place = self.tensors[index + 1];
        let mut taken = self.buffers.get_mut(place.buffer).map(std::mem::take);
        let tensor = |tensor: usize| {
            let place = self.tensors[tensor];
            (&self.buffers[place.buffer][..], place.grid)
        };
        let target = match &mut taken {
            Some(words) => {
                place.grid.clear_border(words);
                Target::Words(words)
            }
            None => Target::Sums(&mut self.sums),
        };
        let job = Job {
            shape: layer.shape,
            parameters: &self.network.parameters[layer.first_line..],
            source: tensor(layer.source),
            residual: layer.residual.map(tensor),
            clip: (layer.range.min, layer.range.max),
            grid: place.grid,
        };
        self.kernels.convolve(&job, target);
        if let Some(words) = taken {
            self.buffers[place.buffer] = words;
        }
    }

    fn quantise_input(&mut self) {
        /// Adding this leaves the nearest integer in a float's low bits, which vectorises; `as` does not.
        const ROUNDER: f32 = (3 << 22) as f32;
        const SCALE: f32 = (1 << INPUT.fraction_bits) as f32;
        let Tensor { grid, buffer } = self.tensors[0];
        let words = &mut self.buffers[buffer];
        grid.clear_border(words);
        for (y, row) in self.input.chunks_exact(grid.width * grid.depth).enumerate() {
            for (word, value) in words[grid.at(y, 0)..].iter_mut().zip(row) {
                let scaled = (value * SCALE).max(INPUT.min.into()).min(INPUT.max.into());
                *word = (scaled + ROUNDER).to_bits() as i16;
            }
        }
    }

    fn scale_output(&mut self) {
        let scales = &self.network.output.scales;
        let (min, max) = self.network.output.clip;
        let pixels = self.output.as_slice_mut().unwrap_or_default().chunks_exact_mut(scales.len());
        let plane = self.sums.len() / scales.len().div_ceil(BLOCK);
        for (index, pixel) in pixels.enumerate() {
            for (channel, (value, scale)) in pixel.iter_mut().zip(scales).enumerate() {
                let sum = self.sums[channel / BLOCK * plane + index].0[lane(channel % BLOCK)];
                *value = (sum as f32 * scale).clamp(min, max);
            }
        }
    }
}

/// Every tensor's size, with as wide a border as its readers pad. `None` if the sizes do not work out.
fn grids(network: &Network, height: usize, width: usize) -> Option<Vec<Grid>> {
    let values = height.checked_mul(width)?.checked_mul(network.input_channels)?;
    if !(1..=MAX_VALUES).contains(&values) {
        return None;
    }
    let mut grids = vec![Grid { planes: 1, height, width, depth: network.input_channels, border: 0 }];
    for layer in &network.layers {
        let shape = layer.shape;
        let source = &mut grids[layer.source];
        source.border = source.border.max(shape.pad);
        let side = |side: usize| Some((side + 2 * shape.pad).checked_sub(shape.kernel)? / shape.stride + 1);
        let height = side(source.height)?;
        let width = side(source.width)?;
        if layer.residual.is_some_and(|added| (grids[added].height, grids[added].width) != (height, width)) {
            return None;
        }
        grids.push(Grid { planes: shape.outputs.div_ceil(BLOCK), height, width, depth: BLOCK, border: 0 });
    }
    let total = grids.iter().fold(0usize, |total, grid| total.saturating_add(grid.len()));
    (total <= MAX_VALUES).then_some(grids)
}

/// Gives each tensor the first buffer that holds nothing still needed. Also returns the buffers' lengths.
fn share_buffers(network: &Network, grids: &[Grid]) -> (Vec<Tensor>, Vec<usize>) {
    let mut tensors: Vec<Tensor> = Vec::new();
    let mut lengths = Vec::new();
    for (tensor, &grid) in grids.iter().enumerate() {
        let layers_to_come = &network.layers[tensor.saturating_sub(1)..];
        let needed = layers_to_come.iter().flat_map(|layer| [Some(layer.source), layer.residual]).flatten();
        let busy: Vec<usize> = needed.filter_map(|needed| Some(tensors.get(needed)?.buffer)).collect();
        let buffer = (0..lengths.len()).find(|buffer| !busy.contains(buffer)).unwrap_or(lengths.len());
        lengths.resize(lengths.len().max(buffer + 1), 0);
        lengths[buffer] = lengths[buffer].max(grid.len() + SLACK);
        tensors.push(Tensor { grid, buffer });
    }
    (tensors, lengths)
}
