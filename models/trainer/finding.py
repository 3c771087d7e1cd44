"""What the finder learns from: scenes with their change since an earlier frame, and the loss."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from . import camera, geometry, mining, pasting
from .chance import Chance
from .fit import Batch, Sample
from .geometry import Placement, pixel_grid, random_turn
from .labels import Hand
from .library import Library, Lottery, Sight
from .networks import CELL, USUAL_SIZE, Network
from .pack import Origin, Still
from .reading import shot_of
from .shot import Shot, as_input, halved

SIDE = 112
_CELLS = SIDE // CELL
# Hand sizes in pixels. Larger hands are found in a smaller copy of the frame.
_SMALLEST, _LARGEST = 11, 76
# The weight of "no hand here" in a real picture, where not every hand is labelled.
_UNLABELLED = 0.5
_CHECKED = 300


def _placed(hand: Hand, pixels: float, reach: float, any_angle: bool, chance: Chance) -> Placement:
    """Puts a hand at this size within `reach` of the view's middle."""
    x, y, side = hand.box()
    where = np.array([chance.uniform(-reach, reach), chance.uniform(-reach, reach), 1], np.float32)
    return Placement.around(
        np.array([x, y, side * SIDE / pixels], np.float32), random_turn(chance, any_angle)
    ).then(where)


def _hands_in(still: Still, placement: Placement) -> list[Hand]:
    return [hand.at(placement.to_view(hand.points)) for hand in still.hands]


def _around_hand(sight: Sight, chance: Chance) -> tuple[Still, Placement]:
    still, at = sight
    # A picture is never shrunk to a speck on an empty canvas, which would give its hand away.
    least = 0.7 * SIDE * float(still.hands[at].box()[2]) / min(still.luma.shape)
    pixels = min(chance.scale(min(max(_SMALLEST, least), _LARGEST), _LARGEST), 2.4 * max(least, _SMALLEST))
    return still, _placed(
        still.hands[at], pixels, 0.42, still.origin == Origin.PHOTO and chance.sometimes(0.3), chance
    )


def _anywhere(still: Still, chance: Chance) -> tuple[Still, Placement]:
    height, width = still.luma.shape
    side = min(width, height) * chance.scale(0.35, 1.5 if still.origin == Origin.BACKDROP else 1)
    square = np.array([width * chance.uniform(0.3, 0.7), height * chance.uniform(0.3, 0.7), side], np.float32)
    return still, Placement.around(square, random_turn(chance, chance.sometimes(0.15)))


