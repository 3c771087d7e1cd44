"""Tune all three networks on a booth's own games, and keep them only if they play better there."""

import argparse
import contextlib
import os
import sys
from pathlib import Path

import cv2
import torch

from ..errors import InputError, NoBundle
from . import comparing, holding_out, labelling, throws, tuning, workspace

_MODELS = Path(__file__).resolve().parents[2]
_START = _MODELS / "checkpoints"
_RENDERED_PEOPLE = 240
# The detector takes this share of its steps before it looks again at the clips that it could not label.
_FIRST_SHARE = 0.25


def _effort(text: str) -> float:
    if not 0 < float(text) <= 4:
        raise argparse.ArgumentTypeError("must be above 0, and at most 4")
    return float(text)


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("models/learn", description=__doc__)
    add = parser.add_argument
    add("recordings", type=Path, help="a folder from `play --record`, or of clips; it needs no labels")
    add("--out", type=Path, default=_MODELS / "runs/learned", help="a new folder (default: %(default)s)")
    add("--effort", type=_effort, default=1.0, help="scales the steps and the rendered people (default: 1)")
    return parser.parse_args()


def _files_in(recordings: Path, work: Path) -> list[Path]:
    if not recordings.is_dir():
        raise InputError(
            f"{recordings} is not a folder; name one from `roshambot play --record`, or of clips"
        )
    return sorted(path for path in recordings.rglob("*") if path.is_file() and work not in path.parents)


def _tune(recordings: Path, files: int, effort: float, work: Path) -> list[throws.Throw]:
    """Leaves the new networks in `work`, and returns the throws that they have not learned from."""
    if not (first := work / "first.jsonl").exists():
        labelling.label("labelling", [recordings], files, _MODELS, first)
    found = throws.read(first)
    split = holding_out.split(found)
    if not (second := work / "second.jsonl").exists():
        tuning.detector(split.learning(found), effort, _FIRST_SHARE, _START, work)
        labelling.label_again(first, work, second)
    found = throws.read(second)
    learning = split.learning(found)
    held_out = split.held_out(found)
    print(f"{len(learning)} throws to learn from, and {len(held_out)} held out", file=sys.stderr)
    tuning.detector(learning, effort, 1, _START, work)
    tuning.forecaster(learning, effort, _START, work)
    return held_out


def _learn(recordings: Path, out: Path, effort: float) -> None:
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InputError(f"{out} is there already; remove it, or choose another --out")
    work = workspace.beside(out)
    files = _files_in(recordings, work)
    with workspace.opened(work, [*files, *sorted(_START.glob("*.pt"))], effort):
        with (work / "training.jsonl").open("a") as log, contextlib.redirect_stdout(log):
            held_out = _tune(recordings, len(files), effort, work)
        compared = comparing.compare(held_out, max(9, round(effort * _RENDERED_PEOPLE)), _MODELS, work)
        print(compared)
        if objection := compared.objection():
            raise NoBundle(f"{objection}; keep the shipped ones, or record more games")
        _publish(work, f"{compared}\n", out)
    print(f"{compared.gains()}\nPlay with `--model {out}`")


def _publish(work: Path, comparison: str, out: Path) -> None:
    """Whole or not at all."""
    (bundle := work / "bundle").mkdir(exist_ok=True)
    (bundle / "comparison.txt").write_text(comparison)
    for file in (*work.glob("*.onnx"), *work.glob("*.pt")):
        (bundle / file.name).write_bytes(file.read_bytes())
    os.rename(bundle, out)


def main() -> None:
    options = _options()
    cv2.setNumThreads(0)
    torch.manual_seed(1)
    try:
        _learn(options.recordings.resolve(), options.out.resolve(), options.effort)
    except NoBundle as reason:
        sys.exit(f"models/learn: no bundle: {reason}")
    except (InputError, OSError, ArithmeticError, KeyboardInterrupt) as error:
        print(f"models/learn: {str(error) or 'interrupted'}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)


if __name__ == "__main__":
    main()
