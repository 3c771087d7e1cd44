"""Files that are written whole or not at all."""

from pathlib import Path
from typing import Any

import numpy as np
import torch


def save(content: object, path: Path) -> None:
    partial = path.with_suffix(".partial")
    torch.save(content, partial)
    partial.replace(path)


def save_arrays(arrays: dict[str, Any], path: Path) -> None:
    with (partial := path.with_name(f"{path.name}.partial")).open("wb") as file:
        np.savez_compressed(file, **arrays)
    partial.replace(path)
