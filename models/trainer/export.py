"""Writes a network's weights, and its ONNX file with batch norms folded in and only Conv, Clip and Add."""

import hashlib
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper
from torch import Tensor, nn

from .networks import (
    ACTIVATION_LIMIT,
    BLOCK_LIMIT,
    FEATURES,
    FORECAST,
    MEMORY,
    PICTURE,
    Block,
    Forecaster,
    Layer,
    Network,
)
from .storing import save

# crates/core/src/models specifies the format.
_VERSION = 3


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def constant(self, value: Tensor | float) -> str:
        array = value.detach().cpu().numpy() if isinstance(value, Tensor) else value
        self.constants.append(numpy_helper.from_array(np.array(array, np.float32), f"c{len(self.constants)}"))
        return self.constants[-1].name

    def add(self, node: onnx.NodeProto) -> str:
        node.output.append(f"t{len(self.nodes)}")
        self.nodes.append(node)
        return str(node.output[0])

    def conv(self, source: str, conv: nn.Conv2d, weight: Tensor, bias: Tensor) -> str:
        inputs = [source, self.constant(weight), self.constant(bias)]
        shape = list(conv.kernel_size)
        strides = list(conv.stride)
        pads = list(conv.padding) * 2
        node = helper.make_node(
            "Conv", inputs, [], kernel_shape=shape, strides=strides, pads=pads, group=conv.groups
        )
        return self.add(node)

    def dense(self, source: str, layer: nn.Linear) -> str:
        inputs = [source, self.constant(layer.weight[..., None, None]), self.constant(layer.bias)]
        return self.add(helper.make_node("Conv", inputs, [], kernel_shape=[1, 1]))

    def clip(self, source: str, low: float, high: float) -> str:
        return self.add(helper.make_node("Clip", [source, self.constant(low), self.constant(high)], []))

    def linear(self, source: str, layer: Layer) -> str:
        return self.conv(source, layer.conv, *layer.folded())

    def module(self, source: str, module: nn.Module) -> str:
        if isinstance(module, Layer):
            return self.clip(self.linear(source, module), 0, ACTIVATION_LIMIT)
        assert isinstance(module, Block)
        result = self.linear(self.module(self.module(source, module.widen), module.filter), module.narrow)
        if module.residual:
            result = self.add(helper.make_node("Add", [result, source], []))
        return self.clip(result, -BLOCK_LIMIT, BLOCK_LIMIT)


def write(network: Network, folder: Path) -> None:
    graph = _Graph()
    last = "input"
    head = network.head
    for module in network.body:
        last = graph.module(last, module)
    assert head.bias is not None
    graph.conv(last, head, head.weight[: len(network.outputs)], head.bias[: len(network.outputs)])
    _save(network, graph, (PICTURE, network.outputs), {}, folder)


def write_forecaster(network: Forecaster, detectors: set[str], folder: Path) -> None:
    """One step of it, as 1x1 convolutions on a single pixel. It learned from the tracks of `detectors`."""
    graph = _Graph()
    last = "input"
    for layer in network.layers:
        assert isinstance(layer, nn.Linear)
        last = graph.clip(graph.dense(last, layer), 0, ACTIVATION_LIMIT)
    graph.dense(last, network.head)
    memory, gates, targets = (
        tuple(f"{name}{at}" for at in range(MEMORY)) for name in ("memory", "gate", "target")
    )
    ports = FEATURES + memory, FORECAST + gates + targets
    _save(network, graph, ports, {"trained_with": ",".join(sorted(detectors))}, folder)


def _save(
    network: Network | Forecaster,
    graph: _Graph,
    ports: tuple[tuple[str, ...], tuple[str, ...]],
    notes: dict[str, str],
    folder: Path,
) -> None:
    source, sink = (
        helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, len(channels), None, None])
        for name, channels in zip(("input", graph.nodes[-1].output[0]), ports, strict=True)
    )
    body = helper.make_graph(graph.nodes, network.role, [source], [sink], graph.constants)
    model = helper.make_model(body, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    notes = notes | {
        "role": network.role,
        "version": str(_VERSION),
        "inputs": ",".join(ports[0]),
        "outputs": ",".join(ports[1]),
    }
    notes["id"] = hashlib.sha256(body.SerializeToString()).hexdigest()[:12]
    helper.set_model_props(model, {f"roshambot.{name}": note for name, note in notes.items()})
    onnx.checker.check_model(model)
    save({name: value.cpu() for name, value in network.state_dict().items()}, folder / f"{network.role}.pt")
    partial = folder / f"{network.role}.partial"
    partial.write_bytes(model.SerializeToString())
    partial.replace(folder / f"{network.role}.onnx")
