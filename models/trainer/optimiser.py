"""Muon for the layers that mix channels, AdamW for the rest.

Muon replaces each layer's momentum by the nearest orthogonal matrix, which trains small networks in far
fewer steps. torch's own takes no kernels, and works in bfloat16, for which many CPUs have no instructions.
"""

import math
from itertools import zip_longest
from typing import Any

import torch
from torch import Tensor, nn

_DECAY = 0.04
_MOMENTUM = 0.95
# The usual quintic Newton-Schulz coefficients, and the scale that lets Muon share AdamW's rate.
_NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)
_ADAM_SIZE = 0.2
# Beside whitened layers, the others learn at this fraction of the rate, since nothing steers them.
_UNWHITENED_RATE = 0.3


def _orthogonal(matrix: Tensor) -> Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    matrix = matrix / matrix.norm().clamp(min=1e-12)
    linear, cubic, quintic = _NEWTON_SCHULZ
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(gram.addmm(gram, gram, beta=cubic, alpha=quintic), matrix, beta=linear)
    return matrix


class Optimiser:
    """With `whiteners`, their layers take the place of the `mixers`, and no weight decays."""

    def __init__(self, network: nn.Module, mixers: list[nn.Parameter], whiteners: dict[str, Tensor]) -> None:
        mixers = [network.get_parameter(name) for name in whiteners] or mixers
        self.whiteners = list(whiteners.values())
        self.decay = 0.0 if whiteners else _DECAY
        self.network = network
        self.mixers = mixers
        self.momenta = [torch.zeros_like(mixer) for mixer in mixers]
        rest = [value for value in network.parameters() if not any(value is mixer for mixer in mixers)]
        groups = [
            {"params": [value for value in rest if value.dim() > 1], "weight_decay": self.decay},
            {"params": [value for value in rest if value.dim() == 1], "weight_decay": 0.0},
        ]
        self.adam = torch.optim.AdamW(groups, betas=(0.9, 0.98), foreach=True)

    def step(self, loss: Tensor, rate: float) -> None:
        self.network.zero_grad()
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(self.network.parameters(), 2.0)
        with torch.no_grad():
            for mixer, momentum, whitener in zip_longest(self.mixers, self.momenta, self.whiteners):
                assert mixer.grad is not None
                momentum.lerp_(mixer.grad, 1 - _MOMENTUM)
                slope = mixer.grad.lerp(momentum, _MOMENTUM).flatten(1)
                update = _orthogonal(slope) if whitener is None else _orthogonal(slope @ whitener) @ whitener
                size = _ADAM_SIZE * math.sqrt(max(update.shape))
                mixer.mul_(1 - rate * self.decay).sub_(update.reshape_as(mixer), alpha=rate * size)
        for group in self.adam.param_groups:
            group["lr"] = rate * (_UNWHITENED_RATE if self.whiteners else 1)
        self.adam.step()

    def state(self) -> dict[str, Any]:
        return {"adam": self.adam.state_dict(), "momenta": self.momenta}

    def restore(self, state: dict[str, Any]) -> None:
        self.adam.load_state_dict(state["adam"])
        for momentum, saved in zip(self.momenta, state["momenta"], strict=True):
            momentum.copy_(saved)
