"""The forecaster's inputs, as crates/core/src/forecaster/features.rs computes them."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .tracks import (
    FINGERS,
    MARGIN,
    MOTION_ENERGY,
    MOVEMENT,
    NEAR,
    NEAR_OPEN,
    NEAR_PACE,
    NEAR_X,
    NEAR_Y,
    OTHERS,
    PROBABILITIES,
    SCORE,
    SEEN,
    SIDE,
    SIZE,
    TIME,
    Table,
    X,
    Y,
)

_USUAL_MS = 500


def _trail(rows: Table, elapsed: Table) -> tuple[Table, Table, Table, Table]:
    """For each step: the time since the hand was seen, whether it ever was, and its last and usual place."""
    seen = rows[..., SEEN : SEEN + 1] > 0
    places = np.concatenate([rows[..., X : Y + 1], np.log(rows[..., SIDE : SIDE + 1].clip(1e-3))], 2)
    unseen, known = np.zeros((2, rows.shape[1], 1), np.float32)
    last, usual = np.zeros((2, rows.shape[1], 3), np.float32)
    steps = []
    for place, is_seen, passed in zip(places, seen, elapsed, strict=True):
        unseen = unseen + passed
        last = np.where(known > 0, last, place)
        usual = np.where(known > 0, usual, place)
        steps.append((unseen, known, last, usual))
        usual = usual + is_seen * (place - usual) * (1 - np.exp(-np.minimum(unseen, 100) / _USUAL_MS))
        last = np.where(is_seen, place, last)
        unseen = unseen * ~is_seen
        known = np.maximum(known, is_seen)
    unseen, known, last, usual = (np.stack(column) for column in zip(*steps, strict=True))
    return unseen, known, places - last, np.concatenate([places - usual, usual[..., 2:]], 2)


def features(rows: Table, hints: Table) -> Table:
    """From [steps, tracks, columns], and each track's expected strokes and whether it has a lead-in."""

    def column(index: int) -> Table:
        return rows[..., index : index + 1]

    def length(vectors: NDArray[np.floating]) -> Table:
        return np.asarray(np.hypot(vectors[..., :1], vectors[..., 1:]))

    elapsed = np.diff(column(TIME), axis=0, prepend=column(TIME)[:1])
    unseen, known, moved, strayed = _trail(rows, elapsed)
    unit = np.exp(-strayed[..., 3:])
    rate = 100 / np.maximum(unseen, 8)
    velocity = moved[..., :2] * unit * rate
    offset = strayed[..., :2] * unit
    heading = velocity * 1.5 / (0.3 + length(velocity))
    side = offset * 1.5 / (0.5 + length(offset))
    near = rows[..., NEAR_X : NEAR_Y + 1]
    nearness = 2 * column(NEAR) / (1 + length(near) ** 2 / 4)
    scene: list[ArrayLike] = [
        np.minimum(elapsed, 130) / 33 - 1,
        np.where(known > 0, np.log1p(unseen / 100), -1),
        3 * np.sqrt(column(MOTION_ENERGY)),
        np.log1p(column(OTHERS)) / 2,
        np.broadcast_to(hints - [3, 0], (len(rows), *hints.shape)),
    ]
    hand = [
        np.ones_like(known),
        1 - known,
        heading,
        np.log1p(length(velocity) / 0.05) / 2,
        side,
        np.log1p(length(offset)),
        (heading * side).sum(2, keepdims=True),
        (moved[..., 2:] * rate).clip(-2, 2),
        3 * strayed[..., 2:3],
        np.log(column(SIZE).clip(1e-6)) + 1.5,
        np.minimum(column(MARGIN), 2),
        2 * rows[..., PROBABILITIES],
        np.log(rows[..., PROBABILITIES][..., 1:3] + 0.01) / 2 + 1,
        2 * rows[..., FINGERS],
        2 * column(SCORE),
        2 * np.sqrt(column(MOVEMENT)),
        nearness * np.concatenate([near, 2 * column(NEAR_OPEN) - 1, np.log1p(column(NEAR_PACE)) - 1], 2),
    ]
    inputs = np.concatenate([*scene, np.concatenate(hand, 2) * column(SEEN)], 2, dtype=np.float32)
    return inputs.clip(-4, 4)
