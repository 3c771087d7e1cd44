"""Plays the old and the new networks against the same people, and says whether the new ones are better."""

import itertools
import json
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from .. import program
from . import following
from .throws import Throw, by_file

# A `game` event of `simulate --each`.
Game = dict[str, Any]
# Each game with the old networks, and with the new.
Pairs = list[tuple[Game, Game]]
Part = TypeVar("Part")

# Far from the seeds that training and scores use.
_FIRST_SEED = 9_000_000
_KINDS = (
    "throw,visitor,onlooker,gentle,one-stroke,at-camera,into-palm,visitor,just-opens,teasing,rematch,lead-in"
)
_CHUNK = 30
# A rendered figure may fall by this fraction of its count, since any change at all tips some close calls.
_TOLERANCE = 0.03


@dataclass
class Comparison:
    """For each of the same cases, whether it went well with the old networks and with the new."""

    name: str
    old: list[bool]
    new: list[bool]

    def gain(self) -> int:
        return sum(self.new) - sum(self.old)

    def luck(self) -> float:
        """The standard deviation of the gain, if the cases that differ were decided by a coin."""
        return math.sqrt(sum(old != new for old, new in zip(self.old, self.new, strict=True)))

    def __str__(self) -> str:
        count = len(self.old)
        figures = (f"{sum(cases):6} {sum(cases) / max(1, count):4.0%}" for cases in (self.old, self.new))
        return f"{self.name:32}{count:5}{''.join(figures)}{self.gain():+7}"


@dataclass
class Comparisons:
    on_time: Comparison
    won: Comparison
    rendered: list[Comparison]

    def objection(self) -> str | None:
        """Why the new networks are no better, if they are not."""
        for one in self.rendered:
            if -one.gain() > max(_TOLERANCE * len(one.old), 2 * one.luck()):
                return f"the new networks forget too much ({one.name} fell by {-one.gain()})"
        for one in (self.on_time, self.won):
            if -one.gain() > one.luck():
                return f"the new networks are worse ({one.name} fell by {-one.gain()})"
        if not any(one.gain() > one.luck() for one in (self.on_time, self.won)):
            return "on the held-out visitors, the new networks gain no more than luck could give"
        return None

    def gains(self) -> str:
        late = len(self.on_time.old) - sum(self.on_time.old)
        return (
            f"Better on the held-out throws, which are model-labelled: {self.on_time.gain():+} on time, "
            f"where {late} were not, and {self.won.gain():+} won."
        )

    def __str__(self) -> str:
        title = f"{'':32}{'of':>5}{'old':>11}{'new':>11}{'gain':>7}"
        return "\n".join(map(str, [title, self.on_time, self.won, *self.rendered]))


def _games(lines: list[Game]) -> list[Game]:
    return [line for line in lines if line["event"] == "game"]


def _visitors(throws: list[Throw], model: Path) -> list[Game]:
    """Each throw is judged alone, since the labels may be in doubt of its neighbours."""
    games = []
    for header, samples in following.clips(throws, model):
        text = "\n".join(map(json.dumps, [header, *samples])).encode()
        games += _games(
            program.events("simulate", "--from-tracks", "-", "--each", "--model", model, feed=text)
        )
    return games


def _rendered(clips: range, model: Path) -> list[Game]:
    seeds = ("--seed", _FIRST_SEED + clips.start, "--clips", len(clips))
    return _games(
        program.events("simulate", *seeds, "--kind", _KINDS, "--fps", 30, "--each", "--model", model)
    )


def _play(
    name: str, play: Callable[[Part, Path], list[Game]], parts: list[Part], models: tuple[Path, Path]
) -> Pairs:
    results = program.run(name, [partial(play, part, model) for part in parts for model in models])
    (old, new) = (itertools.chain(*results[first::2]) for first in (0, 1))
    return list(zip(old, new, strict=True))


def _comparison(name: str, figure: str, pairs: Pairs) -> Comparison:
    scored = [(old[figure], new[figure]) for old, new in pairs if old.get(figure) is not None]
    return Comparison(name, [old for old, _ in scored], [new for _, new in scored])


def compare(throws: list[Throw], people: int, old: Path, new: Path) -> Comparisons:
    """On these throws of the booth, and on so many rendered people."""
    visitors = _play("comparing on held-out visitors", _visitors, by_file(throws), (old, new))
    rendered = _play("comparing on rendered people", _rendered, program.chunks(people, _CHUNK), (old, new))
    return Comparisons(
        _comparison("held-out throws on time", "on_time", visitors),
        _comparison("held-out throws won", "won", visitors),
        [
            _comparison("rendered throws on time", "on_time", rendered),
            _comparison("rendered throws won", "won", rendered),
            _comparison("rendered onlookers ignored", "ignored", rendered),
        ],
    )
