"""Runs `roshambot`, and spreads such jobs over the cores."""

import json
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from typing import IO, Any

from . import progress
from .errors import InputError


def command(*arguments: object) -> list[str]:
    return [os.environ["ROSHAMBOT"], *map(str, arguments)]


def output(*arguments: object, feed: bytes = b"") -> bytes:
    done = subprocess.run(command(*arguments), input=feed, capture_output=True)
    if done.returncode:
        raise InputError(f"`roshambot {arguments[0]}` failed: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def events(*arguments: object, feed: bytes = b"") -> list[Any]:
    return [json.loads(line) for line in output(*arguments, "--json", feed=feed).splitlines()]


@contextmanager
def stream(*arguments: object) -> Iterator[IO[bytes]]:
    """For output that is too long to hold. The program is stopped once the caller has read what it needs."""
    with (
        tempfile.TemporaryFile() as messages,
        subprocess.Popen(command(*arguments), stdout=subprocess.PIPE, stderr=messages) as process,
    ):
        assert process.stdout
        try:
            yield process.stdout
        except EOFError:
            process.wait()
            messages.seek(0)
            said = messages.read().decode(errors="replace").strip()
            raise InputError(f"`roshambot {arguments[0]}` ended early on {arguments[1]}: {said}") from None
        finally:
            process.kill()


def chunks(count: int, size: int) -> list[range]:
    """Work is kept a chunk at a time, so that a run can be resumed, or given more."""
    return [range(first, min(first + size, count)) for first in range(0, count, size)]


def run(name: str, jobs: Sequence[Callable[[], Any]]) -> list[Any]:
    """The results of the jobs, in order."""
    if not jobs:
        return []
    pool = ProcessPoolExecutor(len(os.sched_getaffinity(0)))
    results = []
    try:
        started = [pool.submit(job) for job in jobs]
        with progress.bar(name, len(jobs)) as bar:
            for job in started:
                results.append(job.result())
                bar.update()
    finally:
        pool.shutdown(cancel_futures=True)
    return results
