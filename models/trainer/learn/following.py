"""The tracks that a detector makes of a booth's throws, as clips like those of `simulate --tracks`."""

import bisect
import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from .. import program, tracks
from .throws import Throw, by_file

# A header, and its samples.
Clip = tuple[dict[str, Any], list[dict[str, Any]]]
# Times in labels are rounded.
_ROUNDING_MS = 0.01


def _header(throw: Throw, played: dict[str, Any]) -> dict[str, Any]:
    times = [frame.time_ms for frame in throw.frames]
    fps = 1000 * (len(times) - 1) / (times[-1] - times[0])
    clip = {"kind": "throw", "seed": 1, "width": throw.width, "height": throw.height, "fps": fps}
    frames = [frame.hands or [] for frame in throw.frames]
    return played | {"clip": clip, "lead_in": throw.lead_in, "wind_ups": throw.wind_ups, "frames": frames}


def clips(throws: list[Throw], model: Path) -> Iterator[Clip]:
    """Of throws in one file. A sample's `frame` becomes its place in the header's `frames`."""
    with program.stream("tracks", throws[0].file, "--model", model) as printed:
        lines = map(json.loads, printed)
        played = line = next(lines, None)
        if played is None:
            raise EOFError
        for throw in throws:
            times = [frame.time_ms for frame in throw.frames]
            samples: list[dict[str, Any]] = []
            while line and line.get("t_us", 0) / 1000 <= times[-1] + _ROUNDING_MS:
                if "tracks" in line:
                    played = line
                elif (time_ms := line["t_us"] / 1000) >= times[0] - _ROUNDING_MS:
                    samples.append(line | {"frame": bisect.bisect_left(times, time_ms - _ROUNDING_MS)})
                line = next(lines, None)
            if not samples:
                raise EOFError
            yield _header(throw, played), samples


def _tracks(throws: list[Throw], model: Path) -> list[tracks.Track]:
    found = []
    for header, samples in clips(throws, model):
        # The frames in which the detector searched, and so those of one chain of the forecaster's steps.
        searched = {sample["frame"] for sample in samples if sample["hand"] == 0}
        found += tracks.of_clip(header, [sample for sample in samples if sample["frame"] in searched])
    return found


def write(throws: list[Throw], model: Path, path: Path) -> None:
    jobs = [partial(_tracks, group, model) for group in by_file(throws)]
    tracks.write([track for found in program.run("following the throws", jobs) for track in found], path)
