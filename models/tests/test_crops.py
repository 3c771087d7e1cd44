"""The program cuts the same crops: a pixel is the mean of the square that it covers, of side 1 or more.

Where they are shrunk to less than half, the trainer's are a little sharper.
"""

import json
from pathlib import Path

import pytest
import torch
from trainer import geometry, shot
from trainer.rng import Rng

CPU = torch.device("cpu")


def test_the_stored_crops_come_out_within_a_grey_level():
    stored = json.loads((Path(__file__).resolve().parents[2] / "fixtures/crops.json").read_text())
    source = torch.tensor(stored["source"], dtype=torch.uint8)
    first = torch.zeros(1, 1, dtype=int)
    crops = [crop for crop in stored["crops"] if crop["side"] <= 8]
    assert len(crops) >= 2
    for crop in crops:
        side = crop["side"]
        square = torch.tensor([[crop["left"] + side / 2, crop["top"] + side / 2, side]])
        views = geometry.Views.around(first[0], square)
        places = views.to_frame(geometry.pixel_grid(4, CPU).view(1, -1, 2))
        ours = shot.resample(source, first, torch.tensor([source.mT.shape]), places, views.side() / 4, 1)
        assert (ours.flatten() - torch.tensor(crop["pixels"])).abs().max() <= 1, crop


def test_a_shrunken_ramp_keeps_its_place():
    ramp = torch.arange(240, dtype=torch.uint8).repeat(240)
    first = torch.zeros(50, 1, dtype=int)
    rng = Rng("ramp", CPU)
    places = rng.uniform(30, 210, 50, 20, 2)
    steps = rng.scale(0.2, 16, 50)
    levels = shot.resample(ramp, first, torch.full((50, 2), 240), places, steps, 1)[:, 0]
    assert ((levels + 0.5 - places[..., 0]).abs() <= 0.6 + 0.07 * steps[:, None]).all()


def test_points_come_back_from_a_view_of_a_view():
    rng = Rng("views", CPU)
    squares = [geometry.square(rng.normal(30, 2), rng.scale(0.3, 3, 30)) for _ in range(2)]
    views = geometry.Views.around(torch.arange(30), squares[0], geometry.random_turns(rng, 30, 1))
    views = views.then(squares[1], geometry.random_turns(rng, 30, 1))
    points = rng.normal(30, 21, 3)
    torch.testing.assert_close(
        views.to_frame(views.to_view(points)[..., :2]), points[..., :2], atol=1e-4, rtol=0
    )


@pytest.mark.parametrize("way", range(8))
def test_points_flip_with_their_pictures(way):
    grid = geometry.pixel_grid(8, CPU)
    picture = torch.zeros(8, 8)
    picture[1, 5] = 1
    assert torch.equal(
        grid[geometry.flip_pictures(picture, way) > 0][0], geometry.flip_points(grid[1, 5], way)
    )
