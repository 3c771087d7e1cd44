import json
from functools import cache
from pathlib import Path

import cv2
import numpy as np

FIXTURES = Path(__file__).resolve().parents[2] / "fixtures"
EXAMPLES = Path(__file__).resolve().parents[1] / "examples"


@cache
def decoded(path):
    """Each BGR picture, with its time."""
    video = cv2.VideoCapture(str(FIXTURES / path))
    frames = []
    while (picture := video.read()[1]) is not None:
        frames.append((picture, 1000 * len(frames) / video.get(cv2.CAP_PROP_FPS)))
    return frames


@cache
def grey_paper():
    """The very bytes that `replay` reads from paper-small.y4m, read-only."""
    body = (FIXTURES / "paper-small.y4m").read_bytes().split(b"\n", 1)[1]
    pictures = np.frombuffer(body, np.uint8).reshape(-1, len("FRAME\n") + 120 * 160)[:, len("FRAME\n") :]
    return [(picture.reshape(120, 160), number * 1000 / 30) for number, picture in enumerate(pictures)]


def of_kind(lines, kind):
    return [event for event in map(json.loads, lines.splitlines()) if event["event"] == kind]


def expected(clip, kind):
    """`replay`'s events for a fixture."""
    return of_kind((FIXTURES / f"{clip}.events.jsonl").read_text(), kind)


def play(robot, frames, hand=None):
    return [robot.step(picture, t_ms, hand) for picture, t_ms in frames]


def moves(updates):
    return [update.move for update in updates if update.move]


def rounds(robot, updates):
    return [ended for ended in [*(update.round for update in updates), robot.finish()] if ended]