def _sample(shot: Shot, hands: list[Hand], trust: float) -> Sample:
    """Planes; for each cell the score that it should give, its weight, and its box."""
    heat, boxes = np.zeros((_CELLS, _CELLS), np.float32), np.zeros((_CELLS, _CELLS, 3), np.float32)
    weight, inside = np.full_like(heat, trust), shot.inside[CELL // 2 :: CELL, CELL // 2 :: CELL]
    for box in (hand.box() for hand in hands):
        offset, pixels = (box[:2, None, None] - pixel_grid(_CELLS)) * _CELLS, max(1.0, float(box[2]) * SIDE)
        distance = np.square(offset).sum(0)
        own = (
            np.exp((min(distance.min(), 0.5) - distance) / (2 * max(0.5, 0.17 * pixels / CELL) ** 2)) * inside
        )
        is_in_view = np.abs(box[:2]).max() < 0.5 and inside.flat[distance.argmin()]
        if not (is_in_view and 0.8 * _SMALLEST < pixels < 1.15 * _LARGEST):
            # A hand that is mostly out of the picture, or is meant for another scale, may be found or not.
            weight[own > 0.02] = 0
            continue
        is_nearest = own > heat
        boxes[is_nearest, :2], boxes[is_nearest, 2] = (
            offset[:, is_nearest].T * CELL / pixels,
            np.log(pixels / USUAL_SIZE),
        )
        heat = np.maximum(heat, own)
    weight[heat > 0.02] = 1
    return shot.planes(), heat, weight, boxes


class Samples:
    def __init__(self, library: Library, _finder: Network) -> None:
        self.library = library
        shares = [(library.photos, 26), (library.video, 14), (library.renders, 32), (None, 28)]
        self.sources = Lottery((sights, share) for sights, share in shares if sights is None or sights)

    def review(self, network: Network, chance: Chance, count: int) -> None:
        """Every cell of a scene is a sample, so the finder meets its false alarms with no search for them."""

    def draw(self, chance: Chance) -> Sample:
        library, sights = self.library, self.sources.draw(chance)
        still, placement = (
            _around_hand(sights.draw(chance), chance)
            if sights
            else _anywhere(library.any_scene(chance), chance)
        )
        shot, hands = shot_of(still, placement, SIDE, chance), _hands_in(still, placement)
        if not shot.inside.all() and chance.sometimes(0.6):
            self._surround(shot, chance)
        if still.origin in (Origin.PHOTO, Origin.BACKDROP) and chance.sometimes(0.5):
            anything = np.array([*chance.offset(0.25), chance.scale(0.1, 0.6)], np.float32)
            moved = hands[0].box() if hands and chance.sometimes(0.7) else anything
            shot.stir(moved, chance.offset(0.3 * float(moved[2]) * chance.random() ** 2))
        if library.cut_outs and chance.sometimes(0.15 if sights else 0.7):
            sight = library.cut_outs.draw(chance)
            placement = _placed(
                sight[0].hands[sight[1]], chance.scale(_SMALLEST, _LARGEST), 0.48, True, chance
            )
            x, y, side = _hands_in(sight[0], placement)[sight[1]].box()
            if all(
                max(abs(box[0] - x), abs(box[1] - y)) > 0.4 * (box[2] + side) for box in map(Hand.box, hands)
            ):
                hands.append(pasting.paste(shot, sight, placement, chance))
        camera.expose(shot, chance, blurriest=0.4)
        return _sample(shot, hands, _UNLABELLED if still.origin in (Origin.PHOTO, Origin.VIDEO) else 1)

    def _surround(self, shot: Shot, chance: Chance) -> None:
        """Fills what lies outside the frame with scenery, so that few pixels are wasted."""
        still, placement = mining.scenery(self.library, chance)
        if still.origin == Origin.BACKDROP:
            around, is_own = (
                Shot.of(still, None, placement, SIDE),
                halved(shot.inside.astype(np.float32)) > 0.5,
            )
            shot.now, shot.before = (
                np.where(shot.inside, luma, around.now) for luma in (shot.now, shot.before)
            )
            shot.chroma, shot.inside = (
                np.where(is_own[..., None], shot.chroma, around.chroma),
                np.ones_like(shot.inside),
            )

    def flipped(self, drawn: Batch, way: int) -> Batch:
        planes, heat, weight, boxes = drawn
        maps = (heat, weight, geometry.flip_points(boxes, way).movedim(3, 1))
        return as_input(geometry.flip_pictures(planes, way)), *(
            geometry.flip_pictures(part, way) for part in maps
        )


def loss(output: Tensor, heat: Tensor, weight: Tensor, boxes: Tensor) -> Tensor:
    output = output.float()
    score = output[:, 0]
    wrong = functional.binary_cross_entropy_with_logits(score, heat, reduction="none")
    scoring = (wrong * (score.sigmoid() - heat).square() * weight).sum()
    error = functional.smooth_l1_loss(output[:, 1:], boxes, reduction="none", beta=0.05)
    share = heat * (heat > 0.15)
    placing = (error.sum(1) * share / share.sum((1, 2), keepdim=True).clamp(min=1)).sum()
    return (scoring + placing) / len(output)


def validate(library: Library, network: Network) -> dict[str, float]:
    """The share of held-out scenes whose strongest cell lies on one of their hands."""
    chance, figures = Chance(0), {}
    for name, sights in {
        "photos": library.photos,
        "video": library.video,
        "renders": library.renders,
    }.items():
        places = [_around_hand(sights.draw(chance), chance) for _ in range(_CHECKED * bool(sights))]
        samples = [
            _sample(Shot.of(still, still.earlier, place, SIDE), _hands_in(still, place), 1)
            for still, place in places
        ]
        if samples := [sample for sample in samples if sample[1].any()]:
            planes, heat = (torch.from_numpy(np.stack([one[part] for one in samples])) for part in (0, 1))
            for suffix, output in network.in_colour_and_grey(as_input(planes)):
                at_best = heat.flatten(1).gather(1, output[:, 0].flatten(1).argmax(1, keepdim=True))
                figures[name + suffix] = (at_best > 0.1).float().mean().item()
    return figures
