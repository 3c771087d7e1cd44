"""Starts simulator.c and collects what it reports. firmware/test sets the paths."""

import os
import subprocess
from typing import NamedTuple, Self

import wire


class Pulse(NamedTuple):
    rise_us: float
    width_us: float


class Board:
    """A simulated Arduino running the firmware under test."""

    def __init__(self, *options: str) -> None:
        command = [os.environ["SIMULATOR"], os.environ["FIRMWARE_HEX"], *options]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.now_us = 0.0
        self.lowest_stack = 0
        self.pulses: list[list[Pulse]] = [[] for _ in range(5)]
        self.wrist: list[Pulse] = []
        self.led: list[tuple[float, int]] = []
        self.bytes_in: list[tuple[float, int]] = []
        self.bytes_out: list[tuple[float, int]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.communicate()

    def tell(self, line: str) -> None:
        print(line, file=self._process.stdin, flush=True)

    def read_event(self) -> list[str]:
        assert self._process.stdout
        words = self._process.stdout.readline().split()
        match words:
            case []:
                raise RuntimeError("the simulator stopped")
            case ["pulse", rise, servo, width]:
                [*self.pulses, self.wrist][int(servo)].append(Pulse(float(rise), float(width)))
            case ["led" | "in" | "out" as name, time, value]:
                log = {"led": self.led, "in": self.bytes_in, "out": self.bytes_out}[name]
                log.append((float(time), int(value)))
            case ["ran", time, stack]:
                self.now_us, self.lowest_stack = float(time), int(stack)
        return words

    def run(self, ms: float) -> None:
        self.tell(f"run {round(ms * 1000)}")
        while self.read_event()[0] != "ran":
            pass

    def send(self, data: bytes, then_ms: float = 3) -> float:
        """Sends `data`, lets time pass, and gives the time of its last byte."""
        self.tell(f"send {data.hex()}")
        self.run(len(data) * 0.022 + then_ms)
        return self.bytes_in[-1][0]

    def replies(self) -> list[wire.Frame]:
        return wire.frames(self.bytes_out)

    def pulses_after(self, time_us: float) -> list[list[Pulse]]:
        return [[pulse for pulse in finger if pulse.rise_us > time_us] for finger in self.pulses]

    def wrist_after(self, time_us: float) -> list[Pulse]:
        return [pulse for pulse in self.wrist if pulse.rise_us > time_us]

    def open_session(self, configuration: bytes = wire.configure()) -> None:
        self.run(5)
        self.send(wire.hello())
        self.send(configuration)
