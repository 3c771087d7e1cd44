import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from trainer import forecasting, networks, tracks
from trainer.features import features

MODELS = Path(__file__).resolve().parents[1]
SAMPLE = MODELS.parent / "fixtures/formats/tracks-v2.jsonl"


def roshambot(*arguments):
    return subprocess.check_output([os.environ["ROSHAMBOT"], *map(str, arguments)], text=True)


def train(*arguments):
    command = [sys.executable, "-m", "trainer", *map(str, arguments)]
    return subprocess.run(command, cwd=MODELS, capture_output=True, text=True)


@pytest.fixture(scope="module")
def rendered(tmp_path_factory):
    path = tmp_path_factory.mktemp("tracks") / "tracks.jsonl"
    path.write_text(roshambot("simulate", "--tracks", "--kind", "throw", "--clips", 3, "--fps", 30))
    return path


def test_the_program_forecasts_what_the_trainer_does():
    samples = [json.loads(line) for line in SAMPLE.read_text().splitlines()[1:]]
    events = map(json.loads, roshambot("tracks", "--play", "--forecasts", SAMPLE).splitlines())
    theirs = {(one["hand"], one["frame"]): one["forecast"] for one in events if one["event"] == "forecast"}
    network = networks.Forecaster()
    network.load_state_dict(torch.load(MODELS / "checkpoints/forecaster.pt"))
    compared = []
    for hand, listed in tracks.by_hand(samples).items():
        table = np.array(listed, np.float32)
        inputs = torch.from_numpy(features(table[:, None], np.array([[3, 0]], np.float32)))
        with torch.no_grad():
            ours = network(inputs, torch.zeros(1, networks.MEMORY), torch.zeros(len(table), 1, dtype=bool))[0]
        for frame, output in zip(table[:, -1].astype(int), ours[:, 0], strict=True):
            if forecast := theirs.get((hand, frame)):
                np.testing.assert_allclose(output[:4].softmax(0)[:3], forecast["shapes"], atol=0.03)
                assert output[4].sigmoid().item() == pytest.approx(forecast["wind_up"], abs=0.03)
                next_stroke_ms = 800 - 200 * output[7].item()
                assert next_stroke_ms == pytest.approx(forecast["next_stroke_in_ms"], abs=20)
                compared.append(max(forecast["shapes"]))
    assert len(compared) > 40 and max(compared) > 0.9


def test_tracks_are_labelled_with_their_throws(rendered):
    players = [track for track in tracks.read(rendered) if track.is_player]
    assert [(track.seed, track.strokes) for track in players] == [(0, 3), (1, 3), (2, 3)]
    for shape, track in enumerate(players):
        assert set(track.rows[:, tracks.SHAPE]) == {shape, tracks.NOTHING}
        assert set(track.rows[:, tracks.STROKES]) == {0, 1, 2, 3}
        coming = track.rows[track.rows[:, tracks.NEXT_STROKE] > 0]
        landings = np.unique((coming[:, tracks.TIME] + coming[:, tracks.NEXT_STROKE]).round())
        assert len(landings) == 3 and landings[-1] == pytest.approx(
            track.rows[:, tracks.LANDING].max(), abs=1
        )


def test_training_resumes_and_its_forecaster_plays(rendered, tmp_path):
    small = ["--tracks", rendered, "--batch", 8, "--out", tmp_path]
    assert train(*small, "--steps", 6).returncode == 0
    assert [json.loads(line)["step"] for line in train(*small, "--steps", 12).stdout.splitlines()] == [12]
    played = roshambot("tracks", "--play", "--forecasts", SAMPLE, "--model", tmp_path)
    assert played != roshambot("tracks", "--play", "--forecasts", SAMPLE)
    assert json.loads(played.splitlines()[-1])["human"] == "paper"


def test_kept_games_are_the_tracks_that_the_program_printed(rendered, tmp_path):
    tracks.write(printed := tracks.read(rendered), tmp_path / "games.npz")
    for kept, track in zip(tracks.read(tmp_path), printed, strict=True):
        np.testing.assert_allclose(kept.rows, track.rows, rtol=1e-3, atol=1e-6)
        assert {**vars(kept), "rows": None} == {**vars(track), "rows": None}


def test_a_few_games_have_slow_and_fast_cameras_too(tmp_path):
    train("--games", 16, "--out", tmp_path)
    gaps = [np.diff(track.rows[:, tracks.TIME]) for track in tracks.read(tmp_path) if track.is_player]
    assert {10, 30, 40} <= {round(1000 / np.median(gap) / 5) * 5 for gap in gaps}


def test_a_booth_without_a_lead_in_never_hints_at_one(rendered):
    throws = [track for track in tracks.read(rendered) if not track.lead_in]
    streams = forecasting.Streams([throws], np.random.default_rng(1), is_booth=True)
    assert not any(streams._one()[1][1] for _ in range(300))


def test_games_are_rendered_once_and_can_be_learned_from(tmp_path):
    assert "rendering games" in train("--games", 3, "--out", tmp_path / "games").stderr
    assert train("--games", 3, "--out", tmp_path / "games").stderr == ""
    assert (
        train("--tracks", tmp_path / "games", "--batch", 8, "--steps", 6, "--out", tmp_path).returncode == 0
    )


def test_tracks_with_no_truth_are_refused(tmp_path):
    done = train("--tracks", SAMPLE, "--out", tmp_path)
    assert done.returncode == 2
    assert "simulate --tracks" in done.stderr
