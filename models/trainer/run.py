"""One network's training run: its schedule, its loop, and the checkpoint that it resumes from."""

import copy
import json
import math
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

import torch
from torch import Tensor

from . import progress
from .errors import InputError
from .networks import Forecaster, Network
from .optimiser import Optimiser
from .storing import save

_SAVE_EVERY_SECONDS = 240
_WARM_UP_FRACTION = 0.02
_VERSION = 2
Learner = TypeVar("Learner", Network, Forecaster)
Data = TypeVar("Data")


@dataclass
class Schedule:
    """A run ends after `steps`, or after `minutes` where that is given."""

    steps: int
    minutes: float | None
    batch: int
    rate: float
    seed: int
    # The fraction of the starting weights in the result.
    keep: float


@dataclass
class Rehearsal(Generic[Data]):
    """Data on which distillation holds a network to the outputs that it started with, lest it forget."""

    data: Data
    # Of that drift, beside the loss.
    weight: float


def teacher_of(network: Learner, start: Path | None) -> Learner:
    """A copy of the network as its run starts."""
    teacher = copy.deepcopy(network)
    if start:
        teacher.start_from(torch.load(start / f"{network.role}.pt"))
    return teacher.eval()


class Run(Generic[Learner]):
    """Starts from the checkpoint in `out`, else from the weights in `start`, else from nothing."""

    def __init__(
        self,
        network: Learner,
        schedule: Schedule,
        start: Path | None,
        out: Path,
        whiteners: dict[str, Tensor] | None = None,
    ) -> None:
        self.network: Learner = network
        self.schedule = schedule
        self.start = start
        self.checkpoint = out / f"{network.role}.resume"
        self.optimiser = Optimiser(network, network.mixers(), whiteners or {})
        self.step = 0
        self.seconds = 0.0
        if self.checkpoint.exists():
            saved = torch.load(self.checkpoint, map_location="cpu")
            if saved.get("version") != _VERSION:
                advice = f"go on from its weights with --start {out}, and another --out"
                raise InputError(f"{self.checkpoint} is from another version of the trainer; {advice}")
            network.load_state_dict(saved["weights"])
            self.optimiser.restore(saved["optimiser"])
            self.step = saved["step"]
            self.seconds = saved["seconds"]
            print(f"{network.role}: resuming at step {self.step}", file=sys.stderr)
        elif start:
            network.start_from(torch.load(start / f"{network.role}.pt"))
        self.began = time.monotonic() - self.seconds
        self.saved_at = self.seconds
        self.losses: deque[Tensor] = deque(maxlen=50)

    def train(
        self,
        losses: Callable[[], Iterator[Tensor]],
        write: Callable[[Learner], None],
        validate: Callable[[Learner], dict[str, float]],
    ) -> None:
        """Each call of `losses` draws new data, and yields a loss for each step that it is good for."""
        with progress.bar(f"training the {self.network.role}", 1, min(1, self._progress())) as bar:
            while self._progress() < 1:
                for loss in losses():
                    self._learn(loss)
                bar.update(min(1, self._progress()) - bar.n)
                if self._is_due():
                    result = self._result()
                    write(result)
                    self._save(validate(result))

    def _progress(self) -> float:
        return (
            self.seconds / (60 * self.schedule.minutes)
            if self.schedule.minutes
            else self.step / self.schedule.steps
        )

    def _learn(self, loss: Tensor) -> None:
        done = min(1, self._progress())
        fraction = min(1, 0.02 + done / _WARM_UP_FRACTION) * min(1, 0.005 + (1 - done) / 0.7)
        self.optimiser.step(loss, self.schedule.rate * fraction)
        self.losses.append(loss.detach())
        self.step = self.step + 1
        self.seconds = time.monotonic() - self.began

    def _is_due(self) -> bool:
        """Whether it is time to save. Only then is the loss looked at, since that waits for a GPU."""
        is_due = self.seconds - self.saved_at > _SAVE_EVERY_SECONDS or self._progress() >= 1
        if is_due and not math.isfinite(loss := self.losses[-1]):
            raise ArithmeticError(
                f"the {self.network.role}'s loss is {loss} at step {self.step}; lower --rate"
            )
        return is_due

    def _result(self) -> Learner:
        """Part of the way back to the starting weights, if some are to be kept. A short run forgets about as
        much as it learns, and a blend of its two ends does better than either."""
        if not (self.start and self.schedule.keep):
            return self.network
        blend = copy.deepcopy(self.network)
        tuned = self.network.state_dict()
        spare = blend.start_from(torch.load(self.start / f"{blend.role}.pt"))
        for name, value in blend.state_dict().items():
            if value.is_floating_point():
                value.lerp_(tuned[name], 1 - self.schedule.keep)
                if name.startswith("body.0."):
                    value[spare] = tuned[name][spare]
        return blend

    def _save(self, figures: dict[str, float]) -> None:
        state = {"weights": self.network.state_dict(), "optimiser": self.optimiser.state()}
        save({"version": _VERSION, "step": self.step, "seconds": self.seconds, **state}, self.checkpoint)
        figures = {
            "done": min(1, self._progress()),
            "loss": torch.stack([*self.losses]).mean().item(),
            **figures,
        }
        rounded = {name: round(value, 3) for name, value in figures.items()}
        print(json.dumps({"network": self.network.role, "step": self.step, **rounded}), flush=True)
        self.saved_at = self.seconds
