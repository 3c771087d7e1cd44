"""Writes a network as ONNX, with batch norms folded in and only Conv, Clip and Add."""

from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

from .networks import ACTIVATION_LIMIT, BLOCK_LIMIT, Block, Layer, Network

# The meaning of inputs and outputs; src/vision/models.rs refuses any other.
FORMAT_VERSION = 1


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
        shape, strides, pads = list(conv.kernel_size), list(conv.stride), list(conv.padding) * 2
        node = helper.make_node(
            "Conv", inputs, [], kernel_shape=shape, strides=strides, pads=pads, group=conv.groups
        )
        return self.add(node)

    def clip(self, source: str, low: float, high: float) -> str:
        return self.add(helper.make_node("Clip", [source, self.constant(low), self.constant(high)], []))

    def linear(self, source: str, layer: Layer) -> str:
        norm = layer.norm
        assert norm.running_var is not None and norm.running_mean is not None
        gain = norm.weight / torch.sqrt(norm.running_var + norm.eps)
        weight = layer.conv.weight * gain[:, None, None, None]
        return self.conv(source, layer.conv, weight, norm.bias - norm.running_mean * gain)

    def module(self, source: str, module: nn.Module) -> str:
        if isinstance(module, Layer):
            return self.clip(self.linear(source, module), 0, ACTIVATION_LIMIT)
        assert isinstance(module, Block)
        result = self.linear(self.module(self.module(source, module.widen), module.filter), module.narrow)
        if module.residual:
            result = self.add(helper.make_node("Add", [result, source], []))
        return self.clip(result, -BLOCK_LIMIT, BLOCK_LIMIT)


def write(network: Network, path: Path) -> None:
    graph, last, head = _Graph(), "input", network.head
    for module in network.body:
        last = graph.module(last, module)
    assert head.bias is not None
    last = graph.conv(last, head, head.weight[: network.outputs], head.bias[: network.outputs])
    shapes: dict[str, tuple[list[int | str], list[int | str]]] = {
        "reader": ([1, 1, 64, 64], [1, network.outputs, 1, 1]),
        "finder": ([1, 2, "height", "width"], [1, network.outputs, "rows", "columns"]),
    }
    ends = zip(("input", last), shapes[network.role], strict=True)
    source, sink = (
        helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape) for name, shape in ends
    )
    body = helper.make_graph(graph.nodes, network.role, [source], [sink], graph.constants)
    model = helper.make_model(body, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    helper.set_model_props(model, {"roshambot.role": network.role, "roshambot.version": str(FORMAT_VERSION)})
    onnx.checker.check_model(model)
    partial = path.with_suffix(".partial")
    partial.write_bytes(model.SerializeToString())
    partial.replace(path)
