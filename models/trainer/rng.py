"""Seeded random numbers, made on the device that uses them."""

import functools
import math
import random

import torch
from torch import Tensor


@functools.cache
def constant(values: tuple[float, ...], device: torch.device) -> Tensor:
    """Sent to the device once, since each transfer waits for all the work before it."""
    return torch.tensor(values, dtype=torch.float32, device=device)


class Rng:
    def __init__(self, seed: str, device: torch.device) -> None:
        self.host = random.Random(seed)
        self.device = device
        self.generator = torch.Generator(device).manual_seed(self.host.getrandbits(63))

    def fraction(self, *shape: int) -> Tensor:
        return torch.rand(shape, generator=self.generator, device=self.device)

    def normal(self, *shape: int) -> Tensor:
        return torch.randn(shape, generator=self.generator, device=self.device)

    def uniform(self, low: float | Tensor, high: float | Tensor, *shape: int) -> Tensor:
        return low + (high - low) * self.fraction(*shape)

    def scale(self, low: float | Tensor, high: float | Tensor, *shape: int) -> Tensor:
        """As likely to lie in any one octave as in another."""
        scaled: Tensor = low * (high / low) ** self.fraction(*shape)
        return scaled

    def factor(self, spread: float | Tensor, *shape: int) -> Tensor:
        return (spread * self.normal(*shape)).exp()

    def sometimes(self, fraction: float | Tensor, *shape: int) -> Tensor:
        return self.fraction(*shape) < fraction

    def heading(self, count: int) -> Tensor:
        angle = self.uniform(0, math.tau, count)
        return torch.stack([angle.cos(), angle.sin()], 1)

    def count(self, mean: float) -> int:
        return int(mean + self.host.random())

    def some(self, fraction: float, count: int) -> Tensor:
        """About this fraction of the numbers below `count`, in any order. There is always one."""
        return self.fraction(count).argsort()[: max(1, self.count(fraction * count))]
