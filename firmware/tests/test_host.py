"""The real roshambot drives the built firmware over a pseudo-terminal."""

import json
import os
import random
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable
from itertools import groupby
from pathlib import Path

import wire
from board import Board
from reaction import TOLERANCE_US

FIXTURES = Path(__file__).resolve().parents[2] / "fixtures"
# An uncalibrated hand.
WIDTHS = {
    "rock": [2000] * 5,
    "paper": [1000] * 5,
    "scissors": [2000, 1000, 1000, 2000, 2000],
    "ready": [1500] * 5,
    "rest": [1000] * 5,
}
PATIENCE_S = 120


def shows(board: Board, widths: list[int], after_us: float = 0) -> bool:
    """Whether one period had these widths on the five pins."""
    rises = [
        {pulse.rise_us for pulse in finger if abs(pulse.width_us - width) <= TOLERANCE_US}
        for finger, width in zip(board.pulses_after(after_us), widths, strict=True)
    ]
    return bool(set.intersection(*rises))


def without_repeats(poses: list[list[int]]) -> list[list[int]]:
    return [pose for pose, _ in groupby(poses)]


class HostTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.board = self.enterContext(Board("--pty"))
        while (words := self.board.read_event())[0] != "pty":
            pass
        self.port = words[1]

    def start(self, *arguments: str | Path) -> subprocess.Popen[bytes]:
        command = [os.environ["ROSHAMBOT"], *arguments, "--hand", f"native:{self.port}"]
        with open(self.folder / "stdout", "w") as stdout, open(self.folder / "stderr", "w") as stderr:
            host = subprocess.Popen(
                command,
                cwd=self.folder,
                env={"HOME": str(self.folder)},
                stdin=subprocess.PIPE,
                stdout=stdout,
                stderr=stderr,
            )
        self.enterContext(host)
        self.addCleanup(host.kill)
        return host

    def messages(self) -> str:
        return (self.folder / "stderr").read_text()

    def wait_until(self, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + PATIENCE_S
        while not condition():
            self.assertLess(time.monotonic(), deadline, self.messages())
            self.board.run(1)
            time.sleep(0.02)

    def finish(self, host: subprocess.Popen[bytes]) -> None:
        self.wait_until(lambda: host.poll() is not None)
        self.assertEqual(host.returncode, 0, self.messages())
        self.board.run(10)

    def hold_a_pose(self) -> subprocess.Popen[bytes]:
        """Calibration holds its first pose for as long as no key is pressed."""
        (self.folder / "roshambot.toml").write_text("version = 1\n[hands.native]\nrelax_after_s = 0\n")
        host = self.start("hand", "calibrate")
        self.wait_until(lambda: shows(self.board, WIDTHS["paper"]))
        return host

    def test_a_replayed_throw_reaches_the_pins(self) -> None:
        # Until then each pose is sent in steps.
        (self.folder / "roshambot.toml").write_text("hands.native.calibrated = true\n")
        self.finish(self.start("replay", FIXTURES / "paper-30.mp4", "--json"))
        events = map(json.loads, (self.folder / "stdout").read_text().splitlines())
        moves = [event["move"] for event in events if event["event"] == "command"]
        self.assertIn("scissors", moves)

        commands = wire.frames(self.board.bytes_in)
        poses = [command for command in commands if command.kind == wire.POSE]
        sent = without_repeats([wire.pairs(pose.payload) for pose in poses])
        expected = without_repeats([WIDTHS[move] for move in moves])
        self.assertEqual(sent[: len(expected)], expected)
        acknowledged = {reply.sequence for reply in self.board.replies() if reply.kind == wire.ACK}
        self.assertLessEqual({pose.sequence for pose in poses}, acknowledged)
        self.assertEqual(commands[-1].kind, wire.RELAX)
        self.assertTrue(shows(self.board, sent[-1]))

        # A replay can outrun the servo period, so its bytes are played again with room for each pose.
        with Board() as unhurried:
            unhurried.run(5)
            for command in commands:
                sent_us = unhurried.send(wire.frame(command.kind, command.payload, command.sequence), 25)
                if command.kind == wire.POSE:
                    self.assertTrue(shows(unhurried, wire.pairs(command.payload), sent_us))

    def test_hand_test_shows_every_pose(self) -> None:
        self.finish(self.start("hand", "test"))
        for move, widths in WIDTHS.items():
            self.assertTrue(shows(self.board, widths), move)

    def test_hand_test_raises_and_lowers_a_wrist(self) -> None:
        settings = "[hands.native]\ncalibrated = true\nwrist = { up = 2200, down = 1300 }\n"
        (self.folder / "roshambot.toml").write_text(settings)
        self.finish(self.start("hand", "test"))
        widths = [width for width, _ in groupby(round(pulse.width_us, -2) for pulse in self.board.wrist)]
        self.assertEqual(widths, [2200, 1300])

    def test_a_calibration_reaches_the_pins(self) -> None:
        host = self.start("hand", "calibrate")
        assert host.stdin
        # Opens the thumb five nudges further, then accepts everything.
        host.stdin.write(b"[" + b"\n" * 40)
        host.stdin.flush()
        self.finish(host)
        start_us = self.board.now_us
        self.finish(self.start("hand", "test"))
        self.assertTrue(shows(self.board, [950, 1000, 1000, 1000, 1000], start_us))

    def test_the_hand_relaxes_when_the_host_is_killed(self) -> None:
        self.hold_a_pose().kill()
        self.wait_until(lambda: self.board.now_us > self.board.bytes_in[-1][0] + 1_100_000)
        last_command_us = wire.frames(self.board.bytes_in)[-1].end_us
        self.assertAlmostEqual(self.board.pulses[0][-1].rise_us - last_command_us, 991_000, delta=11_000)

    def test_the_pose_comes_back_after_a_reset(self) -> None:
        self.hold_a_pose()
        self.board.tell("reset 4")
        self.board.run(1)
        reset_us = self.board.now_us
        self.wait_until(lambda: shows(self.board, WIDTHS["paper"], reset_us))

    def test_poses_get_through_after_noise(self) -> None:
        host = self.hold_a_pose()
        noise_us = self.board.send(random.Random(4).randbytes(2000))
        assert host.stdin
        host.stdin.write(b"]")
        host.stdin.flush()
        self.wait_until(lambda: shows(self.board, [1050, 1000, 1000, 1000, 1000], noise_us))
