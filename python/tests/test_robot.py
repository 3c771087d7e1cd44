import contextlib
import dataclasses
import pickle
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
from clips import FIXTURES, decoded, expected, grey_paper, moves, play, rounds
from roshambot import Robot

BLANK = np.zeros((48, 64), np.uint8)


def test_the_same_pixels_give_every_field_of_replays_events():
    robot = Robot()
    updates = play(robot, grey_paper())
    commands = [
        {
            "event": "command",
            "t_ms": update.t_ms,
            "frame": update.frame,
            "seen": update.seen,
            "move": update.move,
        }
        for update in updates
        if update.move
    ]
    assert commands == expected("paper-small", "command")
    [ended] = rounds(robot, updates)
    [replayed] = expected("paper-small", "round")
    assert dataclasses.asdict(ended).items() <= replayed.items()


@pytest.mark.parametrize("shape", ["rock", "paper", "scissors"])
def test_bgr_from_opencv_wins_with_replays_moves(shape):
    robot = Robot()
    updates = play(robot, decoded(f"{shape}-30.mp4"))
    assert moves(updates) == [command["move"] for command in expected(f"{shape}-30", "command")]
    assert [(ended.human, ended.result) for ended in rounds(robot, updates)] == [(shape, "robot")]


@pytest.mark.parametrize("shape", ["rock", "paper", "scissors"])
def test_the_forecast_names_the_shape_before_it_lands(shape):
    updates = play(Robot(), decoded(f"{shape}-30.mp4"))
    commit = [update for update in updates if update.move in ("rock", "paper", "scissors")][-1]
    forecast = commit.forecast
    assert (forecast.t_ms, forecast.frame) == (commit.t_ms, commit.frame)
    assert max(["rock", "paper", "scissors"], key=lambda name: getattr(forecast, name)) == shape
    assert 1 < forecast.strokes < 4 and -50 < forecast.lands_in_ms < 400
    assert 0.5 < max(update.forecast.wind_up for update in updates if update.forecast) <= 1
    assert pickle.loads(pickle.dumps(updates)) == updates


def test_a_wrist_turns_as_in_replay_and_only_if_there_is_one():
    updates = play(Robot(wrist_travel_ms=180, camera_delay_ms=0), grey_paper())
    turns = [(update.frame, update.wrist) for update in updates if update.wrist]
    assert turns == [(turn["frame"], turn["to"]) for turn in expected("paper-small", "wrist")] != []
    assert not any(update.wrist for update in play(Robot(), grey_paper()))


def test_a_blank_wall_leads_to_nothing():
    robot = Robot()
    update = robot.step(BLANK, 0)
    assert (update.move, update.round, update.forecast, robot.finish()) == (None, None, None, None)


def test_finish_judges_the_open_round_and_starts_afresh():
    robot = Robot()
    cut_short = grey_paper()[: expected("paper-small", "command")[-1]["frame"] + 8]
    first = play(robot, cut_short)
    assert not any(update.round for update in first)
    assert robot.finish().human == "paper"
    assert play(robot, cut_short) == first
    robot.reset()
    assert robot.finish() is None


def test_time_may_be_unix_time():
    frames = [(picture, 1.8e12 + t_ms) for picture, t_ms in grey_paper()]
    ours = [update.move for update in play(Robot(), frames)]
    assert ours == [update.move for update in play(Robot(), grey_paper())]


@pytest.mark.parametrize(
    "options",
    [
        {"mode": "react"},
        {"certainty": 1},
        {"play_area": (0, 0, 0.1, 0.1)},
        {"strokes": 6},
        {"lead_in": True},
        {"model": FIXTURES / "formats/model-v2"},
    ],
    ids=lambda options: next(iter(options)),
)
def test_each_option_changes_the_game(options):
    assert play(Robot(**options), grey_paper()) != play(Robot(), grey_paper())


def test_a_seed_fixes_a_fair_robots_choice():
    def choices():
        return [moves(play(Robot(mode="fair", seed=seed), grey_paper()))[-1] for seed in range(6)]

    first = choices()
    assert choices() == first and len(set(first)) > 1


@pytest.mark.parametrize(
    ("options", "kind", "words"),
    [
        ({"mode": "cheat"}, ValueError, "mode .* throw, react, fair"),
        ({"certainty": float("nan")}, ValueError, "certainty is NaN"),
        ({"certainty": "high"}, TypeError, "real number"),
        ({"play_area": (0, 0, 640, 480)}, ValueError, "play_area .* fractions"),
        ({"play_area": (0, 1)}, ValueError, "play_area .* four numbers"),
        ({"strokes": 1}, ValueError, "strokes is 1, but must be from 2 to 6"),
        ({"strokes": -300}, ValueError, "strokes is -300, but must be from 2 to 6"),
        ({"seed": -1}, ValueError, "seed is -1"),
        ({"wrist_travel_ms": -1}, ValueError, "wrist_travel_ms is -1.0, but must be from 0"),
        ({"camera_delay_ms": float("nan")}, ValueError, "camera_delay_ms is NaN"),
        ({"model": "absent"}, OSError, "absent.finder.onnx"),
        ({"certanty": 1}, TypeError, "certanty"),
    ],
)
def test_a_bad_option_is_named(options, kind, words):
    with pytest.raises(kind, match=words):
        Robot(**options)


@pytest.mark.parametrize("t_ms", [float("nan"), float("inf"), -1, 1.8e18, 99.9])
def test_a_bad_time_is_refused_and_the_picture_does_not_count(t_ms):
    robot = Robot()
    robot.step(BLANK, 100)
    with pytest.raises(ValueError, match="t_ms is"):
        robot.step(BLANK, t_ms)
    assert robot.step(BLANK, 100).frame == 1


def test_a_hand_of_your_own_gets_each_move():
    shown = []
    updates = play(Robot(), grey_paper(), SimpleNamespace(show=shown.append))
    assert shown == moves(updates) != []
    with pytest.raises(TypeError, match=r"show\(move\)"):
        Robot().step(BLANK, 0, "sim")


def test_a_hands_exception_comes_through_and_the_picture_counts():
    robot = Robot()
    with pytest.raises(KeyError, match="ready"):
        play(robot, grey_paper(), SimpleNamespace(show={}.__getitem__))
    following = expected("paper-small", "command")[0]["frame"] + 1
    assert play(robot, grey_paper()[following:]) == play(Robot(), grey_paper())[following:]


def test_a_call_within_a_call_is_refused():
    robot = Robot()
    with pytest.raises(RuntimeError, match="another call"):
        play(robot, grey_paper(), SimpleNamespace(show=lambda move: robot.reset()))


def test_another_thread_runs_during_a_step():
    # Only a thread that gets the GIL in the middle of a step can find the robot busy.
    robot = Robot()
    frames = [(BLANK, number * 30) for number in range(1000)]
    with ThreadPoolExecutor() as threads, pytest.raises(RuntimeError, match="another call"):
        playing = threads.submit(play, robot, frames)
        while not playing.done():
            with contextlib.suppress(ValueError):
                robot.step(BLANK, -1)


def test_a_far_thrower_gets_advice_and_then_a_miss():
    far = [
        (np.pad(picture[::2, ::2], ((100, 560), (500, 380)), constant_values=128), t_ms)
        for picture, t_ms in grey_paper()
    ]
    updates = play(Robot(), [*far, *((far[-1][0], far[-1][1] + 33 * more) for more in range(1, 20))])
    assert [update.missed for update in updates if update.missed] == ["too_small"]
    assert {update.advice for update in updates} == {None, "too_small"}
    assert moves(updates) == []
