"""What the reader learns from: crops, their targets, and the loss.

- Crops are misplaced on purpose, or a track that feeds on its own crop would drift.
- Renders give true blur, and label opening fingers with the shape to come. No real set has that.
- Photos and video give real skin in real rooms. Hands cut out of them bring it before faces and clutter.
- Handless crops are mostly the finder's false alarms, as random ones are too easy to teach anything.
- A sample has a set of allowed labels: a faint or barely opening hand may fairly be several things.
"""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from . import camera, geometry, mining, pasting
from .fit import Batch, Task
from .geometry import SPAN, Views, box_of, crop_of, length, random_turns, square
from .landmarks import NONE, ROCK
from .library import Library
from .networks import BOX, CROP, FINGERS, READER_SIDE, Network
from .pack import Origin
from .rng import Rng
from .shot import BEFORE, INSIDE, LIGHT, NOW, as_input, displaced, shots_of, smeared
from .store import Store

_FRACTIONS = {"photos": 23, "video": 9, "pasted": 15, "decoys": 14, "scenery": 5, "renders": 34}
_BOOTH_FRACTIONS = {"video": 84, "decoys": 12, "scenery": 4}
# For each sample that is drawn: scenes searched for false alarms, and false alarms kept.
_MINED = 0.04
_KEPT = 4
_CHECKED = 2000


class Crops(NamedTuple):
    shots: Tensor
    allowed: Tensor
    # Landmarks in the view. Unless `jointed`, they only outline the hand.
    points: Tensor
    jointed: Tensor
    fingers: Tensor


def _labelled(shots: Tensor, store: Store, hands: Tensor, points: Tensor) -> Crops:
    return Crops(shots, store.allowed[hands], points, store.jointed[hands], store.fingers[hands])


def _handless(shots: Tensor, store: Store, views: Views) -> Crops:
    blank = shots.new_zeros(len(shots), 21, 3)
    allowed = (torch.arange(5, device=store.device) == NONE) | ~mining.is_clear(store, views)[:, None]
    return Crops(shots, allowed, blank, blank[:, 0, 0] > 0, blank[:, :4, 0])


def _misplaced(store: Store, hands: Tensor, turns: Tensor, rng: Rng) -> Views:
    """Mostly where the last frame's reading puts the crop; also where the finder or a lagging track does."""
    count = len(hands)
    turned = Views(store.owner[hands], torch.zeros_like(turns[:, 0]), turns)
    crop = crop_of(turned.to_view(store.points[hands]), store.jointed[hands] & ~rng.sometimes(0.15, count))
    is_far = rng.sometimes(0.3, count)
    side = crop[:, 2] * rng.factor(0.11 + 0.19 * is_far, count).clamp(0.55, 2)
    shift = ((0.06 + 0.12 * is_far[:, None]) * rng.normal(count, 2)).clamp(-0.36, 0.36)
    return turned.then(square(crop[:, :2] + shift * side[:, None], side))


def _filmed(store: Store, views: Views, rng: Rng) -> Tensor:
    """A photo is often set in motion, or change would tell a hand from a lamp."""
    shots = camera.film(store, views, READER_SIDE, rng)
    origin = store.origin[views.frames]
    which = rng.some(0.4, len(shots))
    count = len(which)
    chosen = shots[which]
    travel = rng.heading(count) * 0.4 * rng.fraction(count, 1) ** 2.5
    chosen[:, LIGHT] = smeared(chosen[:, LIGHT], travel * rng.uniform(-0.5, 0.8, count, 1).clamp(min=0))
    chosen[:, BEFORE] = displaced(chosen, square(0 * travel, rng.scale(0.35, 1.5, count)), travel)
    is_photo = (origin == Origin.PHOTO) | (origin == Origin.BACKDROP)
    shots[which] = chosen.where(is_photo[which, None, None, None], shots[which])
    return shots


def _in_place(store: Store, hands: Tensor, any_angle: float, rng: Rng) -> Crops:
    """The hand to read is the one that fits the crop best."""
    views = _misplaced(store, hands, random_turns(rng, len(hands), any_angle), rng)
    cast = store.cast[views.frames]
    points = store.hands_in(views)
    rows = torch.arange(len(hands), device=store.device)
    crops = crop_of(points, store.jointed[cast])
    best = (
        length(crops[..., :2]) + 0.3 * crops[..., 2].log().abs() + 0.06 * (cast != hands[:, None])
    ).argmin(1)
    drawn = _labelled(_filmed(store, views, rng), store, cast[rows, best], points[rows, best])
    # With no change to go by, a fist that has barely begun to open is still a fist.
    is_still = (store.earlier[views.frames] == views.frames) | rng.sometimes(0.06, len(hands))
    is_still &= store.origin[views.frames] == Origin.RENDER
    drawn.shots[:, BEFORE] = drawn.shots[:, NOW].where(is_still[:, None, None, None], drawn.shots[:, BEFORE])
    drawn.allowed[:, ROCK] |= is_still & (drawn.fingers.amax(1) < 0.6)
    return drawn


