"""Runs `roshambot label`, and keeps its rows in a file."""

import json
import re
import subprocess
import sys
from pathlib import Path

from .. import program, progress
from ..errors import NoBundle
from . import throws


def label(name: str, sources: list[Path], files: int, model: Path, listing: Path) -> None:
    """Clips that cannot be read are named on standard error, and left out."""
    page = listing.with_suffix(".html")
    command = program.command("label", *sources, "--per-frame", "--report", page, "--force", "--model", model)
    partial = listing.with_suffix(".partial")
    with (
        partial.open("wb") as rows,
        (log := listing.with_suffix(".log")).open("wb") as messages,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=messages) as labeller,
        progress.bar(name, files) as bar,
    ):
        for row in labeller.stdout or ():
            rows.write(row)
            bar.update()
        bar.update(files - bar.n)
    for message in log.read_text(errors="replace").splitlines():
        # Its own progress, and the page that goes when the run ends, are of no use here.
        if not re.match(r"\d+/\d+ ", message) and str(page) not in message:
            print(message, file=sys.stderr)
    if labeller.returncode not in (0, 1, 2):
        raise OSError(f"`roshambot label` was stopped, with status {labeller.returncode}")
    if not partial.stat().st_size:
        raise NoBundle(f"{sources[0]} has no clip that can be read; record with `roshambot play --record`")
    partial.replace(listing)


def label_again(listing: Path, model: Path, mended: Path) -> None:
    """The throws that the shipped networks can hardly see have the most to teach. So a detector that has
    begun to learn the booth labels each clip with a doubt or no throw again. More sure throws win."""
    sure = {}
    with listing.open("rb") as lines:
        for row in map(json.loads, lines):
            if "doubt" in row or row["kind"] in ("idle", "unknown"):
                sure[row["file"]] = len(list(throws.in_row(0, row)))
    better = {}
    if files := [Path(file) for file in sure][-throws.MOST :]:
        label("labelling the hard ones again", files, len(files), model, again := mended.with_stem("again"))
        with again.open("rb") as lines:
            for line in lines:
                row = json.loads(line)
                if len(list(throws.in_row(0, row))) > sure.get(row["file"], 0):
                    better[row["file"]] = line
    with listing.open("rb") as lines, (partial := mended.with_suffix(".partial")).open("wb") as rows:
        rows.writelines(better.get(json.loads(line)["file"], line) for line in lines)
    partial.replace(mended)
