import os
import select
import tty

import pytest


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Keeps the user's own settings out of it."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.chdir(tmp_path)


class Board:
    """The far end of a custom hand's pseudo-terminal."""

    def __init__(self):
        self.far, self.near = os.openpty()
        tty.setraw(self.near)
        self.hand = f"custom:{os.ttyname(self.near)}"

    def read_through(self, last):
        received = b""
        while not received.endswith(last):
            assert select.select([self.far], [], [], 30)[0], f"only {received} came"
            received += os.read(self.far, 1)
        return received


@pytest.fixture
def board(tmp_path):
    """Its bytes are in the user's configuration folder."""
    folder = tmp_path / "config/roshambot"
    folder.mkdir(parents=True)
    (folder / "roshambot.toml").write_text(
        "[hands.custom]\nboot_ms = 0\nrock = 'R'\npaper = 'P'\nscissors = 'S'\nready = 'W'\nrelax = 'X'"
    )
    board = Board()
    yield board
    os.close(board.far)
    os.close(board.near)
