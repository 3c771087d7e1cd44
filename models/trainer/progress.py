"""Progress bars, on standard error."""

import sys
from typing import Any

from tqdm import tqdm

_FORMAT = "{desc:<32}{percentage:3.0f}% |{bar:24}| {elapsed}, {remaining} to go"


def bar(name: str, total: float, done: float = 0) -> Any:
    """A context manager, whose `update` takes how much more is done. A log gets few updates."""
    seconds = 0.3 if sys.stderr.isatty() else 10
    return tqdm(desc=name, total=total, initial=done, bar_format=_FORMAT, mininterval=seconds, smoothing=0)
