"""The packed photos on the training device, and sampling of turned and scaled views from them."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from . import cutouts, pack
from .chance import log_uniform, pick, uniform
from .errors import InputError
from .geometry import Placement, random_turn
from .labels import ANY_HAND

_LEVELS = 5
_GROUP = 128
HANDS_PER_PHOTO = 3
# The share of draws for rock, paper, scissors, other, and hands of uncertain shape.
_CLASS_SHARES = (0.27, 0.25, 0.27, 0.11, 0.10)


def _pyramid(file: NDArray[np.uint8]) -> list[cv2.typing.MatLike]:
    picture = cv2.imdecode(file, cv2.IMREAD_GRAYSCALE)
    assert picture is not None
    sizes = [[max(2, side >> level) for side in picture.shape[::-1]] for level in range(_LEVELS)]
    return [cv2.resize(picture, size, interpolation=cv2.INTER_AREA) for size in sizes]


def _decode(files: list[NDArray[np.uint8]]) -> tuple[Tensor, Tensor]:
    """All pyramids' pixels end to end, and their sizes. Groups keep a second copy out of main memory."""
    pixels, sizes = [], []
    with ThreadPoolExecutor() as pool:
        for start in range(0, len(files), _GROUP):
            pyramids = pool.map(_pyramid, files[start : start + _GROUP])
            levels = [level for pyramid in pyramids for level in pyramid]
            pixels.append(torch.as_tensor(np.concatenate([level.ravel() for level in levels])))
            sizes += [level.shape[::-1] for level in levels]
    return torch.cat(pixels), torch.tensor(sizes).view(-1, _LEVELS, 2)


class Photos:
    """Every picture with its shrunken copies, and the hands in them. Coordinates are in pixels."""

    def __init__(self, path: Path, held_out: list[str]) -> None:
        stored = dict(np.load(path))
        if stored["version"] != pack.VERSION:
            raise InputError(f"{path} is from another version of the trainer; delete it to prepare it again")
        self.pixels, self.sizes = _decode(np.split(stored["files"], stored["file_ends"][:-1]))
        areas = self.sizes.prod(2).flatten()
        self.starts = (areas.cumsum(0) - areas).view(-1, _LEVELS)
        self.mesh: bytes = stored["mesh"].tobytes()
        self.picture_of = torch.tensor(stored["hand_pictures"])
        self.points = torch.tensor(stored["points"]).float()
        self.allowed, self.jointed = torch.tensor(stored["allowed"]), torch.tensor(stored["jointed"])
        masks = np.unpackbits(stored["masks"], axis=1).reshape(-1, 1, cutouts.SIZE, cutouts.SIZE)
        self.masks, self.mask_hands = torch.tensor(masks), torch.tensor(stored["mask_hands"])
        sources = stored["sources"].tolist()
        self.hand_sources: list[str] = [sources[picture] for picture in stored["hand_pictures"]]
        self.held_out = torch.tensor([source in held_out for source in self.hand_sources])
        if self.held_out.all():
            raise InputError("--hold-out leaves nothing to train on; name fewer folders")
        self.hand_weights = self._balance(stored["allowed"].tolist()) * ~self.held_out
        self.hands_of = self._hands_by_picture(stored["hand_pictures"].tolist())
        sizes = Counter(sources)
        self.picture_weights = torch.tensor(
            [sizes[name] ** -0.4 * (name not in held_out) for name in sources]
        )
        handless = self.hands_of[:, 0] < 0
        self.backdrop_weights = self.picture_weights * handless if handless.any() else self.picture_weights

    def _balance(self, allowed: list[list[bool]]) -> Tensor:
        """Gives each class its share, and keeps large sets from drowning small ones within it."""
        kinds = [row.index(True) if sum(row) == 1 else len(ANY_HAND) for row in allowed]
        groups = list(zip(self.hand_sources, kinds, strict=True))
        sizes = Counter(groups)
        weights, kind = (
            torch.tensor([max(sizes[group], 40) ** -0.55 for group in groups]),
            torch.tensor(kinds),
        )
        totals = torch.zeros(len(_CLASS_SHARES)).index_add(0, kind, weights)
        return weights * (torch.tensor(_CLASS_SHARES) / totals)[kind]

    def _hands_by_picture(self, pictures: list[int]) -> Tensor:
        table: list[list[int]] = [[] for _ in self.starts.tolist()]
        for hand, picture in enumerate(pictures):
            table[picture].append(hand)
        return torch.tensor([(row + [-1] * HANDS_PER_PHOTO)[:HANDS_PER_PHOTO] for row in table])

    def sample(self, picture: Tensor, placement: Placement, grid: Tensor) -> tuple[Tensor, Tensor]:
        """Grey from 0 to 1 at each point of a view's grid, mirrored past the edges, and what lies within."""
        step = (grid[:, 0, 1, 0] - grid[:, 0, 0, 0]).abs().clamp(min=1e-4) / placement.scale()
        level = (step.log2() + uniform(0, 0.7, len(picture))).floor().clamp(0, _LEVELS - 1).long()
        size = self.sizes[picture, level].int()[:, None, None]
        share = placement.to_source(grid) / self.sizes[picture, 0][:, None, None]
        inside = ((share >= 0) & (share <= 1)).all(3)
        share = 1 - (share % 2 - 1).abs()
        at = torch.minimum((share * size - 0.5).clamp(min=0), size - 1.001)
        corner = at.int()
        (across, down), width = (at - corner).unbind(3), size[..., 0]
        first = self.starts[picture, level][:, None, None] + (corner[..., 1] * width + corner[..., 0])
        top = self.pixels[first].float().lerp(self.pixels[first + 1].float(), across)
        bottom = self.pixels[first + width].float().lerp(self.pixels[first + width + 1].float(), across)
        return top.lerp(bottom, down) / 255, inside

    def anywhere(
        self, weights: Tensor, count: int, smallest: float, largest: float
    ) -> tuple[Tensor, Placement]:
        """Random pictures and squares in them, sized in shares of each picture's shorter side."""
        picture = pick(weights, count)
        size = self.sizes[picture, 0]
        side = (size.amin(1) * log_uniform(smallest, largest, count)).maximum(uniform(24, 56, count))
        centre = size * (torch.rand(count, 2) * 0.6 + torch.rand(count, 2) * 0.4)
        return picture, Placement.around(centre, random_turn(count, upright_share=0.7), side)

    def hands_in_view(self, picture: Tensor, placement: Placement) -> tuple[Tensor, Tensor]:
        """Each picture's hands as points in the view, and which of the slots hold one."""
        hands = self.hands_of[picture]
        return placement.to_view(self.points[hands]), hands >= 0
