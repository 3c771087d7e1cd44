"""Brings the packs of a run up to date: photos and backdrops, labelled clips, and renders."""

import hashlib
import itertools
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from . import pack
from .errors import InputError
from .pack import Still

# Renders are made and kept so many clips at a time, so that a run can be resumed, or given more.
_CHUNK = 1000
# Far from the seeds that tracks and scores use.
_FIRST_SEED = 10_000_000
# They take turns.
_CASTS = (
    *[("--kind", "visitor")] * 3,
    ("--kind", "onlooker,visitor,into-palm,throw,visitor"),
    *[("--kind", "visitor")] * 3,
    ("--referee", "mixed"),
)


def stills(data: Path | None, clips: list[Path], renders: int, packed: Path) -> list[Still]:
    """Packs other than that of `data` lie beside it, and take their names from it."""
    if pack.is_current(packed, [data / "train", data / "backgrounds"] if data else []):
        print(f"using the data prepared in {packed}", file=sys.stderr)
    elif data:
        print(f"preparing the data in {data}", file=sys.stderr, flush=True)
        pack.write(
            itertools.chain(pack.labelled(data / "train/labels.jsonl"), pack.backdrops(data / "backgrounds")),
            packed,
        )
    else:
        raise InputError("name the training set with --data DIR")
    found = pack.read(packed)
    if not any(still.hands for still in found):
        raise InputError("train/labels.jsonl places no hand; give each mark a box")
    for folder in clips:
        path = packed.with_stem(f"{packed.stem}-{hashlib.sha256(bytes(folder.resolve())).hexdigest()[:8]}")
        if not pack.is_current(path, [folder]):
            print(f"preparing the clips in {folder}", file=sys.stderr, flush=True)
            pack.write(pack.labelled(folder / "labels.jsonl"), path)
        found += pack.read(path)
    for first in range(0, renders, _CHUNK):
        last = min(first + _CHUNK, renders)
        path = packed.with_stem(f"{packed.stem}-renders-{first}-{last}")
        if not pack.is_current(path, _props(data).values()):
            print(f"rendering clips {first + 1} to {last} of {renders}", file=sys.stderr, flush=True)
            _render(range(first, last), data, path)
        found += pack.read(path)
    return found


def _props(data: Path | None) -> dict[str, Path]:
    places = {"--backdrops": "backgrounds/rooms", "--faces": "backgrounds/faces", "--mesh": "mesh/right.glb"}
    return {flag: data / place for flag, place in places.items() if data and (data / place).exists()}


def _render(clips: range, data: Path | None, path: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        command: list[object] = [
            os.environ["ROSHAMBOT"],
            "simulate",
            "--write",
            folder,
            "--excerpt",
            3,
            "--fps",
            30,
        ]
        command += ["--clips", len(clips), "--seed", _FIRST_SEED + clips.start]
        command += [*_CASTS[clips.start // _CHUNK % len(_CASTS)], *itertools.chain(*_props(data).items())]
        done = subprocess.run([str(word) for word in command], capture_output=True, text=True)
        if done.returncode:
            raise InputError(f"rendering failed: {done.stderr.strip()}")
        pack.write(pack.labelled(Path(folder) / "labels.jsonl", rendered=True), path)
