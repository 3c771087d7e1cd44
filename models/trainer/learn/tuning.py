"""Tunes the three networks on a booth's throws, while they rehearse rendered people."""

from pathlib import Path

import torch

from .. import finding, forecasting, games, networks, preparing, reading
from ..fit import fit
from ..library import Library
from ..pack import Origin
from ..run import Rehearsal, Schedule
from ..store import Store
from . import excerpts, following
from .throws import Throw

# For each network: its steps, its batch, its rate, and the weight of its rehearsal.
RECIPES = {
    "finder": (300, 48, 1.5e-4, 8.0),
    "reader": (1000, 48, 1.5e-4, 8.0),
    "forecaster": (600, 48, 2e-4, 30.0),
}
_RENDERS = 1000
_GAMES = 480


def _schedule(role: str, effort: float) -> Schedule:
    (steps, batch, rate, _) = RECIPES[role]
    return Schedule(max(1, round(effort * steps)), None, batch, rate, seed=1, keep=0)


def detector(throws: list[Throw], effort: float, share: float, start: Path, work: Path) -> None:
    """Takes the finder and the reader in `work` on to this `share` of their steps."""
    if not (booth := work / f"booth-{share}.npz").exists():
        excerpts.write(throws, booth)
    renders = preparing.rendered(max(16, round(effort * _RENDERS)), None, work / "pack.npz")
    store = Store([booth, *renders], torch.device("cuda" if torch.cuda.is_available() else "cpu"))
    is_rendered = store.origin == Origin.RENDER
    rendered = Library(store, is_rendered)
    libraries = Library(store, ~is_rendered, is_booth=True), rendered
    finder = networks.finder().to(store.device)
    for network, task in [(finder, finding.TASK), (networks.reader().to(store.device), reading.TASK)]:
        rehearsal = Rehearsal(rendered, RECIPES[network.role][-1])
        fit(
            network,
            task,
            libraries,
            finder.eval(),
            _schedule(network.role, effort * share),
            start,
            work,
            rehearsal,
        )


def forecaster(throws: list[Throw], effort: float, start: Path, work: Path) -> None:
    """Leaves it in `work`, having learned from the tracks of the detector there."""
    if not (booth := work / "tracks/booth.npz").exists():
        booth.parent.mkdir(exist_ok=True)
        following.write(throws, work, booth)
    games.play(max(12, round(effort * _GAMES)), 0, work, None, work / "games", games.EVEN_TURNS)
    rehearsal = Rehearsal(work / "games", RECIPES["forecaster"][-1])
    forecasting.fit([booth.parent], _schedule("forecaster", effort), start, work, rehearsal)
