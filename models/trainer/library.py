"""All the frames of a run, split by person, and how often each is drawn."""

import itertools
import zlib
from collections import Counter
from collections.abc import Iterable
from typing import Generic, TypeVar

import numpy as np

from .chance import Chance
from .errors import InputError
from .landmarks import ANY_HAND
from .pack import Origin, Still

Item = TypeVar("Item")
# A frame, and the place of a hand among its hands.
Sight = tuple[Still, int]

# The share of real hands drawn as rock, paper, scissors, other, and of uncertain shape.
_CLASS_SHARES = (0.26, 0.26, 0.25, 0.10, 0.13)
# One rendered person in this many is held out.
_HELD_OUT_EVERY = 25
# In pixels. A smaller hand has no fingers to read.
_SMALLEST_HAND = 13


class Lottery(Generic[Item]):
    def __init__(self, weighted: Iterable[tuple[Item, float]]) -> None:
        pairs = list(weighted)
        self.items = [item for item, _ in pairs]
        self.totals = list(itertools.accumulate(weight for _, weight in pairs))

    def __len__(self) -> int:
        return len(self.items)

    def draw(self, chance: Chance) -> Item:
        return chance.choices(self.items, cum_weights=self.totals)[0]


class Library:
    def __init__(self, stills: list[Still]) -> None:
        def of(origin: Origin) -> list[Still]:
            return [still for still in stills if still.origin == origin]

        photos = _sights(of(Origin.PHOTO))
        self.photos, self.video = _balanced(photos), _balanced(_sights(of(Origin.VIDEO)))
        self.cut_outs = _balanced([(still, at) for still, at in photos if still.masks[at] is not None])
        self.renders = Lottery((sight, _interest(*sight)) for sight in _sights(of(Origin.RENDER)))
        self.rendered_scenes = Lottery((still, 1) for still in of(Origin.RENDER))
        sizes = Counter(still.source for still in stills)
        self.backdrops = Lottery((still, sizes[still.source] ** -0.4) for still in of(Origin.BACKDROP))

    def any_scene(self, chance: Chance) -> Still:
        """A frame in which to look for places with no hand."""
        real = [lottery.draw(chance)[0] for lottery in (self.photos, self.video) if lottery]
        made = [lottery.draw(chance) for lottery in (self.backdrops, self.rendered_scenes) if lottery]
        weights = {Origin.PHOTO: 2.5, Origin.VIDEO: 2, Origin.RENDER: 2, Origin.BACKDROP: 3.5}
        return chance.choices(real + made, [weights[still.origin] for still in real + made])[0]


def split(stills: list[Still], held_out: list[str]) -> tuple[Library, Library]:
    """What to learn from, and what to validate on: these folders or people, and some rendered people."""

    def is_held_out(still: Still) -> bool:
        if still.origin in (Origin.RENDER, Origin.BACKDROP):
            return zlib.crc32(still.person.encode()) % _HELD_OUT_EVERY == 0
        return still.source in held_out or still.person in held_out

    learning = Library([still for still in stills if not is_held_out(still)])
    if not learning.photos and not learning.video:
        raise InputError("--hold-out leaves nothing to train on; name fewer folders")
    return learning, Library([still for still in stills if is_held_out(still)])


def _sights(stills: list[Still]) -> list[Sight]:
    def is_in_view(still: Still, at: int) -> bool:
        (x, y, side), (height, width) = still.hands[at].box().tolist(), still.luma.shape
        return bool(side >= _SMALLEST_HAND and min(x, y, width - x, height - y) > -0.05 * side)

    return [(still, at) for still in stills for at in range(len(still.hands)) if is_in_view(still, at)]


def _balanced(sights: list[Sight]) -> Lottery[Sight]:
    """Gives each class its share, and keeps large sets from drowning small ones within it."""
    labels = (still.hands[at].allowed for still, at in sights)
    kinds = [allowed[0] if len(allowed) == 1 else len(ANY_HAND) for allowed in labels]
    groups = [(still.source, kind) for (still, _), kind in zip(sights, kinds, strict=True)]
    sizes = Counter(groups)
    weights = np.array([max(sizes[group], 40) ** -0.55 for group in groups])
    shares = np.array(_CLASS_SHARES)
    if sights and sights[0][0].origin == Origin.VIDEO:
        # The teacher cannot name a fist or a hand in mid-air for sure, and those are what video adds.
        shares[-1] = 1
    totals = np.bincount(np.array(kinds, int), weights, len(shares))
    return Lottery(zip(sights, (weights * shares[kinds] / totals[kinds]).tolist(), strict=True))


def _interest(still: Still, at: int) -> float:
    """A hand in a game shape teaches more than an idle one, and most while it moves."""
    hand, before = still.hands[at], still.earlier.hands if still.earlier else []
    travels = (np.abs(hand.points - other.points)[:, :2].max() for other in before)
    is_moving = min(travels, default=0) > 0.1 * hand.box()[2]
    return (2.5 if is_moving else 1) * (1 if at == 0 else 0.3) * (1 if before else 0.4)
