"""The folder in which a run keeps what it has made so far. That shows people."""

import fcntl
import hashlib
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import InputError, NoBundle

# It marks the folder as ours, and says what the run started from.
_STAMP = "learning"


def beside(out: Path) -> Path:
    return out.with_name(f"{out.name}.unfinished")


def _digest(inputs: list[Path], settings: object) -> str:
    facts = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in inputs]
    return hashlib.sha256(repr((facts, settings)).encode(errors="replace")).hexdigest()


@contextmanager
def opened(work: Path, inputs: list[Path], settings: object) -> Iterator[None]:
    """It is emptied if the inputs or the settings have changed, and removed once the run has an answer."""
    if work.exists() and any(work.iterdir()) and not (work / _STAMP).is_file():
        raise InputError(f"{work} is in the way, and was left alone; move it, or choose another --out")
    work.parent.mkdir(parents=True, exist_ok=True)
    work.mkdir(mode=0o700, exist_ok=True)
    work.chmod(0o700)
    with (work / _STAMP).open("a+") as stamp:
        try:
            fcntl.flock(stamp, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"another run is using {work}; wait for it, or choose another --out") from None
        stamp.seek(0)
        if stamp.read() != (digest := _digest(inputs, settings)):
            for stale in set(work.iterdir()) - {work / _STAMP}:
                shutil.rmtree(stale) if stale.is_dir() else stale.unlink()
            stamp.truncate(0)
            stamp.write(digest)
            stamp.flush()
        try:
            yield
        except NoBundle:
            shutil.rmtree(work)
            raise
        except BaseException:
            print(f"The same command resumes. Or else delete {work}, which shows people.", file=sys.stderr)
            raise
        shutil.rmtree(work)
