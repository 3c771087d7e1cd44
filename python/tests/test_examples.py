import subprocess
import sys

import cv2
import pytest
from clips import EXAMPLES, FIXTURES

PAPER = FIXTURES / "paper-30.mp4"


def run(example, *arguments):
    return subprocess.run([sys.executable, EXAMPLES / example, *arguments], capture_output=True, text=True)


def test_the_whole_robot_beats_a_video_and_relaxes(board):
    played = run("whole_robot.py", PAPER, board.hand)
    assert (played.returncode, played.stdout) == (0, "human paper, robot scissors, result: robot\n")
    assert board.read_through(b"S").endswith(b"WS")
    assert board.read_through(b"X")


def test_the_plot_draws_the_thrown_shape(tmp_path):
    assert run("plot_forecast.py", PAPER, "plot.png").returncode == 0
    plot = cv2.imread(str(tmp_path / "plot.png"))
    # Paper's line is blue, and only it reaches the top third beside the wind-up's grey.
    top = plot[: len(plot) // 3, : plot.shape[1] * 3 // 4].astype(int)
    assert (top[..., 0] > top[..., 2] + 80).any() and not (top[..., 2] > top[..., 0] + 80).any()


@pytest.mark.parametrize("example", ["whole_robot.py", "plot_forecast.py"])
def test_a_missing_video_is_named(example):
    failed = run(example, "absent.mp4", "sim")
    assert failed.returncode == 1 and "cannot open absent.mp4" in failed.stderr
