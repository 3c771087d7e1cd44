"""Boxes, finger openness and placements, batched. Points are [..., 21, 3] in MediaPipe's order."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor

from .chance import sometimes, uniform
from .labels import CURLED_REACH, KNUCKLES, STRAIGHT_REACH, TIPS


def palm_length(points: Tensor) -> Tensor:
    return (points[..., 9, :] - points[..., 0, :]).square().sum(-1).sqrt()


def box_of(points: Tensor) -> tuple[Tensor, Tensor]:
    """A hand's centre and size. The floor leaves a fist's box room for fingers that start to open."""
    low, high = points[..., :2].amin(-2), points[..., :2].amax(-2)
    return (low + high) / 2, torch.maximum(1.1 * (high - low).amax(-1), 1.35 * palm_length(points))


def openness(points: Tensor) -> Tensor:
    """From 0 (curled) to 1 (straight) for index to little finger."""
    distance = (points - points[..., :1, :]).square().sum(-1).sqrt()
    reach = distance[..., TIPS] / distance[..., KNUCKLES].clamp(min=1e-6)
    return ((reach - CURLED_REACH) / (STRAIGHT_REACH - CURLED_REACH)).clamp(-0.3, 1.1)


def pixel_grid(size: int) -> Tensor:
    """[1, size, size, 2]: the centres of a view's pixels, with the view running from -0.5 to 0.5."""
    steps = (torch.arange(size) + 0.5) / size - 0.5
    return torch.stack(torch.meshgrid(steps, steps, indexing="xy"), -1)[None]


def random_turn(count: int, upright_share: float = 0.0) -> Tensor:
    """2x2 matrices that turn, mirror and slightly stretch."""
    angle = torch.where(
        sometimes(upright_share, count), 0.25 * torch.randn(count), uniform(0, 2 * math.pi, count)
    )
    stretch, mirror = (0.06 * torch.randn(count)).exp(), torch.where(sometimes(0.5, count), -1, 1)
    wide, tall = stretch * mirror, 1 / stretch
    entries = [angle.cos() * wide, -angle.sin() * tall, angle.sin() * wide, angle.cos() * tall]
    return torch.stack(entries, 1).view(count, 2, 2)


def flip_pictures(pictures: Tensor, way: int) -> Tensor:
    """One of the eight flips and quarter turns of the last two dimensions."""
    pictures = pictures.flip([axis for bit, axis in ((1, -1), (2, -2)) if way & bit])
    return (pictures.mT if way & 4 else pictures).contiguous()


def flip_points(points: Tensor, way: int) -> Tensor:
    """The same flip, of points or offsets whose last dimension starts with x and y."""
    x, y = points[..., :1] * (-1 if way & 1 else 1), points[..., 1:2] * (-1 if way & 2 else 1)
    return torch.cat([y, x, points[..., 2:]] if way & 4 else [x, y, points[..., 2:]], -1)


def _times(matrix: Tensor, points: Tensor) -> Tensor:
    matrix = matrix.view(len(matrix), *[1] * (points.dim() - 2), 2, 2)
    return matrix[..., 0] * points[..., :1] + matrix[..., 1] * points[..., 1:2]


@dataclass
class Placement:
    """Where a source (a photo or a sprite) lies in a view: view = matrix x source + offset."""

    matrix: Tensor
    offset: Tensor

    @staticmethod
    def of_hand(points: Tensor, turn: Tensor, centre: Tensor, size: Tensor) -> "Placement":
        """Puts each hand's box at `centre` with side `size`."""
        turned_centre, turned_size = box_of(Placement(turn, torch.zeros_like(centre)).to_view(points))
        scale = size / turned_size
        return Placement(turn * scale[:, None, None], centre - turned_centre * scale[:, None])

    @staticmethod
    def around(centre: Tensor, turn: Tensor, side: Tensor) -> "Placement":
        """Fills the view with the source's square of this centre and side."""
        matrix = turn / side[:, None, None]
        return Placement(matrix, -_times(matrix, centre))

    @staticmethod
    def joined(parts: list["Placement"]) -> "Placement":
        return Placement(
            torch.cat([part.matrix for part in parts]), torch.cat([part.offset for part in parts])
        )

    def __getitem__(self, chosen: Tensor | slice) -> "Placement":
        return Placement(self.matrix[chosen], self.offset[chosen])

    def then(self, turn: Tensor, centre: Tensor, side: Tensor) -> "Placement":
        """A view of the square of this centre and side within this view."""
        inner = Placement.around(centre, turn, side)
        return Placement(inner.matrix @ self.matrix, inner.to_view(self.offset))

    def _determinant(self) -> Tensor:
        return self.matrix[:, 0, 0] * self.matrix[:, 1, 1] - self.matrix[:, 0, 1] * self.matrix[:, 1, 0]

    def scale(self) -> Tensor:
        return self._determinant().abs().sqrt()

    def to_view(self, points: Tensor) -> Tensor:
        spread = (len(points), *[1] * (points.dim() - 2))
        flat = _times(self.matrix, points) + self.offset.view(*spread, 2)
        return torch.cat([flat, points[..., 2:] * self.scale().view(*spread, 1)], -1)

    def to_source(self, grid: Tensor) -> Tensor:
        a, b, c, d = self.matrix.flatten(1).unbind(1)
        inverse = (torch.stack([d, -b, -c, a], 1) / self._determinant()[:, None]).view(-1, 2, 2)
        return _times(inverse, grid - self.offset[:, None, None])
