"""Every frame and hand of a run, as tensors on the device that trains."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from . import pack
from .geometry import Views
from .landmarks import openness

# A frame's list of hands is filled up with one that lies this far outside it.
_NOWHERE = -1e4


def _joined(files: list[Path], device: torch.device) -> Tensor:
    def fill(part: Tensor, file: Path) -> None:
        part.copy_(torch.from_numpy(np.fromfile(file, np.uint8)))

    sizes = [file.stat().st_size for file in files]
    joined = torch.empty(sum(sizes), dtype=torch.uint8, device=device)
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(fill, joined.split(sizes), files))
    return joined


class Store:
    def __init__(self, packs: list[Path], device: torch.device) -> None:
        index = pack.read(packs)
        self.device = device
        self.sources, self.people = index.pop("sources").T
        index["fingers"] = openness(index["points"])
        tensors = {name: torch.from_numpy(array).to(device) for name, array in index.items()}

        # For each frame. `earlier` is the frame itself at the start of a clip.
        self.size = tensors["frames"][:, :2]
        self.origin = tensors["frames"][:, 3]
        self.earlier = torch.arange(len(self.size), device=device) - tensors["frames"][:, 2]
        lengths = self.size.prod(1) * 3 // 2
        self.start = lengths.cumsum(0) - lengths
        self.planes = _joined([pack.planes_of(path) for path in packs], device)

        # For each hand. `rank` is its place among those of its frame.
        self.owner = tensors["owners"]
        self.allowed = tensors["allowed"]
        self.fingers = tensors["fingers"]
        self.is_cut = tensors["is_cut"]
        self.masks = tensors["masks"]
        self.mask = self.is_cut.cumsum(0) - 1
        self.points = functional.pad(tensors["points"], (0, 0, 0, 0, 0, 1), value=_NOWHERE)
        self.jointed = functional.pad(tensors["jointed"], (0, 1))
        hands = torch.arange(len(self.owner), device=device)
        self.rank = hands - torch.searchsorted(self.owner, self.owner)
        self.cast = torch.full((len(self.size), int(self.rank.max()) + 1), len(hands), device=device)
        self.cast[self.owner, self.rank] = hands

    def hands_in(self, views: Views) -> Tensor:
        """[views, hands, 21, 3]: the landmarks of each view's cast."""
        return views.to_view(self.points[self.cast[views.frames]])
