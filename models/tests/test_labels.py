import json

import numpy as np
import pytest
from trainer import labels, landmarks, teacher
from trainer.errors import InputError

PHOTO = {"file": "venue/0.png", "marks": [{"label": "rock", "box": [0.2, 0.2, 0.8, 0.8]}], "landmarks": []}
CLIP = {
    "file": "a.mp4",
    "person": "Zoë",
    "frames": [[], [{"shapes": ["paper", "rock"], "box": [0, 0, 0.5, 0.5]}]],
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_labels_are_read_as_editors_save_them(encoding, tmp_path):
    typed = json.dumps(PHOTO).replace("rock", " Rock")
    text = f"# hall\r\n{typed}\r\n\r\n{json.dumps(CLIP, ensure_ascii=False)}"
    (tmp_path / "labels.jsonl").write_bytes(text.encode(encoding))
    photo, clip = labels.read(tmp_path / "labels.jsonl")
    (hand,) = photo.hands_in(0, 100, 100)
    assert (photo.person, hand.allowed, hand.jointed) == ("venue", (landmarks.ROCK,), False)
    (hand,) = clip.hands_in(1, 100, 100)
    assert (clip.person, clip.hands_in(0, 100, 100)) == ("Zoë", [])
    assert hand.allowed == (landmarks.ROCK, landmarks.PAPER)
    np.testing.assert_allclose(landmarks.box_of(hand.points)[:2], 25, atol=0.5)


@pytest.mark.parametrize(
    ("row", "good", "bad", "cause"),
    [
        (PHOTO, "rock", "lizard", "lizard"),
        (PHOTO, "0.2", "null", "4 finite numbers"),
        (PHOTO, "marks", "mark", "'marks' is missing"),
        (CLIP, "box", "square", "'box' is missing"),
    ],
)
def test_a_bad_row_is_named_with_its_line(row, good, bad, cause, tmp_path):
    (tmp_path / "labels.jsonl").write_text(json.dumps(row) + "\n" + json.dumps(row).replace(good, bad))
    with pytest.raises(InputError, match=f"line 2.*{cause}"):
        labels.read(tmp_path / "labels.jsonl")


def test_the_teacher_carries_a_hand_across_a_short_blur_and_no_further():
    def at(x):
        return [landmarks.outline(np.float32([[x, 0], [x + 100, 100]]))]

    carried = teacher.carried([at(0), [], [], at(60), [], [], [], [], at(60), [], at(900)])
    assert [len(hands) for hands in carried] == [0, 1, 1] + [0] * 8
    assert [round(landmarks.box_of(hands[0][0])[0]) for hands in carried[1:3]] == [70, 90]
