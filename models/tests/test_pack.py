import json
import os

import cv2
import numpy as np
import pytest
import torch
from trainer import library, preparing
from trainer.errors import InputError
from trainer.pack import Origin
from trainer.store import Store


def make_set(data, photos):
    (data / "train/venue").mkdir(parents=True, exist_ok=True)
    mark = {"label": "rock", "box": [0.2, 0.2, 0.8, 0.8]}
    rows = [json.dumps({"file": f"venue/{index}.png", "marks": [mark]}) for index in range(photos)]
    for index in range(photos):
        cv2.imwrite(str(data / f"train/venue/{index}.png"), np.full((64, 64), 128, np.uint8))
    (data / "train/labels.jsonl").write_text("\n".join(rows))


def stored(*arguments):
    return Store(preparing.packs(*arguments), torch.device("cpu"))


def test_a_pack_lasts_until_the_data_is_newer(tmp_path):
    data = tmp_path / "data"
    packed = tmp_path / "pack.npz"
    make_set(data, 2)
    preparing.packs(data, [], 0, packed)
    made = packed.stat().st_mtime_ns
    assert len(stored(data, [], 0, packed).size) == len(stored(None, [], 0, packed).size) == 2
    assert packed.stat().st_mtime_ns == made

    make_set(data, 3)
    os.utime(data / "train/venue/2.png", ns=(made + 10**9, made + 10**9))
    assert len(stored(data, [], 0, packed).size) == 3


def test_each_rendered_person_gives_three_frames_and_is_on_one_side_of_the_split(tmp_path):
    make_set(tmp_path / "data", 1)
    store = stored(tmp_path / "data", [], 60, tmp_path / "pack.npz")
    assert (store.origin == Origin.RENDER).sum() == 180 and (store.earlier != torch.arange(181)).sum() == 120
    learning, held_out = (set(store.people[one.scenes.items]) - {"venue"} for one in library.split(store, []))
    assert held_out and len(learning | held_out) == len(learning) + len(held_out) == 60


def test_a_file_that_is_no_pack_is_left_alone(tmp_path):
    notes = tmp_path / "notes"
    notes.write_text("notes")
    os.utime(notes, (0, 0))
    make_set(tmp_path / "data", 1)
    with pytest.raises(InputError, match="left alone"):
        preparing.packs(tmp_path / "data", [], 0, notes)
    assert notes.read_text() == "notes"
