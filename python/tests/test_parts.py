from importlib import metadata, resources

import numpy as np
import pytest
import roshambot
from clips import decoded
from roshambot import Vision, resolve


def test_resolve_answers_for_the_first_player():
    assert [resolve("paper", shape) for shape in ("rock", "paper", "scissors")] == ["win", "tie", "lose"]
    with pytest.raises(ValueError, match='second is "lizard", but must be one of rock, paper, scissors'):
        resolve("rock", "lizard")


@pytest.mark.parametrize("shape", ["rock", "paper", "scissors"])
def test_vision_gives_the_shape_and_the_box(shape):
    picture = decoded(f"{shape}-30.mp4")[-1][0]
    sighting = Vision().look(picture)
    left, top, right, bottom = sighting.box
    assert sighting.shape == shape and 0.5 < sighting.confidence <= 1
    assert 0 <= left < right <= picture.shape[1] and 0 <= top < bottom <= picture.shape[0]


def test_a_blank_wall_has_no_hand():
    sighting = Vision().look(np.zeros((240, 320), np.uint8))
    assert (sighting.shape, sighting.box) == ("none", None)


def test_a_broken_network_is_named(tmp_path):
    for role in "finder", "reader":
        (tmp_path / f"{role}.onnx").write_text("no network")
    with pytest.raises(ValueError, match="cannot use .*finder.onnx"):
        Vision(model=tmp_path)


def test_the_wheel_is_typed_abi3_and_needs_only_numpy():
    wheel = metadata.distribution("roshambot")
    assert wheel.requires == ["numpy>=1.21"]
    assert wheel.version == roshambot.__version__
    assert "-abi3-" in wheel.read_text("WHEEL")
    assert (resources.files(roshambot) / "py.typed").is_file()
