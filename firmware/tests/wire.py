"""The protocol as PROTOCOL.md states it, sharing no code with the firmware."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

HELLO, CONFIGURE, POSE, RELAX, HEARTBEAT, LED, WRIST_LIMITS, WRIST = range(0x81, 0x89)
BOOTED, WELCOME, ACK, REFUSED = range(0xC1, 0xC5)


class Frame(NamedTuple):
    end_us: float
    kind: int
    sequence: int
    payload: bytes


def septets(value: int, count: int = 2) -> bytes:
    return bytes(value >> 7 * place & 0x7F for place in range(count))


def number(data: bytes) -> int:
    return sum(byte << 7 * place for place, byte in enumerate(data))


def pairs(data: bytes) -> list[int]:
    return [number(data[at : at + 2]) for at in range(0, len(data), 2)]


def checksum(data: bytes) -> bytes:
    crc = 0
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ (0x2804 if crc & 1 else 0)
    return septets(crc)


def frame(kind: int, payload: bytes = b"", sequence: int = 1) -> bytes:
    body = bytes([kind, sequence]) + payload
    return body + checksum(body)


def hello(version: int = 2) -> bytes:
    return frame(HELLO, bytes([version]))


def configure(
    limits: tuple[int, int] = (500, 2500),
    stagger_ms: int = 0,
    idle_ms: int = 0,
    watchdog_ms: int = 16_000,
    early_pulses: bool = True,
) -> bytes:
    travel = (septets(limits[0]) + septets(limits[1])) * 5
    timing = bytes([stagger_ms]) + septets(idle_ms) + septets(watchdog_ms)
    return frame(CONFIGURE, travel + timing + bytes([early_pulses]))


def pose(widths: Sequence[int], sequence: int = 1) -> bytes:
    return frame(POSE, b"".join(map(septets, widths)), sequence)


def wrist_limits(shortest: int, longest: int) -> bytes:
    return frame(WRIST_LIMITS, septets(shortest) + septets(longest))


def wrist(width: int) -> bytes:
    return frame(WRIST, septets(width))


def frames(timed_bytes: Iterable[tuple[float, int]]) -> list[Frame]:
    """The whole frames in a stream."""
    runs: list[list[tuple[float, int]]] = [[]]
    for timed_byte in timed_bytes:
        if timed_byte[1] & 0x80:
            runs.append([])
        runs[-1].append(timed_byte)
    found = []
    for run in runs:
        data = bytes(byte for _, byte in run)
        if len(data) >= 4 and checksum(data[:-2]) == data[-2:]:
            found.append(Frame(run[-1][0], data[0], data[1], data[2:-2]))
    return found