def _pasted(library: Library, count: int, rng: Rng) -> Crops:
    store = library.store
    shots = _filmed(store, mining.scenery(library, rng, count), rng)
    shots[:, INSIDE] = 1

    def drawn(count: int) -> tuple[Tensor, Views]:
        hands = library.cut_outs.draw(rng, count)
        turns = pasting.edgewise(store, hands, rng) @ random_turns(rng, count, 1)
        return hands, _misplaced(store, hands, turns, rng)

    def paste_beside(shots: Tensor, rng: Rng) -> None:
        hands, views = drawn(count := len(shots))
        aside = square(rng.heading(count) * rng.uniform(0.5, 0.8, count, 1), rng.factor(0.15, count))
        pasting.paste(shots, library, hands, views.then(aside), rng)

    camera.sometimes(paste_beside, 0.12, shots, rng)
    hands, views = drawn(count)
    return _labelled(shots, store, hands, pasting.paste(shots, library, hands, views, rng))


class Samples:
    def __init__(self, library: Library, finder: Network, count: int) -> None:
        self.library = library
        self.decoys = mining.Decoys(library, finder, _KEPT * count)
        lacking = {"photos", "video", "renders"} - set(library.by_origin()) | (
            set() if library.cut_outs else {"pasted"}
        )
        fractions = {name: fraction for name, fraction in _FRACTIONS.items() if name not in lacking}
        fractions = _BOOTH_FRACTIONS if library.is_booth else fractions
        self.counts = {
            name: -(-count * fraction // sum(fractions.values())) for name, fraction in fractions.items()
        }

    def _crops(self, name: str, count: int, rng: Rng) -> Crops:
        library = self.library
        store = self.library.store
        if hands := library.by_origin().get(name):
            return _in_place(store, hands.draw(rng, count), 0.45 if name == "photos" else 0.2, rng)
        if name == "pasted":
            return _pasted(library, count, rng)
        views = self.decoys.draw(rng, count) if name == "decoys" else mining.scenery(library, rng, count)
        return _handless(_filmed(store, views, rng), store, views)

    def draw(self, network: Network, rng: Rng) -> Batch:
        total = sum(self.counts.values())
        self.decoys.mine(network, rng, round(total * _MINED) + 1)
        parts = [self._crops(name, count, rng) for name, count in self.counts.items()]
        shots, allowed, points, jointed, fingers = map(torch.cat, zip(*parts, strict=True))
        camera.crop_frame(shots, box_of(points), 0.15, rng)
        # Renders come last, and have a lens of their own.
        reals = total - self.counts.get("renders", 0)
        for part, blurriest in zip(shots.tensor_split([reals]), (1.2, 0.2), strict=True):
            if len(part):
                camera.expose(part, rng, blurriest, self.library.is_booth)
        return as_input(shots), allowed, points, jointed, fingers

    def flipped(self, drawn: Batch, way: int) -> Batch:
        inputs, allowed, points, jointed, fingers = drawn
        points = geometry.flip_points(points, way)
        box, crop = (
            torch.cat([4 * squares[:, :2], 2 * (squares[:, 2:] * span).log()], 1)
            for squares, span in ((box_of(points), SPAN), (crop_of(points, jointed), 1))
        )
        targets = torch.cat([box, fingers, crop, 4 * points[..., :2].flatten(1)], 1)
        return geometry.flip_pictures(inputs, way), allowed, targets, jointed


def _surprise(output: Tensor, allowed: Tensor) -> Tensor:
    return -output[:, :5].log_softmax(1).masked_fill(~allowed, -1e4).logsumexp(1)


def loss(output: Tensor, allowed: Tensor, targets: Tensor, jointed: Tensor) -> Tensor:
    output = output.flatten(1)
    naming = 0.993 * _surprise(output, allowed) - 0.007 * output[:, :5].log_softmax(1).mean(1)
    error = functional.pad(
        functional.smooth_l1_loss(output[:, 5:], targets, reduction="none", beta=0.1), (5, 0)
    )
    box, fingers, crop, landmarks = (
        error[:, part].mean(1) for part in (BOX, FINGERS, CROP, slice(CROP.stop, None))
    )
    placing = (box + crop) * (0.15 * ~allowed[:, NONE] + 0.65 * jointed)
    return (naming + placing + 1.2 * (fingers + landmarks) * jointed).mean()


def drift(output: Tensor, taught: Tensor) -> Tensor:
    (ours, theirs) = (one[:, : CROP.stop].flatten(1) for one in (output, taught))
    naming = functional.kl_div(ours[:, :5].log_softmax(1), theirs[:, :5].softmax(1), reduction="none").sum(1)
    placing = (ours - theirs)[:, 5:].square().sum(1) * (1.1 - theirs[:, :5].softmax(1)[:, NONE])
    return (naming + placing).mean()


def validate(library: Library, network: Network) -> dict[str, float]:
    """The fractions of held-out hands, in well-placed crops, and of scenery that are read right."""
    store = library.store
    rng = Rng("checks", library.store.device)
    groups = {}
    figures = {}
    for name, lottery in library.by_origin().items():
        hands = lottery.draw(rng, min(_CHECKED, 4 * len(lottery)))
        crops = crop_of(store.points[hands], store.jointed[hands])
        views = Views.around(store.owner[hands], crops, random_turns(rng, len(hands), 0))
        groups[name] = shots_of(store, views, READER_SIDE), store.allowed[hands]
    if library.scenes:
        views = mining.scenery(library, rng, min(_CHECKED, 4 * len(library.scenes)))
        groups["scenery"] = _handless(shots_of(store, views, READER_SIDE), store, views)[:2]
    for name, (shots, allowed) in groups.items():
        for suffix, output in network.in_colour_and_grey(as_input(shots)):
            figures[name + suffix] = allowed.gather(1, output[:, :5, 0].argmax(1)).float().mean().item()
    return figures


TASK = Task(Samples, loss, drift, validate, batch_share=1.0)
