"""Pastes real hands, on drawn forearms, into other scenes. Many photo sets have plain backdrops.

A layer is [hands, 4, side, side]: luma, Cb, Cr and 1, each times the fraction of the pixel that it covers.
"""

import torch
from torch import Tensor
from torch.nn import functional

from . import camera, cutouts
from .geometry import Views, box_of, length, palm_of, perpendicular, pixel_grid
from .landmarks import OTHER, PAPER
from .library import Library
from .rng import Rng
from .shot import BEFORE, CHROMA, LUMAS, NOW, shifted, shots_of, smeared, softened
from .store import Store

_LUMA = slice(0, 1)
_COLOUR = slice(1, 3)
_COVER = slice(3, 4)


def edgewise(store: Store, hands: Tensor, rng: Rng) -> Tensor:
    """Matrices for views that narrow some hands, as when they turn their edge, and flat ones the most."""
    across = functional.normalize(perpendicular(palm_of(store.points[hands])), dim=1)
    narrowest = 0.7 - 0.35 * store.allowed[hands, PAPER]
    breadth = rng.uniform(narrowest, 1, len(hands)).where(rng.sometimes(0.35, len(hands)), 1)
    stretch = across[:, :, None] * across[:, None] * (1 / breadth - 1)[:, None, None]
    return torch.eye(2, device=store.device) + stretch


def _hand_layer(store: Store, hands: Tensor, views: Views, side: int) -> Tensor:
    box = box_of(store.points[hands])
    places = views.to_frame(pixel_grid(side, store.device).view(1, -1, 2))
    places = (places - box[:, None, :2]) * 2 / (cutouts.SPAN * box[:, None, 2:])
    masks = store.masks[store.mask[hands], None].float()
    mask = functional.grid_sample(masks, places.view(-1, side, side, 2), align_corners=False)
    # Shrinking the mask a little keeps the old background from leaving a halo.
    cover = ((mask - 90) / 150).clamp(0, 1)
    shots = shots_of(store, views, side)
    return torch.cat([shots[:, NOW] * cover, shots[:, CHROMA] * cover, cover], 1)


def _skin_of(layer: Tensor) -> Tensor:
    total = layer.sum((2, 3), keepdim=True)
    return total / total[:, _COVER].clamp(min=1e-3)


def _palm_axes(points: Tensor) -> Tensor:
    """[hands, 2, 2]: along the palm, and as far towards the thumb's side."""
    along = palm_of(points)
    sideways = (points[:, 5] - points[:, 17])[:, :2]
    along = functional.normalize(along[:, :2], dim=1) * length(along)[:, None]
    across = perpendicular(along)
    return torch.stack([along, across.where((across * sideways).sum(1, keepdim=True) > 0, -across)], 2)


def _fist_layer(library: Library, points: Tensor, skin: Tensor, side: int, rng: Rng) -> Tensor:
    """Somebody's fist, in this skin and on the palm of these landmarks."""
    store = library.store
    fists = library.fists.draw(rng, len(points))
    own = _palm_axes(points)
    theirs = _palm_axes(store.points[fists])
    axes = theirs @ own.mT / own[:, :, 0].square().sum(1).clamp(min=1e-6)[:, None, None]
    centre = store.points[fists, 9, :2] - (axes @ points[:, 9, :2, None])[..., 0]
    layer = _hand_layer(store, fists, Views(store.owner[fists], centre, axes), side)
    layer[:, _LUMA] *= (skin[:, _LUMA] / (_skin_of(layer)[:, _LUMA] + 1)).clamp(max=4)
    layer[:, _COLOUR] = skin[:, _COLOUR] * layer[:, _COVER]
    return layer


