"""Measures the simulated time from a pose's last byte to the pulses that carry it."""

import random
import statistics
from typing import NamedTuple

import wire
from board import Board

# Half a degree on a usual servo. Only edges that nearly coincide are off by more than 2 µs.
TOLERANCE_US = 5

READY = [1500] * 5
SHAPES = [[2000] * 5, [1000] * 5, [2000, 1000, 1000, 2000, 2000]]
STROKE = [1800, 1200]


class Reaction(NamedTuple):
    first_finger_us: float
    every_finger_us: float


def measure(poses: int, with_wrist: bool = False) -> list[Reaction]:
    """Goes between ready and a shape, at seeded moments all over the servo period.

    A pulse counts from its rise, or from the last byte if it was already high and took the new width.
    With a wrist, each pose comes straight after a move of that.
    """
    rng = random.Random(1)
    reactions = []
    with Board() as board:
        board.open_session()
        for index in range(poses):
            widths = rng.choice(SHAPES) if index % 2 else READY
            stroke = wire.wrist(STROKE[index % 2]) if with_wrist else b""
            sent_us = board.send(stroke + wire.pose(widths), then_ms=rng.uniform(21, 41))
            waits = [
                next(max(0, p.rise_us - sent_us) for p in finger if abs(p.width_us - width) <= TOLERANCE_US)
                for finger, width in zip(board.pulses_after(sent_us - 2500), widths, strict=True)
            ]
            reactions.append(Reaction(min(waits), max(waits)))
    return reactions


def report(title: str, reactions: list[Reaction]) -> None:
    print(title)
    for name, waits in zip(Reaction._fields, zip(*reactions, strict=True), strict=True):
        p50, p90, p99 = (statistics.quantiles(waits, n=100)[at - 1] for at in (50, 90, 99))
        print(f"last byte to {name}: p50 {p50:.0f}, p90 {p90:.0f}, p99 {p99:.0f}, max {max(waits):.0f}")


if __name__ == "__main__":
    report("Fingers alone", measure(1000))
    report("Straight after a move of the wrist", measure(1000, with_wrist=True))
