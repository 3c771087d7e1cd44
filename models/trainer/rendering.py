"""Runs `roshambot simulate`, and spreads such jobs over the cores."""

import itertools
import os
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from .errors import InputError

# What it makes, and how.
Job = tuple[str, Callable[[], None]]


def props(data: Path | None) -> dict[str, Path]:
    places = {"--backdrops": "backgrounds/rooms", "--faces": "backgrounds/faces", "--mesh": "mesh/right.glb"}
    return {flag: data / place for flag, place in places.items() if data and (data / place).exists()}


def simulate(seeds: range, data: Path | None, *options: object) -> bytes:
    command = [os.environ["ROSHAMBOT"], "simulate", "--clips", len(seeds), "--seed", seeds.start, *options]
    command += itertools.chain(*props(data).items())
    done = subprocess.run([str(word) for word in command], capture_output=True)
    if done.returncode:
        raise InputError(f"rendering failed: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def chunks(count: int, size: int) -> list[range]:
    """Work is kept a chunk at a time, so that a run can be resumed, or given more."""
    return [range(first, min(first + size, count)) for first in range(0, count, size)]


def run(jobs: list[Job]) -> None:
    pool = ProcessPoolExecutor()
    try:
        for name, job in [(name, pool.submit(job)) for name, job in jobs]:
            print(f"preparing {name}", file=sys.stderr, flush=True)
            job.result()
    finally:
        pool.shutdown(cancel_futures=True)
