"""The frames of a run, split by person, and how often each is drawn."""

import zlib

import numpy as np
import torch
from torch import Tensor

from .errors import InputError
from .geometry import box_of
from .landmarks import ANY_HAND, ROCK
from .pack import Origin
from .rng import Rng, constant
from .store import Store

# The fraction of real hands drawn as rock, paper, scissors, other, and of uncertain shape.
_CLASS_FRACTIONS = (0.26, 0.26, 0.25, 0.10, 0.13)
# The teacher cannot name a fist or a hand in mid-air for sure, and those are what video adds.
_VIDEO_FRACTIONS = (*_CLASS_FRACTIONS[:-1], 1.0)
# A booth's hands are named from hindsight, except for bystanders' and those about to open.
_BOOTH_FRACTIONS = (0.3, 0.22, 0.22, 0.0, 0.26)
# The fraction of each origin among the frames in which places with no hand are looked for.
_SCENE_FRACTIONS = (2.5, 2.0, 2.0, 3.5)
# One rendered person in this many is held out.
_HELD_OUT_EVERY = 25
# In pixels. A smaller hand has no fingers to read.
_SMALLEST_HAND = 13


class Lottery:
    """Draws places in proportion to their weights."""

    def __init__(self, weights: Tensor) -> None:
        self.items = weights.nonzero()[:, 0]
        self.totals = weights[self.items].double().cumsum(0)

    def __len__(self) -> int:
        return len(self.items)

    def draw(self, rng: Rng, count: int) -> Tensor:
        return self.items[torch.searchsorted(self.totals[:-1], rng.fraction(count) * self.totals[-1])]


class Library:
    """Lotteries of the hands in the chosen `frames`, and of those frames themselves.

    Those of a booth are to be learned as its camera gives them, and not as any other might.
    """

    def __init__(self, store: Store, frames: Tensor, is_booth: bool = False) -> None:
        self.store = store
        self.is_booth = is_booth
        origin = store.origin[store.owner]
        sources = torch.from_numpy(np.unique(store.sources, return_inverse=True)[1]).to(store.device)
        box = box_of(store.points[:-1])
        margin = box[:, :2].minimum(store.size[store.owner] - box[:, :2]).amin(1)
        usable = frames[store.owner] & (box[:, 2] >= _SMALLEST_HAND) & (margin > -0.05 * box[:, 2])
        kinds = store.allowed.int().argmax(1).where(store.allowed.sum(1) == 1, len(ANY_HAND))

        def balanced(chosen: Tensor, fractions: tuple[float, ...] = _CLASS_FRACTIONS) -> Lottery:
            return Lottery(_balanced(usable & chosen, sources[store.owner], kinds, fractions))

        self.photos = balanced(origin == Origin.PHOTO)
        self.video = balanced(origin == Origin.VIDEO, _BOOTH_FRACTIONS if is_booth else _VIDEO_FRACTIONS)
        self.cut_outs = balanced(store.is_cut)
        self.fists = balanced(store.is_cut & (kinds == ROCK))
        self.renders = Lottery(_interest(store, box[:, 2]) * (usable & (origin == Origin.RENDER)))
        self.scenes = Lottery(_balanced(frames, sources, store.origin, _SCENE_FRACTIONS))
        self.backdrops = Lottery((frames & (store.origin == Origin.BACKDROP)).float())

    def by_origin(self) -> dict[str, Lottery]:
        lotteries = {"photos": self.photos, "video": self.video, "renders": self.renders}
        return {name: hands for name, hands in lotteries.items() if hands}


def split(store: Store, held_out: list[str]) -> tuple[Library, Library]:
    """What to learn from, and what to validate on: these folders or people, and some rendered people."""
    named = np.isin(store.sources, held_out) | np.isin(store.people, held_out)
    drawn = np.array([zlib.crc32(person.encode()) % _HELD_OUT_EVERY == 0 for person in store.people])
    is_drawn = (store.origin == Origin.RENDER) | (store.origin == Origin.BACKDROP)
    is_held_out = torch.from_numpy(np.where(is_drawn.cpu(), drawn, named)).to(store.device)
    learning = Library(store, ~is_held_out)
    if not learning.photos and not learning.video:
        raise InputError("--hold-out leaves nothing to train on; name fewer folders")
    return learning, Library(store, is_held_out)


def _balanced(chosen: Tensor, sources: Tensor, kinds: Tensor, fractions: tuple[float, ...]) -> Tensor:
    """Weights that give each kind its fraction, and keep large sets from drowning small ones within it."""
    groups = sources * len(fractions) + kinds
    weights = chosen * groups.bincount(chosen.float())[groups].clamp(min=40) ** -0.55
    return weights * constant(fractions, kinds.device)[kinds] / kinds.bincount(weights)[kinds].clamp(min=1e-9)


def _interest(store: Store, sides: Tensor) -> Tensor:
    """A player's hand teaches more than another, and most while it moves. A distant one teaches little."""
    earlier = store.earlier[store.owner]
    travel = (store.points[:-1] - store.points[store.cast[earlier, store.rank]])[..., :2].abs().amax((1, 2))
    is_moving = travel > 0.1 * sides
    follows = earlier != store.owner
    is_player = store.rank == 0
    nearness = (sides / 45).clamp(max=1)
    return (1 + 1.2 * is_moving) * (0.3 + 0.7 * is_player) * (0.4 + 0.6 * follows) * nearness
