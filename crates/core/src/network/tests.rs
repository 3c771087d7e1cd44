//! Tests of loading and running networks. The reference is a plain convolution in floats; the trainer's tests
//! hold the shipped networks against PyTorch.

use std::sync::Arc;

use fastrand::Rng;
use ndarray::{Array3, ArrayView3};
use prost::Message;

use super::kernels::Kernels;
use super::{Graph, MAX_FILE_BYTES, Network, Runner, fuzz, onnx};

const RELU6: Option<(f32, f32)> = Some((0.0, 6.0));
const LINEAR: Option<(f32, f32)> = Some((-16.0, 16.0));

/// Builds a chain of random convolutions.
struct Builder {
    random: Rng,
    nodes: Vec<onnx::Node>,
    initializers: Vec<onnx::Tensor>,
    /// The end of the chain.
    name: String,
    channels: usize,
}

impl Builder {
    fn new(seed: u64, channels: usize) -> Self {
        Self {
            random: Rng::with_seed(seed),
            nodes: Vec::new(),
            initializers: Vec::new(),
            name: "in".into(),
            channels,
        }
    }

    fn constant(&mut self, dims: &[usize], mut value: impl FnMut(&mut Rng) -> f32) -> String {
        let name = format!("constant{}", self.initializers.len());
        let raw_data =
            (0..dims.iter().product()).flat_map(|_| value(&mut self.random).to_le_bytes()).collect();
        let dims = dims.iter().map(|&dim| dim as i64).collect();
        let tensor =
            onnx::Tensor { name: name.clone(), dims, data_type: onnx::FLOAT, raw_data, ..Default::default() };
        self.initializers.push(tensor);
        name
    }

    fn node(&mut self, operator: &str, others: &[String], attributes: Vec<onnx::Attribute>) -> &mut Self {
        let input = std::mem::replace(&mut self.name, format!("node{}", self.nodes.len()));
        let inputs = [&[input], others].concat();
        let outputs = vec![self.name.clone()];
        self.nodes.push(onnx::Node {
            operator: operator.into(),
            inputs,
            outputs,
            attributes,
            domain: String::new(),
        });
        self
    }

    /// No `outputs` means depthwise.
    fn conv(&mut self, outputs: Option<usize>, kernel: usize, stride: usize) -> &mut Self {
        let (inputs, groups) = if outputs.is_some() { (self.channels, 1) } else { (1, self.channels) };
        self.channels = outputs.unwrap_or(self.channels);
        let spread = (20.0 / (inputs * kernel * kernel) as f32).sqrt();
        let weights =
            self.constant(&[self.channels, inputs, kernel, kernel], |random| spread * (random.f32() - 0.5));
        let bias = self.constant(&[self.channels], |random| random.f32() - 0.5);
        let list = |name: &str, value: usize, count| onnx::Attribute {
            name: name.into(),
            integers: vec![value as i64; count],
            ..Default::default()
        };
        let group = onnx::Attribute { integer: Some(groups as i64), ..list("group", 0, 0) };
        let pad = if kernel % 2 == 1 { kernel / 2 } else { 0 };
        let attributes =
            vec![list("kernel_shape", kernel, 2), list("strides", stride, 2), list("pads", pad, 4), group];
        self.node("Conv", &[weights, bias], attributes)
    }

    fn clip(&mut self, range: Option<(f32, f32)>) -> &mut Self {
        let Some((min, max)) = range else { return self };
        let bounds = [min, max].map(|bound| self.constant(&[], |_| bound));
        self.node("Clip", &bounds, Vec::new())
    }

    fn inverted_residual(
        &mut self,
        middle: usize,
        outputs: usize,
        kernel: usize,
        stride: usize,
    ) -> &mut Self {
        let skip = (stride == 1 && outputs == self.channels).then(|| self.name.clone());
        self.conv(Some(middle), 1, 1).clip(RELU6).conv(None, kernel, stride).clip(RELU6).conv(
            Some(outputs),
            1,
            1,
        );
        if let Some(skip) = skip {
            self.node("Add", &[skip], Vec::new());
        }
        self.clip(LINEAR)
    }

