"""Finds the handless places that the reader takes for hands: faces, lamps, elbows."""

from collections import deque
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from .camera import SKIN
from .chance import Chance
from .geometry import Placement, random_turn
from .landmarks import NONE, Points
from .library import Library
from .networks import CROP, READER_SIDE
from .pack import Origin, Still
from .shot import Shot, as_input

Place = tuple[Still, Placement]

_KEPT = 40_000
# Not every hand in a real picture is labelled, and what the reader is this sure of is often such a hand.
_LEAST_DOUBT = 0.08


def is_clear(still: Still, placement: Placement) -> bool:
    """Whether a view keeps clear of its frame's known hands, or shows them only as specks."""
    boxes = (hand.at(placement.to_view(hand.points)).box().tolist() for hand in still.hands)
    return not any(max(abs(x), abs(y)) < 0.45 + 0.25 * side and side > 0.17 for x, y, side in boxes)


def _spot(still: Still, chance: Chance) -> Points:
    """Anywhere, or on an arm, or on whatever has the colour of skin."""
    height, width = still.luma.shape
    if still.hands and chance.sometimes(0.35):
        hand = chance.choice(still.hands)
        wrist, knuckle, side = hand.points[0, :2], hand.points[9, :2], float(hand.crop()[2])
        x, y = wrist + (wrist - knuckle) * chance.uniform(0.7, 3.5) + chance.offset(0.15 * side)
        return np.array([np.clip(x, 0, width), np.clip(y, 0, height), side * chance.scale(0.5, 1.3)], np.float32)
    spots = [(chance.randrange(width), chance.randrange(height)) for _ in range(chance.choice([1, 4]))]
    x, y = max(spots, key=lambda spot: float(still.chroma[spot[1] // 2, spot[0] // 2] @ SKIN))
    return np.array([x, y, max(min(width, height) * chance.scale(0.12, 1.4), chance.uniform(24, 56))], np.float32)


def scenery(library: Library, chance: Chance) -> Place:
    """A view with no hand in it."""
    while True:
        still = library.any_scene(chance)
        placement = Placement.around(_spot(still, chance), random_turn(chance, chance.sometimes(0.15)))
        if is_clear(still, placement):
            return still, placement


def false_alarms(library: Library, read: Callable[[Tensor], Tensor], chance: Chance, count: int) -> list[tuple[Place, float]]:
    """The hardest of so many views with the reader's doubt of each, after a move to where it points, as in a track."""

    def hardest(places: list[Place], kept: int) -> list[tuple[Place, Tensor, float]]:
        shots = [Shot.of(still, still.earlier, placement, READER_SIDE).planes() for still, placement in places]
        output = torch.cat([read(as_input(part)) for part in torch.from_numpy(np.stack(shots)).split(128)])
        doubts = output[:, :5].softmax(1)[:, NONE].tolist()
        return sorted(zip(places, output[:, CROP].clamp(-1.5, 1.5), doubts, strict=True), key=lambda one: one[2])[:kept]

    moved = []
    for (still, placement), crop, _ in hardest([scenery(library, chance) for _ in range(count)], count // 4):
        pointed = placement.then(np.array([crop[0] / 4, crop[1] / 4, (crop[2] / 2).exp()], np.float32))
        moved.append((still, pointed if is_clear(still, pointed) else placement))
    return [(place, doubt) for place, _, doubt in hardest(moved, count // 10)]


class Decoys:
    """The latest false alarms."""

    def __init__(self, library: Library) -> None:
        self.library, self.places = library, deque([scenery(library, Chance(0))], _KEPT)

    def mine(self, read: Callable[[Tensor], Tensor], chance: Chance, count: int) -> None:
        for place, doubt in false_alarms(self.library, read, chance, count):
            if place[0].origin in (Origin.RENDER, Origin.BACKDROP) or doubt > _LEAST_DOUBT:
                self.places.append(place)

    def draw(self, chance: Chance) -> Place:
        still, placement = chance.choice(self.places)
        nudge = np.array([*chance.offset(0.05), chance.factor(0.12)], np.float32)
        return still, placement.then(nudge, random_turn(chance, chance.sometimes(0.2)))
