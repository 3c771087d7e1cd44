"""What the reader learns from: crops, their targets, and the loss.

- Crops are misplaced on purpose, or a track that feeds on its own crop would drift.
- Renders give true blur, and label opening fingers with the shape to come. No real set has that.
- Photos and video give real skin in real rooms. Hands cut out of photos bring it before faces and clutter.
- Handless crops are mostly the finder's false alarms, as random ones are too easy to teach anything.
- A sample has a set of allowed labels: a faint or barely opening hand may fairly be several things.
"""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from . import camera, geometry, mining, pasting
from .chance import Chance
from .fit import Batch, Sample
from .geometry import Placement, random_turn
from .labels import SPAN, Hand
from .landmarks import NONE, OTHER, Points, openness, shapes_of
from .library import Library, Lottery, Sight
from .networks import BOX, CROP, FINGERS, READER_SIDE, Network
from .pack import Origin, Still
from .shot import Shot, as_input, shifted

_WHOLE_VIEW = np.array([0, 0, 1], np.float32)
# Scenes searched for false alarms, for each sample that is then drawn.
_MINED = 0.08
_CHECKED = 600


def _misplaced(hand: Hand, turn: Points, chance: Chance) -> Placement:
    """Mostly where the last frame's reading puts the crop; also where the finder or a lagging track does."""
    turned = Placement.around(_WHOLE_VIEW, turn)
    hand = hand.at(turned.to_view(hand.points))
    square = hand.box() * np.array([1, 1, SPAN], np.float32) if chance.sometimes(0.15) else hand.crop()
    shift, zoom = (0.18, 0.3) if chance.sometimes(0.3) else (0.06, 0.11)
    side = float(square[2]) * min(max(chance.factor(zoom), 0.55), 2)
    return turned.then(
        np.array([*(square[:2] + chance.offset(shift).clip(-0.36, 0.36) * side), side], np.float32)
    )


def shot_of(still: Still, placement: Placement, side: int, chance: Chance) -> Shot:
    """With one of the frames before it, if there are any, as a slower or a shaking camera gives."""
    earlier = still.earlier.earlier if still.earlier and chance.sometimes(0.15) else None
    shot = Shot.of(still, earlier or still.earlier, placement, side)
    if still.origin != Origin.RENDER and chance.sometimes(0.2):
        camera.darken_skin(shot, chance)
    if chance.sometimes(0.1):
        shot.before = shifted(shot.before, chance.offset(3 / side * chance.random()))
    return shot


def _crop(still: Still, placement: Placement, chance: Chance) -> Shot:
    """A photo is often set in motion, or change would tell a hand from a lamp."""
    shot = shot_of(still, placement, READER_SIDE, chance)
    if still.origin in (Origin.PHOTO, Origin.BACKDROP) and chance.sometimes(0.4):
        travel = chance.heading() * (0.4 * chance.random() ** 2.5)
        if chance.sometimes(0.6):
            shot.smear(travel * chance.uniform(0.2, 0.8))
        shot.stir(np.array([0, 0, chance.scale(0.35, 1.5)], np.float32), travel)
    return shot


def _in_place(sight: Sight, chance: Chance) -> tuple[Shot, Hand]:
    still, at = sight
    turn = random_turn(chance, chance.sometimes(0.45 if still.origin == Origin.PHOTO else 0.15))
    placement = _misplaced(still.hands[at], turn, chance)
    shot, hands = (
        _crop(still, placement, chance),
        [hand.at(placement.to_view(hand.points)) for hand in still.hands],
    )

    def misfit(place: int) -> float:
        x, y, side = hands[place].crop()
        return float(np.hypot(x, y) + 0.3 * abs(np.log(side)) + 0.06 * (place != at))

    hand = hands[min(range(len(hands)), key=misfit)]
    if still.origin == Origin.RENDER and (not still.earlier or chance.sometimes(0.06)):
        # With no change to go by, a fist that has barely begun to open is still a fist.
        shot.before, hand.allowed = (
            shot.now,
            tuple({*hand.allowed, *shapes_of(hand.points)} - {OTHER}) or hand.allowed,
        )
    return shot, hand


def _pasted(library: Library, chance: Chance) -> tuple[Shot, Hand]:
    shot, sight = _crop(*mining.scenery(library, chance), chance), library.cut_outs.draw(chance)
    shot.inside = np.ones_like(shot.inside)
    placement = _misplaced(sight[0].hands[sight[1]], random_turn(chance, True), chance)
    return shot, pasting.paste(shot, sight, placement, chance)