    fn bytes(&self) -> Vec<u8> {
        const OPSET_13: [u8; 4] = [0x42, 2, 0x10, 13];
        let graph = onnx::Graph {
            nodes: self.nodes.iter().map(Message::encode_to_vec).collect(),
            initializers: self.initializers.iter().map(Message::encode_to_vec).collect(),
            inputs: vec![onnx::Value { name: "in".into() }],
            outputs: vec![onnx::Value { name: self.name.clone() }],
        };
        let metadata_props = vec![onnx::Property { key: "version".into(), value: "1".into() }];
        [&onnx::Model { ir_version: 7, graph: Some(graph), metadata_props }.encode_to_vec()[..], &OPSET_13]
            .concat()
    }

    fn error(&self) -> String {
        Network::from_onnx(&self.bytes()).err().unwrap().to_string()
    }
}

fn small() -> Builder {
    let mut builder = Builder::new(1, 1);
    builder.conv(Some(16), 3, 2).clip(LINEAR).inverted_residual(16, 16, 3, 1).conv(Some(3), 1, 1);
    builder
}

/// Runs a graph by the definition of its operators, on rows, columns and channels.
fn in_floats(graph: &Graph, input: ArrayView3<'_, f32>) -> Array3<f32> {
    let mut tensors = vec![input.to_owned()];
    for conv in &graph.convolutions {
        let super::graph::Shape { inputs, outputs, kernel, stride, pad, depthwise } = conv.shape;
        let source = &tensors[conv.source];
        let side = |axis: usize| (source.shape()[axis] + 2 * pad - kernel) / stride + 1;
        let taps = if depthwise { 1 } else { inputs } * kernel * kernel;
        tensors.push(Array3::from_shape_fn((side(0), side(1), outputs), |(row, column, output)| {
            let products =
                conv.weights.values[output * taps..][..taps].iter().enumerate().map(|(tap, weight)| {
                    let y = (row * stride + tap / kernel % kernel).wrapping_sub(pad);
                    let x = (column * stride + tap % kernel).wrapping_sub(pad);
                    let channel = if depthwise { output } else { tap / (kernel * kernel) };
                    weight * source.get((y, x, channel)).unwrap_or(&0.0)
                });
            let bias = conv.bias.as_ref().map_or(0.0, |bias| bias.values[output]);
            let residual = conv.residual.map_or(0.0, |added| tensors[added][[row, column, output]]);
            let (min, max) = conv.clip.unwrap_or((f32::MIN, f32::MAX));
            (products.sum::<f32>() + bias + residual).clamp(min, max)
        }));
    }
    tensors.pop().unwrap()
}

/// Asserts that all kernel sets agree exactly, and with floats within `tolerance` of the largest output.
#[track_caller]
fn assert_matches_floats(bytes: &[u8], input: &[f32], height: usize, width: usize, tolerance: f32) {
    let network = Arc::new(Network::from_onnx(bytes).unwrap());
    let shape = (height, width, network.input_channels());
    let expected = in_floats(&Graph::read(bytes).unwrap(), ArrayView3::from_shape(shape, input).unwrap());

    let outputs = Kernels::available().into_iter().map(|kernels| {
        let mut runner = Runner::with_kernels(network.clone(), height, width, kernels).unwrap();
        // An earlier run must leave nothing behind in the shared buffers.
        runner.input_mut().fill(3.0);
        runner.run();
        runner.input_mut().copy_from_slice(input);
        runner.run().to_owned()
    });
    let outputs: Vec<_> = outputs.collect();
    assert!(outputs.iter().all(|output| output == outputs[0]));
    assert_eq!(outputs[0].dim(), expected.dim());
    let largest = |values: &Array3<f32>| values.fold(0.0f32, |largest, value| largest.max(value.abs()));
    let error = largest(&(&outputs[0] - &expected));
    let scale = largest(&expected);
    assert!(scale > 0.1 && error <= tolerance * scale, "off by {error} in outputs of up to {scale}");
}

