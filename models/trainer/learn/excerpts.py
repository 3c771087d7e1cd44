"""Packs the frames of a booth's throws that the finder and the reader learn from."""

import math
import random
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import cv2
import numpy as np

from .. import labels, landmarks, pack, program, progress
from ..pack import Origin, Plane, Still
from ..tracks import STEP_MS
from .throws import Frame, Throw, by_file

# The frames in which a throw is decided, in ms from its landing. All of these are kept.
_DECIDING_MS = (-400, 150)
# And so many pairs of frames from the rest of it.
_PAIRS = 5


def _plane(pictures: IO[bytes]) -> Plane:
    header = pictures.readline().split()
    if not header:
        raise EOFError
    (width, height) = map(int, header[1:3])
    if len(pixels := pictures.read(width * height)) < width * height:
        raise EOFError
    return np.frombuffer(pixels, np.uint8).reshape(height, width)


def _opened(frame: Frame, throw: Throw) -> Frame:
    """A label lets a hand pass as a fist just after its onset. Here it must be read as early as it can."""
    wind_up = throw.wind_ups[-1]
    thrown = wind_up["thrown"]
    if not (thrown["onset_ms"] or math.inf) <= frame.time_ms <= throw.landed_ms:
        return frame
    named = {"shapes": [thrown["shape"]]}
    hands = [hand | named if hand["hand"] == wind_up["hand"] else hand for hand in frame.hands or []]
    return Frame(frame.number, frame.time_ms, hands)


def _chosen(throw: Throw) -> Iterator[tuple[Frame, bool]]:
    """Frames as far apart as the detector compares them, and whether each follows the one before."""
    steps = throw.frames[:1]
    for frame in throw.frames:
        if frame.time_ms - steps[-1].time_ms >= STEP_MS:
            steps.append(frame)
    known = [at for at, frame in enumerate(steps) if frame.hands is not None]
    deciding = {
        at for at in known if _DECIDING_MS[0] <= steps[at].time_ms - throw.landed_ms <= _DECIDING_MS[1]
    }
    others = random.Random(throw.landed_ms).sample(known, min(_PAIRS, len(known)))
    kept = deciding.union(others, (at - 1 for at in others)).intersection(known)
    return ((_opened(steps[at], throw), at - 1 in kept) for at in sorted(kept))


def _still(planes: list[Plane], frame: Frame, follows: bool) -> Still:
    (luma, cb, cr) = (cv2.resize(plane, planes[0].shape[::-1]) for plane in planes)
    picture = cv2.cvtColor(cv2.merge([luma, cr, cb]), cv2.COLOR_YCrCb2BGR)
    still = pack.still_of(picture, Origin.VIDEO, "booth", "booth")[0]
    (height, width) = still.luma.shape
    still.follows = follows
    for hand in map(labels.hand_of, frame.hands or []):
        # The labeller's boxes are the reader's own, so they must come back from their outlines unchanged.
        points = hand.points * np.array([width, height, width], np.float32)
        box = landmarks.box_of(points)
        centre = np.append(box[:2], np.float32(0))
        points = centre + (points - centre) * np.ptp(points[:, :2], axis=0).max() / landmarks.OUTLINE / box[2]
        still.hands.append(hand.at(points))
        still.masks.append(None)
    return still


def _stills(throws: list[Throw]) -> Iterator[Still]:
    """Of throws in one file."""
    wanted = {frame.number: (frame, follows) for throw in throws for frame, follows in _chosen(throw)}
    with program.stream("tracks", throws[0].file, "--pictures") as pictures:
        for number in range(max(wanted, default=-1) + 1):
            planes = [_plane(pictures) for _ in range(3)]
            if number in wanted and planes[0].shape == (throws[0].height, throws[0].width):
                yield _still(planes, *wanted[number])


def write(throws: list[Throw], path: Path) -> None:
    def stills() -> Iterator[Still]:
        with progress.bar("reading the throws", len(throws)) as bar:
            for group in by_file(throws):
                yield from _stills(group)
                bar.update(len(group))

    pack.write(stills(), path)
