"""examples/servo_hand in simavr: alone in simulated time, and driven by the real roshambot."""

import os
import subprocess
import time
import tomllib
import unittest
from collections.abc import Callable
from itertools import groupby
from pathlib import Path

from board import Board

SETTINGS = Path(__file__).resolve().parents[3] / "examples/servo_hand/roshambot.toml"
COMMANDS = tomllib.loads(SETTINGS.read_text())["hands"]["custom"]
WIDTHS = {
    "ready": [1500] * 5,
    "rock": [2000] * 5,
    "scissors": [2000, 1000, 1000, 2000, 2000],
    "paper": [1000] * 5,
    "rest": [1000] * 5,
}
PATIENCE_S = 120


def last_widths(board: Board) -> list[float]:
    return [round(finger[-1].width_us, -2) for finger in board.pulses if finger]


def is_quiet(board: Board) -> bool:
    start_us = board.now_us
    board.run(100)
    return not any(board.pulses_after(start_us)) and not board.wrist_after(start_us)


def send(board: Board, command: str, then_ms: float = 100) -> None:
    board.send(COMMANDS[command].encode(), then_ms)


class SketchTest(unittest.TestCase):
    def test_it_starts_limp_and_shows_each_pose(self) -> None:
        with Board() as board:
            self.assertTrue(is_quiet(board))
            for pose, widths in WIDTHS.items():
                send(board, pose)
                self.assertEqual(last_widths(board), widths, pose)

    def test_the_wrist_moves_and_leaves_the_fingers_alone(self) -> None:
        with Board() as board:
            board.run(5)
            send(board, "scissors")
            self.assertEqual(board.wrist, [])
            for place, width in (("up", 1700), ("down", 1300)):
                send(board, place)
                self.assertEqual(round(board.wrist[-1].width_us, -2), width)
                self.assertEqual(last_widths(board), WIDTHS["scissors"])
            send(board, "relax", 5)
            self.assertTrue(is_quiet(board))

    def test_relax_leaves_no_pin_high_at_any_moment_of_the_period(self) -> None:
        with Board() as board:
            board.run(5)
            for phase_ms in range(20):
                send(board, "rock", 100 + phase_ms)
                send(board, "relax", 5)
                self.assertTrue(is_quiet(board))
            send(board, "rock")
            # A pin that was left high ends its pulse only when its servo is driven again.
            self.assertLess(max(pulse.width_us for finger in board.pulses for pulse in finger), 2100)
            # None is cut short: each is a fist's, or the mid-travel at which the library starts a servo.
            widths = {round(pulse.width_us, -2) for finger in board.pulses for pulse in finger}
            self.assertLessEqual(widths, {1500, 2000})

    def test_it_opens_and_relaxes_by_itself(self) -> None:
        with Board() as board:
            board.run(5)
            send(board, "up")
            send(board, "rock", 11_900)
            self.assertEqual(last_widths(board), WIDTHS["rock"])
            board.run(700)
            self.assertEqual(last_widths(board), WIDTHS["paper"])
            self.assertEqual(round(board.wrist[-1].width_us, -2), 1300)
            self.assertTrue(is_quiet(board))


class HostTest(unittest.TestCase):
    def setUp(self) -> None:
        self.board = self.enterContext(Board("--pty"))
        while (words := self.board.read_event())[0] != "pty":
            pass
        self.flags = ["--settings", str(SETTINGS), "--hand", f"custom:{words[1]}"]

    def start(self, *arguments: str) -> subprocess.Popen[bytes]:
        command = [os.environ["ROSHAMBOT"], "hand", "test", *arguments, *self.flags]
        host = self.enterContext(subprocess.Popen(command, stdout=subprocess.DEVNULL))
        self.addCleanup(host.kill)
        return host

    def wait_until(self, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + PATIENCE_S
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            self.board.run(40)
            time.sleep(0.02)

    def test_hand_test_shows_every_pose_and_relaxes(self) -> None:
        host = self.start()
        self.wait_until(lambda: host.poll() is not None)
        self.assertEqual(host.returncode, 0)
        self.wait_until(lambda: bytes(byte for _, byte in self.board.bytes_in) == b"W\nU\nD\nR\nS\nP\nX\n")
        self.wait_until(lambda: is_quiet(self.board))
        index = [width for width, _ in groupby(round(pulse.width_us, -2) for pulse in self.board.pulses[1])]
        self.assertEqual(index[:3], [1500, 2000, 1000])

    def test_the_hand_relaxes_when_the_host_is_killed(self) -> None:
        host = self.start("--cycles", "99")
        self.wait_until(lambda: last_widths(self.board) == WIDTHS["rock"])
        host.kill()
        self.wait_until(lambda: is_quiet(self.board))
        self.assertEqual(last_widths(self.board), WIDTHS["paper"])