fn noise(seed: u64, length: usize) -> Vec<f32> {
    let mut random = Rng::with_seed(seed);
    (0..length).map(|_| 8.0 * random.f32() - 4.0).collect()
}

#[test]
fn random_networks_match_floats_at_any_size() {
    for seed in 0..24 {
        let mut random = Rng::with_seed(seed);
        let channels = random.usize(1..=3);
        let height = random.usize(9..40);
        let width = random.usize(9..40);
        let mut builder = Builder::new(seed, channels);
        builder.conv(Some(16), 3, 2).clip(RELU6).conv(Some(32), 3, random.usize(1..=2));
        builder.clip(if random.bool() { RELU6 } else { LINEAR });
        for _ in 0..3 {
            let kernel = [3, 5, 3, 5, 7][random.usize(..5)];
            builder.inverted_residual(48, 16 * random.usize(2..=3), kernel, random.usize(2..=4) / 2);
        }
        builder.conv(Some(random.usize(1..40)), 1, 1).clip(LINEAR.filter(|_| random.bool()));
        assert_matches_floats(
            &builder.bytes(),
            &noise(seed, height * width * channels),
            height,
            width,
            0.005,
        );
    }
}

#[test]
fn the_built_in_networks_match_floats() {
    for (name, height, width) in [("reader", 64, 64), ("finder", 48, 72)] {
        let bytes =
            std::fs::read(format!("{}/../../models/{name}.onnx", env!("CARGO_MANIFEST_DIR"))).unwrap();
        let channels = Network::from_onnx(&bytes).unwrap().input_channels();
        for seed in 1..6 {
            // Waves with some noise are more like a picture than noise alone.
            let wave = |pixel: usize| {
                (((pixel / width).pow(2) / 16 + pixel % width) as f32 * 0.1 * seed as f32).sin()
            };
            let input = noise(seed, height * width * channels).into_iter().enumerate();
            let input: Vec<_> = input.map(|(index, noise)| wave(index / channels) + noise / 20.0).collect();
            assert_matches_floats(&bytes, &input, height, width, 0.01);
        }
    }
}

#[test]
fn rewiring_moves_channels_and_changes_no_bit() {
    let bytes = Builder::new(1, 2).conv(Some(16), 3, 2).clip(RELU6).conv(Some(3), 1, 1).bytes();
    let run = |network: Network, input: &[f32]| {
        let mut runner = Runner::new(network.into(), 8, 8).unwrap();
        runner.input_mut().copy_from_slice(input);
        runner.run().to_owned()
    };
    let wide = noise(1, 8 * 8 * 4);
    let narrow: Vec<_> = wide.chunks(4).flat_map(|pixel| [pixel[3], pixel[0]]).collect();
    let rewired =
        Graph::read(&bytes).unwrap().rewired(&[Some(1), None, None, Some(0)], &[2, 0, 2].map(Some)).unwrap();
    let expected = run(Network::from_onnx(&bytes).unwrap(), &narrow).select(ndarray::Axis(2), &[2, 0, 2]);
    assert_eq!(run(Network::new(rewired).unwrap(), &wide), expected);
}

#[test]
fn an_unpadded_depthwise_kernel_reduces_a_picture_to_a_pixel() {
    let mut builder = Builder::new(2, 1);
    builder.conv(Some(32), 3, 2).clip(RELU6).conv(None, 4, 1).clip(RELU6).conv(Some(16), 1, 1);
    assert_matches_floats(&builder.bytes(), &noise(2, 64), 8, 8, 0.002);
    let network = Arc::new(Network::from_onnx(&builder.bytes()).unwrap());
    for (height, width) in [(4, 8), (0, 8), (1 << 20, 1 << 20), (usize::MAX, 2)] {
        assert!(Runner::new(network.clone(), height, width).is_err());
    }
}

