//! Checks an ONNX graph and folds it into a list of convolutions, each with its `Add` and `Clip`.

use std::collections::HashMap;
use std::rc::Rc;

use prost::Message;

use super::error::MAX_FILE_BYTES;
use super::error::NetworkError::{self, Damaged, TooLarge, Unsupported};
use super::onnx;

const MAX_NODES: usize = 1024;
const MAX_NODE_BYTES: usize = 64 << 10;
const MAX_CHANNELS: usize = 4096;
const MAX_KERNEL: usize = 7;

/// The geometry of a convolution with a square kernel.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub inputs: usize,
    pub outputs: usize,
    pub kernel: usize,
    pub stride: usize,
    pub pad: usize,
    pub depthwise: bool,
}

/// A `Conv`, then perhaps an `Add`, then a `Clip` (which only the last may lack).
#[derive(Clone)]
pub struct Convolution {
    /// The name of the `Conv` node's output, for messages.
    pub name: String,
    pub shape: Shape,
    /// The tensor that it reads: 0 is the input, and convolution `n` makes tensor `n + 1`.
    pub source: usize,
    /// The tensor that is added to the result.
    pub residual: Option<usize>,
    pub clip: Option<(f32, f32)>,
    /// By output, input, row, column.
    pub weights: Rc<Constant>,
    pub bias: Option<Rc<Constant>>,
}

pub struct Graph {
    /// The last one makes the output.
    pub convolutions: Vec<Convolution>,
    pub metadata: HashMap<String, String>,
}

impl Graph {
    pub fn read(bytes: &[u8]) -> Result<Self, NetworkError> {
        read(bytes)
    }

    /// The value of `key` in the file's `metadata_props`.
    pub fn metadata(&self, key: &str) -> Option<&str> {
        self.metadata.get(key).map(String::as_str)
    }

    /// Those of its input and of its output.
    pub fn channels(&self) -> [usize; 2] {
        let first = self.convolutions.first();
        let last = self.convolutions.last();
        [first.map_or(0, |conv| conv.shape.inputs), last.map_or(0, |conv| conv.shape.outputs)]
    }

    /// The same network with other channels. Each new input takes the weights of the old one that it names, or has
    /// no effect, and each new output is the old one that it names, or 0. `None` if an end is depthwise or added to.
    pub fn rewired(mut self, inputs: &[Option<usize>], outputs: &[Option<usize>]) -> Option<Self> {
        let [old_inputs, _] = self.channels();
        for conv in self.convolutions.iter_mut().filter(|conv| conv.source == 0) {
            (conv.shape.inputs == old_inputs).then_some(())?;
            conv.select(inputs, &Vec::from_iter((0..conv.shape.outputs).map(Some)))?;
        }
        let last = self.convolutions.last_mut()?;
        last.select(&Vec::from_iter((0..last.shape.inputs).map(Some)), outputs)?;
        Some(self)
    }
}

impl Convolution {
    fn select(&mut self, inputs: &[Option<usize>], outputs: &[Option<usize>]) -> Option<()> {
        let Shape { inputs: old_inputs, kernel, depthwise, .. } = self.shape;
        (!depthwise).then_some(())?;
        let taps = kernel * kernel;
        let old = &self.weights.values;
        let kernels = outputs
            .iter()
            .flat_map(|output| inputs.iter().map(move |input| Some((*output)? * old_inputs + (*input)?)));
        let values = kernels
            .flat_map(|at| (0..taps).map(move |tap| at.map_or(0.0, |at| old[at * taps + tap])))
            .collect();
        self.weights = Rc::new(Constant { dims: vec![outputs.len(), inputs.len(), kernel, kernel], values });
        self.bias = self.bias.take().map(|bias| {
            Rc::new(Constant {
                dims: vec![outputs.len()],
                values: outputs.iter().map(|output| output.map_or(0.0, |at| bias.values[at])).collect(),
            })
        });
        self.shape.inputs = inputs.len();
        self.shape.outputs = outputs.len();
        Some(())
    }
}

pub struct Constant {
    dims: Vec<usize>,
    pub values: Vec<f32>,
}

/// What a name in the graph stands for.
#[derive(Clone)]
enum Value {
    Constant(Rc<Constant>),
    Tensor(usize),
    /// A convolution that still waits for its `Clip`.
    Unbounded(Convolution),
}

