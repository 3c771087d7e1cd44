"""What the reader learns from: crops, their targets, and the loss."""

import torch
from torch import Tensor
from torch.nn import functional

from . import camera, figures, geometry, mining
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
# Shares of a batch: photographed hands, false alarms, other scenery, backdrops, arms. The rest: sprites.
_SHARES = (0.27, 0.16, 0.04, 0.025, 0.05)
# A hand that differs from what is behind it by less than this may fairly be missed.
_FAINT = 0.07

Batch = tuple[Tensor, ...]


def _grid() -> Tensor:
    return geometry.pixel_grid(_DRAWN) * _DRAWN / SIDE


def _misplace(count: int) -> tuple[Tensor, Tensor]:
    """Where a hand lies in a crop: mostly near the middle, sometimes as badly as a lagging track."""
    bad = sometimes(0.25, count)
    centre = (torch.where(bad, 0.19, 0.06)[:, None] * torch.randn(count, 2)).clamp(-0.34, 0.34)
    return centre, (torch.where(bad, 0.36, 0.13) * torch.randn(count)).clamp(-0.7, 0.75).exp() / SPAN


def _finish(grey: Tensor, inside: Tensor | None = None, hand: Tensor | None = None) -> Tensor:
    middle = slice((_DRAWN - SIDE) // 2, (_DRAWN + SIDE) // 2)
    edge = camera.frame_edge(len(grey), SIDE, 0.25, keep=hand)
    inside = edge if inside is None else inside[:, middle, middle] & edge
    crops = camera.standardise(camera.expose(grey[:, None], 1.3)[..., middle, middle], inside)
    return crops.clamp(-camera.INPUT_LIMIT, camera.INPUT_LIMIT)


def _from_photo(photos: Photos, picture: Tensor, placement: Placement, hand: Tensor | None = None) -> Tensor:
    count = len(picture)
    grey, inside = photos.sample(picture, placement, _grid())
    smear = camera.random_smear(count, 0.5 * _LONGEST_SMEAR, 0.22)
    return _finish(camera.blur(grey[:, None], smear, torch.zeros(count))[:, 0], inside, hand)


def _photographed(photos: Photos, count: int) -> Batch:
    hand, (centre, size) = pick(photos.hand_weights, count), _misplace(count)
    placement = Placement.of_hand(photos.points[hand], geometry.random_turn(count, 0.35), centre, size)
    crops = _from_photo(photos, photos.picture_of[hand], placement, centre)
    return crops, photos.allowed[hand], placement.to_view(photos.points[hand]), photos.jointed[hand]


def _compose(photos: Photos, drawn: figures.Figures, size: Tensor) -> tuple[Tensor, Tensor]:
    """The figures in motion over backdrops, and how far each stands out."""
    count = len(size)
    length = camera.random_smear(count, _LONGEST_SMEAR, 0.6).square().sum(1, keepdim=True).sqrt()
    smear, softness = drawn.stroke() * length * (size[:, None] * SPAN), uniform(0, 0.6, count)
    # The hand swings about the elbow and the wrist, so its fingers smear more than its cuff.
    slow, fast = (camera.blur(drawn.layers, smear * share, softness) for share in (0.65, 1.2))
    ahead = ((drawn.points[:, None, None, 0, :2] - _grid()) * drawn.arm[:, None, None]).sum(3)
    layers = slow.lerp(fast, (ahead / size[:, None, None]).clamp(0, 1)[:, None])
    backdrop = figures.set_off(layers, figures.backdrops(photos, count, _grid()))
    backdrop = backdrop * figures.cast_shadow(layers, size)
    scene = figures.over(layers, backdrop)
    return scene, ((scene - backdrop).square().sum((1, 2)) / layers[:, 1].sum((1, 2)).clamp(min=1)).sqrt()


def _pasted(photos: Photos, sprites: Sprites, count: int) -> Batch:
    centre, size = _misplace(count)
    drawn = figures.draw(photos, sprites, centre, size, _grid())
    scene, contrast = _compose(photos, drawn, size)
    drawn.allowed[:, NONE] = contrast < _FAINT
    return _finish(scene, hand=centre), drawn.allowed, drawn.points, torch.ones(count, dtype=torch.bool)


def _arms(photos: Photos, sprites: Sprites, count: int) -> Tensor:
    """Forearms, cuffs and elbows whose hands lie outside the crop."""
    size = log_uniform(0.35, 1.2, count)
    centre = heading(uniform(0, 7, count)) * (0.55 + size * uniform(0.35, 2.4, count))[:, None]
    drawn = figures.draw(photos, sprites, centre, size, _grid(), reach_out=True)
    return _finish(_compose(photos, drawn, size)[0])


class Samples:
    """Mixes of hands and handless crops, most of the latter being the network's own false alarms."""

    def __init__(self, photos: Photos, sprites: Sprites, network: Network) -> None:
        self.photos, self.sprites, self.network = photos, sprites, network
        self.false_alarms = mining.FalseAlarms(photos, SIDE)

    def _read(self, crops: Tensor) -> Tensor:
        with torch.no_grad(), torch.autocast("cuda", torch.bfloat16, enabled=crops.is_cuda):
            output: Tensor = self.network(crops)
        return output.flatten(1).float()

    def draw(self, count: int) -> Batch:
        """Crops, the classes that each may be, its points, and whether those are true landmarks."""
        photos, sprites = self.photos, self.sprites
        real, hard, easy, bare, arms = (max(1, round(count * share)) for share in _SHARES)
        self.false_alarms.mine(self._read, count)
        views = [self.false_alarms.draw(hard), mining.scenery(photos, easy)]
        scenery = _from_photo(
            photos, torch.cat([view[0] for view in views]), Placement.joined([view[1] for view in views])
        )
        empty = torch.cat(
            [scenery, _finish(figures.backdrops(photos, bare, _grid())), _arms(photos, sprites, arms)]
        )
        none = torch.eye(5, dtype=torch.bool)[NONE].repeat(len(empty), 1)
        negatives = (empty, none, torch.ones(len(empty), 21, 3), torch.zeros(len(empty), dtype=torch.bool))
        kinds = _photographed(photos, real), _pasted(photos, sprites, count - real - len(empty)), negatives
        return tuple(torch.cat(part) for part in zip(*kinds, strict=True))

    def flipped(self, drawn: Batch, way: int) -> Batch:
        """Inputs and then the arguments of `loss`."""
        crops, allowed, points, jointed = drawn
        points = geometry.flip_points(points, way)
        centre, size = geometry.box_of(points)
        box = [4 * centre, 2 * (size * SPAN).clamp(min=0.1).log()[:, None]]
        targets = torch.cat([*box, geometry.openness(points), 4 * points[..., :2].flatten(1)], 1)
        return geometry.flip_pictures(crops, way), allowed, targets, jointed


def loss(output: Tensor, allowed: Tensor, targets: Tensor, jointed: Tensor) -> Tensor:
    output = output.flatten(1).float()
    log_chance = output[:, :5].log_softmax(1)
    naming = -0.993 * log_chance.masked_fill(~allowed, -1e4).logsumexp(1) - 0.007 * log_chance.mean(1)
    error = functional.smooth_l1_loss(output[:, 5:], targets, reduction="none", beta=0.1)
    box, fingers, landmarks = (part.mean(1) for part in error.tensor_split([3, READER_OUTPUTS - 5], 1))
    return (
        naming + box * (0.3 * ~allowed[:, NONE] + 1.3 * jointed) + (1.2 * fingers + 1.2 * landmarks) * jointed
    ).mean()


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
