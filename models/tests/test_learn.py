import json
import os
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from trainer import pack, tracks
from trainer.learn import __main__ as command
from trainer.learn import comparing, excerpts, following, holding_out, labelling, throws, tuning
from trainer.learn.comparing import Comparison, Comparisons

MODELS = Path(__file__).resolve().parents[1]
SMALL = ("--size", "160x120", "--fps", 30)


def roshambot(*arguments, **options):
    return subprocess.check_output([os.environ["ROSHAMBOT"], *map(str, arguments)], text=True, **options)


def learn(*arguments):
    words = [sys.executable, "-m", "trainer.learn", *map(str, arguments)]
    return subprocess.run(words, cwd=MODELS, capture_output=True, text=True)


def refusal(clips):
    done = learn(clips, "--out", clips.parent / "out")
    assert done.returncode == 1 and list(clips.parent.iterdir()) == [clips], done.stderr
    return done.stderr.partition("no bundle: ")[2]


def test_noise_gives_no_bundle_and_the_reason(tmp_path):
    (clips := tmp_path / "clips").mkdir()
    (clips / "bytes.mp4").write_bytes(random.Random(1).randbytes(5000))
    assert "no clip that can be read" in refusal(clips)
    frames = (b"FRAME\n" + random.Random(seed).randbytes(160 * 120) for seed in range(45))
    (clips / "snow.y4m").write_bytes(b"YUV4MPEG2 W160 H120 F30:1 Cmono\n" + b"".join(frames))
    assert "no throw was found" in refusal(clips)


def test_passers_by_give_no_bundle_and_the_reason(tmp_path):
    roshambot("simulate", "--write", tmp_path / "clips", "--kind", "onlooker", "--clips", 3, *SMALL)
    assert "no throw was found" in refusal(tmp_path / "clips")


def test_folders_of_the_user_are_left_alone(tmp_path):
    for name, advice in [("taken", "is there already"), ("other.unfinished", "is in the way")]:
        (tmp_path / name).mkdir()
        (tmp_path / name / "mine").write_text("precious")
        done = learn(tmp_path, "--out", tmp_path / name.removesuffix(".unfinished"))
        assert done.returncode == 2 and advice in done.stderr
        assert (tmp_path / name / "mine").read_text() == "precious"


def test_an_interrupted_run_is_private_resumes_and_leaves_only_its_bundle(tmp_path, monkeypatch, capsys):
    def interrupt(*_):
        raise KeyboardInterrupt

    clips = tmp_path / "clips"
    out = tmp_path / "out"
    roshambot("simulate", "--write", clips, "--kind", "throw", "--clips", 20, *SMALL)
    (clips / "labels.jsonl").unlink()
    monkeypatch.setattr(sys, "argv", ["learn", str(clips), "--out", str(out), "--effort", "0.004"])
    monkeypatch.setattr(throws, "FEWEST", 15)
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(tuning, "forecaster", interrupt)
        command.main()
    assert (tmp_path / "out.unfinished").stat().st_mode & 0o777 == 0o700 and not out.exists()
    assert "labelling" in capsys.readouterr().err

    # So few steps gain nothing.
    monkeypatch.setattr(Comparisons, "objection", lambda _: None)
    command.main()
    printed = capsys.readouterr()
    assert "labelling" not in printed.err and "reader: resuming" in printed.err
    assert "held-out throws on time" in printed.out
    assert set(tmp_path.iterdir()) == {clips, out}
    assert {path.suffix for path in out.iterdir()} == {".onnx", ".pt", ".txt"}
    for role in tuning.RECIPES:
        (old, new) = (torch.load(folder / f"{role}.pt") for folder in (MODELS / "checkpoints", out))
        assert not torch.equal(old["head.weight"], new["head.weight"])
        assert all(torch.equal(old[name], new[name]) for name in old if "running" in name)
    played = roshambot("replay", clips / "throw-1-30fps.y4m", "--json", "--model", out)
    assert '"human":"paper"' in played


def test_a_fast_cameras_recording_gives_steps_of_the_usual_length_with_their_labels(tmp_path):
    roshambot("simulate", "--write", tmp_path, "--kind", "rematch", "--clips", 1, "--seed", 4, "--fps", 120)
    with next(tmp_path.glob("*.y4m")).open("rb") as frames:
        roshambot("play", "--camera", "-", "--record", tmp_path / "kept", stdin=frames)
    labelling.label("labelling", [tmp_path / "kept"], 1, MODELS, listing := tmp_path / "rows.jsonl")
    found = [throw for row in listing.read_text().splitlines() for throw in throws.in_row(0, json.loads(row))]
    truths = json.loads((tmp_path / "labels.jsonl").read_text())["throws"]
    shapes = [tracks.CLASSES.index(truth["shape"]) for truth in truths]

    following.write(found, MODELS, tmp_path / "booth.npz")
    players = [track.rows for track in tracks.read(tmp_path) if track.is_player]
    assert [rows[:, tracks.SHAPE].min() for rows in players] == shapes
    assert all(np.diff(rows[:, tracks.TIME]).min() >= tracks.STEP_MS for rows in players)

    excerpts.write(found, tmp_path / "pack.npz")
    index = pack.read([tmp_path / "pack.npz"])
    assert 20 * len(truths) < len(index["frames"]) < 35 * len(truths)
    assert set(index["allowed"][index["allowed"].sum(1) == 1].argmax(1)) == {0, *shapes}

    compared = comparing.compare(found, 1, MODELS, MODELS)
    assert compared.won.old == compared.won.new == [True] * len(truths)


@pytest.mark.parametrize("seed", range(20))
def test_no_visit_is_both_learned_from_and_held_out(seed):
    chance = random.Random(seed)
    made = []
    for visit in range(chance.randrange(60, 150)):
        for turn in range(chance.randint(1, 5)):
            wind_up = {"thrown": {"formed_ms": 60_000 * visit + 3000 * turn}}
            made.append(throws.Throw(0, Path("day.mp4"), 1, 1, False, [wind_up], []))
    split = holding_out.split(made)
    learning = split.learning(made)
    held_out = split.held_out(made)
    assert not {one.landed_ms // 60_000 for one in learning} & {one.landed_ms // 60_000 for one in held_out}
    assert 0.1 < len(held_out) / len(made) < 0.3 and len(learning) / len(made) > 0.65


def test_only_a_gain_beyond_luck_with_nothing_forgotten_is_better():
    def change(gained, lost):
        return Comparison(
            "figure", [False] * gained + [True] * 100, [True] * (gained + 100 - lost) + [False] * lost
        )

    def objection(on_time, won=(0, 0), rendered=(0, 0)):
        return Comparisons(change(*on_time), change(*won), [change(*rendered)]).objection()

    assert objection((9, 2)) is None and objection((0, 0), won=(5, 0), rendered=(2, 4)) is None
    assert "luck" in objection((0, 0)) and "luck" in objection((1, 0)) and "luck" in objection((6, 4))
    assert "worse" in objection((9, 2), won=(0, 3))
    assert "forget" in objection((30, 0), rendered=(1, 12))
