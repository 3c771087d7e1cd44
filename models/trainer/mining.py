"""Finds the handless places that the reader takes for hands: faces, lamps, elbows."""

import math
from collections import deque

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from .camera import SKIN
from .chance import Chance
from .geometry import Placement, pixel_grid, random_turn
from .labels import SPAN
from .landmarks import NONE, Points
from .library import Library
from .networks import CELL, CROP, READER_SIDE, USUAL_SIZE, Network
from .pack import Origin, Still
from .shot import Shot, as_input

Place = tuple[Still, Placement]

_KEPT = 20_000
_SCENE_SIDE = 112
_WEAKEST = 0.2
# What the reader doubts more than this has nothing left to teach it.
_MOST_DOUBT = 0.88
# Not every hand in a real picture is labelled, and what the reader is this sure of is often such a hand.
_LEAST_DOUBT = 0.2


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
        return np.array(
            [np.clip(x, 0, width), np.clip(y, 0, height), side * chance.scale(0.5, 1.3)], np.float32
        )
    spots = [(chance.randrange(width), chance.randrange(height)) for _ in range(chance.choice([1, 4]))]
    x, y = max(spots, key=lambda spot: float(still.chroma[spot[1] // 2, spot[0] // 2] @ SKIN))
    return np.array(
        [x, y, max(min(width, height) * chance.scale(0.12, 1.4), chance.uniform(24, 56))], np.float32
    )


def scenery(library: Library, chance: Chance) -> Place:
    """A view with no hand in it."""
    while True:
        still = library.any_scene(chance)
        placement = Placement.around(_spot(still, chance), random_turn(chance, chance.sometimes(0.15)))
        if is_clear(still, placement):
            return still, placement


def _proposals(library: Library, finder: Network, chance: Chance, count: int) -> list[Place]:
    """The crops that the finder proposes in so many scenes, wherever there is no hand."""
    scenes = []
    for still in (library.any_scene(chance) for _ in range(count)):
        height, width = still.luma.shape
        square = [width * chance.uniform(0.4, 0.6), height / 2, min(width, height) * chance.scale(0.6, 1.8)]
        scenes.append((still, Placement.around(np.array(square, np.float32), random_turn(chance, False))))
    output, places = finder.answer(_inputs(scenes, _SCENE_SIDE)), []
    scores = output[:, 0].sigmoid()
    for scene, row, column in (
        (scores == functional.max_pool2d(scores, 3, 1, 1)) & (scores > _WEAKEST)
    ).nonzero():
        (still, placement), (x, y, size) = scenes[scene], output[scene, 1:, row, column].clamp(-2, 2).tolist()
        side, middle = (
            USUAL_SIZE * math.exp(size) / _SCENE_SIDE,
            pixel_grid(_SCENE_SIDE // CELL)[:, row, column],
        )
        places.append(
            (still, placement.then(np.array([*(middle + side * np.array([x, y])), SPAN * side], np.float32)))
        )
    return [place for place in places if is_clear(*place)]


def _inputs(places: list[Place], side: int) -> Tensor:
    shots = [Shot.of(still, still.earlier, placement, side).planes() for still, placement in places]
    return as_input(torch.from_numpy(np.stack(shots)))


class Decoys:
    """The latest false alarms: what the finder proposes, and where the reader would then move it."""

    def __init__(self, library: Library, finder: Network) -> None:
        self.library, self.finder, self.places = library, finder, deque([scenery(library, Chance(0))], _KEPT)

    def mine(self, reader: Network, chance: Chance, scenes: int) -> None:
        places = [scenery(self.library, chance), *_proposals(self.library, self.finder, chance, scenes)]
        output = reader.answer(_inputs(places, READER_SIDE)).flatten(1)
        doubts, crops = output[:, :5].softmax(1)[:, NONE].tolist(), output[:, CROP].clamp(-1.5, 1.5).tolist()
        for (still, placement), doubt, (x, y, size) in zip(places, doubts, crops, strict=True):
            pointed = placement.then(np.array([x / 4, y / 4, math.exp(size / 2)], np.float32))
            is_known = still.origin in (Origin.RENDER, Origin.BACKDROP) or doubt > _LEAST_DOUBT
            if doubt < _MOST_DOUBT and is_known and is_clear(still, pointed):
                self.places.append((still, chance.choice([placement, pointed])))

    def draw(self, chance: Chance) -> Place:
        still, placement = chance.choice(self.places)
        nudge = np.array([*chance.offset(0.05), chance.factor(0.12)], np.float32)
        return still, placement.then(nudge, random_turn(chance, chance.sometimes(0.2)))
