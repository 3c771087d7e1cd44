"""What the finder learns from: scenes with their change since an earlier frame, and the loss."""

import torch
from torch import Tensor
from torch.nn import functional

from . import camera, geometry, pasting
from .fit import Batch, Task
from .geometry import Views, box_of, pixel_grid, random_turns, square
from .library import Library
from .networks import CELL, USUAL_SIZE, Network
from .pack import Origin
from .rng import Rng
from .shot import BEFORE, INSIDE, as_input, displaced, shots_of
from .store import Store

SIDE = 112
_CELLS = SIDE // CELL
# Hand sizes in pixels. Larger hands are found in a smaller copy of the frame.
_SMALLEST = 11
_LARGEST = 76
_FRACTIONS = {"photos": 25, "video": 13, "renders": 32, "anywhere": 30}
# The weight of "no hand here" in a real picture, where not every hand is labelled.
_UNLABELLED = 0.5
# The box of no hand lies here.
_NOWHERE = 99.0
_CHECKED = 1000


def _placed(store: Store, hands: Tensor, pixels: Tensor, turns: Tensor, rng: Rng) -> Views:
    """Puts each hand anywhere in its view, at this size."""
    box = box_of(store.points[hands])
    views = Views.around(store.owner[hands], square(box[:, :2], box[:, 2] * SIDE / pixels), turns)
    return views.then(square(rng.uniform(-0.44, 0.44, len(hands), 2), torch.ones_like(pixels)))


def _around(store: Store, hands: Tensor, rng: Rng) -> Views:
    # A picture is never shrunk to a speck on an empty canvas, which would give its hand away.
    least = 0.6 * SIDE * box_of(store.points[hands])[:, 2] / store.size[store.owner[hands]].amin(1)
    least = least.clamp(_SMALLEST, _LARGEST)
    pixels = rng.scale(least, (3 * least).clamp(max=_LARGEST), len(hands))
    return _placed(store, hands, pixels, random_turns(rng, len(hands), 0.2), rng)


def _anywhere(store: Store, frames: Tensor, rng: Rng) -> Views:
    count = len(frames)
    size = store.size[frames]
    is_backdrop = store.origin[frames] == Origin.BACKDROP
    side = size.amin(1) * rng.scale(0.35, 1 + 0.5 * is_backdrop, count)
    squares = square(size * rng.uniform(0.3, 0.7, count, 2), side)
    return Views.around(frames, squares, random_turns(rng, count, 0.15))


