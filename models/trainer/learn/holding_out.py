"""Which of a booth's throws are learned from, and which are held out to compare on.

Nobody is recognised, but a visitor's throws follow one another. So whole runs of them are held out, which are
cut at the longest pause near by, and the throw on either side of a run is not used.
"""

import math
from dataclasses import dataclass

from .throws import Throw

# The middle one of each five runs is held out.
_RUNS = 15
_HELD_OUT_EVERY = 5
# Two labellings of one throw agree on its landing within this.
_SAME_MS = 300

# From one throw to another, with both.
Span = tuple[Throw, Throw]


def _lies_in(throw: Throw, spans: list[Span]) -> bool:
    place = (throw.clip, throw.landed_ms)
    return any(
        (first.clip, first.landed_ms - _SAME_MS) <= place <= (last.clip, last.landed_ms + _SAME_MS)
        for first, last in spans
    )


@dataclass
class Split:
    """It is of times, so it holds for throws that are found later too."""

    runs: list[Span]
    with_margins: list[Span]

    def learning(self, throws: list[Throw]) -> list[Throw]:
        return [throw for throw in throws if not _lies_in(throw, self.with_margins)]

    def held_out(self, throws: list[Throw]) -> list[Throw]:
        return [throw for throw in throws if _lies_in(throw, self.runs)]


def _pause_ms(earlier: Throw, later: Throw) -> float:
    """The stretches of a recording share a clock. Other files do not, and may lie any time apart."""
    is_one_clock = earlier.file == later.file or earlier.file.suffix == later.file.suffix == ".rec"
    pause = later.landed_ms - earlier.landed_ms
    return pause if is_one_clock and pause > 0 else math.inf


def split(throws: list[Throw]) -> Split:
    length = len(throws) / _RUNS

    def cut(run: int) -> int:
        even = round(run * length)
        near = range(even - int(length / 3), even + int(length / 3) + 1)
        return max(near, key=lambda at: (_pause_ms(throws[at - 1], throws[at]), -abs(at - even)))

    cuts = [(cut(run), cut(run + 1)) for run in range(_HELD_OUT_EVERY // 2, _RUNS, _HELD_OUT_EVERY)]
    return Split(
        [(throws[start], throws[stop - 1]) for start, stop in cuts],
        [(throws[start - 1], throws[stop]) for start, stop in cuts],
    )
