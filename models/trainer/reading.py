"""What the reader learns from: crops, their targets, and the loss."""

import torch
from torch import Tensor
from torch.nn import functional

from . import camera, figures, geometry
from .chance import heading, log_uniform, pick, sometimes, uniform
from .geometry import Placement
from .labels import NONE, OTHER
from .networks import READER_OUTPUTS, Network
from .photos import Photos
from .sprites import Sprites

SIDE = 64
# A crop's side in units of the hand's size. src/vision/reader.rs uses the same.
SPAN = 1.5
# Crops are drawn with a margin, which takes the wrap-around of the blur.
_DRAWN = 80
_LONGEST_SMEAR = 30

Batch = tuple[Tensor, ...]


def _grid() -> Tensor:
    return geometry.pixel_grid(_DRAWN) * _DRAWN / SIDE


def _misplace(count: int) -> tuple[Tensor, Tensor]:
    """Where a hand lies in a crop: mostly near the middle, sometimes as badly as a lagging track."""
    bad = sometimes(0.3, count)
    centre = (torch.where(bad, 0.19, 0.06)[:, None] * torch.randn(count, 2)).clamp(-0.38, 0.38)
    return centre, (torch.where(bad, 0.3, 0.13) * torch.randn(count)).clamp(-0.7, 0.55).exp() / SPAN


