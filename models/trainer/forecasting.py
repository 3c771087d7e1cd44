"""Trains the forecaster on rendered people's tracks.

Tracks of the real detector hold its true slips: cuffs, lamps, blurred fists that look open. They are varied,
or the network learns them by heart. The hint of strokes is sometimes wrong, so that `--strokes` helps and is
never needed.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from . import export, tracks, variations
from .errors import InputError
from .features import features
from .networks import CPU_TYPE, FEATURES, MEMORY, Forecaster
from .run import Rehearsal, Run, Schedule, teacher_of
from .tracks import (
    LANDING,
    NEXT_STROKE,
    NOTHING,
    OPENS,
    SEEN,
    SHAPE,
    STROKES,
    TIME,
    UNTIL,
    WIND_UP,
    Table,
    Track,
)

# The network's unit of time. crates/core uses the same.
_UNIT_MS = 200
# A stroke that is further off counts as none; there too.
_HORIZON_MS = 800
# A throw is forgotten this long after it lands, however long it is shown.
_SHOWN_MS = 700
_FORGOTTEN_MS = 1000
# Gradients flow back through this many steps, and the memory carries on beyond them.
_STEPS = 50
_STEPS_DRAWN = 6 * _STEPS
# One clip in this many is kept for validation.
_HELD_OUT_EVERY = 11
_CHECKED = 96
# How often a track that is not a player's is made the start of another.
_SLIPPED = 0.22
# How often a made-up passer-by takes the place of a track.
_PASSING = 0.1
# How often a track follows a blank picture.
_UNCOVERED = 0.08


class Streams:
    """Endless runs of varied tracks, one after another, each of which starts a fresh memory or carries on."""

    def __init__(self, sets: list[list[Track]], random: Generator, is_booth: bool = False) -> None:
        """Each set is drawn from equally often, whatever its size. A booth's are varied in pace alone."""
        self.is_booth = is_booth
        self.tracks = [track for one in sets for track in one]
        self.random = random
        # Most tracks are of clutter that flickers, from which there is little to learn.
        weights = [
            np.array([1 if track.is_player else min(1.2, track.rows[:, SEEN].sum() / 70) for track in one])
            for one in sets
            if one
        ]
        self.cumulative = np.cumsum(np.concatenate([one / one.sum() / len(weights) for one in weights]))

    def _any(self) -> Track:
        return self.tracks[int(np.searchsorted(self.cumulative[:-1], self.random.random()))]

    def _one(self) -> tuple[Table, tuple[int, bool]]:
        track = self._any()
        other = self._any()
        if self.is_booth:
            # A few hundred throws that belie the hint of a lead-in would teach that it means nothing.
            (strokes, _) = variations.hints(track, self.random)
            return variations.retimed(track.rows, self.random), (strokes, track.lead_in)
        if self.random.random() < _PASSING:
            return variations.passer_by(self.random), variations.hints(other, self.random)
        rows = variations.retimed(track.rows, self.random)
        if not other.is_player and self.random.random() < _SLIPPED:
            variations.mistaken(rows, other.rows, self.random)
        if self.random.random() < _UNCOVERED:
            rows = variations.uncovered(rows, self.random)
        return rows, variations.hints(track, self.random)

    def draw(self, count: int) -> tuple[Tensor, Tensor, Tensor]:
        """Features and rows for `count` streams, and the steps at which the memory is wiped."""
        drawn = []
        places = []
        for stream in range(count):
            start = 0
            while start < _STEPS_DRAWN:
                rows, hints = self._one()
                drawn.append((rows[: _STEPS_DRAWN - start], hints))
                places.append((start, stream))
                start += len(rows)
        packed = np.zeros((_STEPS_DRAWN, count, tracks.COLUMNS + len(FEATURES)), np.float32)
        fresh = np.zeros((_STEPS_DRAWN, count), bool)
        # Tracks of like length are worked on together.
        for group in np.array_split(np.argsort([len(rows) for rows, _ in drawn]), 4):
            steps = np.arange(len(drawn[group[-1]][0]))
            rows = np.stack([drawn[one][0].take(steps, 0, mode="clip") for one in group], 1)
            if not self.is_booth:
                variations.disturb(rows, self.random)
            both = np.concatenate(
                [rows, features(rows, np.array([drawn[one][1] for one in group], np.float32))], 2
            )
            for column, one in enumerate(group):
                (start, stream) = places[one]
                length = len(drawn[one][0])
                packed[start : start + length, stream] = both[:length, column]
                # What was seen long ago must not matter, so some tracks start with another's memory.
                fresh[start, stream] = self.random.random() < 0.85
        columns, inputs = torch.from_numpy(packed).tensor_split([tracks.COLUMNS], 2)
        return inputs, columns, torch.from_numpy(fresh)


