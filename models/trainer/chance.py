"""Batched random numbers on torch's default device."""

import math

import torch
from torch import Tensor


def uniform(low: float, high: float, *shape: int) -> Tensor:
    return torch.rand(shape) * (high - low) + low


def log_uniform(low: float, high: float, *shape: int) -> Tensor:
    return uniform(math.log(low), math.log(high), *shape).exp()


def sometimes(share: float, *shape: int) -> Tensor:
    return torch.rand(shape) < share


def pick(weights: Tensor, count: int) -> Tensor:
    """Indices drawn with replacement, in proportion to `weights`."""
    return torch.multinomial(weights.float(), count, replacement=True)


def heading(angle: Tensor) -> Tensor:
    """Unit vectors, with x and y in a new last dimension."""
    return torch.stack([angle.cos(), angle.sin()], -1)
