"""Model-labels the hands in real video with MediaPipe Hands, and writes the clips' labels.jsonl.

MediaPipe follows a hand further into a blur than it can find one there, so wherever it finds one, it also
follows it backwards. Where both ways lose the hand for a few frames, its box and shapes are carried
across from either side.
"""

import argparse
import json
import os
import sys
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from . import video
from .errors import InputError
from .landmarks import CLASSES, Points, box_of, shapes_of
from .video import Picture

# In frames.
_READ_BACK = 4
_LONGEST_GAP = 3
# In sizes of the hand: two readings of one hand, and how far one may travel over a gap.
_SAME_HAND = 0.35
_FURTHEST_CARRY = 1.2
# MediaPipe finds under half as many hands in grey as in colour, so grey is given the tint of skin.
_SKIN_TINT = (0.72, 0.88, 1.2)


def _distance(first: Points, second: Points) -> float:
    a = box_of(first)
    b = box_of(second)
    return float(np.linalg.norm(a[:2] - b[:2]) / max(a[2], b[2]))


def merged(forwards: list[Points], backwards: list[Points]) -> list[Points]:
    """One frame's hands from both readings of the clip."""
    return forwards + [new for new in backwards if all(_distance(new, old) > _SAME_HAND for old in forwards)]


def carried(frames: list[list[Points]]) -> list[list[tuple[Points, tuple[int, ...]]]]:
    """For each frame, the hands that were lost in it but seen shortly before and after, with their shapes."""
    between: list[list[tuple[Points, tuple[int, ...]]]] = [[] for _ in frames]
    for start, hands in enumerate(frames):
        for hand in hands:
            for gap, later in enumerate(frames[start + 1 : start + 2 + _LONGEST_GAP]):
                near = [other for other in later if _distance(hand, other) < _FURTHEST_CARRY]
                if not near:
                    continue
                found = min(near, key=lambda other: _distance(hand, other))
                shapes = tuple(sorted({*shapes_of(hand), *shapes_of(found)}))
                for step in range(1, gap + 1):
                    between[start + step].append((hand + (found - hand) * step / (gap + 1), shapes))
                break
    return between


def _follow(pictures: list[Picture]) -> list[list[Points]]:
    """Each picture's hands, in pixels."""
    from mediapipe.python.solutions.hands import Hands

    height, width = pictures[0].shape[:2]
    scale = np.array([width, height, width], np.float32)
    frames = []
    with Hands(max_num_hands=2, min_detection_confidence=0.45) as reader:
        for picture in pictures:
            hands = reader.process(picture).multi_hand_landmarks or []
            points = [[(mark.x, mark.y, mark.z) for mark in hand.landmark] for hand in hands]
            frames.append([np.array(hand, np.float32) * scale for hand in points])
    return frames


def _as_seen(picture: Picture) -> Picture:
    if np.ptp(picture[::8, ::8], axis=2).mean() < 2:
        picture = cv2.multiply(picture, np.array([*_SKIN_TINT, 0]))
    return cv2.cvtColor(picture, cv2.COLOR_BGR2RGB)


def _label(path: Path) -> list[list[dict[str, Any]]]:
    pictures = [_as_seen(picture) for picture in video.frames(path)]
    frames = _follow(pictures)
    for found in [at for at in range(1, len(frames)) if len(frames[at]) > len(frames[at - 1])]:
        earlier = range(found, max(found - _READ_BACK, -1), -1)
        for at, hands in zip(earlier, _follow([pictures[at] for at in earlier]), strict=True):
            frames[at] = merged(frames[at], hands)
    height, width = pictures[0].shape[:2]

    def seen(points: Points) -> dict[str, Any]:
        fractions = (points / np.array([width, height, width])).round(4)
        return {"shapes": [CLASSES[shape] for shape in shapes_of(points)], "landmarks": fractions.tolist()}

    def lost(points: Points, shapes: tuple[int, ...]) -> dict[str, Any]:
        x, y, side = box_of(points)
        corners = np.array([x, y, x, y]) + 0.53 * side * np.array([-1, -1, 1, 1])
        box = (corners / np.array([width, height] * 2)).round(4)
        return {"shapes": [CLASSES[shape] for shape in shapes], "box": box.tolist()}

    return [
        [seen(hand) for hand in hands] + [lost(*hand) for hand in between]
        for hands, between in zip(frames, carried(frames), strict=True)
    ]


def teach(listing: Path, out: Path) -> None:
    """Labels the clips that `listing` names and that `out` does not have yet."""
    out.parent.mkdir(parents=True, exist_ok=True)
    lines = out.read_text().splitlines() if out.exists() else []
    done = {json.loads(line)["file"] for line in lines}
    clips = [
        json.loads(line) for line in listing.read_text(encoding="utf-8-sig").splitlines() if line.strip()
    ]
    for number, clip in enumerate(clips, 1):
        path = listing.parent / clip["file"]
        file = os.path.relpath(path, out.parent)
        if file in done:
            continue
        print(f"labelling clip {number} of {len(clips)}", file=sys.stderr, flush=True)
        row = {"file": file, "kind": "unknown", "person": clip.get("person", clip["file"])}
        lines.append(
            json.dumps(row | {"labelled_by": "model", "frames": _label(path)}, separators=(",", ":"))
        )
        partial = out.with_suffix(".partial")
        partial.write_text("\n".join(lines) + "\n")
        partial.replace(out)


def main() -> None:
    parser = argparse.ArgumentParser("models/teach", description=__doc__)
    parser.add_argument("clips", type=Path, help="a JSON object a line, with each clip's `file` and `person`")
    parser.add_argument("labels", type=Path, help="the labels.jsonl to write; an unfinished one is resumed")
    options = parser.parse_args()
    try:
        teach(options.clips, options.labels)
    except (json.JSONDecodeError, KeyError, TypeError):
        sys.exit(f"models/teach: each line of {options.clips} must be a JSON object with a `file`")
    except (InputError, OSError) as error:
        sys.exit(f"models/teach: {error}")


if __name__ == "__main__":
    main()
