import itertools

import cv2
import numpy as np
import pytest
from clips import decoded, play
from roshambot import Robot, Vision

VIEWS = {
    "cropped": lambda picture: picture[11:-20, 7:-10],
    "mirrored": lambda picture: picture[:, ::-1],
    "upside down": lambda picture: picture[::-1],
    "every other row": lambda picture: picture[::2],
    "halved": lambda picture: picture[::2, ::2],
    "turned": np.rot90,
    "by columns": np.asfortranarray,
    "last axis reversed": lambda picture: np.ascontiguousarray(picture[..., ::-1])[..., ::-1],
    "within BGRA": lambda picture: np.dstack([picture, *[picture] * 3])[
        ..., : np.atleast_3d(picture).shape[2]
    ],
}


def last_stroke(is_grey):
    """The fixture has no colour, so a tint makes its channels differ."""
    frames = [((bgr * [0.7, 0.85, 1]).astype(np.uint8), t_ms) for bgr, t_ms in decoded("paper-30.mp4")[50:68]]
    return [(cv2.cvtColor(bgr, cv2.COLOR_BGR2GRAY) if is_grey else bgr, t_ms) for bgr, t_ms in frames]


@pytest.mark.parametrize("is_grey", [True, False], ids=["grey", "bgr"])
@pytest.mark.parametrize("name", VIEWS)
def test_a_view_gives_what_its_copy_gives(name, is_grey):
    views = [(VIEWS[name](picture), t_ms) for picture, t_ms in last_stroke(is_grey)]
    assert not views[0][0].flags.c_contiguous
    updates = play(Robot(), views)
    assert any(update.forecast for update in updates)
    assert updates == play(Robot(), [(view.copy(), t_ms) for view, t_ms in views])


def test_colour_is_taken_as_bgr():
    # With red and blue swapped, this picture has the same luma everywhere.
    grey = last_stroke(is_grey=True)[-1][0]
    bgr = np.dstack([128 - grey * (0.114 / 0.299), grey * 0 + 100, grey]).astype(np.uint8)
    assert Vision().look(bgr).shape == "paper"
    assert Vision().look(bgr[..., ::-1]).shape == "none"


def test_any_size_may_follow_any_other():
    robot = Robot()
    vision = Vision()
    random = np.random.default_rng(1)
    sizes = [*itertools.product([1, 2, 3, 49], repeat=2), (1, 8192), (8192, 1), (1080, 1920)]
    for number, (size, channels) in enumerate(itertools.product(sizes, [(), (1,), (3,)])):
        noise = random.integers(256, size=size + channels, dtype=np.uint8)
        flat = np.broadcast_to(np.uint8(90), noise.shape)
        assert robot.step(noise, number * 60).frame == 2 * number
        assert robot.step(flat, number * 60 + 30).round is None
        assert 0 <= vision.look(noise).confidence <= 1


@pytest.mark.parametrize(
    ("picture", "kind", "words"),
    [
        (None, TypeError, "NoneType.*camera"),
        ([[0]], TypeError, "list.*numpy.asarray"),
        (np.zeros((4, 4)), TypeError, "float64.*uint8"),
        (np.zeros((4, 4), np.int8), TypeError, "holds int8"),
        (np.zeros((), np.uint8), ValueError, "height x width"),
        (np.zeros(4, np.uint8), ValueError, r"\(4\).*height x width"),
        (np.zeros((4, 4, 4), np.uint8), ValueError, r"\(4, 4, 4\).*BGR"),
        (np.zeros((1, 4, 4, 3), np.uint8), ValueError, r"\(1, 4, 4, 3\)"),
        (np.zeros((0, 4, 3), np.uint8), ValueError, "from 1 to 8192"),
        (np.broadcast_to(np.uint8(0), (10**6, 10**6)), ValueError, "from 1 to 8192"),
    ],
)
def test_a_bad_picture_is_described(picture, kind, words):
    with pytest.raises(kind, match=words):
        Robot().step(picture, 0)
    with pytest.raises(kind, match=words):
        Vision().look(picture)
