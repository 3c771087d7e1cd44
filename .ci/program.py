"""The program that a check's first argument names, and the real footage in ../shared."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

Line = dict[str, Any]

DATA = Path(__file__).resolve().parents[2] / "shared/data/eval"


def labels(folder: str) -> list[Line]:
    return [json.loads(line) for line in (DATA / folder / "labels.jsonl").read_text().splitlines()]


def run(*arguments: str, frames: bytes = b"") -> list[Line]:
    """The lines of JSON that it prints, given `frames` on standard input."""
    command = [os.path.abspath(shutil.which(sys.argv[1]) or sys.argv[1]), *arguments]
    # It would otherwise read the user's settings, and the working folder's.
    with tempfile.TemporaryDirectory() as empty:
        home = os.environ | {"XDG_CONFIG_HOME": empty}
        done = subprocess.run(command, input=frames, capture_output=True, check=True, cwd=empty, env=home)
    return [json.loads(line) for line in done.stdout.splitlines()]
