"""Times the binding against the native step, and a decision against MediaPipe Hands. python/bench runs it."""

import argparse
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import cv2
import roshambot
from cv2.typing import MatLike
from mediapipe.python.solutions.hands import Hands

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"
MOST_ADDED_US = 20
LEAST_RATIO = 20


@dataclass
class Frame:
    t_ms: float
    bgr: MatLike


class TimedHand:
    shown_s = 0.0

    def show(self, move: roshambot.Move) -> None:
        self.shown_s = time.perf_counter()


def decode(video: Path) -> list[Frame]:
    source = cv2.VideoCapture(str(video))
    frames: list[Frame] = []
    while (picture := source.read()[1]) is not None:
        frames.append(Frame(1000 * len(frames) / source.get(cv2.CAP_PROP_FPS), picture))
    return frames or sys.exit(f"cannot read {video}; give a video file")


def arrivals(frames: list[Frame], is_paced: bool) -> Iterator[Frame]:
    """Each is a fresh copy, as from a camera. Waiting for its time leaves the caches cold."""
    start_s = time.perf_counter()
    for frame in frames:
        if is_paced:
            time.sleep(max(0, start_s + frame.t_ms / 1000 - time.perf_counter()))
        yield Frame(frame.t_ms, frame.bgr.copy())


def added_us(frames: list[Frame], is_grey: bool) -> Iterator[float]:
    """What each call takes beyond the Rust library's step within it."""
    robot = roshambot.Robot()
    for frame in arrivals(frames, is_paced=False):
        picture = cv2.cvtColor(frame.bgr, cv2.COLOR_BGR2GRAY) if is_grey else frame.bgr
        start_s = time.perf_counter()
        robot.step(picture, frame.t_ms)
        yield (time.perf_counter() - start_s) * 1e6 - robot._native_step_us


def our_seconds(frames: list[Frame], is_paced: bool) -> tuple[dict[int, float], list[float]]:
    """From the call until the hand is shown a shape, by frame number; and every whole call."""
    robot = roshambot.Robot()
    hand = TimedHand()
    decisions = {}
    calls = []
    for frame in arrivals(frames, is_paced):
        start_s = time.perf_counter()
        update = robot.step(frame.bgr, frame.t_ms, hand)
        calls.append(time.perf_counter() - start_s)
        if update.move in ("rock", "paper", "scissors"):
            decisions[update.frame] = hand.shown_s - start_s
    return decisions, calls


def mediapipe_seconds(frames: list[Frame], is_paced: bool) -> Iterator[float]:
    """Its lite model, following one hand. It is charged nothing for turning landmarks into a move."""
    with Hands(max_num_hands=1, model_complexity=0, min_detection_confidence=0.3) as hands:
        for frame in arrivals(frames, is_paced):
            start_s = time.perf_counter()
            hands.process(cv2.cvtColor(frame.bgr, cv2.COLOR_BGR2RGB))
            yield time.perf_counter() - start_s


def compare(clips: list[list[Frame]], is_paced: bool) -> float:
    """Prints the medians, and returns how many times as fast a decision comes."""
    ours: dict[str, list[float]] = {"decision": [], "whole call": []}
    theirs: dict[str, list[float]] = {"decision": [], "whole call": []}
    for frames in clips:
        decisions, calls = our_seconds(frames, is_paced)
        peer = list(mediapipe_seconds(frames, is_paced))
        ours["decision"] += decisions.values()
        theirs["decision"] += [peer[number] for number in decisions]
        ours["whole call"] += calls
        theirs["whole call"] += peer
    if not ours["decision"]:
        sys.exit("no shape was answered; give videos of whole throws")
    ratios = {name: median(theirs[name]) / median(ours[name]) for name in ours}
    for name, ratio in ratios.items():
        pace = "in real time" if is_paced else "back to back"
        times = f"{median(ours[name]) * 1e3:.2f} ms, MediaPipe {median(theirs[name]) * 1e3:.2f} ms"
        print(f"{name}, {pace} ({len(ours[name])} frames): {times}, {ratio:.1f} times as fast")
    return ratios["decision"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python/bench", description=__doc__)
    parser.add_argument("videos", nargs="*", type=Path, default=sorted(FIXTURES.glob("*-30.mp4")))
    parser.add_argument("--runs", type=int, choices=range(1, 100), default=3, metavar="N")
    options = parser.parse_args()
    clips = [decode(video) for video in options.videos] * options.runs

    grey_us = median(added for frames in clips for added in added_us(frames, is_grey=True))
    bgr_us = median(added for frames in clips for added in added_us(frames, is_grey=False))
    print(f"added to the native step: {grey_us:.1f} us for grey, {bgr_us:.1f} us for BGR with its conversion")
    ratio = min(compare(clips, is_paced) for is_paced in (False, True))
    if grey_us >= MOST_ADDED_US or ratio < LEAST_RATIO:
        sys.exit(
            f"missed: grey must add under {MOST_ADDED_US} us, and decisions be {LEAST_RATIO} times as fast"
        )


if __name__ == "__main__":
    main()
