"""Turns a row of labels.jsonl into hands: 21 points each, and the classes that each may be."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import InputError

Points = NDArray[np.float32]

CLASSES = ("rock", "paper", "scissors", "other", "none")
ROCK, PAPER, SCISSORS, OTHER, NONE = range(5)
ANY_HAND = (ROCK, PAPER, SCISSORS, OTHER)
KNUCKLES, TIPS = [5, 9, 13, 17], [8, 12, 16, 20]
# A fingertip's distance from the wrist, in units of its knuckle's, when curled and when straight.
CURLED_REACH, STRAIGHT_REACH = 0.9, 1.75
# The game ignores the thumb: four straight fingers are paper wherever it lies.
PATTERNS = {"0000": ROCK, "1111": PAPER, "1100": SCISSORS}


@dataclass
class Hand:
    """Points are in pixels, in MediaPipe's order. Unless `jointed`, they only outline a box."""

    points: Points
    allowed: tuple[int, ...]
    jointed: bool


def read_rows(path: Path) -> list[dict[str, Any]]:
    """Reads labels.jsonl in any encoding and line ending that editors use."""
    if not path.is_file():
        raise InputError(f"{path} is missing; make a set with `roshambot record --prompt`")
    raw = path.read_bytes()
    try:
        text = raw.decode("utf-16" if raw[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except UnicodeDecodeError:
        text = raw.decode("cp1252", errors="replace")
    rows = []
    for number, line in enumerate(text.splitlines(), 1):
        if not line.strip() or line.lstrip().startswith(("#", "//")):
            continue
        try:
            rows.append(_checked(json.loads(line)))
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            advice = "each line is one JSON object; see docs/training.md"
            raise InputError(f"{path}, line {number}: {_cause(error)}; {advice}") from None
    return rows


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


def _checked(row: dict[str, Any]) -> dict[str, Any]:
    marks = []
    for mark in row["marks"]:
        label = mark["label"].strip().lower()
        if label not in (*CLASSES[:NONE], "unknown"):
            raise ValueError(f"the label {label!r} is not rock, paper, scissors, other or unknown")
        box = None if mark.get("box") is None else _numbers(mark["box"], (2, 2), "a box")
        marks.append({"label": label, "box": box})
    landmarks = [_numbers(points, (21, 3), "a hand's landmarks") for points in row.get("landmarks") or []]
    return {"file": row["file"].strip().replace("\\", "/"), "marks": marks, "landmarks": landmarks}


def palm_length(points: Points) -> float:
    return float(np.linalg.norm(points[9] - points[0]))


def _openness(points: Points) -> Points:
    distance = np.linalg.norm(points - points[0], axis=1)
    reach = distance[TIPS] / np.maximum(distance[KNUCKLES], 1e-6)
    return np.asarray(np.clip((reach - CURLED_REACH) / (STRAIGHT_REACH - CURLED_REACH), 0, 1), np.float32)


def _by_geometry(points: Points, label: str) -> tuple[int, ...]:
    """The classes left open by the fingers of a hand whose source gives it no game shape."""
    pattern = "".join("1" if value > 0.68 else "0" if value < 0.35 else "?" for value in _openness(points))
    if "?" in pattern:
        return ANY_HAND
    shape = PATTERNS.get(pattern, OTHER)
    if shape != ROCK:
        return (shape,)
    thumb_out = np.linalg.norm(points[4] - points[6]) > 0.75 * palm_length(points)
    return (OTHER,) if thumb_out and label == "other" else (ROCK, OTHER)


def _misfit(points: Points, label: str) -> float:
    ideal = {"rock": [0, 0, 0, 0], "paper": [1, 1, 1, 1], "scissors": [1, 1, 0, 0]}[label]
    return float(np.abs(_openness(points) - ideal).mean())


def _outline(box: Points) -> Points:
    angles = np.linspace(0, 2 * np.pi, 21)
    ring = np.stack([np.cos(angles), np.sin(angles)], 1) * (box[1] - box[0]) * 0.43 + box.mean(0)
    return np.asarray(np.pad(ring, ((0, 0), (0, 1))), np.float32)


def hands_in(row: dict[str, Any], width: int, height: int) -> list[Hand]:
    """Pairs the source's marks with the landmarks, and labels what is left over by its fingers."""
    free = [points * np.array([width, height, width], np.float32) for points in row["landmarks"]]
    hands = []
    for mark in row["marks"]:
        label, box = mark["label"], mark["box"]
        named = (CLASSES.index(label),) if label in CLASSES[:OTHER] else None
        near = list(range(len(free)))
        if box is not None:
            box = box * [width, height]
            near = [
                i
                for i in near
                if np.all(np.abs(free[i][:, :2].mean(0) - box.mean(0)) < (box[1] - box[0]) / 2)
            ]
        if not near:
            if box is not None and np.min(box[1] - box[0]) > 4:
                hands.append(Hand(_outline(box), named or ANY_HAND, jointed=False))
            continue
        points = free.pop(min(near, key=lambda i: _misfit(free[i], label)) if named else near[0])
        if named and box is None and _misfit(points, label) > 0.45:
            # Either the landmarks are wrong or they belong to an idle hand.
            hands.append(Hand(points, ANY_HAND, jointed=False))
        else:
            hands.append(Hand(points, named or _by_geometry(points, label), jointed=True))
    return hands + [Hand(points, _by_geometry(points, "unknown"), jointed=True) for points in free]
