"""The throws that `roshambot label` is sure of, and which of them are held out."""

import itertools
import json
import math
import re
import subprocess
import sys
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .. import program, progress
from ..errors import NoBundle

# With fewer, too few are held out to tell a gain from luck.
FEWEST = 50
# The last so many are used, which bounds memory and time.
MOST = 500
# How much of a clip before and after a wind-up belongs to it.
_BEFORE_MS = 2000
_AFTER_MS = 1000
# The throws are cut into runs, of which the middle one in each five is held out.
_RUNS = 15
_HELD_OUT_EVERY = 5


@dataclass
class Frame:
    # Its place in the file. A recording's own frame numbers have gaps.
    number: int
    time_ms: float
    # As in a label's `frames`; None if they are not known.
    hands: list[dict[str, Any]] | None


@dataclass
class Throw:
    file: Path
    width: int
    height: int
    lead_in: bool
    # Its own is the last, after any lead-in.
    wind_ups: list[dict[str, Any]]
    frames: list[Frame]

    @property
    def landed_ms(self) -> float:
        return float(self.wind_ups[-1]["thrown"]["formed_ms"])


def label(recordings: Path, files: int, model: Path, listing: Path) -> None:
    """Clips that cannot be read are named on standard error, and left out."""
    page = listing.with_suffix(".html")
    command = program.command(
        "label", recordings, "--per-frame", "--report", page, "--force", "--model", model
    )
    partial = listing.with_suffix(".partial")
    with (
        partial.open("wb") as rows,
        (log := listing.with_suffix(".log")).open("wb") as messages,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=messages) as labeller,
        progress.bar("labelling", files) as bar,
    ):
        for row in labeller.stdout or ():
            rows.write(row)
            bar.update()
        bar.update(files - bar.n)
    for message in log.read_text(errors="replace").splitlines():
        # Its own progress, and the page that goes when the run ends, are of no use here.
        if not re.match(r"\d+/\d+ ", message) and str(page) not in message:
            print(message, file=sys.stderr)
    if labeller.returncode < 0:
        raise OSError(f"`roshambot label` was stopped by signal {-labeller.returncode}")
    if not partial.stat().st_size:
        raise NoBundle(f"{recordings} has no clip that can be read; record with `roshambot play --record`")
    partial.replace(listing)


def in_row(row: dict[str, Any]) -> Iterator[Throw]:
    """Each has the frames between the throws, sure or doubtful, on either side of it."""
    wind_ups = sorted(row.get("wind_ups", []), key=lambda wind_up: wind_up["from_ms"])
    start = -math.inf
    own = []
    for wind_up, following in itertools.zip_longest(wind_ups, wind_ups[1:]):
        own.append(wind_up)
        if "doubt" not in wind_up and not wind_up["thrown"]:
            continue
        if "doubt" not in wind_up:
            start = max(start, own[0]["from_ms"] - _BEFORE_MS)
            end = min(wind_up["until_ms"] + _AFTER_MS, following["from_ms"] if following else math.inf)
            numbered = enumerate(zip(row["times_ms"], row["frames"], strict=True))
            frames = [Frame(number, *frame) for number, frame in numbered if start <= frame[0] <= end]
            if frames and frames[0].time_ms < wind_up["thrown"]["formed_ms"] < frames[-1].time_ms:
                yield Throw(Path(row["file"]), row["width"], row["height"], row["lead_in"], own, frames)
        start = wind_up["until_ms"]
        own = []


def read(listing: Path) -> list[Throw]:
    """In the order of the files' names, and then of time."""
    throws: deque[Throw] = deque(maxlen=MOST)
    clips = 0
    doubts: Counter[str] = Counter()
    with listing.open("rb") as lines:
        for row in map(json.loads, lines):
            clips += 1
            doubts.update(one["doubt"] for one in row.get("wind_ups", []) if "doubt" in one)
            throws.extend(in_row(row))
    if len(throws) < FEWEST:
        found = f"too few clear throws were found ({len(throws)})" if throws else "no throw was found"
        reason = f"{found} in the {clips} clip{'s' * (clips > 1)}"
        for commonest, _ in doubts.most_common(1):
            reason += f", leaving out {doubts.total()} in doubt (most often: {commonest})"
        raise NoBundle(f"{reason}. It takes {FEWEST}, and 300 are better; record people who are playing")
    return list(throws)


def _pause_ms(earlier: Throw, later: Throw) -> float:
    """The stretches of a recording share a clock. Other files do not, and may lie any time apart."""
    is_one_clock = earlier.file == later.file or earlier.file.suffix == later.file.suffix == ".rec"
    pause = later.landed_ms - earlier.landed_ms
    return pause if is_one_clock and pause > 0 else math.inf


def split(throws: list[Throw]) -> tuple[list[Throw], list[Throw]]:
    """Those to learn from, and a fifth to compare on.

    Nobody is recognised, but a visitor's throws follow one another. So whole runs are held out, which are
    cut at the longest pause near by, and the throw on either side of them is not used.
    """
    length = len(throws) / _RUNS

    def cut(run: int) -> int:
        even = round(run * length)
        near = range(even - int(length / 3), even + int(length / 3) + 1)
        return max(near, key=lambda at: (_pause_ms(throws[at - 1], throws[at]), -abs(at - even)))

    runs = [range(cut(run), cut(run + 1)) for run in range(_HELD_OUT_EVERY // 2, _RUNS, _HELD_OUT_EVERY)]
    unused = {at for run in runs for at in range(run.start - 1, run.stop + 1)}
    learning = [throw for at, throw in enumerate(throws) if at not in unused]
    return learning, [throws[at] for run in runs for at in run]


def by_file(throws: list[Throw]) -> list[list[Throw]]:
    return [list(group) for _, group in itertools.groupby(throws, lambda throw: throw.file)]
