"""Train roshambot's networks. With no other option, this tunes the shipped ones on your own set."""

import argparse
import shutil
import sys
from pathlib import Path

import cv2
import torch

from . import finding, forecasting, games, library, networks, preparing, reading
from .errors import InputError
from .fit import fit
from .run import Schedule
from .store import Store

_MODELS = Path(__file__).resolve().parents[1]
_TASKS = {"finder": finding.TASK, "reader": reading.TASK}
_DETECTOR = ("finder", "reader")


def _positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("models/train", description=__doc__)
    add = parser.add_argument
    add("--data", type=Path, help="a folder with train/labels.jsonl, and optionally backgrounds/ and mesh/")
    add(
        "--clips", type=Path, nargs="+", default=[], help="more folders with a labels.jsonl, such as of video"
    )
    add(
        "--out",
        type=Path,
        default=_MODELS / "runs/latest",
        help="for the results; an unfinished run there resumes",
    )
    add("--pack", type=Path, help="where the prepared data is kept until --data changes (default: in --out)")
    add("--start", type=Path, default=_MODELS / "checkpoints", help="the weights to start from")
    add("--from-scratch", action="store_true", help="start from random weights")
    add(
        "--only",
        choices=[*_TASKS, "pack"],
        help="train just one network, or just prepare the data; the shipped ones fill the gaps in --out",
    )
    add("--games", type=_positive, help="just render so many games into --out, as --model follows them")
    add("--model", type=Path, default=_MODELS, help="for --games (default: the shipped networks)")
    add(
        "--tracks",
        type=Path,
        nargs="+",
        help="train the forecaster instead, on files of tracks or folders of games",
    )
    add("--hold-out", default="", help="folders or people to validate on, with commas between")
    add("--steps", type=_positive, default=400, help="the length of a run (default: %(default)s)")
    add("--minutes", type=float, help="train each network for this long, instead of --steps")
    add("--batch", type=_positive, default=128, help="a quarter of it for the finder (default: %(default)s)")
    add("--rate", type=float, default=1e-4, help="the peak learning rate (default: %(default)s)")
    add("--keep", type=float, default=0, help="the share of the starting weights to blend into the result")
    add("--renders", type=_positive, default=2000, help="people to render (default: %(default)s)")
    add("--seed", type=int, default=1)
    return parser.parse_args()


def _train(options: argparse.Namespace) -> None:
    if options.games:
        return games.play(options.games, options.seed, options.model, options.data, options.out)
    roles = ["forecaster"] if options.tracks else [options.only] if options.only else list(_DETECTOR)
    start = None if options.from_scratch or options.only == "pack" else options.start
    for role in roles:
        if start and not (start / f"{role}.pt").is_file():
            raise InputError(f"{start} lacks {role}.pt; correct --start, or use --from-scratch")
    schedule = Schedule(
        options.steps, options.minutes, options.batch, options.rate, options.seed, options.keep
    )
    torch.manual_seed(options.seed)
    if options.tracks:
        options.out.mkdir(parents=True, exist_ok=True)
        forecasting.fit(options.tracks, schedule, start, options.out)
    else:
        cv2.setNumThreads(0)
        packed = options.pack or options.out / "pack.npz"
        packs = preparing.packs(options.data, options.clips, options.renders, packed)
        if options.only == "pack":
            return
        _train_on_pictures(options, packs, roles, schedule, start)
    for file in (f"{role}.onnx" for role in _DETECTOR):
        if not (options.out / file).exists():
            shutil.copyfile(_MODELS / file, options.out / file)
    print(f"done; the networks are in {options.out}, for `--model`", file=sys.stderr)


def _train_on_pictures(
    options: argparse.Namespace, packs: list[Path], roles: list[str], schedule: Schedule, start: Path | None
) -> None:
    store = Store(packs, torch.device("cuda" if torch.cuda.is_available() else "cpu"))
    libraries = library.split(store, [name.strip() for name in options.hold_out.split(",") if name.strip()])
    counts = libraries[0].by_origin() | {"cut-outs": libraries[0].cut_outs}
    print("hands:", ", ".join(f"{len(hands)} in {name}" for name, hands in counts.items()), file=sys.stderr)
    options.out.mkdir(parents=True, exist_ok=True)

    for role in roles:
        finder = networks.finder()
        tuned = options.out / "finder.pt"
        finder.load_state_dict(torch.load(tuned if tuned.exists() else _MODELS / "checkpoints/finder.pt"))
        network = {"finder": networks.finder, "reader": networks.reader}[role]()
        for one in (finder, network):
            one.to(store.device).eval()
        fit(network, _TASKS[role], libraries, finder, schedule, start, options.out)


def main() -> None:
    try:
        _train(_options())
    except (InputError, OSError, ArithmeticError) as error:
        print(f"models/train: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)


if __name__ == "__main__":
    main()