def _targets(shots: Tensor, boxes: Tensor, trust: Tensor) -> Batch:
    """For each cell: the score that it should give, its weight, and its box. `boxes` is [shots, hands, 3]."""
    inside = shots[:, INSIDE, CELL // 2 :: CELL, CELL // 2 :: CELL].flatten(2)
    offsets = (boxes[:, :, None, :2] - pixel_grid(_CELLS, shots.device).flatten(0, 1)) * _CELLS
    distances = offsets.square().sum(3)
    pixels = (boxes[..., 2:] * SIDE).clamp(min=1)
    least, nearest = distances.min(2, keepdim=True)
    own = (
        (least.clamp(max=0.5) - distances) / (2 * (0.17 * pixels / CELL).clamp(min=0.5) ** 2)
    ).exp() * inside
    is_in_view = (boxes[..., :2].abs().amax(2, keepdim=True) < 0.5) & (
        inside.expand_as(own).gather(2, nearest) > 0
    )
    # A hand that is mostly out of the picture, or is meant for another scale, may be found or not.
    is_wanted = is_in_view & (pixels > 0.8 * _SMALLEST) & (pixels < 1.15 * _LARGEST)
    heat, hand = (own * is_wanted).max(1)
    weight = (trust[:, None] * ((own * ~is_wanted).amax(1) < 0.02)).masked_fill(heat > 0.02, 1)
    places = square(offsets * CELL / pixels[..., None], (pixels / USUAL_SIZE).log().expand_as(own))
    places = places.gather(1, hand[:, None, :, None].expand(-1, 1, -1, 3))[:, 0].clamp(-4, 4)
    return tuple(part.unflatten(1, (_CELLS, _CELLS)) for part in (heat, weight, places))


class Samples:
    """Every cell of a scene is a sample, so the finder meets its false alarms with no search for them."""

    def __init__(self, library: Library, _finder: Network, count: int) -> None:
        fractions = {name: _FRACTIONS[name] for name in (*library.by_origin(), "anywhere")}
        self.counts = {
            name: -(-count * fraction // sum(fractions.values())) for name, fraction in fractions.items()
        }
        self.library = library

    def draw(self, network: Network, rng: Rng) -> Batch:
        parts = [self._scenes(name, count, rng) for name, count in self.counts.items()]
        shots, boxes, trust = map(torch.cat, zip(*parts, strict=True))
        camera.crop_frame(shots, torch.zeros_like(boxes[:, 0]), 0.15, rng)
        camera.expose(shots, rng, 0.5, self.library.is_booth)
        return as_input(shots), *_targets(shots, boxes, trust)

    def _scenes(self, name: str, count: int, rng: Rng) -> Batch:
        """Shots, their hands' boxes, and the weight of their handless cells."""
        library = self.library
        store = self.library.store
        hands = self.library.by_origin().get(name)
        views = (_around if hands else _anywhere)(store, (hands or library.scenes).draw(rng, count), rng)
        shots = camera.film(store, views, SIDE, rng)
        origin = store.origin[views.frames]
        boxes = functional.pad(box_of(store.hands_in(views)), (0, 0, 0, 1))
        boxes[:, -1, :2] = _NOWHERE
        if library.backdrops:
            camera.sometimes(self._surround, 0.6, shots, rng)

        anything = square(0.25 * rng.normal(count, 2), rng.scale(0.1, 0.6, count))
        moved = boxes[:, 0].where(rng.sometimes(0.7, count, 1) & (origin == Origin.PHOTO)[:, None], anything)
        travel = 0.3 * moved[:, 2:] * rng.fraction(count, 1).square() * rng.normal(count, 2)
        is_displaced = ((origin == Origin.PHOTO) | (origin == Origin.BACKDROP)) & rng.sometimes(0.5, count)
        shots[:, BEFORE] = displaced(shots, moved, travel).where(
            is_displaced[:, None, None, None], shots[:, BEFORE]
        )
        if library.cut_outs:
            self._paste(shots, boxes, rng.some(0.15 if hands else 0.7, count), rng)
        return shots, boxes, 1 - (1 - _UNLABELLED) * (origin < Origin.RENDER)

    def _surround(self, shots: Tensor, rng: Rng) -> None:
        """Fills what lies outside the frame with a backdrop, so that few pixels are wasted."""
        store = self.library.store
        around = shots_of(store, _anywhere(store, self.library.backdrops.draw(rng, len(shots)), rng), SIDE)
        shots[:] = around.lerp(shots, shots[:, INSIDE])

    def _paste(self, shots: Tensor, boxes: Tensor, which: Tensor, rng: Rng) -> None:
        """Adds a hand to these shots as the last of their boxes, unless it would hide another."""
        store = self.library.store
        count = len(which)
        chosen = shots[which]
        hands = self.library.cut_outs.draw(rng, count)
        turns = pasting.edgewise(store, hands, rng) @ random_turns(rng, count, 1)
        views = _placed(store, hands, rng.scale(_SMALLEST, _LARGEST, count), turns, rng)
        new = box_of(pasting.paste(chosen, self.library, hands, views, rng))
        old = boxes[which]
        is_free = ((old - new[:, None])[..., :2].abs().amax(2) > 0.35 * (old + new[:, None])[..., 2]).all(1)
        shots[which] = chosen.where(is_free[:, None, None, None], shots[which])
        boxes[which, -1] = new.where(is_free[:, None], old[:, -1])

    def flipped(self, drawn: Batch, way: int) -> Batch:
        inputs, heat, weight, boxes = drawn
        maps = (inputs, heat, weight, geometry.flip_points(boxes, way).movedim(3, 1))
        return tuple(geometry.flip_pictures(part, way) for part in maps)


def loss(output: Tensor, heat: Tensor, weight: Tensor, boxes: Tensor) -> Tensor:
    score = output[:, 0]
    wrong = functional.binary_cross_entropy_with_logits(score, heat, reduction="none")
    scoring = (wrong * (score.sigmoid() - heat).square() * weight).sum()
    error = functional.smooth_l1_loss(output[:, 1:], boxes, reduction="none", beta=0.05)
    fraction = heat * (heat > 0.15)
    placing = (error.sum(1) * fraction / fraction.sum((1, 2), keepdim=True).clamp(min=1)).sum()
    return (scoring + placing) / len(output)


def drift(output: Tensor, taught: Tensor) -> Tensor:
    (ours, theirs) = (one[:, 0].sigmoid() for one in (output, taught))
    placing = (output - taught)[:, 1:].square().sum(1) * theirs * (theirs > 0.1)
    return ((ours - theirs).square() + 0.5 * placing).sum() / len(output)


def validate(library: Library, network: Network) -> dict[str, float]:
    """The fraction of held-out scenes whose strongest cell lies on one of their hands."""
    store = library.store
    rng = Rng("checks", library.store.device)
    figures = {}
    for name, hands in library.by_origin().items():
        views = _around(store, hands.draw(rng, min(_CHECKED, 4 * len(hands))), rng)
        shots = shots_of(store, views, SIDE)
        heat = _targets(shots, box_of(store.hands_in(views)), views.side())[0].flatten(1)
        for suffix, output in network.in_colour_and_grey(as_input(shots)):
            found = heat.gather(1, output[:, 0].flatten(1).argmax(1, keepdim=True)) > 0.1
            figures[name + suffix] = (found.sum() / heat.any(1).sum().clamp(min=1)).item()
    return figures


TASK = Task(Samples, loss, drift, validate, batch_share=0.25)
