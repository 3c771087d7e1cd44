"""Runs `roshambot simulate`."""

import itertools
from pathlib import Path

from . import program


def props(data: Path | None) -> dict[str, Path]:
    places = {"--backdrops": "backgrounds/rooms", "--faces": "backgrounds/faces", "--mesh": "mesh/right.glb"}
    return {flag: data / place for flag, place in places.items() if data and (data / place).exists()}


def simulate(seeds: range, data: Path | None, *options: object) -> bytes:
    lent = itertools.chain(*props(data).items())
    return program.output("simulate", "--clips", len(seeds), "--seed", seeds.start, *options, *lent)
