"""The training loop of the finder and the reader."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from . import export
from .chance import Chance
from .library import Library
from .networks import Network, finder
from .run import Run, Schedule

Sample = tuple[NDArray[Any], ...]
Batch = tuple[Tensor, ...]

# A round draws so many batches, and learns from each sample under so many flips, as drawing is not free.
_BATCHES, _USES = 16, 3


class Samples(Protocol):
    def review(self, network: Network, chance: Chance, count: int) -> None:
        """Looks at how the network does, before so many samples are drawn."""

    def draw(self, chance: Chance) -> Sample: ...

    def flipped(self, drawn: Batch, way: int) -> Batch:
        """Inputs and then the arguments of the loss."""


@dataclass
class Task:
    """A network and what it learns from."""

    network: Callable[[], Network]
    # From the frames, and the finder that the network will work with.
    samples: Callable[[Library, Network], Samples]
    loss: Callable[[Tensor, Tensor, Tensor, Tensor], Tensor]
    validate: Callable[[Library, Network], dict[str, float]]
    # Its batch, as a share of the schedule's.
    batch_share: float


@dataclass
class _Round(Dataset[Sample]):
    samples: Samples
    seed: str

    def __getitem__(self, index: int) -> Sample:
        return self.samples.draw(Chance(f"{self.seed} {index}"))


def _blended(network: Network, start: Path, keep: float) -> Network:
    """Part of the way back to the starting weights. A run on a CPU forgets about as much of real hands
    as it learns, and a blend of its two ends reads them better than either."""
    blend, tuned = copy.deepcopy(network), network.state_dict()
    spare = blend.start_from(torch.load(start / f"{network.role}.pt"))
    for name, value in blend.state_dict().items():
        if value.is_floating_point():
            value.lerp_(tuned[name], 1 - keep)
            if name.startswith("body.0."):
                value[spare] = tuned[name][spare]
    return blend


def _finder_for(out: Path) -> Network:
    """The one that will play beside whatever is trained into `out`."""
    network, own = finder().eval(), out / "finder.pt"
    network.start_from(
        torch.load(own if own.exists() else Path(__file__).parents[1] / "checkpoints/finder.pt")
    )
    return network


def fit(
    task: Task, libraries: tuple[Library, Library], schedule: Schedule, start: Path | None, out: Path
) -> None:
    """Learns from the first library, and validates on the second. A GPU leaves the other cores to draw."""
    device, workers = ("cuda", torch.get_num_threads() - 1) if torch.cuda.is_available() else ("cpu", 0)
    network = task.network().to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    run, samples = Run(network, schedule, start, out), task.samples(libraries[0], _finder_for(out))
    batch = max(8, round(schedule.batch * task.batch_share))
    while run.progress() < 1:
        chance = Chance(seed := f"{schedule.seed} {run.step}")
        samples.review(network.eval(), chance, batch * _BATCHES)
        loader = DataLoader(
            _Round(samples, seed), batch, sampler=range(batch * _BATCHES), num_workers=workers
        )
        drawn = [
            (tuple(part.to(device) for part in parts), chance.sample(range(8), _USES)) for parts in loader
        ]
        network.train()
        for use in range(_USES):
            for parts, ways in drawn:
                inputs, *targets = samples.flipped(parts, ways[use])
                run.learn(task.loss(network(inputs), *targets))
        if run.is_due():
            result = _blended(network, start, schedule.keep) if start and schedule.keep else network
            export.write(result, out)
            run.save(task.validate(libraries[1], result.eval()))
