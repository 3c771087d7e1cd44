"""What a hand's 21 landmarks say: its box and fingers. Points are [21, 3] in MediaPipe's order."""

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.floating]

CLASSES = ("rock", "paper", "scissors", "other", "none")
ROCK, PAPER, SCISSORS, OTHER, NONE = range(5)
ANY_HAND = (ROCK, PAPER, SCISSORS, OTHER)
# A box's side, in units of its landmarks' extent, and at least in palm lengths.
BOX_MARGIN = 1.1
BOX_PALMS = 1.35
# The width of the points that stand in for landmarks, as a fraction of their box.
OUTLINE = 0.86
_WRIST = 0
_KNUCKLES = [5, 9, 13, 17]
_TIPS = [8, 12, 16, 20]
# A fingertip's distance from the wrist, in units of its knuckle's, when curled and when straight.
_CURLED_REACH = 0.9
_STRAIGHT_REACH = 1.75
# The game ignores the thumb: four straight fingers are paper wherever it lies.
_PATTERNS = {"0000": ROCK, "1111": PAPER, "1100": SCISSORS}
_STRAIGHT = {ROCK: (0, 0, 0, 0), PAPER: (1, 1, 1, 1), SCISSORS: (1, 1, 0, 0)}


def palm_length(points: Points) -> float:
    return float(np.linalg.norm(points[9] - points[_WRIST]))


def box_of(points: Points) -> Points:
    """The x, y and side of the square around a hand."""
    low = points[:, :2].min(0)
    high = points[:, :2].max(0)
    side = max(BOX_MARGIN * (high - low).max(), BOX_PALMS * palm_length(points), 1e-3)
    return np.array([*(low + high) / 2, side], np.float32)


def openness(points: Points) -> Points:
    """From 0 (curled) to 1 (straight) for index to little finger, of one hand or of many."""
    distance = np.linalg.norm(points - points[..., _WRIST, None, :], axis=-1)
    reach = distance[..., _TIPS] / np.maximum(distance[..., _KNUCKLES], 1e-6)
    return np.asarray(
        ((reach - _CURLED_REACH) / (_STRAIGHT_REACH - _CURLED_REACH)).clip(-0.3, 1.1), np.float32
    )


def distance_from(points: Points, shape: int) -> float:
    """How far the fingers are from a game shape, from 0 to 1."""
    return float(np.abs(openness(points).clip(0, 1) - _STRAIGHT[shape]).mean())


def shapes_of(points: Points, is_other: bool = False) -> tuple[int, ...]:
    """The classes that these fingers leave open. `is_other` says that its source names no game shape."""
    pattern = "".join("1" if value > 0.68 else "0" if value < 0.35 else "?" for value in openness(points))
    fits = {
        shape
        for known, shape in _PATTERNS.items()
        if all(a in (b, "?") for a, b in zip(pattern, known, strict=True))
    }
    if "?" in pattern:
        return (*sorted(fits), OTHER)
    if fits != {ROCK}:
        return tuple(fits) or (OTHER,)
    thumb_out = np.linalg.norm(points[4] - points[6]) > 0.75 * palm_length(points)
    return (OTHER,) if thumb_out and is_other else (ROCK, OTHER)


def outline(box: Points) -> Points:
    """Points that stand in for the landmarks of a hand of which only the corners of a box are known."""
    angles = np.linspace(0, 2 * np.pi, 21)
    ring = np.stack([np.cos(angles), np.sin(angles)], 1) * (box[1] - box[0]) * OUTLINE / 2 + box.mean(0)
    return np.asarray(np.pad(ring, ((0, 0), (0, 1))), np.float32)
