"""Finds the handless places that the reader takes for hands: faces, lamps, elbows."""

import torch
from torch import Tensor
from torch.nn import functional

from .camera import SKIN
from .geometry import SPAN, Views, box_of, crop_of, palm_of, pixel_grid, random_turns, square
from .landmarks import NONE
from .library import Library
from .networks import CELL, CROP, READER_SIDE, USUAL_SIZE, Network
from .pack import Origin
from .rng import Rng, constant
from .shot import CHROMA, as_input, shots_of
from .store import Store

_SCENE_SIDE = 112
# Of the finder's proposals in a scene.
_READ = 2
_WEAKEST = 0.15
# What the reader doubts more than this has nothing left to teach it.
_MOST_DOUBT = 0.9
# Not every hand in a real picture is labelled, and what the judge doubts less than this is often such a hand.
_LEAST_DOUBT = 0.35


def is_clear(store: Store, views: Views) -> Tensor:
    """Whether each view keeps clear of its frame's known hands, or shows them only as specks."""
    boxes = box_of(store.hands_in(views))
    return ~((boxes[..., :2].abs().amax(2) < 0.45 + 0.25 * boxes[..., 2]) & (boxes[..., 2] > 0.17)).any(1)


def _spots(store: Store, frames: Tensor, rng: Rng) -> Tensor:
    """Anywhere, or on an arm, or on whatever has the colour of skin."""
    count = len(frames)
    size = store.size[frames]
    hands = store.cast[frames, 0]
    side = (size.amin(1) * rng.scale(0.12, 1.4, count)).maximum(rng.uniform(24, 56, count))
    tried = square(size.repeat(3, 1) * rng.fraction(3 * count, 2), side.repeat(3) / 4)
    chroma = shots_of(store, Views.around(frames.repeat(3), tried), 8)[:, CHROMA, 0, 0]
    skin = (chroma @ constant(SKIN, store.device)).view(3, count) * rng.sometimes(0.5, count)
    anywhere = square(tried[skin.argmax(0) * count + torch.arange(count, device=store.device), :2], side)

    points = store.points[hands]
    side = crop_of(store.points[hands], store.jointed[hands])[:, 2]
    arm = points[:, 0, :2] - palm_of(points)[:, :2] * rng.uniform(0.7, 3.5, count, 1)
    arm = (arm + 0.15 * side[:, None] * rng.normal(count, 2)).clamp(min=0).minimum(size)
    is_on_arm = store.jointed[hands] & rng.sometimes(0.35, count)
    return square(arm, side * rng.scale(0.5, 1.3, count)).where(is_on_arm[:, None], anywhere)


def scenery(library: Library, rng: Rng, count: int) -> Views:
    """The clearest of many views. In a small set, a few may still hold a hand."""
    frames = library.scenes.draw(rng, 4 * count)
    views = Views.around(frames, _spots(library.store, frames, rng), random_turns(rng, 4 * count, 0.15))
    return views[is_clear(library.store, views).int().argsort(descending=True, stable=True)[:count]]


def _proposals(library: Library, finder: Network, rng: Rng, count: int) -> tuple[Views, Tensor]:
    """The crops that the finder proposes in so many scenes away from their hands, and its scores."""
    store = library.store
    frames = library.scenes.draw(rng, count)
    size = store.size[frames]
    grid = pixel_grid(_SCENE_SIDE // CELL, store.device).flatten(0, 1)
    whole = square(size * rng.uniform(0.4, 0.6, count, 2), size.amin(1) * rng.scale(0.6, 1.8, count))
    scenes = Views.around(frames, whole, random_turns(rng, count, 0))
    output = finder.answer(as_input(shots_of(store, scenes, _SCENE_SIDE)))
    scores = output[:, :1].sigmoid()
    hands = box_of(store.hands_in(scenes))[:, :, None]
    is_on_hand = ((grid - hands[..., :2]).abs().amax(3) < 0.6 * hands[..., 2]).any(1)
    scores, cells = (
        (scores * (scores == functional.max_pool2d(scores, 3, 1, 1))).flatten(1) * ~is_on_hand
    ).topk(_READ)
    which = torch.arange(count * _READ, device=store.device) // _READ
    cells = cells.flatten()
    boxes = output.flatten(2)[which, 1:, cells].clamp(-2, 2)
    side = USUAL_SIZE * boxes[:, 2].exp() / _SCENE_SIDE
    return scenes[which].then(
        square(grid[cells] + side[:, None] * boxes[:, :2], SPAN * side)
    ), scores.flatten()


class Decoys:
    """The latest false alarms: what the finder proposes, and where the reader would then move it."""

    def __init__(self, library: Library, finder: Network, count: int) -> None:
        self.library = library
        self.finder = finder
        self.count = count
        # The last place takes what is thrown away, so that nothing waits for a count.
        self.kept = scenery(library, Rng("decoys", library.store.device), count + 1)

    def mine(self, reader: Network, rng: Rng, scenes: int) -> None:
        store = self.library.store
        (views, scores) = _proposals(self.library, self.finder, rng, scenes)
        inputs = as_input(shots_of(store, views, READER_SIDE))
        output = reader.answer(inputs).flatten(1)
        doubt = output[:, :5].softmax(1)[:, NONE]
        crops = output[:, CROP].clamp(-1.5, 1.5)
        is_known = (store.origin[views.frames] >= Origin.RENDER) | (doubt > _LEAST_DOUBT)
        is_decoy = (scores > _WEAKEST) & (doubt < _MOST_DOUBT) & is_known & is_clear(store, views)
        is_decoy &= is_clear(store, views.then(square(crops[:, :2] / 4, (crops[:, 2] / 2).exp())))
        crops = crops * rng.sometimes(0.5, len(crops), 1)
        views = views.then(square(crops[:, :2] / 4, (crops[:, 2] / 2).exp()))
        places = rng.some(1, self.count)[: len(views)].where(is_decoy, self.count)
        self.kept.frames[places] = views.frames
        self.kept.centre[places] = views.centre
        self.kept.axes[places] = views.axes

    def draw(self, rng: Rng, count: int) -> Views:
        nudges = square(0.05 * rng.normal(count, 2), rng.factor(0.12, count))
        return self.kept[rng.some(1, self.count)[:count]].then(nudges, random_turns(rng, count, 0.2))
