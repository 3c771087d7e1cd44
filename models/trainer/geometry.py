"""Where a picture lies in a view. A view runs from -0.5 to 0.5, and a square is its x, y and side."""

import functools
import math
from dataclasses import dataclass

import numpy as np
from torch import Tensor

from .chance import Chance
from .landmarks import Points

UPRIGHT = np.eye(2, dtype=np.float32)


@functools.cache
def pixel_grid(side: int) -> Points:
    """[2, side, side]: the x and y of the centres of a view's pixels."""
    steps = (np.arange(side, dtype=np.float32) + 0.5) / side - 0.5
    return np.stack(np.meshgrid(steps, steps))


def random_turn(chance: Chance, any_angle: bool) -> Points:
    """A matrix that turns and slightly stretches. Mirrors and quarter turns are added to whole batches."""
    angle, stretch = chance.uniform(0, math.tau) if any_angle else chance.gauss(0, 0.15), chance.factor(0.06)
    cos, sin = math.cos(angle), math.sin(angle)
    return np.array([[cos * stretch, -sin / stretch], [sin * stretch, cos / stretch]], np.float32)


def flip_pictures(pictures: Tensor, way: int) -> Tensor:
    """One of the eight flips and quarter turns of the last two dimensions."""
    pictures = pictures.flip([axis for bit, axis in ((1, -1), (2, -2)) if way & bit])
    return pictures.mT if way & 4 else pictures


def flip_points(points: Tensor, way: int) -> Tensor:
    """The same flip, of points or squares whose last dimension starts with x and y."""
    flipped = points.clone()
    x, y = points[..., 0] * (-1 if way & 1 else 1), points[..., 1] * (-1 if way & 2 else 1)
    flipped[..., 0], flipped[..., 1] = (y, x) if way & 4 else (x, y)
    return flipped


@dataclass(frozen=True, slots=True)
class Placement:
    """view = (turn x source + offset) / side, where the source is in pixels."""

    turn: Points
    offset: Points
    side: float

    @staticmethod
    def around(square: Points, turn: Points = UPRIGHT) -> "Placement":
        """Fills the view with this square of the source."""
        return Placement(turn, -turn @ square[:2], float(square[2]))

    def then(self, square: Points, turn: Points = UPRIGHT) -> "Placement":
        """Fills the view with this square of the view."""
        offset = turn @ (self.offset - square[:2] * self.side)
        return Placement(turn @ self.turn, offset, self.side * float(square[2]))

    def to_view(self, points: Points) -> Points:
        """Of points with or without a depth."""
        moved = points.copy()
        moved[:, :2] = points[:, :2] @ self.turn.T + self.offset
        return moved / np.float32(self.side)

    def warp(self, pixels: int, shrunk: int) -> Points:
        """OpenCV's matrix from a plane, `shrunk` times smaller than the source, to so many pixels."""
        matrix, scale = np.empty((2, 3), np.float32), pixels / self.side
        matrix[:, :2] = self.turn * (scale * shrunk)
        matrix[:, 2] = self.offset * scale + matrix[:, :2].sum(1) / 2 + (pixels - 1) / 2
        return matrix