def _sample(shot: Shot, hand: Hand | None) -> Sample:
    """Planes; the classes allowed; the box, crop and landmarks; the fingers; whether landmarks are known."""
    allowed, places, fingers = np.zeros(5, bool), np.ones((23, 3), np.float32), np.zeros(4, np.float32)
    allowed[list(hand.allowed) if hand else NONE] = True
    if hand:
        places[0], places[1], places[2:], fingers = (
            hand.box(),
            hand.crop(),
            hand.points,
            openness(hand.points),
        )
    return shot.planes(), allowed, places, fingers, np.array(bool(hand and hand.jointed))


class Samples:
    def __init__(self, library: Library, finder: Network) -> None:
        self.library, self.decoys = library, mining.Decoys(library, finder)
        Maker = Callable[[Chance], tuple[Shot, Hand | None]]

        def among(sights: Lottery[Sight]) -> Maker:
            return lambda chance: _in_place(sights.draw(chance), chance)

        makers: list[tuple[Maker, float]] = [
            (among(library.photos), 22 * bool(library.photos)),
            (among(library.video), 9 * bool(library.video)),
            (among(library.renders), 34 * bool(library.renders)),
            (lambda chance: _pasted(library, chance), 13 * bool(library.cut_outs)),
            (lambda chance: (_crop(*self.decoys.draw(chance), chance), None), 18),
            (lambda chance: (_crop(*mining.scenery(library, chance), chance), None), 7),
        ]
        self.makers = Lottery(makers)

    def review(self, network: Network, chance: Chance, count: int) -> None:
        self.decoys.mine(network, chance, round(count * _MINED) + 1)

    def draw(self, chance: Chance) -> Sample:
        shot, hand = self.makers.draw(chance)(chance)
        if chance.sometimes(0.15):
            camera.crop_frame(shot, chance, hand.box() if hand else _WHOLE_VIEW)
        camera.expose(shot, chance, blurriest=1.0)
        return _sample(shot, hand)

    def flipped(self, drawn: Batch, way: int) -> Batch:
        """Inputs and then the arguments of `loss`."""
        planes, allowed, places, fingers, jointed = drawn
        places = geometry.flip_points(places, way)
        box, crop = (
            torch.cat([4 * square[:, :2], 2 * (square[:, 2:] * span).log()], 1)
            for square, span in ((places[:, 0], SPAN), (places[:, 1], 1))
        )
        targets = torch.cat([box, fingers, crop, 4 * places[:, 2:, :2].flatten(1)], 1)
        return as_input(geometry.flip_pictures(planes, way)), allowed, targets, jointed


def loss(output: Tensor, allowed: Tensor, targets: Tensor, jointed: Tensor) -> Tensor:
    output = output.flatten(1).float()
    log_chance = output[:, :5].log_softmax(1)
    naming = -0.993 * log_chance.masked_fill(~allowed, -1e4).logsumexp(1) - 0.007 * log_chance.mean(1)
    error = functional.pad(
        functional.smooth_l1_loss(output[:, 5:], targets, reduction="none", beta=0.1), (5, 0)
    )
    box, fingers, crop, landmarks = (
        error[:, part].mean(1) for part in (BOX, FINGERS, CROP, slice(CROP.stop, None))
    )
    placing = (box + crop) * (0.15 * ~allowed[:, NONE] + 0.65 * jointed)
    return (naming + placing + 1.2 * (fingers + landmarks) * jointed).mean()


def validate(library: Library, network: Network) -> dict[str, float]:
    """The shares of held-out hands, in a well-placed crop, and of scenery that are read right."""
    chance, groups = Chance(0), {}
    for name, sights in {
        "photos": library.photos,
        "video": library.video,
        "renders": library.renders,
    }.items():
        drawn = [sights.draw(chance) for _ in range(_CHECKED * bool(sights))]
        groups[name] = [
            _sample(
                Shot.of(still, still.earlier, Placement.around(still.hands[at].crop()), READER_SIDE),
                still.hands[at],
            )
            for still, at in drawn
        ]
    places = [mining.scenery(library, chance) for _ in range(_CHECKED * bool(library.rendered_scenes))]
    groups["scenery"] = [
        _sample(Shot.of(still, still.earlier, place, READER_SIDE), None) for still, place in places
    ]
    figures = {}
    for name, samples in groups.items():
        if samples:
            planes, allowed = (torch.from_numpy(np.stack([one[part] for one in samples])) for part in (0, 1))
            for suffix, crops in network.in_colour_and_grey(as_input(planes)):
                figures[name + suffix] = allowed.gather(1, crops[:, :5, 0].argmax(1)).float().mean().item()
    return figures
