import json
import os
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import onnx
import pytest
import torch
from trainer import export, geometry, labels, landmarks, networks, pack, shot, video
from trainer.store import Store

MODELS = Path(__file__).resolve().parents[1]


def train(*arguments):
    command = [sys.executable, "-m", "trainer", *map(str, arguments)]
    return subprocess.run(command, cwd=MODELS, capture_output=True, text=True)


def roshambot(*arguments):
    printed = subprocess.check_output([os.environ["ROSHAMBOT"], *map(str, arguments)], text=True)
    return [json.loads(line) for line in printed.splitlines()]


@pytest.fixture(scope="module")
def throws(tmp_path_factory):
    folder = tmp_path_factory.mktemp("throws")
    roshambot("simulate", "--write", folder, "--per-frame", "--kind", "throw", "--clips", 12, "--fps", 15)
    return folder


@pytest.fixture(scope="module")
def venue(throws, tmp_path_factory):
    """A set as an owner would record it: photos with boxes, and no landmarks, backgrounds or mesh."""
    folder = tmp_path_factory.mktemp("data")
    rows = []
    (folder / "train/venue").mkdir(parents=True)
    for index, row in enumerate(map(json.loads, (throws / "labels.jsonl").read_text().splitlines())):
        cv2.imwrite(str(folder / f"train/venue/{index}.png"), list(video.frames(throws / row["file"]))[-1])
        mark = {
            "label": row["shape"],
            "box": (np.array(row["hands"][-1]["box"]) / [320, 240, 320, 240]).tolist(),
        }
        rows.append(json.dumps({"file": f"venue/{index}.png", "marks": [mark]}))
    (folder / "train/labels.jsonl").write_text("\n".join(rows))
    return folder


def test_fine_tuning_resumes_exactly_and_its_models_load(venue, throws, tmp_path):
    small = ["--data", venue, "--clips", throws, "--batch", 16, "--renders", 16]
    for name in ("first", "again"):
        done = train(*small, "--out", tmp_path / name, "--steps", 12)
        assert done.returncode == 0, done.stderr
    first = (tmp_path / "first/reader.onnx").read_bytes()
    assert first == (tmp_path / "again/reader.onnx").read_bytes()
    assert first != (MODELS / "reader.onnx").read_bytes()

    resumed = train(*small, "--out", tmp_path / "first", "--steps", 24)
    assert "resuming at step 12" in resumed.stderr
    assert [json.loads(line)["step"] for line in resumed.stdout.splitlines()] == [24, 24]

    photos = sorted((venue / "train/venue").iterdir())
    tuned, shipped = (
        roshambot("classify", "--json", *model, *photos) for model in (["--model", tmp_path / "first"], [])
    )
    assert np.mean([a["shape"] == b["shape"] for a, b in zip(tuned, shipped, strict=True)]) >= 0.75


@pytest.mark.parametrize("make", [networks.reader, networks.finder])
def test_the_shipped_checkpoints_export_to_the_shipped_models(make, tmp_path):
    network = make().eval()
    network.load_state_dict(torch.load(MODELS / f"checkpoints/{network.role}.pt"))
    export.write(network, tmp_path)
    graphs = (onnx.load(folder / f"{network.role}.onnx").graph for folder in (tmp_path, MODELS))
    for ours, shipped in zip(*(graph.initializer for graph in graphs), strict=True):
        np.testing.assert_allclose(*map(onnx.numpy_helper.to_array, (ours, shipped)), rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("known", [1, 2])
def test_the_reader_of_an_earlier_release_gains_inputs_that_start_with_no_effect(known):
    weights = torch.load(MODELS / "checkpoints/base/reader.pt")
    first = "body.0.conv.weight"
    network = networks.reader().eval()
    crops = torch.randn(4, 4, 64, 64)
    network.start_from({**weights, first: weights[first][:, :known]})
    assert network.state_dict()[first][:, known:].any((1, 2, 3)).sum() == 4 - known
    output = network(crops)
    assert torch.equal(output, network(crops * (torch.arange(4) < known)[:, None, None]))
    torch.testing.assert_close(output[:, networks.CROP], output[:, networks.BOX])


def test_the_program_reads_a_hand_as_the_trainer_does(throws, tmp_path):
    network = networks.reader().eval()
    network.load_state_dict(torch.load(MODELS / "checkpoints/reader.pt"))
    (clip, *_) = labels.read(throws / "labels.jsonl")
    errors = []
    pack.write(pack.labelled(throws / "labels.jsonl"), tmp_path / "pack.npz")
    store = Store([tmp_path / "pack.npz"], torch.device("cpu"))
    for sample in roshambot("tracks", throws / clip.file)[1:]:
        frame = torch.tensor([sample["frame"]])
        if sample["seen"] and sample["leading"] and store.jointed[hand := store.cast[frame, 0]]:
            views = geometry.Views.around(frame, geometry.crop_of(store.points[hand], store.jointed[hand]))
            ours = network.answer(shot.as_input(shot.shots_of(store, views, 64)))[0, networks.FINGERS, 0, 0]
            errors.append((ours - torch.tensor(sample["seen"]["reading"]["fingers"])).abs().mean())
    assert len(errors) > 20 and np.median(errors) < 0.04


def test_rendered_fingers_agree_with_their_labels_and_their_crop_keeps_its_size(throws):
    for clip, shape in zip(labels.read(throws / "labels.jsonl"), [0, 1, 2] * 4, strict=True):
        fist, thrown = (clip.hands_in(frame, 320, 240)[0] for frame in (0, -1))
        assert thrown.allowed == (shape,) and shape in landmarks.shapes_of(thrown.points)
        crops = geometry.crop_of(torch.from_numpy(np.stack([fist.points, thrown.points])), torch.tensor(True))
        assert 0.8 < crops[1, 2] / crops[0, 2] < 1.3


def test_a_missing_photo_is_named(tmp_path):
    (tmp_path / "train").mkdir()
    (tmp_path / "train/labels.jsonl").write_text(json.dumps({"file": "venue/0.png", "marks": []}))
    done = train("--data", tmp_path, "--out", tmp_path / "out")
    assert done.returncode == 2
    assert "venue/0.png is missing" in done.stderr
