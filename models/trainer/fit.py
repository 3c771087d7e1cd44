"""The training loop, with checkpoints that it resumes from."""

import json
import math
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import torch
from torch import Tensor

from . import export
from .networks import Network
from .optimiser import Optimiser
from .photos import Photos
from .sprites import Sprites
from .stepper import Loss, Stepper

_SAVE_EVERY_SECONDS = 30
_WARM_UP_SHARE = 0.02
# Drawing a sample costs more than learning from it, so each is used under several flips.
_USES = 4


class Samples(Protocol):
    def draw(self, count: int) -> tuple[Tensor, ...]: ...

    def flipped(self, drawn: tuple[Tensor, ...], way: int) -> tuple[Tensor, ...]: ...


@dataclass
class Task:
    """A network and what it learns from."""

    network: Callable[[], Network]
    samples: Callable[[Photos, Sprites, Network], Samples]
    loss: Loss
    validate: Callable[[Photos, Network], dict[str, float]]
    # Its batch, as a share of the schedule's.
    batch_share: float


@dataclass
class Schedule:
    """A run ends after `steps`, or after `minutes` where that is given."""

    steps: int
    minutes: float | None
    batch: int
    rate: float
    seed: int

    def progress(self, step: int, seconds: float) -> float:
        return seconds / (60 * self.minutes) if self.minutes else step / self.steps

    def rate_at(self, progress: float) -> float:
        return self.rate * min(1, 0.02 + progress / _WARM_UP_SHARE) * min(1, 0.005 + (1 - progress) / 0.7)


def _save(content: object, path: Path) -> None:
    partial = path.with_suffix(".partial")
    torch.save(content, partial)
    partial.replace(path)


def _keep(network: Network, resume: dict[str, object], out: Path) -> None:
    weights = network.state_dict()
    _save({"weights": weights, **resume}, out / f"{network.role}.resume")
    _save({name: value.cpu() for name, value in weights.items()}, out / f"{network.role}.pt")
    export.write(network, out / f"{network.role}.onnx")


def fit(
    task: Task, photos: Photos, sprites: Sprites, schedule: Schedule, start: Path | None, out: Path
) -> None:
    """Trains from the checkpoint in `out`, else from the weights in `start`, else from nothing."""
    network = task.network().to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser, step, seconds = Optimiser(network), 0, 0.0
    checkpoint = out / f"{network.role}.resume"
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=photos.pixels.device)
        network.load_state_dict(saved["weights"])
        optimiser.restore(saved["optimiser"])
        step, seconds = saved["step"], saved["seconds"]
        print(f"{network.role}: resuming at step {step}", file=sys.stderr)
    elif start:
        network.load_state_dict(torch.load(start / f"{network.role}.pt", map_location=photos.pixels.device))

    # Samples are drawn many batches at a time, since a GPU takes no longer over many than over few.
    batch, batches = max(8, round(schedule.batch * task.batch_share)), 16 if photos.pixels.is_cuda else 3
    samples, stepper = task.samples(photos, sprites, network), Stepper(network, task.loss, optimiser)
    began, saved_at = time.monotonic() - seconds, seconds
    while (progress := schedule.progress(step, seconds)) < 1:
        torch.manual_seed(schedule.seed * 1_000_003 + step)
        optimiser.rate.fill_(schedule.rate_at(progress))
        network.eval()
        drawn = samples.draw(batch * batches)
        network.train()
        for way in torch.randperm(8)[:_USES].tolist():
            order = torch.randperm(batch * batches)
            for parts in zip(
                *(part[order].split(batch) for part in samples.flipped(drawn, way)), strict=True
            ):
                loss = stepper.step(parts)
        latest = loss.item()
        if not math.isfinite(latest):
            raise ArithmeticError(f"the {network.role}'s loss is {latest} at step {step}; lower --rate")
        step, seconds = step + _USES * batches, time.monotonic() - began
        done = min(1, schedule.progress(step, seconds))
        if seconds - saved_at > _SAVE_EVERY_SECONDS or done == 1:
            _keep(network, {"optimiser": optimiser.state(), "step": step, "seconds": seconds}, out)
            with torch.no_grad():
                figures = {"done": done, "loss": latest, **task.validate(photos, network.eval())}
            rounded = {name: round(value, 3) for name, value in figures.items()}
            print(json.dumps({"network": network.role, "step": step, **rounded}), flush=True)
            saved_at = seconds
