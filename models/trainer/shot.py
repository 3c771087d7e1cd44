"""A square view of a frame and of the one before it, and the input that a network takes from it."""

from dataclasses import dataclass

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from .geometry import Placement, pixel_grid
from .landmarks import Points
from .pack import Plane, Still

Levels = NDArray[np.floating]

# crates/core/src/vision/input.rs has the same values, and says why.
_CONTRAST_FLOOR = 4
_INPUT_LIMIT = 4.0
_MOTION_GAIN = 2.0
_COLOUR_GAIN, _COLOUR_FLOOR = 8, 32
_NEUTRAL = 128


def cut(
    plane: cv2.typing.MatLike, placement: Placement, side: int, shrunk: int = 1, mirrored: bool = True
) -> Levels:
    """A view of a plane `shrunk` times smaller than its frame. Past its edges it is mirrored, or 0."""
    step = placement.side / (side * shrunk)
    finer = 1 if step < 1.4 else 2 if step < 3.5 else 4
    border = cv2.BORDER_REFLECT if mirrored else cv2.BORDER_CONSTANT
    view = cv2.warpAffine(plane, placement.warp(side * finer, shrunk), (side * finer,) * 2, borderMode=border)
    if finer > 1:
        view = cv2.resize(view, (side, side), interpolation=cv2.INTER_AREA)
    return view.astype(np.float32)


def shifted(picture: Levels, shift: Points) -> Levels:
    """Moved by `shift`, in sides of the view."""
    x, y = shift * len(picture)
    matrix = np.array([[1, 0, x], [0, 1, y]], np.float32)
    return np.asarray(cv2.warpAffine(picture, matrix, picture.shape[:2], borderMode=cv2.BORDER_REPLICATE))


def smeared(picture: Levels, smear: Points) -> Levels:
    """Blurred by a steady movement of this length and direction."""
    picture, pixels = shifted(picture, -smear / 2), float(np.hypot(*smear)) * len(picture)
    while pixels > 1.6:
        smear, pixels = smear / 2, pixels / 2
        picture = (picture + shifted(picture, smear)) * np.float32(0.5)
    return picture


def halved(picture: Levels) -> Levels:
    return np.asarray(cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))


@dataclass(slots=True)
class Shot:
    """Levels run from 0 to 255. Chroma is Cb and Cr at half the size, with 0 for grey."""

    now: Levels
    before: Levels
    chroma: Levels
    # Which pixels lie within the frame.
    inside: NDArray[np.bool_]

    @staticmethod
    def of(still: Still, earlier: Still | None, placement: Placement, side: int) -> "Shot":
        now = cut(still.luma, placement, side)
        before = cut(earlier.luma, placement, side) if earlier else now
        (height, width), inside = still.luma.shape, np.zeros((side, side), np.uint8)
        corners = placement.to_view(np.array([[0, 0], [width, 0], [width, height], [0, height]], np.float32))
        cv2.fillConvexPoly(inside, np.rint((corners + 0.5) * side - 0.5).astype(np.int32), (1,))
        return Shot(now, before, cut(still.chroma, placement, side // 2, 2) - _NEUTRAL, inside.view(bool))

    def smear(self, smear: Points) -> None:
        self.now, self.chroma = smeared(self.now, smear), smeared(self.chroma, smear)
        self.before = self.now

    def stir(self, square: Points, travel: Points) -> None:
        """Makes the earlier frame from this one, as if what lies in `square` had since moved by `travel`."""
        grid = pixel_grid(side := len(self.now))
        near = np.exp(-np.square(np.square((grid - square[:2, None, None]) / square[2]).sum(0)))
        x, y = (grid + near * travel[:, None, None] + 0.5) * side - 0.5
        self.before = np.asarray(cv2.remap(self.now, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE))

    def planes(self) -> Plane:
        """Luma, the earlier luma, Cb, Cr and `inside` as bytes."""
        planes = np.empty((5, *self.now.shape), np.uint8)
        planes[0], planes[1] = (luma.clip(0, 255) + 0.5 for luma in (self.now, self.before))
        chroma = (self.chroma + (_NEUTRAL + 0.5)).clip(0, 255).astype(np.uint8)
        planes[2], planes[3] = cv2.split(cv2.resize(chroma, self.now.shape, interpolation=cv2.INTER_NEAREST))
        planes[4] = self.inside
        return planes


def as_input(planes: Tensor) -> Tensor:
    """What both networks take, from a batch of `Shot.planes`: luma, its change, Cb and Cr."""
    now, before, cb, cr, inside = planes.float().unbind(1)
    count = inside.sum((1, 2), keepdim=True).clamp(min=1)
    mean = (now * inside).sum((1, 2), keepdim=True) / count
    centred = (now - mean) * inside
    gain = inside / ((centred.square().sum((1, 2), keepdim=True) / count).sqrt() + _CONTRAST_FLOOR)
    tint = inside * (_COLOUR_GAIN / (mean + _COLOUR_FLOOR))
    channels = [
        centred * gain,
        (now - before) * gain * _MOTION_GAIN,
        (cb - _NEUTRAL) * tint,
        (cr - _NEUTRAL) * tint,
    ]
    return torch.stack(channels, 3).clamp_(-_INPUT_LIMIT, _INPUT_LIMIT).movedim(3, 1)
