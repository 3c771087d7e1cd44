"""Multiplies tracks cheaply: other tempos, rates, angles and sizes, and the slips that real rooms cause."""

import numpy as np
from numpy.random import Generator

from .tracks import (
    COLUMNS,
    FINGERS,
    LANDING,
    MARGIN,
    MOTION_ENERGY,
    MOVEMENT,
    NEAR,
    NEAR_X,
    NEAR_Y,
    NEXT_STROKE,
    NOTHING,
    OTHERS,
    PROBABILITIES,
    SCORE,
    SEEN,
    SHAPE,
    SIDE,
    SIZE,
    STEP_MS,
    TIME,
    UNTIL,
    WIND_UP,
    Table,
    Track,
    X,
    Y,
)

# For each true count of strokes, how often the operator has said so. Otherwise the hint is 3.
_HINTED = {2: 0.3, 4: 0.62, 5: 0.75}
# The probabilities and fingers of a plain paper, and of plain scissors.
_OPEN_HANDS = np.array([[0, 1, 0, 0, 0, 1, 1, 1, 1], [0, 0, 1, 0, 0, 1, 1, 0, 0]], np.float32)
# The fingers that go with each reading.
_FINGERS_OF = np.array(
    [[0.1] * 4, [0.9] * 4, [0.9, 0.9, 0.1, 0.1], [0.6, 0.3, 0.3, 0.3], [0.4] * 4], np.float32
)


def hints(track: Track, random: Generator) -> tuple[int, bool]:
    """What the operator might have set, which is not always what this player does."""
    strokes = track.strokes if random.random() < _HINTED.get(track.strokes, 0) else 3
    if random.random() < 0.07:
        strokes = int(random.choice([2, 4, 4, 4, 5, 6]))
    return strokes, track.lead_in or random.random() < 0.03


def retimed(rows: Table, random: Generator) -> Table:
    """Slower or faster, perhaps joined late, and with dropped or repeated frames."""
    order = np.arange(len(rows))
    if random.random() < 0.12:
        order = order[random.integers(min(len(rows), 25)) :]
    kept = np.ones(len(order), bool)
    if random.random() < 0.15:
        kept = random.random(len(order)) > random.uniform(0, 0.3)
        kept[0] = True
    rows = rows[order[kept]]
    step = float(np.median(np.diff(rows[:, TIME]))) if len(rows) > 1 else 33.0
    pace = max(np.exp(0.17 * random.normal()), 1.01 * STEP_MS / step)
    rows[:, [TIME, NEXT_STROKE, *range(LANDING, UNTIL + 1)]] *= pace
    if random.random() < 0.1:
        rows[1:, TIME] += random.uniform(-4, 4, len(rows) - 1)
    if random.random() < 0.12:
        # A stream that repeats its picture, as screen recordings and phones do.
        repeats = np.flatnonzero(random.random(len(rows) - 1) < random.uniform(0, 0.25)) + 1
        rows[repeats, SEEN:SHAPE] = rows[repeats - 1, SEEN:SHAPE]
        rows[repeats, MOVEMENT] = rows[repeats, MOTION_ENERGY] = 0
    return rows


def mistaken(rows: Table, other: Table, random: Generator) -> None:
    """Makes a track start on something else, and slip onto its hand at any time before a throw shows."""
    throwing = np.flatnonzero((rows[:, SHAPE] != NOTHING) & (rows[:, TIME] > rows[:, LANDING] - 100))
    slip = random.integers(1 + min(len(other), throwing[0] if len(throwing) else len(rows)))
    rows[:slip, SEEN:SHAPE] = other[len(other) - slip :, SEEN:SHAPE]
    rows[:slip, SHAPE] = NOTHING
    rows[:slip, WIND_UP:] = 0


def uncovered(rows: Table, random: Generator) -> Table:
    """After a blank picture, as when the light comes on: whatever is in view has not just been thrown."""
    blank = np.zeros((random.integers(2, 60), COLUMNS), np.float32)
    blank[:, TIME] = rows[0, TIME] + 33 * np.arange(-len(blank), 0)
    blank[:, SHAPE] = NOTHING
    changed = rows[: random.integers(1, 3)]
    changed[:, MOTION_ENERGY] = random.uniform(0.15, 1)
    changed[:, MOVEMENT] = random.uniform(0.3, 1) * changed[:, SEEN]
    return np.concatenate([blank, rows])


def passer_by(random: Generator) -> Table:
    """An empty scene, then a face or an arm that crosses it steadily, read as one shape after another."""
    empty = int(random.integers(3, 30))
    steps = int(random.integers(3, 22))
    step_ms = random.choice([25, 33, 33, 40, 66, 100])
    rows = np.zeros((empty + steps + 8, COLUMNS), np.float32)
    rows[:, TIME] = step_ms * np.arange(len(rows))
    rows[:, SHAPE] = NOTHING
    rows[empty - random.integers(4) :, MOTION_ENERGY] = random.uniform(0.02, 0.3)
    seen = rows[empty : empty + steps]
    side = np.exp(random.uniform(-2.3, -0.9))
    heading = np.exp(2j * np.pi * random.random()) * random.uniform(0.001, 0.005) * step_ms
    place = side * (heading * np.arange(steps) + 0.1 * _waves(random, (steps, 2), 2) @ [1, 1j])
    seen[:, SEEN] = 1
    seen[:, X] = place.real
    seen[:, Y] = place.imag
    seen[:, SIDE] = seen[:, SIZE] = side * np.exp(0.15 * _waves(random, (steps,), 2))
    seen[:, MARGIN] = random.uniform(0, 1.5) + abs(heading) * random.random() * np.arange(steps)
    seen[:, SCORE] = (random.uniform(0.3, 0.65) + 0.1 * _waves(random, (steps,), 2)).clip(0.1, 1)
    seen[:, MOVEMENT] = (random.uniform(0.3, 0.7) + 0.1 * _waves(random, (steps,), 3)).clip(0.1, 1)
    odds = np.exp(1.8 * _waves(random, (steps, 5), 2) + [1, 0.7, 0, 0, 0.3])
    seen[:, PROBABILITIES] = odds / odds.sum(1, keepdims=True)
    seen[:, FINGERS] = seen[:, PROBABILITIES] @ _FINGERS_OF
    return rows