def _finish(grey: Tensor, inside: Tensor | None) -> Tensor:
    middle = slice((_DRAWN - SIDE) // 2, (_DRAWN + SIDE) // 2)
    edge = camera.frame_edge(len(grey), SIDE, 0.25)
    inside = edge if inside is None else inside[:, middle, middle] & edge
    crops = camera.standardise(camera.expose(grey[:, None], 1.3)[..., middle, middle], inside)
    return crops.clamp(-camera.INPUT_LIMIT, camera.INPUT_LIMIT)


def _from_photo(photos: Photos, picture: Tensor, placement: Placement) -> Tensor:
    count = len(picture)
    grey, inside = photos.sample(picture, placement, _grid())
    smear = camera.random_smear(count, 0.6 * _LONGEST_SMEAR, 0.25)
    return _finish(camera.blur(grey[:, None], smear, torch.zeros(count))[:, 0], inside)


def _photographed(photos: Photos, count: int) -> Batch:
    hand = pick(photos.hand_weights, count)
    placement = Placement.of_hand(photos.points[hand], geometry.random_turn(count, 0.35), *_misplace(count))
    crops = _from_photo(photos, photos.picture_of[hand], placement)
    return crops, photos.allowed[hand], placement.to_view(photos.points[hand]), photos.jointed[hand]


def _compose(photos: Photos, drawn: figures.Figures, size: Tensor) -> Tensor:
    count = len(size)
    smear = drawn.stroke() * camera.random_smear(count, _LONGEST_SMEAR, 0.55).square().sum(1, keepdim=True).sqrt()
    layers = camera.blur(drawn.layers, smear, uniform(0, 0.6, count))
    backdrop = figures.set_off(layers, figures.backdrops(photos, count, _grid())) * figures.cast_shadow(layers, size)
    return _finish(figures.over(layers, backdrop), None)


def _pasted(photos: Photos, sprites: Sprites, count: int) -> Batch:
    centre, size = _misplace(count)
    drawn = figures.draw(photos, sprites, centre, size, _grid())
    return _compose(photos, drawn, size), drawn.allowed, drawn.points, torch.ones(count, dtype=torch.bool)


def _arms(photos: Photos, sprites: Sprites, count: int) -> Tensor:
    """Forearms, cuffs and elbows whose hands lie outside the crop."""
    size = log_uniform(0.35, 1.0, count)
    centre = heading(uniform(0, 7, count)) * (0.55 + size * uniform(0.35, 2.0, count))[:, None]
    return _compose(photos, figures.draw(photos, sprites, centre, size, _grid(), reach_out=True), size)


def _scenery(photos: Photos, count: int) -> Tensor:
    """Crops of any picture that keep clear of its known hands."""
    weights = photos.picture_weights / photos.picture_weights.sum()
    weights = weights + 1.5 * photos.backdrop_weights / photos.backdrop_weights.sum()
    picture, placement = photos.anywhere(weights, 3 * count, 0.1, 1.5)
    points, present = photos.hands_in_view(picture, placement)
    centre, size = geometry.box_of(points)
    clash = present & (centre.abs().amax(2) < 0.5 + 0.25 * size) & (size > 0.17)
    clear = clash.any(1).int().argsort(stable=True)[:count]
    return _from_photo(photos, picture[clear], Placement(placement.matrix[clear], placement.offset[clear]))


def samples(photos: Photos, sprites: Sprites, network: Network, count: int) -> Batch:
    """A shuffled mix, whose handless crops are mostly those that `network` now finds hardest.

    Returns crops, the classes that each may be, the regression targets, and whether those rest on landmarks.
    """
    real, hard, easy, arms = (round(count * share) for share in (0.3, 0.14, 0.05, 0.04))
    pool = torch.cat([_scenery(photos, 3 * hard), _finish(figures.backdrops(photos, hard, _grid()), None)])
    with torch.no_grad(), torch.autocast("cuda", torch.bfloat16, enabled=pool.is_cuda):
        hardest = network(pool)[:, :5, 0, 0].float().softmax(1)[:, NONE].argsort()[:hard]
    empty = torch.cat([pool[hardest], pool[:easy], _arms(photos, sprites, arms)])
    none = torch.eye(5, dtype=torch.bool)[NONE].repeat(len(empty), 1)
    negatives = (empty, none, torch.ones(len(empty), 21, 3), torch.zeros(len(empty), dtype=torch.bool))
    parts = zip(_photographed(photos, real), _pasted(photos, sprites, count - real - len(empty)), negatives, strict=True)
    order = torch.randperm(count)
    crops, allowed, points, jointed = (torch.cat(part)[order] for part in parts)
    centre, size = geometry.box_of(points)
    box = torch.cat([4 * centre, 2 * (size * SPAN).clamp(min=0.1).log()[:, None]], 1)
    return crops, allowed, torch.cat([box, geometry.openness(points), 4 * points[..., :2].flatten(1)], 1), jointed


def loss(output: Tensor, allowed: Tensor, targets: Tensor, jointed: Tensor) -> Tensor:
    output = output.flatten(1).float()
    log_chance = output[:, :5].log_softmax(1)
    naming = -0.985 * log_chance.masked_fill(~allowed, -1e4).logsumexp(1) - 0.015 * log_chance.mean(1)
    error = functional.smooth_l1_loss(output[:, 5:], targets, reduction="none", beta=0.1)
    box, fingers, landmarks = (part.mean(1) for part in error.tensor_split([3, READER_OUTPUTS - 5], 1))
    return (naming + box * (0.3 * ~allowed[:, NONE] + 0.9 * jointed) + (1.2 * fingers + 1.2 * landmarks) * jointed).mean()


def validate(photos: Photos, network: Network) -> dict[str, float]:
    """The share of held-out hands of each game shape that are read right from a well-placed crop."""
    hand = (photos.held_out & (photos.allowed.sum(1) == 1) & photos.allowed[:, :OTHER].any(1)).nonzero()[:, 0]
    if not len(hand):
        return {}
    centre, size = geometry.box_of(photos.points[hand])
    placement = Placement.around(centre, torch.eye(2).repeat(len(hand), 1, 1), size * SPAN)
    grey, inside = photos.sample(photos.picture_of[hand], placement, geometry.pixel_grid(SIDE))
    named = network(camera.standardise(grey[:, None], inside))[:, :5, 0, 0].argmax(1)
    right = photos.allowed[hand, named].float()
    shapes = {name: photos.allowed[hand, label] for label, name in enumerate(("rock", "paper", "scissors"))}
    return {name: right[chosen].mean().item() for name, chosen in shapes.items() if chosen.any()}
