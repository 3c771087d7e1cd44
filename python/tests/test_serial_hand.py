import sys
from subprocess import PIPE, Popen

import pytest
from clips import grey_paper, play
from roshambot import Robot, SerialHand


def test_a_step_writes_the_users_bytes_and_leaving_relaxes(board):
    with SerialHand(board.hand) as hand:
        play(Robot(), grey_paper(), hand)
        assert board.read_through(b"S").endswith(b"WS")
    assert board.read_through(b"X")


def test_a_named_settings_file_goes_over_the_users(board, tmp_path):
    settings = tmp_path / "mine.toml"
    settings.write_text("[hands.custom]\nrock = { hex = 'AA 01' }\npaper = '2'\nscissors = '3'")
    with SerialHand(board.hand, settings=settings) as hand:
        hand.show("rock")
        assert board.read_through(b"\x01").endswith(b"\xaa\x01")


def test_a_closed_hand_is_relaxed_and_refuses_moves(board):
    hand = SerialHand(board.hand)
    hand.show("rock")
    board.read_through(b"R")
    hand.close()
    hand.close()
    assert board.read_through(b"X")
    with pytest.raises(ValueError, match="closed"):
        hand.show("rock")
    with pytest.raises(ValueError, match="closed"):
        play(Robot(), grey_paper(), hand)


@pytest.mark.parametrize(
    "ending",
    [
        "del hand; os._exit(0)",
        "pass",
        "raise KeyboardInterrupt",
        "threading.Thread(target=lambda held=hand: threading.Event().wait(), daemon=True).start()",
    ],
    ids=["collected", "exit", "interrupt", "held by a daemon thread"],
)
def test_a_hand_that_was_never_closed_is_relaxed(board, ending):
    start = f"import os, roshambot, threading; hand = roshambot.SerialHand({board.hand!r}); hand.show('rock')"
    script = f"{start}; input(); {ending}"
    with Popen([sys.executable, "-c", script], stdin=PIPE, stderr=PIPE) as process:
        board.read_through(b"R")
        process.communicate(b"\n")
    assert board.read_through(b"X")


def test_mistakes_are_named(tmp_path):
    with pytest.raises(ValueError, match="not a kind of hand"):
        SerialHand("claw")
    with pytest.raises(ValueError, match=r"\[hands.custom\]"):
        SerialHand(f"custom:{tmp_path}/port")
    with pytest.raises(ValueError, match="absent.toml does not exist"):
        SerialHand("sim", settings="absent.toml")
    with pytest.raises(OSError, match="absent-port"):
        SerialHand(f"dextra:{tmp_path}/absent-port")
    with SerialHand("sim") as hand, pytest.raises(ValueError, match="rock, paper, scissors, ready, rest"):
        hand.show("wave")