def losses(forecasts: Tensor, rows: Tensor) -> Tensor:
    """Of naming the throw, knowing a wind-up, counting its strokes, and timing its landing and the next."""
    now = rows[..., TIME]
    is_throw = rows[..., SHAPE] != NOTHING
    since = now - rows[..., LANDING]
    throwing = is_throw & (now >= rows[..., OPENS]) & (now <= rows[..., UNTIL]) & (since < _SHOWN_MS)
    # Just before and after a throw, either answer is fair.
    decided = ~is_throw | throwing | (since > _FORGOTTEN_MS)
    shape = torch.where(throwing, rows[..., SHAPE].long(), NOTHING)
    naming = functional.cross_entropy(forecasts[..., :4].flatten(0, 1), shape.flatten(), reduction="none")
    winding = functional.binary_cross_entropy_with_logits(
        forecasts[..., 4], rows[..., WIND_UP], reduction="none"
    )
    counting = functional.smooth_l1_loss(forecasts[..., 5], rows[..., STROKES], reduction="none", beta=0.3)
    timing = functional.smooth_l1_loss(forecasts[..., 6], -since / _UNIT_MS, reduction="none", beta=0.1)
    coming = rows[..., NEXT_STROKE]
    nearness = (coming > 0) * (_HORIZON_MS - coming).clamp(min=0) / _UNIT_MS
    beating = functional.smooth_l1_loss(forecasts[..., 7], nearness, reduction="none", beta=0.1)
    # A wrist is sent down 100 to 400 ms before a landing.
    is_urgent = (coming > 80) & (coming < 420)
    parts = [
        naming.view_as(now) * decided,
        0.3 * winding,
        0.25 * counting * (0.1 + ((rows[..., WIND_UP] > 0) | throwing)),
        0.6 * timing * (is_throw & (now >= rows[..., OPENS]) & (since < _FORGOTTEN_MS)),
        0.3 * beating * (0.3 + rows[..., WIND_UP] + 2 * is_urgent),
    ]
    return torch.stack([(part * (0.3 + 0.7 * rows[..., SEEN])).mean() for part in parts])


def drift(forecasts: Tensor, taught: Tensor) -> Tensor:
    """How far forecasts lie from those of another network. Times count while that expects something."""
    theirs = taught[..., :4].softmax(2)
    naming = functional.kl_div(forecasts[..., :4].log_softmax(2), theirs, reduction="none").sum(2)
    winding = (forecasts[..., 4].sigmoid() - taught[..., 4].sigmoid()).square()
    expecting = (1.05 - theirs[..., NOTHING]).maximum(0.5 * taught[..., 4].sigmoid())
    return (naming + winding + 0.5 * expecting * (forecasts - taught)[..., 5:].square().sum(2)).mean()


def _load(files: list[Path]) -> tuple[list[list[Track]], list[list[Track]]]:
    """For each file, the tracks to learn from and those to validate on."""
    sets = [tracks.read(file) for file in files]
    learning = [[track for track in one if track.seed % _HELD_OUT_EVERY] for one in sets]
    players = sum(track.is_player for one in learning for track in one)
    if not players:
        raise InputError(
            "the tracks hold no throw; make more with `roshambot simulate --kind visitor --tracks`"
        )
    print(f"{sum(map(len, learning))} tracks, {players} of players", file=sys.stderr)
    return learning, [[track for track in one if track.seed % _HELD_OUT_EVERY == 0] or one for one in sets]


def _validate(network: Forecaster, checks: list[tuple[Tensor, Tensor, Tensor]]) -> dict[str, float]:
    """The loss on held-out tracks, and the fraction of forecasts near 0.7 that came true."""
    inputs, rows, fresh = (torch.cat(part, 1) for part in zip(*checks, strict=True))
    with torch.no_grad():
        forecasts = network(inputs, torch.zeros(inputs.shape[1], MEMORY), fresh)[0]
    probability, shape = forecasts[..., :4].softmax(2)[..., :NOTHING].max(2)
    came_true = (shape == rows[..., SHAPE])[(probability - 0.7).abs() < 0.1].float()
    return {
        "held_out": losses(forecasts, rows).sum().item(),
        "true_at_0.7": came_true.mean().nan_to_num().item(),
    }


def _forecasts(network: Forecaster, inputs: Tensor, memory: Tensor, fresh: Tensor) -> Tensor:
    """It leaves the memory for the next steps in `memory`."""
    with torch.autocast("cpu", torch.bfloat16, enabled=torch.bfloat16 == CPU_TYPE):
        forecasts: Tensor
        forecasts, last = network(inputs, memory.clone(), fresh)
    memory.copy_(last.detach())
    return forecasts


def fit(
    files: list[Path],
    schedule: Schedule,
    start: Path | None,
    out: Path,
    rehearsal: Rehearsal[Path] | None = None,
) -> None:
    """With a `rehearsal` of rendered games, the `files` are a booth's."""
    (learning, held_out) = _load(files)
    network = Forecaster()
    run = Run(network, schedule, start, out)
    teacher = teacher_of(network, start)
    random = np.random.default_rng([schedule.seed, run.step])
    streams = [Streams(learning, random, is_booth=bool(rehearsal))]
    if rehearsal:
        streams.append(Streams([tracks.read(rehearsal.data)], random))
    memory = torch.zeros(len(streams) * schedule.batch, MEMORY)
    teacher_memory = torch.zeros(schedule.batch, MEMORY)
    checks = [Streams([one], np.random.default_rng(0)).draw(_CHECKED) for one in held_out if one]
    detectors = {track.detector for track in streams[0].tracks if track.detector}
    own = slice(schedule.batch)
    rehearsed = slice(schedule.batch, None)

    def next_losses() -> Iterator[Tensor]:
        drawn = zip(*(one.draw(schedule.batch) for one in streams), strict=True)
        for inputs, rows, fresh in zip(*(torch.cat(part, 1).split(_STEPS) for part in drawn), strict=True):
            forecasts = _forecasts(network, inputs, memory, fresh)
            loss = losses(forecasts[:, own], rows[:, own]).sum()
            if rehearsal:
                with torch.no_grad():
                    taught = _forecasts(teacher, inputs[:, rehearsed], teacher_memory, fresh[:, rehearsed])
                loss = loss + rehearsal.weight * drift(forecasts[:, rehearsed], taught)
            yield loss

    run.train(
        next_losses,
        lambda result: export.write_forecaster(result, detectors, out),
        lambda result: _validate(result, checks),
    )
