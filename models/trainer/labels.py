"""Reads labels.jsonl: for each frame of each clip, its hands. A photo is a clip of one frame."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from bs4.dammit import UnicodeDammit

from .errors import InputError
from .landmarks import (
    ANY_HAND,
    CLASSES,
    NONE,
    OTHER,
    Points,
    distance_from,
    outline,
    shapes_of,
)


@dataclass(slots=True)
class LabelledHand:
    """Points are in MediaPipe's order. Unless `jointed`, they only outline the hand."""

    points: Points
    allowed: tuple[int, ...]
    jointed: bool

    def at(self, points: Points) -> "LabelledHand":
        return LabelledHand(points, self.allowed, self.jointed)


@dataclass
class LabelledClip:
    file: str
    person: str
    # Each frame's hands, in fractions of the picture. A photo's marks are not yet paired with them.
    frames: list[list[LabelledHand]]
    marks: list[tuple[str, Points | None]]

    def hands_in(self, frame: int, width: int, height: int) -> list[LabelledHand]:
        """In pixels."""
        scale = np.array([width, height, width], np.float32)
        hands = [hand.at(hand.points * scale) for hand in self.frames[frame]]
        marks = [(label, box if box is None else box * scale[:2]) for label, box in self.marks]
        return _paired(marks, hands)


def read(path: Path) -> list[LabelledClip]:
    """Reads labels.jsonl in any encoding and line ending that editors use."""
    if not path.is_file():
        raise InputError(f"{path} is missing; make a set with `roshambot record --prompt`")
    text = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    clips = []
    for number, line in enumerate(text.splitlines(), 1):
        if not line.strip() or line.lstrip().startswith(("#", "//")):
            continue
        try:
            clips.append(_clip(json.loads(line)))
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            advice = "each line is one JSON object; see docs/training.md"
            raise InputError(f"{path}, line {number}: {_cause(error)}; {advice}") from None
    return clips


def _cause(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        return f"it is not JSON from column {error.colno}"
    if isinstance(error, KeyError):
        return f"the field {error} is missing"
    return str(error) if isinstance(error, ValueError) else "a field holds the wrong kind of value"


def _numbers(values: object, shape: tuple[int, int], name: str) -> Points:
    numbers = np.array(values, np.float32)
    if numbers.size != shape[0] * shape[1] or not np.isfinite(numbers).all():
        raise ValueError(f"{name} must be {shape[0] * shape[1]} finite numbers")
    return numbers.reshape(shape)


def _box(values: object) -> Points:
    return _numbers(values, (2, 2), "a box")


def _landmarks(values: object) -> Points:
    return _numbers(values, (21, 3), "a hand's landmarks")


def _name(typed: str) -> str:
    name = typed.strip().lower()
    if name not in (*CLASSES[:NONE], "unknown"):
        raise ValueError(f"the label {name!r} is not rock, paper, scissors, other or unknown")
    return name


def hand_of(label: dict[str, Any]) -> LabelledHand:
    names = {_name(name) for name in label.get("shapes") or ["unknown"]}
    allowed = ANY_HAND if "unknown" in names else tuple(sorted(CLASSES.index(name) for name in names))
    if "landmarks" in label:
        return LabelledHand(_landmarks(label["landmarks"]), allowed, jointed=True)
    return LabelledHand(outline(_box(label["box"])), allowed, jointed=False)


def _clip(row: dict[str, Any]) -> LabelledClip:
    file = row["file"].strip().replace("\\", "/")
    person = str(row.get("person") or Path(file).parent)
    if "frames" in row:
        return LabelledClip(
            file, person, [[hand_of(label) for label in frame] for frame in row["frames"]], []
        )
    marks = [
        (_name(mark["label"]), None if mark.get("box") is None else _box(mark["box"]))
        for mark in row["marks"]
    ]
    found = [LabelledHand(_landmarks(points), (), jointed=True) for points in row.get("landmarks") or []]
    return LabelledClip(file, person, [found], marks)


def _paired(marks: list[tuple[str, Points | None]], found: list[LabelledHand]) -> list[LabelledHand]:
    """Pairs marks with landmarks. A hand that is then left with no shapes is labelled by its fingers."""
    free = [hand.points for hand in found if not hand.allowed]
    hands = [hand for hand in found if hand.allowed]
    for label, box in marks:
        named = (CLASSES.index(label),) if label in CLASSES[:OTHER] else ()
        near = [at for at, points in enumerate(free) if box is None or _lies_in(points, box)]
        if not near:
            if box is not None and np.min(box[1] - box[0]) > 4:
                hands.append(LabelledHand(outline(box), named or ANY_HAND, jointed=False))
            continue
        points = free.pop(min(near, key=lambda at: distance_from(free[at], named[0])) if named else near[0])
        if named and box is None and distance_from(points, named[0]) > 0.45:
            # Either the landmarks are wrong or they belong to an idle hand.
            hands.append(LabelledHand(points, ANY_HAND, jointed=False))
        else:
            hands.append(LabelledHand(points, named or shapes_of(points, label == "other"), jointed=True))
    return hands + [LabelledHand(points, shapes_of(points), jointed=True) for points in free]


def _lies_in(points: Points, box: Points) -> bool:
    return bool(np.all(np.abs(points[:, :2].mean(0) - box.mean(0)) < (box[1] - box[0]) / 2))