fn read(bytes: &[u8]) -> Result<Graph, NetworkError> {
    within(bytes.len(), MAX_FILE_BYTES, "bytes")?;
    let model: onnx::Model = decode(bytes)?;
    let graph = model.graph.ok_or_else(|| Damaged("it holds no graph".into()))?;
    within(graph.nodes.len(), MAX_NODES, "nodes")?;
    within(graph.initializers.len(), 2 * MAX_NODES, "initializers")?;

    let mut folder = Folder::default();
    for bytes in &graph.initializers {
        let tensor: onnx::Tensor = decode(bytes)?;
        folder.values.insert(tensor.name.clone(), constant(&tensor)?);
    }
    // Older exporters list the initializers among the inputs.
    let inputs: Vec<_> =
        graph.inputs.iter().filter(|input| !folder.values.contains_key(&input.name)).collect();
    let ([input], [output]) = (&inputs[..], &graph.outputs[..]) else {
        return Err(Unsupported(format!(
            "it has {} inputs and {} outputs",
            inputs.len(),
            graph.outputs.len()
        )));
    };
    folder.values.insert(input.name.clone(), Value::Tensor(0));
    for bytes in &graph.nodes {
        within(bytes.len(), MAX_NODE_BYTES, "bytes in one node")?;
        folder.add_node(&decode(bytes)?)?;
    }

    match folder.value(&output.name)?.clone() {
        Value::Unbounded(last) => folder.convolutions.push(last),
        Value::Tensor(tensor @ 1..) => folder.convolutions.truncate(tensor),
        _ => return Err(Unsupported("its output does not come from a Conv".into())),
    }
    let metadata = model.metadata_props.into_iter().map(|property| (property.key, property.value)).collect();
    Ok(Graph { convolutions: folder.convolutions, metadata })
}

pub fn within(count: usize, limit: usize, what: &'static str) -> Result<(), NetworkError> {
    if count <= limit { Ok(()) } else { Err(TooLarge { what, limit }) }
}

fn decode<M: Message + Default>(bytes: &[u8]) -> Result<M, NetworkError> {
    M::decode(bytes).map_err(|error| Damaged(error.to_string()))
}

fn constant(tensor: &onnx::Tensor) -> Result<Value, NetworkError> {
    let name = &tensor.name;
    if tensor.data_location != 0 {
        return Err(Unsupported(format!("the values of {name:?} are in a separate file")));
    }
    if tensor.data_type != onnx::FLOAT {
        return Err(Unsupported(format!("{name:?} is of a type other than float32")));
    }
    let raw = tensor.raw_data.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes));
    let values: Vec<f32> = raw.chain(tensor.float_data.iter().copied()).collect();
    let dims: Vec<usize> =
        tensor.dims.iter().map(|&dim| usize::try_from(dim).unwrap_or(usize::MAX)).collect();
    if dims.iter().try_fold(1usize, |count, &dim| count.checked_mul(dim)) != Some(values.len()) {
        return Err(Damaged(format!("{name:?} has the wrong number of values")));
    }
    if !values.iter().all(|value| value.is_finite()) {
        return Err(Damaged(format!("{name:?} holds a value that is not a finite number")));
    }
    Ok(Value::Constant(Rc::new(Constant { dims, values })))
}

#[derive(Default)]
struct Folder {
    values: HashMap<String, Value>,
    convolutions: Vec<Convolution>,
}

impl Folder {
    fn value(&self, name: &str) -> Result<&Value, NetworkError> {
        self.values.get(name).ok_or_else(|| Damaged(format!("nothing makes {name:?}")))
    }