def _waves(random: Generator, shape: tuple[int, ...], steps: int) -> Table:
    """Noise along the first axis with a spread of 1, that changes over about so many steps."""
    knots = random.standard_normal((shape[0] // steps + 2, *shape[1:]), np.float32)
    at = np.arange(shape[0]) / steps
    fraction = (at % 1).astype(np.float32).reshape(-1, *[1] * (len(shape) - 1))
    return np.asarray(1.2 * (knots[at.astype(int)] * (1 - fraction) + knots[at.astype(int) + 1] * fraction))


def disturb(rows: Table, random: Generator) -> None:
    """Changes [steps, tracks, columns] in place, each track in its own way."""
    steps, count = rows.shape[:2]

    def some(fraction: float, most: float = 1.0) -> Table:
        return np.asarray((random.random(count) < fraction) * most * random.random(count), np.float32)

    def noise(over: int, *shape: int) -> Table:
        return _waves(random, (steps, count, *shape), over)

    # The camera is mirrored, tipped or on its side, and strokes are longer or shorter.
    angle = 0.2 * random.normal(size=count) + np.pi / 2 * random.choice(
        4, count, p=[0.88, 0.045, 0.03, 0.045]
    )
    mirror = random.choice([-1, 1], count)
    place, near = (
        (rows[..., x] * mirror + 1j * rows[..., y]) * np.exp(1j * angle)
        for x, y in ((X, Y), (NEAR_X, NEAR_Y))
    )
    rows[..., NEAR_X] = near.real
    rows[..., NEAR_Y] = near.imag
    rows[..., NEAR] *= random.random(count) > 0.1
    place *= np.exp(0.2 * random.normal(size=count))
    wobble = noise(1, 2) * some(0.5, 0.05)[:, None] + noise(6, 2) * some(0.4, 0.09)[:, None]
    rows[..., X : Y + 1] = np.stack([place.real, place.imag], 2) + wobble * rows[..., SIDE, None]
    rows[..., SIDE] *= np.exp(noise(2) * some(0.5, 0.08))
    rows[..., SIZE] *= np.exp(0.15 * random.normal(size=count))
    rows[..., MARGIN] += 0.15 * random.normal(size=count)

    # Real hands are read less surely than rendered ones, the more so while they move.
    doubt = some(0.6, 1.3)[:, None] * (0.4 + np.sqrt(rows[..., MOVEMENT, None]))
    leaning = random.normal(size=(count, 5)) * some(0.5, 1.0)[:, None]
    scores = np.log(rows[..., PROBABILITIES] + 1e-3) * (1 - some(0.5, 0.45))[:, None]
    odds = np.exp(scores + leaning + doubt * (noise(1, 5) + noise(4, 5)) * 0.6)
    rows[..., PROBABILITIES] = odds / odds.sum(2, keepdims=True)
    rows[..., FINGERS] += 0.07 * (doubt * (noise(2, 1) + 0.5 * noise(2, 4)) + random.normal(size=(count, 1)))
    # A hand in flight now and then looks open for a few frames, and surely so.
    flashes = random.random((steps, count)) < some(0.45, 0.09) * rows[..., MOVEMENT]
    for _ in range(2):
        flashes[1:] |= flashes[:-1] & (random.random((steps - 1, count)) < 0.7 * rows[1:, :, MOVEMENT])
    fraction = (flashes * random.uniform(0.3, 1.0, (steps, count)))[..., None]
    seeming = random.choice(_OPEN_HANDS, count, p=[0.35, 0.65])
    rows[..., PROBABILITIES.start : FINGERS.stop] += fraction * (
        seeming - rows[..., PROBABILITIES.start : FINGERS.stop]
    )
    rows[..., SCORE] = (rows[..., SCORE] * np.exp(0.2 * (random.normal(size=count) + noise(3)))).clip(0, 1)
    lost = noise(2) > 3.6 - 2.2 * some(0.3)
    rows[..., SEEN] *= ~lost

    # A crowd moves behind the player, and real hands and clothes have more texture.
    crowd = some(0.3) ** 2 * np.exp(0.6 * noise(8))
    rows[..., MOTION_ENERGY] = (
        rows[..., MOTION_ENERGY] * np.exp(0.4 * random.normal(size=count)) + 0.1 * crowd
    ).clip(0, 1)
    rows[..., OTHERS] += some(0.25, 4) * noise(5).clip(0)
    moved = rows[..., MOVEMENT] * np.exp(0.3 * random.normal(size=count)) + some(0.3, 0.06) * noise(3).clip(0)
    rows[..., MOVEMENT] = moved.clip(0, 1)
