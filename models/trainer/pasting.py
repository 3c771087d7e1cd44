"""Pastes a real hand, on a drawn forearm, into another scene. Many photo sets have plain backdrops."""

import math

import cv2
import numpy as np

from . import camera, cutouts
from .chance import Chance
from .geometry import Placement
from .labels import Hand
from .landmarks import Points, palm_length
from .library import Sight
from .shot import Levels, Shot, cut, halved, shifted, smeared


def _hand_layer(sight: Sight, placement: Placement, side: int) -> Levels:
    """Luma, Cb, Cr and 1, each times the share of the pixel that the hand covers."""
    still, at = sight
    mask, frame = still.masks[at], cutouts.frame_of(still.hands[at].points)
    assert mask is not None
    scale = cutouts.SIZE / float(frame[2])
    of_mask = Placement(
        placement.turn,
        (placement.offset + placement.turn @ (frame[:2] - frame[2] / 2)) * scale,
        placement.side * scale,
    )
    # Shrinking the mask a little keeps the old background from leaving a halo.
    cover = ((cut(mask, of_mask, side, mirrored=False) - 90) / 150).clip(0, 1)
    chroma = cv2.resize(cut(still.chroma, placement, side // 2, 2) - 128, (side, side))
    layer = np.dstack([cut(still.luma, placement, side), chroma, np.ones_like(cover)])
    return np.asarray(layer * cover[..., None])


def _arm_layer(points: Points, skin: Levels, side: int, chance: Chance) -> Levels:
    """The same, of a forearm that bends at the elbow, with a sleeve over part of it."""
    layer, palm = np.zeros((side, side, 4), np.float32), palm_length(points)
    backwards = points[0, :2] - points[9, :2]
    angle = math.atan2(backwards[1], backwards[0]) + chance.gauss(0, 0.3)
    along, across = (palm * np.array([math.cos(way), math.sin(way)]) for way in (angle, angle + math.pi / 2))
    radius, elbow = chance.uniform(0.24, 0.34), chance.uniform(1.8, 3.0)

    def limb(start: float, slack: float, colour: Levels) -> None:
        edges = [(start, radius + slack), (elbow, 1.6 * radius + slack)]
        corners = [
            points[0, :2] + at * along + sign * half * across
            for sign in (1, -1)
            for at, half in edges[::sign]
        ]
        cv2.fillConvexPoly(
            layer, np.rint((np.array(corners) + 0.5) * side - 0.5).astype(np.int32), colour.tolist()
        )

    cloth = np.array([chance.scale(12, 235), *chance.offset(12), 1], np.float32)
    joint = points[0, :2] + elbow * along
    ends = [
        np.rint((end + 0.5) * side).astype(int).tolist()
        for end in (joint, joint + 3 * palm * chance.heading())
    ]
    cv2.line(layer, ends[0], ends[1], cloth.tolist(), max(1, round(3.4 * radius * palm * side)))
    limb(-0.2, 0, skin)
    if chance.sometimes(0.55):
        limb(1.6 * chance.random() ** 2, chance.uniform(0.02, 0.2), cloth)
    layer[..., 0] *= 1 + 0.13 * camera.mottle(chance, side, chance.randrange(3, 14))
    return np.asarray(cv2.blur(layer, (2, 2)))


def paste(shot: Shot, sight: Sight, placement: Placement, chance: Chance) -> Hand:
    """Lays the hand over the shot, perhaps in motion. Returns it as it lies in the view."""
    hand, side = sight[0].hands[sight[1]], len(shot.now)
    hand, layer = hand.at(placement.to_view(hand.points)), _hand_layer(sight, placement, side)
    total = np.array(cv2.sumElems(layer), np.float32)
    skin = total / max(total[3], 1e-3)
    layer += _arm_layer(hand.points, skin, side, chance) * (1 - layer[..., 3:])
    tone = chance.uniform(20, 100) if chance.sometimes(0.4) else chance.uniform(80, 215)
    layer[..., :3] *= min(tone / (skin[0] + 1), 2.5)

    size, earlier = float(hand.box()[2]), layer
    if chance.sometimes(0.55):
        travel = chance.heading() * size * chance.random() ** 1.7
        layer = smeared(layer, travel * chance.uniform(0.1, 0.65))
        earlier = shifted(layer, travel)
    if chance.sometimes(0.3):
        shadow = cv2.GaussianBlur(
            shifted(layer[..., 3], chance.offset(0.18 * size)), (0, 0), side * size * chance.scale(0.02, 0.1)
        )
        light = 1 - chance.uniform(0.1, 0.6) * shadow
        shot.now, shot.before = shot.now * light, shot.before * light
    shot.now = layer[..., 0] + shot.now * (1 - layer[..., 3])
    shot.before = earlier[..., 0] + shot.before * (1 - earlier[..., 3])
    half = halved(layer)
    shot.chroma = half[..., 1:3] + shot.chroma * (1 - half[..., 3:])
    return hand