#[test]
fn the_largest_possible_sums_do_not_overflow() {
    for (weight, level) in [(0.9, 4.0), (-0.9, 4.0), (31.0, -4.0)] {
        let mut builder = Builder::new(0, 1);
        let widen = builder.constant(&[256, 1, 1, 1], |_| 100.0);
        let sum = builder.constant(&[1, 256, 3, 3], |_| weight);
        builder.node("Conv", &[widen], Vec::new()).clip(LINEAR).node("Conv", &[sum], Vec::new());
        let mut runner = Runner::new(Network::from_onnx(&builder.bytes()).unwrap().into(), 3, 3).unwrap();
        runner.input_mut().fill(level);
        let ratio = runner.run()[[0, 0, 0]] / (weight * 4.0 * level * 256.0 * 9.0);
        assert!((ratio - 1.0).abs() < 0.02, "{ratio}");
    }
}

#[test]
fn inputs_out_of_range_are_clamped() {
    let mut runner = Runner::new(Network::from_onnx(&small().bytes()).unwrap().into(), 8, 8).unwrap();
    let mut run = |level| {
        runner.input_mut().fill(level);
        runner.run().to_owned()
    };
    assert_eq!(run(f32::INFINITY), run(4.0));
    assert_eq!(run(-1e9), run(-4.0));
    assert_eq!(run(f32::NAN), run(-4.0));
}

#[test]
fn a_warm_up_of_any_length_changes_no_result() {
    let mut builder = Builder::new(4, 1);
    builder.conv(Some(32), 3, 2).clip(LINEAR).inverted_residual(48, 32, 3, 1);
    builder.conv(Some(5), 1, 1);
    let mut runner = Runner::new(Network::from_onnx(&builder.bytes()).unwrap().into(), 8, 8).unwrap();
    runner.input_mut().copy_from_slice(&noise(4, 64));
    let wanted = runner.run().to_owned();
    for calls in 1..12 {
        runner.input_mut().copy_from_slice(&noise(calls, 64));
        (0..calls).for_each(|_| runner.warm_up());
        runner.input_mut().copy_from_slice(&noise(4, 64));
        assert_eq!(runner.run(), wanted, "after {calls}");
    }
}

#[test]
fn metadata_and_channel_counts_are_exposed() {
    let network = Network::from_onnx(&small().bytes()).unwrap();
    assert_eq!((network.metadata("version"), network.metadata("other")), (Some("1"), None));
    assert_eq!((network.input_channels(), network.output_channels()), (1, 3));
}

#[test]
fn errors_name_what_is_unsupported() {
    assert!(small().node("Softmax", &[], Vec::new()).error().contains("the operator \"Softmax\""));
    assert!(small().conv(Some(16), 1, 1).error().contains("Conv, optional Add, Clip"));
    assert!(small().clip(RELU6).conv(Some(16), 1, 1).error().contains("multiple of 16"));
    let wide = Some((0.0, 1e9));
    assert!(
        Builder::new(0, 1).conv(Some(16), 1, 1).clip(wide).conv(Some(1), 1, 1).error().contains("too wide")
    );
    let mut diverged = small();
    diverged.initializers[0].raw_data[..4].copy_from_slice(&f32::NAN.to_le_bytes());
    assert!(diverged.error().contains("not a finite number"));
}

#[test]
fn foreign_truncated_and_huge_files_are_refused() {
    let error = |bytes: &[u8]| Network::from_onnx(bytes).err().unwrap().to_string();
    let whole = small().bytes();
    for bytes in [b"", &b"\x89PNG\r\n\x1a\n"[..], b"version https://git-lfs", &whole[..whole.len() / 2]] {
        assert!(error(bytes).contains("not an ONNX file"));
    }
    assert!(error(&vec![0; MAX_FILE_BYTES + 1]).contains("more than"));
}

#[test]
fn damaged_files_never_panic() {
    let whole = small().bytes();
    let mut random = Rng::with_seed(3);
    for _ in 0..3000 {
        let mut bytes = whole.clone();
        for _ in 0..random.usize(1..4) {
            // The nodes come first, and small values keep more of the file readable.
            let end = if random.bool() { 800 } else { bytes.len() };
            bytes[random.usize(..end)] = if random.bool() { random.u8(..8) } else { random.u8(..) };
        }
        fuzz(&bytes);
    }
}