    fn add_node(&mut self, node: &onnx::Node) -> Result<(), NetworkError> {
        let operator = node.operator.as_str();
        let known = ["Conv", "Clip", "Add", "Constant", "Identity"].contains(&operator);
        if !known || !["", "ai.onnx"].contains(&node.domain.as_str()) {
            return Err(Unsupported(format!("it uses the operator {operator:?}")));
        }
        let [name] = &node.outputs[..] else {
            return Err(Damaged(format!("a {operator} node has {} outputs", node.outputs.len())));
        };
        let given = node.inputs.iter().take_while(|input| !input.is_empty());
        let inputs = given.map(|input| self.value(input).cloned()).collect::<Result<Vec<_>, _>>()?;

        use Value::{Constant, Tensor, Unbounded};
        let value = match (operator, &inputs[..]) {
            ("Conv", [Tensor(source), Constant(weights)]) => Unbounded(conv(node, *source, weights, None)?),
            ("Conv", [Tensor(source), Constant(weights), Constant(bias)]) => {
                Unbounded(conv(node, *source, weights, Some(bias))?)
            }
            ("Add", [Unbounded(conv), Tensor(other)] | [Tensor(other), Unbounded(conv)])
                if conv.residual.is_none() =>
            {
                Unbounded(Convolution { residual: Some(*other), ..conv.clone() })
            }
            ("Clip", [Unbounded(conv), Constant(min), Constant(max)]) => {
                let clip = match (&min.values[..], &max.values[..]) {
                    (&[min], &[max]) if min < max => Some((min, max)),
                    _ => return Err(Damaged(format!("the bounds of {name:?} are not a range"))),
                };
                self.convolutions.push(Convolution { clip, ..conv.clone() });
                Tensor(self.convolutions.len())
            }
            ("Identity", [value]) => value.clone(),
            ("Constant", []) => {
                match node.attributes.iter().find_map(|attribute| attribute.tensor.as_ref()) {
                    Some(tensor) => constant(tensor)?,
                    None => return Err(Unsupported(format!("the constant {name:?} is not a tensor"))),
                }
            }
            _ => {
                return Err(Unsupported(format!(
                    "the {operator} that makes {name:?} is outside the pattern Conv, optional Add, Clip"
                )));
            }
        };
        self.values.insert(name.clone(), value);
        Ok(())
    }
}

fn conv(
    node: &onnx::Node,
    source: usize,
    weights: &Rc<Constant>,
    bias: Option<&Rc<Constant>>,
) -> Result<Convolution, NetworkError> {
    let name = node.outputs.concat();
    let unsupported = |what: &str| Unsupported(format!("the Conv that makes {name:?} has {what}"));
    let attribute = |name: &str| node.attributes.iter().find(|attribute| attribute.name == name);
    // The one value that an attribute has for every axis and side.
    let uniform = |name: &str, default: i64| {
        let values = attribute(name).map_or(&[][..], |attribute| &attribute.integers);
        let first = values.first().copied().unwrap_or(default);
        usize::try_from(first).ok().filter(|_| values.iter().all(|&value| value == first))
    };

    let (outputs, per_group, kernel) = match weights.dims[..] {
        [outputs @ (1..), inputs @ (1..), rows @ 1..=MAX_KERNEL, columns] if rows == columns => {
            (outputs, inputs, rows)
        }
        _ => return Err(unsupported("a kernel that is not a square of up to 7x7")),
    };
    within(outputs.max(per_group), MAX_CHANNELS, "channels in one tensor")?;
    if bias.is_some_and(|bias| bias.values.len() != outputs) {
        return Err(Damaged(format!("the bias of {name:?} has the wrong length")));
    }
    let depthwise = match attribute("group").and_then(|group| group.integer).unwrap_or(1) {
        1 => false,
        groups if groups == outputs as i64 && per_group == 1 => true,
        _ => return Err(unsupported("groups, without being depthwise")),
    };
    if uniform("dilations", 1) != Some(1) {
        return Err(unsupported("dilation"));
    }
    if attribute("auto_pad").and_then(|mode| mode.text.as_ref()).is_some_and(|mode| mode != b"NOTSET") {
        return Err(unsupported("automatic padding"));
    }
    let stride = uniform("strides", 1).filter(|stride| (1..=MAX_KERNEL).contains(stride));
    let stride = stride.ok_or_else(|| unsupported("an uneven or very long stride"))?;
    let pad = uniform("pads", 0).filter(|&pad| pad <= kernel / 2);
    let pad = pad.ok_or_else(|| unsupported("uneven padding, or more than half its kernel"))?;

    let inputs = if depthwise { outputs } else { per_group };
    let shape = Shape { inputs, outputs, kernel, stride, pad, depthwise };
    let weights = weights.clone();
    let bias = bias.cloned();
    Ok(Convolution { name, shape, source, residual: None, clip: None, weights, bias })
}
