"""Train roshambot's networks. With no other option, this tunes the shipped ones on your own set."""

import argparse
import sys
from pathlib import Path

import torch

from . import finding, networks, pack, reading
from .errors import InputError
from .fit import Schedule, Task, fit
from .photos import Photos
from .sprites import Sprites

_MODELS = Path(__file__).resolve().parents[1]
_TASKS = {
    "reader": Task(networks.reader, reading.Samples, reading.loss, reading.validate, batch_share=1.0),
    "finder": Task(networks.finder, finding.Samples, finding.loss, finding.validate, batch_share=0.25),
}


def _positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("models/train", description=__doc__)
    add = parser.add_argument
    add("--data", type=Path, help="a folder with train/labels.jsonl, and optionally backgrounds/ and mesh/")
    add(
        "--out",
        type=Path,
        default=_MODELS / "runs/latest",
        help="for the results; an unfinished run there resumes",
    )
    add("--pack", type=Path, help="where the prepared data is kept (default: in --out); used if it exists")
    add("--start", type=Path, default=_MODELS / "checkpoints", help="the weights to start from")
    add("--from-scratch", action="store_true", help="start from random weights")
    add("--only", choices=_TASKS, help="train just one network")
    add("--hold-out", default="", help="folders of train/ to validate on, with commas between")
    add("--steps", type=_positive, default=400)
    add("--minutes", type=float, help="train each network for this long, instead of --steps")
    add("--batch", type=_positive, default=128)
    add("--rate", type=float, default=1e-4, help="the peak learning rate")
    add("--renders", type=_positive, default=2000, help="how many hands to render")
    add("--seed", type=int, default=1)
    return parser.parse_args()


def _train(options: argparse.Namespace) -> None:
    packed = options.pack or options.out / "pack.npz"
    roles = [options.only] if options.only else list(_TASKS)
    start = None if options.from_scratch else options.start
    if start and not all((start / f"{role}.pt").is_file() for role in roles):
        raise InputError(f"{start} lacks reader.pt or finder.pt; correct --start, or use --from-scratch")
    if not packed.exists():
        if not options.data:
            raise InputError("name the training set with --data DIR")
        pack.build(options.data, packed)
    else:
        print(f"using the data prepared in {packed}; delete it if the set has changed", file=sys.stderr)
    options.out.mkdir(parents=True, exist_ok=True)
    on_gpu = torch.cuda.is_available()
    torch.set_default_device("cuda" if on_gpu else "cpu")
    torch.manual_seed(options.seed)
    photos = Photos(packed, options.hold_out.split(","))
    sprites = Sprites(photos, options.renders, chunk=1024 if on_gpu else 8)
    print(
        f"{len(photos.points)} photographed hands, {len(sprites.points)} sprites", file=sys.stderr, flush=True
    )
    schedule = Schedule(options.steps, options.minutes, options.batch, options.rate, options.seed)
    for role in roles:
        fit(_TASKS[role], photos, sprites, schedule, start, options.out)
    print(f"done; play with `--model {options.out}`", file=sys.stderr)


def main() -> None:
    try:
        _train(_options())
    except (InputError, OSError, ArithmeticError) as error:
        print(f"models/train: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)


if __name__ == "__main__":
    main()
