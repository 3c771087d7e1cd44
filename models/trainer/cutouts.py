"""Separates a real hand from its background, so that it can be pasted into others."""

import cv2
import numpy as np
from numpy.typing import NDArray

from .landmarks import Points, box_of, palm_length

SIZE = 96
# A mask's side, in units of its hand's box, and the least that is worth cutting out, in pixels.
SPAN = 1.6
_SMALLEST_SIDE = 64
_BONES = [(0 if joint % 4 == 1 else joint - 1, joint) for joint in range(1, 21)]
_PALM = [0, 1, 2, 5, 9, 13, 17]


def _frame_of(points: Points) -> Points:
    """The square that a hand's mask covers."""
    return box_of(points) * np.array([1, 1, SPAN], np.float32)


def _skeleton(points: Points, radius: float) -> NDArray[np.bool_]:
    canvas = np.zeros((SIZE, SIZE), np.uint8)
    whole = np.rint(points).astype(np.int32)
    cv2.fillConvexPoly(canvas, cv2.convexHull(whole[_PALM]), (1,))
    for start, end in _BONES:
        cv2.line(canvas, whole[start].tolist(), whole[end].tolist(), (1,))
    return np.asarray(cv2.distanceTransform(1 - canvas, cv2.DIST_L2, 3) <= radius)


def cut_out(colour: cv2.typing.MatLike, points: Points) -> NDArray[np.uint8] | None:
    """The hand's mask over `_frame_of(points)`, by GrabCut seeded with its skeleton; None if that fails."""
    centre = _frame_of(points)[:2]
    side = float(_frame_of(points)[2])
    if side < _SMALLEST_SIDE or np.any(points[1:, :2] < 0) or np.any(points[1:, :2] > colour.shape[1::-1]):
        return None
    scale = SIZE / side
    shift = SIZE / 2 - centre * scale + (scale - 1) / 2
    warp = np.array([[scale, 0, shift[0]], [0, scale, shift[1]]])
    crop = cv2.warpAffine(colour, warp, (SIZE, SIZE), borderMode=cv2.BORDER_REPLICATE)
    local = (points[:, :2] - centre) * scale + SIZE / 2 - 0.5
    palm = palm_length(points) * scale
    likely = _skeleton(local, 0.11 * palm)
    possible = _skeleton(local, 0.34 * palm)
    seeds = np.full((SIZE, SIZE), cv2.GC_BGD, np.uint8)
    seeds[possible] = cv2.GC_PR_BGD
    seeds[likely] = cv2.GC_PR_FGD
    seeds[_skeleton(local, 0.03 * palm)] = cv2.GC_FGD
    if possible.all() or not likely.any():
        return None
    cv2.setRNGSeed(0)
    cv2.grabCut(crop, seeds, (0, 0, 0, 0), np.zeros((1, 65)), np.zeros((1, 65)), 2, cv2.GC_INIT_WITH_MASK)
    mask = np.asarray(seeds % 2 == 1)
    spilt = (mask & ~_skeleton(local, 0.22 * palm)).sum() / mask.sum()
    is_clean = spilt < 0.12 and mask[likely].mean() > 0.8
    return np.asarray(cv2.blur(mask.astype(np.uint8) * 255, (3, 3))) if is_clean else None
