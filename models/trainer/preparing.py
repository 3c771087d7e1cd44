"""Brings the packs of a run up to date: photos and backdrops, labelled clips, and renders."""

import hashlib
import itertools
import sys
import tempfile
from functools import partial
from pathlib import Path

from . import pack, program, rendering
from .errors import InputError

_CHUNK = 500
# Far from the seeds that games and scores use.
_FIRST_SEED = 10_000_000
# They take turns.
_CASTS = (
    *[("--kind", "visitor")] * 3,
    ("--kind", "onlooker,visitor,into-palm,throw,visitor"),
    *[("--kind", "visitor")] * 3,
    ("--referee", "mixed,mixed,crossing,robot"),
)


def packs(data: Path | None, clips: list[Path], renders: int, packed: Path) -> list[Path]:
    """Packs other than that of `data` lie beside it, and take their names from it."""
    paths = [packed]
    jobs = []
    if pack.is_current(packed, [data / "train", data / "backgrounds"] if data else []):
        print(f"using the data prepared in {packed}", file=sys.stderr)
    elif data:
        jobs.append(partial(_pack_photos, data, packed))
    else:
        raise InputError("name the training set with --data DIR")
    for folder in clips:
        paths.append(
            packed.with_stem(f"{packed.stem}-{hashlib.sha256(bytes(folder.resolve())).hexdigest()[:8]}")
        )
        if not pack.is_current(paths[-1], [folder]):
            jobs.append(partial(_pack_clips, folder, paths[-1]))
    program.run("preparing the data", jobs)
    if not len(pack.read([packed])["owners"]):
        raise InputError("train/labels.jsonl places no hand; give each mark a box")
    return paths + rendered(renders, data, packed)


def rendered(count: int, data: Path | None, packed: Path) -> list[Path]:
    """The packs of so many rendered people, beside `packed`."""
    paths = []
    jobs = []
    for chunk in program.chunks(count, _CHUNK):
        paths.append(packed.with_stem(f"{packed.stem}-renders-{chunk.start}-{chunk.stop}"))
        if not pack.is_current(paths[-1], rendering.props(data).values()):
            jobs.append(partial(_pack_renders, chunk, data, paths[-1]))
    program.run("rendering people", jobs)
    return paths


def _pack_photos(data: Path, path: Path) -> None:
    photos = pack.labelled(data / "train/labels.jsonl")
    backdrops = pack.backdrops(data / "backgrounds")
    pack.write(itertools.chain(photos, backdrops), path)


def _pack_clips(folder: Path, path: Path) -> None:
    pack.write(pack.labelled(folder / "labels.jsonl"), path)


def _pack_renders(clips: range, data: Path | None, path: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        seeds = range(_FIRST_SEED, 2 * _FIRST_SEED)[clips.start : clips.stop]
        cast = clips.start // _CHUNK
        rendering.simulate(
            seeds, data, "--write", folder, "--excerpt", 3, "--fps", 30, *_CASTS[cast % len(_CASTS)]
        )
        pack.write(pack.labelled(Path(folder) / "labels.jsonl", rendered=True), path)
