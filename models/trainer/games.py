"""Renders games and keeps their tracks, for the forecaster to learn from."""

import math
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from . import program, rendering, tracks

_CHUNK = 120
# Each `--seed` has so many seeds of its own, beyond those of the renders.
_SEEDS = 1_000_000
_FIRST_SEED = 20_000_000
_PEOPLE = ("--kind", "visitor,visitor,visitor,visitor,onlooker")
_PLAIN = (
    "--kind",
    "throw,four-strokes,late-switch,abandoned,back-to-back,second-hand,robot-in-view,wave,point,handle,"
    "one-stroke,two-strokes,teasing,just-opens,shown,into-palm,gentle,sideways,at-camera,rematch",
)
_HARD = ("--kind", "into-palm,from-outside,gentle,lead-in,throw,onlooker,at-camera,visitor")
_PARTIES = ("--referee", "mixed,crossing,robot,three,mixed,crossing", "--size", "400x300")
_EVERY_STYLE = (
    "--kind",
    "throw,four-strokes,late-switch,abandoned,second-hand,one-stroke,two-strokes,teasing,just-opens,shown,"
    "into-palm,gentle,sideways,at-camera,from-outside,rematch,lead-in,visitor,onlooker,visitor",
)
# Casts and frame rates, which take turns.
Turns = Sequence[tuple[tuple[str, ...], int]]
# For a rehearsal, in which the rarest styles are the first to be forgotten.
EVEN_TURNS: Turns = [(_EVERY_STYLE, fps) for fps in (30, 15, 30, 40, 30, 20)]
_TURNS = (
    *((_PEOPLE, 30), (_PLAIN, 30), (_PEOPLE, 25), (_PEOPLE, 30), (_HARD, 30), (_PEOPLE, 15), (_PEOPLE, 30)),
    *(
        (_PARTIES, 30),
        (_PEOPLE, 30),
        (_PEOPLE, 40),
        (_PEOPLE, 30),
        (_PLAIN, 40),
        (_PEOPLE, 10),
        (_PEOPLE, 30),
    ),
    *((_PEOPLE, 20), (_PEOPLE, 30)),
)


def play(count: int, seed: int, model: Path, data: Path | None, out: Path, turns: Turns = _TURNS) -> None:
    """Adds to `out` whichever of so many games it lacks, as the detector in `model` follows them."""
    out.mkdir(parents=True, exist_ok=True)
    jobs = []
    # However few the games, every cast and rate has its turn.
    for turn, chunk in enumerate(program.chunks(count, min(_CHUNK, math.ceil(count / len(turns))))):
        first = _FIRST_SEED + seed * _SEEDS + chunk.start
        (cast, fps) = turns[turn % len(turns)]
        seeds = range(first, first + len(chunk))
        if not (path := out / f"games-{seeds.start}-{seeds.stop}.npz").exists():
            options = ("--tracks", "--model", model, "--fps", fps, *cast)
            jobs.append(partial(_play, seeds, data, options, path))
    program.run("rendering games", jobs)


def _play(seeds: range, data: Path | None, options: tuple[object, ...], path: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        (printed := Path(folder) / "tracks").write_bytes(rendering.simulate(seeds, data, *options))
        tracks.write(tracks.read(printed), path)
