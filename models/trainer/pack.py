"""Decodes a set once, into an index and a file of raw planes that is read where it lies."""

import enum
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from . import cutouts, labels, video
from .chance import Chance
from .errors import InputError
from .labels import Hand
from .video import Picture

Plane = NDArray[np.uint8]

_VERSION = 2
_LONGEST_SIDE = 448
# Enough variety from one source; more only adds near-duplicates.
_CUTOUTS_PER_SOURCE_AND_CLASS = 130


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
    earlier: "Still | None"
    hands: list[Hand]
    masks: list[Plane | None]
    origin: Origin
    source: str
    person: str


def _still(picture: Picture, origin: Origin, source: str, person: str) -> tuple[Still, Picture]:
    scale = min(1.0, _LONGEST_SIDE / max(picture.shape))
    width, height = (max(1, round(side * scale / 2)) for side in picture.shape[1::-1])
    picture = cv2.resize(picture, (2 * width, 2 * height), interpolation=cv2.INTER_AREA)
    luma, cr, cb = cv2.split(cv2.cvtColor(picture, cv2.COLOR_BGR2YCrCb))
    chroma = cv2.resize(cv2.merge([cb, cr]), (width, height), interpolation=cv2.INTER_AREA)
    return Still(np.asarray(luma), np.asarray(chroma), None, [], [], origin, source, person), picture


def labelled(listing: Path, rendered: bool = False) -> Iterator[Still]:
    """The frames of the clips in a labels.jsonl. Renders are given the compression that real streams have."""
    clips, chance = labels.read(listing), Chance(0)
    chance.shuffle(clips)
    cut: Counter[tuple[str, tuple[int, ...]]] = Counter()
    for clip in clips:
        origin = Origin.RENDER if rendered else Origin.VIDEO if len(clip.frames) > 1 else Origin.PHOTO
        source, earlier, quality = Path(clip.file).parent.name, None, chance.randrange(25, 125)
        pictures = video.frames(listing.parent / clip.file)
        for frame, picture in zip(range(len(clip.frames)), pictures, strict=False):
            still, picture = _still(picture, origin, source, clip.person)
            if rendered and quality < 95:
                compressed = cv2.imencode(".jpg", still.luma, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
                still.luma = np.asarray(cv2.imdecode(compressed, cv2.IMREAD_GRAYSCALE))
            still.earlier, earlier = earlier, still
            still.hands = clip.hands_in(frame, picture.shape[1], picture.shape[0])
            for hand in still.hands:
                wanted = origin == Origin.PHOTO and cut[source, hand.allowed] < _CUTOUTS_PER_SOURCE_AND_CLASS
                still.masks.append(cutouts.cut_out(picture, hand.points) if wanted and hand.jointed else None)
                cut[source, hand.allowed] += still.masks[-1] is not None
            if still.hands or origin != Origin.PHOTO:
                yield still


def backdrops(folder: Path) -> Iterator[Still]:
    for path in sorted(folder.rglob("*")):
        if path.suffix.lower() in video.PHOTO_SUFFIXES and not path.name.startswith("."):
            yield _still(next(video.frames(path)), Origin.BACKDROP, path.parent.name, path.stem)[0]


def is_current(path: Path, inputs: Iterable[Path]) -> bool:
    """Whether the pack is there, and newer than these files and folders. Refuses a file that is no pack."""
    if not path.exists():
        return False
    if not zipfile.is_zipfile(path) or not {"version", "sources"} <= set(index := np.load(path)):
        raise InputError(f"{path} is not a pack, so it was left alone; name another file with --pack")
    # Folders count too, since removing a file changes only its folder.
    changes = (one.stat().st_mtime_ns for top in inputs for one in (top, *top.rglob("*")) if one.exists())
    is_whole = index["version"] == _VERSION and _planes_of(path).exists()
    return is_whole and max(changes, default=0) <= path.stat().st_mtime_ns


def _planes_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.planes")


def write(stills: Iterable[Still], path: Path) -> None:
    frames: list[tuple[int, int, bool, Origin]] = []
    masks: list[Plane] = []
    names, hands = [], []
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    with _planes_of(path).open("wb") as planes:
        for still in stills:
            planes.writelines([still.luma.tobytes(), still.chroma.tobytes()])
            for hand, mask in zip(still.hands, still.masks, strict=True):
                hands.append((len(frames), hand, -1 if mask is None else len(masks)))
                masks += [] if mask is None else [mask]
            frames.append((len(still.luma), still.luma.shape[1], still.earlier is not None, still.origin))
            names.append((still.source, still.person))
    with (partial := path.with_name(f"{path.name}.partial")).open("wb") as file:
        np.savez_compressed(
            file,
            version=_VERSION,
            frames=np.array(frames),
            sources=np.array(names),
            hands=np.array(
                [(at, sum(1 << one for one in hand.allowed), hand.jointed, mask) for at, hand, mask in hands]
            ),
            points=np.array([hand.points for _, hand, _ in hands], np.float32),
            masks=np.array(masks, np.uint8),
        )
    partial.replace(path)


def read(path: Path) -> list[Still]:
    index, start = dict(np.load(path)), 0
    stills: list[Still] = []
    if not len(index["frames"]):
        return stills
    planes = np.asarray(np.memmap(_planes_of(path), np.uint8, "r"))
    for (height, width, follows, origin), names in zip(
        index["frames"].tolist(), index["sources"].tolist(), strict=True
    ):
        middle, end = start + height * width, start + height * width * 3 // 2
        luma, chroma = (
            planes[start:middle].reshape(height, width),
            planes[middle:end].reshape(height // 2, -1, 2),
        )
        stills.append(Still(luma, chroma, stills[-1] if follows else None, [], [], Origin(origin), *names))
        start = end
    for (frame, allowed, jointed, mask), points in zip(index["hands"].tolist(), index["points"], strict=True):
        stills[frame].hands.append(
            Hand(points, tuple(one for one in range(5) if allowed >> one & 1), bool(jointed))
        )
        stills[frame].masks.append(None if mask < 0 else index["masks"][mask])
    return stills
