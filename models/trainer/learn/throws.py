"""The throws that `roshambot label` is sure of."""

import itertools
import json
import math
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import NoBundle

# With fewer, too few are held out to tell a gain from luck.
FEWEST = 50
# The last so many are used, which bounds memory and time.
MOST = 500
# How much of a clip before and after a wind-up belongs to it.
_BEFORE_MS = 2000
_AFTER_MS = 1000


@dataclass
class Frame:
    # Its place in the file. A recording's own frame numbers have gaps.
    number: int
    time_ms: float
    # As in a label's `frames`; None if they are not known.
    hands: list[dict[str, Any]] | None


@dataclass
class Throw:
    # The number of its row in the labels.
    clip: int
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


def in_row(clip: int, row: dict[str, Any]) -> Iterator[Throw]:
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
                yield Throw(clip, Path(row["file"]), row["width"], row["height"], row["lead_in"], own, frames)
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
            throws.extend(in_row(clips, row))
    if len(throws) < FEWEST:
        found = f"too few clear throws were found ({len(throws)})" if throws else "no throw was found"
        reason = f"{found} in the {clips} clip{'s' * (clips > 1)}"
        for commonest, _ in doubts.most_common(1):
            reason += f", leaving out {doubts.total()} in doubt (most often: {commonest})"
        raise NoBundle(f"{reason}. It takes {FEWEST}, and 300 are better; record people who are playing")
    return list(throws)


def by_file(throws: list[Throw]) -> list[list[Throw]]:
    return [list(group) for _, group in itertools.groupby(throws, lambda throw: throw.file)]
