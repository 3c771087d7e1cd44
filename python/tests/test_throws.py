"""The wheel against `replay`, on the clips that python/check was given."""

import os
import subprocess
from pathlib import Path

import cv2
import pytest
from clips import decoded, of_kind, play, rounds
from roshambot import Robot

pytestmark = pytest.mark.skipif("THROWS" not in os.environ, reason="python/check was given no clips")


@pytest.fixture
def clips():
    found = sorted(Path(os.environ["THROWS"]).glob("*.mp4"))
    assert found, "the folder has no .mp4 file"
    return found


def replayed(source):
    """Each move with its frame, and each round's human shape and result."""
    events = subprocess.check_output([os.environ["ROSHAMBOT"], "replay", source, "--json"], text=True)
    moves = [(command["move"], command["frame"]) for command in of_kind(events, "command")]
    return moves, [(ended["human"], ended["result"]) for ended in of_kind(events, "round")]


def played(frames):
    robot = Robot()
    updates = play(robot, frames)
    moves = [(update.move, update.frame) for update in updates if update.move]
    return moves, [(ended.human, ended.result) for ended in rounds(robot, updates)]


def test_the_same_grey_pixels_give_the_same_moves_on_the_same_frames(clips, tmp_path):
    for clip in clips:
        greys = [cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY) for bgr, _ in decoded(clip)]
        height, width = greys[0].shape
        header = f"YUV4MPEG2 W{width} H{height} F30:1 Cmono XCOLORRANGE=FULL\n".encode()
        copy = tmp_path / "grey.y4m"
        copy.write_bytes(header + b"".join(b"FRAME\n" + grey.tobytes() for grey in greys))
        assert played((grey, number * 1000 / 30) for number, grey in enumerate(greys)) == replayed(copy)


def test_bgr_gives_the_same_answers_and_rounds(clips):
    """The trip through BGR changes pixels slightly, which can shift or add a move. So it prints them all."""
    for clip in clips:
        moves, results = played(decoded(clip))
        replayed_moves, replayed_results = replayed(clip)
        print(
            clip.name,
            moves,
            "as in replay" if moves == replayed_moves else f"but replay has {replayed_moves}",
        )
        assert (moves[-1][0], results) == (replayed_moves[-1][0], replayed_results)
