"""Trains the networks that see pictures."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import torch
from torch import Tensor

from . import export, whitening
from .library import Library
from .networks import Network
from .rng import Rng
from .run import Rehearsal, Run, Schedule, teacher_of

Batch = tuple[Tensor, ...]

# A round draws so many batches, and learns from each sample under so many flips, as drawing is not free.
_BATCHES = 2
_USES = 2
# A booth's camera is never turned, so its samples take only the first flips, which mirror them or do nothing.
_FLIPS = 8
_MIRRORS = 2


class Samples(Protocol):
    def draw(self, network: Network, rng: Rng) -> Batch:
        """It may look at how the network does."""

    def flipped(self, drawn: Batch, way: int) -> Batch:
        """Inputs and then the arguments of the loss."""


@dataclass
class Task:
    """What a network learns from."""

    # From a library, and the finder that it will play beside. Each draw has at least so many.
    samples: Callable[[Library, Network, int], Samples]
    loss: Callable[..., Tensor]
    # How far its outputs lie from those of another network.
    drift: Callable[[Tensor, Tensor], Tensor]
    validate: Callable[[Library, Network], dict[str, float]]
    # Its batch, as a fraction of the schedule's.
    batch_share: float


def fit(
    network: Network,
    task: Task,
    libraries: tuple[Library, Library],
    finder: Network,
    schedule: Schedule,
    start: Path | None,
    out: Path,
    rehearsal: Rehearsal[Library] | None = None,
) -> None:
    """Learns from the first library, and validates on the second."""
    batch = max(8, round(schedule.batch * task.batch_share))
    samples = task.samples(libraries[0], finder, batch * _BATCHES)
    rehearsed = task.samples(rehearsal.data, finder, batch * _BATCHES) if rehearsal else None
    teacher = teacher_of(network, start)
    whiteners = None
    if rehearsed:
        rng = Rng("whitening", libraries[0].store.device)
        usual = [rehearsed.flipped(rehearsed.draw(teacher, rng), way)[0] for way in range(_FLIPS)]
        whiteners = whitening.whiteners(teacher, torch.cat(usual))
    run = Run(network, schedule, start, out, whiteners)
    # Compiling pays only on a GPU.
    learner = torch.compile(network, disable=not network.head.weight.is_cuda)

    def batches(source: Samples, flips: int, rng: Rng) -> Iterator[Batch]:
        drawn = source.draw(network.eval(), rng)
        places = rng.some(1, len(drawn[0])).split(batch)[:_BATCHES]
        ways = [rng.host.sample(range(flips), _USES) for _ in places]
        for use in range(_USES):
            for which, way in zip(places, ways, strict=True):
                yield source.flipped(tuple(part[which] for part in drawn), way[use])

    def losses() -> Iterator[Tensor]:
        rng = Rng(f"{schedule.seed} {run.step}", libraries[0].store.device)
        others = batches(rehearsed, _FLIPS, rng) if rehearsed else iter(())
        for inputs, *targets in batches(samples, _MIRRORS if libraries[0].is_booth else _FLIPS, rng):
            other = next(others, None)
            # A rehearsal keeps the batch norms' statistics, which are those of real pictures.
            network.train(not rehearsal)
            loss = task.loss(learner(inputs.contiguous(memory_format=torch.channels_last)), *targets)
            if rehearsal and other:
                loss = loss + rehearsal.weight * task.drift(learner(other[0]), teacher.answer(other[0]))
            yield loss

    run.train(
        losses,
        lambda result: export.write(result, out),
        lambda result: task.validate(libraries[1], result.eval()),
    )
