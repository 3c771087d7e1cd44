"""Decodes a set once, into an index and a file of raw planes."""

import enum
import zipfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from . import cutouts, labels, video
from .errors import InputError
from .labels import LabelledClip, LabelledHand
from .landmarks import CLASSES
from .storing import save_arrays
from .video import Picture

Plane = NDArray[np.uint8]
Index = dict[str, NDArray[Any]]

_VERSION = 3
_LONGEST_SIDE = 448
# Hands are cut out of one frame of real video in so many; the rest are near-duplicates.
_CUT_EVERY = 8


class Origin(enum.IntEnum):
    """Only a render or a backdrop is known to hold no hands but those of its label."""

    PHOTO = 0
    VIDEO = 1
    RENDER = 2
    BACKDROP = 3


@dataclass(slots=True)
class Still:
    """One frame. Its chroma is Cb and Cr at half its size, and each hand may have a mask that cuts it out."""

    luma: Plane
    chroma: Plane
    # Whether the frame before it is of the same clip.
    follows: bool
    hands: list[LabelledHand]
    masks: list[Plane | None]
    origin: Origin
    source: str
    person: str


def still_of(picture: Picture, origin: Origin, source: str, person: str) -> tuple[Still, Picture]:
    scale = min(1.0, _LONGEST_SIDE / max(picture.shape))
    width, height = (max(1, round(side * scale / 2)) for side in picture.shape[1::-1])
    picture = cv2.resize(picture, (2 * width, 2 * height), interpolation=cv2.INTER_AREA)
    luma, cr, cb = cv2.split(cv2.cvtColor(picture, cv2.COLOR_BGR2YCrCb))
    chroma = cv2.resize(cv2.merge([cb, cr]), (width, height), interpolation=cv2.INTER_AREA)
    return Still(np.asarray(luma), np.asarray(chroma), False, [], [], origin, source, person), picture


def _stills(clip: LabelledClip, folder: Path, origin: Origin, quality: int) -> list[Still]:
    stills = []
    for frame, picture in zip(range(len(clip.frames)), video.frames(folder / clip.file), strict=False):
        still, picture = still_of(picture, origin, Path(clip.file).parent.name, clip.person)
        if origin == Origin.RENDER and quality < 95:
            compressed = cv2.imencode(".jpg", still.luma, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
            still.luma = np.asarray(cv2.imdecode(compressed, cv2.IMREAD_GRAYSCALE))
        still.follows = frame > 0
        still.hands = clip.hands_in(frame, picture.shape[1], picture.shape[0])
        is_cut = origin != Origin.RENDER and frame % _CUT_EVERY == 0
        still.masks = [
            cutouts.cut_out(picture, hand.points) if is_cut and hand.jointed else None for hand in still.hands
        ]
        stills.append(still)
    return [still for still in stills if still.hands or origin != Origin.PHOTO]


def labelled(listing: Path, rendered: bool = False) -> Iterator[Still]:
    """The frames of the clips in a labels.jsonl. Renders are given the compression that real streams have."""
    clips = labels.read(listing)

    def stills(clip: LabelledClip, quality: int) -> list[Still]:
        origin = Origin.RENDER if rendered else Origin.VIDEO if len(clip.frames) > 1 else Origin.PHOTO
        return _stills(clip, listing.parent, origin, quality)

    with ThreadPoolExecutor() as pool:
        for frames in pool.map(
            stills, clips, np.random.default_rng(0).integers(25, 125, len(clips)).tolist()
        ):
            yield from frames


def backdrops(folder: Path) -> Iterator[Still]:
    for path in sorted(folder.rglob("*")):
        if path.suffix.lower() in video.PHOTO_SUFFIXES and not path.name.startswith("."):
            yield still_of(next(video.frames(path)), Origin.BACKDROP, path.parent.name, path.stem)[0]


def is_current(path: Path, inputs: Iterable[Path]) -> bool:
    """Whether the pack is there, and newer than these files and folders. Refuses a file that is no pack."""
    if not path.exists():
        return False
    if not zipfile.is_zipfile(path) or not {"version", "sources"} <= set(index := np.load(path)):
        raise InputError(f"{path} is not a pack, so it was left alone; name another file with --pack")
    # Folders count too, since removing a file changes only its folder.
    changes = (one.stat().st_mtime_ns for top in inputs for one in (top, *top.rglob("*")) if one.exists())
    is_whole = index["version"] == _VERSION and planes_of(path).exists()
    return is_whole and max(changes, default=0) <= path.stat().st_mtime_ns


def planes_of(path: Path) -> Path:
    """Each frame's luma and then its chroma, with nothing between."""
    return path.with_name(f"{path.name}.planes")


def write(stills: Iterable[Still], path: Path) -> None:
    frames: list[tuple[int, int, bool, Origin]] = []
    names = []
    hands = []
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    with planes_of(path).open("wb") as planes:
        for still in stills:
            planes.writelines([still.luma.tobytes(), still.chroma.tobytes()])
            hands += [(len(frames), hand, mask) for hand, mask in zip(still.hands, still.masks, strict=True)]
            frames.append((still.luma.shape[1], len(still.luma), still.follows, still.origin))
            names.append((still.source, still.person))
    allowed = [[shape in hand.allowed for shape in range(len(CLASSES))] for _, hand, _ in hands]
    masks = [mask for *_, mask in hands if mask is not None]
    index: Index = {
        "version": np.array(_VERSION),
        "frames": np.array(frames, np.int64).reshape(-1, 4),
        "sources": np.array(names, str).reshape(-1, 2),
        "owners": np.array([frame for frame, *_ in hands], np.int64),
        "points": np.array([hand.points for _, hand, _ in hands], np.float32).reshape(-1, 21, 3),
        "allowed": np.array(allowed, bool).reshape(-1, len(CLASSES)),
        "jointed": np.array([hand.jointed for _, hand, _ in hands], bool),
        "is_cut": np.array([mask is not None for *_, mask in hands], bool),
        "masks": np.array(masks, np.uint8).reshape(-1, cutouts.SIZE, cutouts.SIZE),
    }
    save_arrays(index, path)


def read(paths: list[Path]) -> Index:
    """The indexes of several packs as one."""
    indexes = [dict(np.load(path)) for path in paths]
    frames = 0
    for index in indexes:
        index["owners"] += frames
        frames += len(index["frames"])
    return {name: np.concatenate([one[name] for one in indexes]) for name in indexes[0] if name != "version"}
