"""Seeded random numbers, one at a time."""

import math
import random

import numpy as np

from .landmarks import Points


class Chance(random.Random):
    def sometimes(self, share: float) -> bool:
        return self.random() < share

    def scale(self, low: float, high: float) -> float:
        """As likely to lie in any one octave as in another."""
        return low * math.pow(high / low, self.random())

    def factor(self, spread: float) -> float:
        return math.exp(self.gauss(0, spread))

    def offset(self, spread: float) -> Points:
        return np.array([self.gauss(0, spread), self.gauss(0, spread)], np.float32)

    def heading(self) -> Points:
        angle = self.uniform(0, math.tau)
        return np.array([math.cos(angle), math.sin(angle)], np.float32)
