"""The program cuts the same crops: a pixel is the mean of the square that it covers, of side 1 or more.

They are enlarged, or shrunk by a power of two. At other scales the trainer's are a little sharper or softer.
"""

import json
from pathlib import Path

import numpy as np
import pytest
import torch
from trainer import geometry, shot


def test_the_stored_crops_come_out_within_a_grey_level():
    stored = json.loads((Path(__file__).resolve().parents[2] / "fixtures/crops.json").read_text())
    for crop in stored["crops"]:
        side = crop["side"]
        placement = geometry.Placement.around(
            np.float32([crop["left"] + side / 2, crop["top"] + side / 2, side])
        )
        ours = shot.cut(np.uint8(stored["source"]), placement, 4)
        assert np.abs(ours.flatten() - crop["pixels"]).max() <= 1, crop


@pytest.mark.parametrize("way", range(8))
def test_points_flip_with_their_pictures(way):
    grid, picture = torch.from_numpy(geometry.pixel_grid(8)).movedim(0, 2), torch.zeros(8, 8)
    picture[1, 5] = 1
    assert torch.equal(
        grid[geometry.flip_pictures(picture, way) > 0][0], geometry.flip_points(grid[1, 5], way)
    )
