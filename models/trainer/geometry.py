"""Where views lie in their frames. A view runs from -0.5 to 0.5; a square is x, y and side."""

import functools
import math
from dataclasses import dataclass

import torch
from torch import Tensor

from .landmarks import BOX_MARGIN, BOX_PALMS
from .rng import Rng

# The side of a crop in units of its hand's box, where the hand's landmarks are not known.
SPAN = 1.5


@functools.cache
def pixel_grid(side: int, device: torch.device) -> Tensor:
    """[side, side, 2]: the x and y of the centres of a view's pixels."""
    steps = (torch.arange(side, device=device) + 0.5) / side - 0.5
    return torch.stack(torch.meshgrid(steps, steps, indexing="xy"), 2)


def square(centre: Tensor, side: Tensor) -> Tensor:
    return torch.cat([centre, side[..., None]], -1)


def perpendicular(vectors: Tensor) -> Tensor:
    return torch.stack([-vectors[..., 1], vectors[..., 0]], -1)


def palm_of(points: Tensor) -> Tensor:
    """From the wrist to the middle knuckle, of landmarks [..., 21, 3]."""
    return points[..., 9, :] - points[..., 0, :]


def length(vectors: Tensor) -> Tensor:
    return vectors.square().sum(-1).sqrt()


def _around(points: Tensor, margin: float, least: Tensor) -> Tensor:
    low, high = points[..., :2].aminmax(dim=-2)
    return square((low + high) / 2, (margin * (high - low).amax(-1)).maximum(least).clamp(min=1e-3))


def box_of(points: Tensor) -> Tensor:
    return _around(points, BOX_MARGIN, BOX_PALMS * length(palm_of(points)))


def crop_of(points: Tensor, jointed: Tensor) -> Tensor:
    """The square that would hold the hand if its fingers opened.

    So it keeps its size while they do, and lies ahead of a fist.
    """
    knuckles = points[..., 5:18:4, :]
    box = box_of(points)
    opened = torch.cat([points, knuckles + 0.8 * (knuckles - points[..., :1, :])], -2)
    crop = _around(opened, 1.38, 2.2 * length(palm_of(points)))
    return crop.where(jointed[..., None], square(box[..., :2], SPAN * box[..., 2]))


def random_turns(rng: Rng, count: int, any_angle: float) -> Tensor:
    """Matrices that turn and slightly stretch. Mirrors and quarter turns are added to whole batches."""
    angle = rng.uniform(0, math.tau, count).where(rng.sometimes(any_angle, count), 0.15 * rng.normal(count))
    across = torch.stack([angle.cos(), angle.sin()], 1)
    stretch = rng.factor(0.08, count, 1)
    return torch.stack([across * stretch, perpendicular(across) / stretch], 2)


def flip_pictures(pictures: Tensor, way: int) -> Tensor:
    """One of the eight flips and quarter turns of the last two dimensions."""
    pictures = pictures.flip([axis for bit, axis in ((1, -1), (2, -2)) if way & bit])
    return pictures.mT if way & 4 else pictures


def flip_points(points: Tensor, way: int) -> Tensor:
    """The same flip, of points or squares whose last dimension starts with x and y."""
    flipped = points.clone()
    x = points[..., 0] * (-1 if way & 1 else 1)
    y = points[..., 1] * (-1 if way & 2 else 1)
    flipped[..., 0], flipped[..., 1] = (y, x) if way & 4 else (x, y)
    return flipped


@dataclass(frozen=True)
class Views:
    """For each: a frame, in whose pixels a point of the view lies at centre + axes x point."""

    frames: Tensor
    centre: Tensor
    axes: Tensor

    @staticmethod
    def around(frames: Tensor, squares: Tensor, turns: Tensor | None = None) -> "Views":
        upright = torch.eye(2, device=frames.device).expand(len(frames), 2, 2)
        return Views(frames, torch.zeros_like(squares[:, :2]), upright).then(squares, turns)

    def __getitem__(self, which: Tensor) -> "Views":
        return Views(self.frames[which], self.centre[which], self.axes[which])

    def __len__(self) -> int:
        return len(self.frames)

    def then(self, squares: Tensor, turns: Tensor | None = None) -> "Views":
        """Fills each view with a square of it."""
        axes = self.axes if turns is None else self.axes @ turns
        return Views(self.frames, self.to_frame(squares[:, None, :2])[:, 0], axes * squares[:, 2, None, None])

    def _determinant(self) -> Tensor:
        return self.axes[:, 0, 0] * self.axes[:, 1, 1] - self.axes[:, 0, 1] * self.axes[:, 1, 0]

    def side(self) -> Tensor:
        return self._determinant().abs().sqrt()

    def to_frame(self, points: Tensor) -> Tensor:
        """Of [views or 1, points, 2]."""
        across, down = self.axes[:, None].unbind(3)
        return self.centre[:, None] + across * points[..., :1] + down * points[..., 1:]

    def to_view(self, points: Tensor) -> Tensor:
        """Of [views, ..., 3], with a depth."""
        x, y, z = points.reshape(len(self), -1, 3).unbind(2)
        x = x - self.centre[:, :1]
        y = y - self.centre[:, 1:]
        a, b, c, d = (self.axes.flatten(1) / self._determinant()[:, None]).split(1, 1)
        return torch.stack([d * x - b * y, a * y - c * x, z / self.side()[:, None]], 2).view_as(points)