def _arm_layer(points: Tensor, skin: Tensor, side: int, rng: Rng) -> Tensor:
    """A forearm that bends at the elbow, with a sleeve over part of it. Lengths are in palms."""
    count = len(points)
    palm = length(palm_of(points)).clamp(min=1e-3)[:, None, None]
    each = (count, 1, 1)
    grid = (pixel_grid(side, points.device) - points[:, None, None, 0, :2]) / palm[..., None]
    backwards = functional.normalize(-palm_of(points)[:, :2], dim=1)
    backwards = functional.normalize(backwards + 0.35 * rng.normal(count, 2), dim=1)[:, None, None]
    radius = rng.uniform(0.24, 0.34, *each)
    elbow = rng.uniform(1.8, 3.0, *each)

    def limb(
        places: Tensor, way: Tensor, start: Tensor | float, radius: Tensor, slack: Tensor | float
    ) -> Tensor:
        along = (places * way).sum(3)
        across = (places * perpendicular(way)).sum(3).abs()
        within = (
            (radius * (1 + 0.6 * along / elbow) + slack - across)
            .minimum(along - start)
            .minimum(elbow - along)
        )
        return (0.5 + 0.7 * within * palm * side).clamp(0, 1)[:, None]

    bare = limb(grid, backwards, -0.2, radius, 0)
    upper = limb(
        grid - elbow[..., None] * backwards, rng.heading(count)[:, None, None], -0.4, 1.6 * radius, 0
    )
    cuff = (1.6 * rng.fraction(*each).square()).where(rng.sometimes(0.55, *each), 9)
    clothed = limb(grid, backwards, cuff, radius, rng.uniform(0.02, 0.25, *each)).maximum(upper * (1 - bare))
    cloth = torch.cat([rng.scale(12, 235, count, 1), 12 * rng.normal(count, 2), skin[:, 3, 0]], 1)
    layer = (skin * bare).lerp(cloth[..., None, None], clothed)
    layer[:, _LUMA] *= 1 + 0.13 * camera.mottle(rng, count, side, rng.host.randrange(3, 14))
    return layer


def paste(shots: Tensor, library: Library, hands: Tensor, views: Views, rng: Rng) -> Tensor:
    """Lays the hands over the shots. Many move, and some are just leaving a fist. Returns their landmarks."""
    store = library.store
    count = len(shots)
    side = shots.shape[-1]
    points = views.to_view(store.points[hands])
    layer = _hand_layer(store, hands, views, side)
    skin = _skin_of(layer)
    earlier = layer.clone()
    each = (count, 1, 1, 1)
    if library.fists:
        # Fingers that open within an exposure are faint. Fists are blended too, or any blend would be open.
        which = rng.some(0.3, count)
        fist = _fist_layer(library, points[which], skin[which], side, rng)
        some = (len(which), 1, 1, 1)
        opened = rng.uniform(0.4, 1.2, *some).masked_fill(store.allowed[hands[which], OTHER].view(some), 1)
        earlier[which] = fist.lerp(layer[which], (opened - rng.uniform(0.3, 1.2, *some)).clamp(0, 1))
        layer[which] = fist.lerp(layer[which], opened.clamp(max=1))
    layers = torch.stack([layer, earlier], 1)
    arm = _arm_layer(points, skin, side, rng)
    layers += arm[:, None] * (1 - layers[:, :, _COVER])
    tone = rng.uniform(18, 100, *each).where(rng.sometimes(0.4, *each), rng.uniform(80, 215, *each))
    layers[:, :, :3] *= (tone / (skin[:, _LUMA] + 1)).clamp(max=2.5)[:, None]

    size = box_of(points)[:, 2:]
    which = rng.some(0.55, count)
    travel = rng.heading(len(which)) * size[which] * rng.fraction(len(which), 1) ** 1.7
    moving = smeared(layers[which].flatten(1, 2), travel * rng.uniform(0.1, 0.65, len(which), 1))
    layers[which] = torch.stack([moving[:, :4], shifted(moving[:, 4:], travel)], 1)

    which = rng.some(0.3, count)
    shadow = shifted(layers[which, 0, _COVER], 0.18 * size[which] * rng.normal(len(which), 2))
    shadow = softened(shadow, side * size[which] * rng.scale(0.02, 0.1, len(which), 1), 6)
    shots[which, LUMAS] *= 1 - rng.uniform(0.1, 0.6, len(which), 1, 1, 1) * shadow
    layer, earlier = layers.unbind(1)
    for planes, over, part in [(NOW, layer, _LUMA), (BEFORE, earlier, _LUMA), (CHROMA, layer, _COLOUR)]:
        shots[:, planes] = over[:, part] + shots[:, planes] * (1 - over[:, _COVER])
    return points
