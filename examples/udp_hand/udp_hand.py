"""Receives roshambot's poses over UDP: python3 udp_hand.py [PORT]"""

import select
import socket
import sys


def move(pose: str) -> None:
    """Call your hand's SDK here, or publish to a ROS topic. The poses are in roshambot.toml."""
    print(pose, flush=True)


def move_wrist(place: str) -> None:
    """The same for `up` and `down`. Do not wait for the wrist to arrive, or a pose would wait too."""
    print(place, flush=True)


def receive(receiver: socket.socket) -> tuple[str | None, str | None]:
    """The newest pose and the newest place of the wrist. What waited while the hand was busy is outdated."""
    pose = None
    place = None
    while True:
        word = receiver.recv(512).decode(errors="replace")
        if word in ("up", "down"):
            place = word
        else:
            pose = word
        if word == "relax":
            place = None
        if not select.select([receiver], [], [], 0)[0]:
            return pose, place


with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as receiver:
    # Whoever can reach this address can move the hand.
    receiver.bind(("127.0.0.1", int(sys.argv[1]) if len(sys.argv) > 1 else 5005))
    print(f"listening on udp://127.0.0.1:{receiver.getsockname()[1]}", flush=True)
    while True:
        pose, place = receive(receiver)
        if pose:
            move(pose)
        if place:
            move_wrist(place)
