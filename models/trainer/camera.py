"""What other skin, light, lenses, sensors and codecs would make of a shot."""

import math

import cv2
import numpy as np

from .chance import Chance
from .geometry import pixel_grid
from .landmarks import Points
from .shot import Levels, Shot, halved

# The direction of every skin's colour, in Cb and Cr.
SKIN = np.array([-0.6, 0.8], np.float32)
# A monochrome camera must play as well as ever.
_GREY_SHARE = 0.22
_GRAIN = np.random.default_rng(0).standard_normal((512, 512), np.float32)


def _grain(chance: Chance, rows: int, columns: int) -> Levels:
    top, left = chance.randrange(len(_GRAIN) - rows), chance.randrange(len(_GRAIN) - columns)
    return _GRAIN[top : top + rows, left : left + columns]


def _enlarged(picture: Levels, side: int) -> Levels:
    return np.asarray(cv2.resize(picture, (side, side)))


def _softened(picture: Levels, spread: float) -> Levels:
    return np.asarray(cv2.GaussianBlur(picture, (0, 0), spread))


def mottle(chance: Chance, side: int, spots: int) -> Levels:
    """Smooth noise with a spread of about 1, and so many spots each way."""
    return _enlarged(_grain(chance, spots, spots), side)


def _light(shot: Shot, gain: Levels) -> None:
    shot.now, shot.before, shot.chroma = (
        shot.now * gain,
        shot.before * gain,
        shot.chroma * halved(gain)[..., None],
    )


def darken_skin(shot: Shot, chance: Chance) -> None:
    """Most people in the public sets are light, and few stand against a window."""
    skin = ((shot.chroma @ SKIN) * 255 / (halved(shot.now) + 40) - 4).clip(0, 16) / 16
    _light(shot, 1 - chance.uniform(0.2, 0.8) * _enlarged(skin, len(shot.now)))


def crop_frame(shot: Shot, chance: Chance, kept: Points) -> None:
    """Lets an edge of the frame cross the view, beyond the point that is to be `kept`."""
    axis, sign = chance.randrange(2), chance.choice([-1, 1])
    reach = max(chance.uniform(0.05, 0.5), sign * kept[axis] + 0.05)
    shot.inside = shot.inside & (sign * pixel_grid(len(shot.now))[axis] < reach)


def _shade(shot: Shot, chance: Chance) -> None:
    """Uneven light, and now and then the edge of a shadow."""
    side = len(shot.now)
    gain = 1 + 0.25 * chance.random() * mottle(chance, side, chance.randrange(2, 5)).clip(-2, 2)
    if chance.sometimes(0.3):
        beyond = np.tensordot(chance.heading(), pixel_grid(side), 1) + chance.uniform(-0.4, 0.4)
        gain *= 1 - chance.uniform(0, 0.5) * (beyond * chance.scale(3, 25)).clip(0, 1)
    _light(shot, gain)


def _flicker(shot: Shot, chance: Chance) -> None:
    """The bands of a lamp under a rolling shutter, and exposure that hunts. Both change the whole picture."""
    if chance.sometimes(0.08):
        rows, depth = pixel_grid(len(shot.now))[1, :, :1] * chance.scale(2, 35), chance.uniform(0.03, 0.3)
        shot.now, shot.before = (
            luma * (1 + depth * np.sin(rows + chance.uniform(0, 7))) for luma in (shot.now, shot.before)
        )
    if chance.sometimes(0.1):
        shot.before = shot.before * chance.factor(0.12)


def _tone(shot: Shot, chance: Chance) -> None:
    mean, gamma, gain = float(shot.now.mean()) + 4, chance.scale(0.65, 1.55), chance.scale(0.85, 1.3) / 255
    peak = 255 * (chance.scale(0.16, 1) if mean > 80 and chance.sometimes(0.2) else 1)
    haze = chance.uniform(0, 50) if chance.sometimes(0.2) else 0
    shot.now, shot.before = (
        haze + peak * (luma * gain).clip(1e-3, 1) ** gamma for luma in (shot.now, shot.before)
    )
    shot.chroma = shot.chroma * ((float(shot.now.mean()) - haze + 4) / mean)


def _tint(shot: Shot, chance: Chance) -> None:
    """White balance that is off, and now and then a glove or a coloured lamp."""
    is_odd = chance.sometimes(0.08)
    angle, saturation = (
        chance.uniform(0, math.tau) if is_odd else chance.gauss(0, 0.17),
        chance.scale(0.4, 1.6),
    )
    cos, sin = saturation * math.cos(angle), saturation * math.sin(angle)
    cast = chance.offset(0.12 if is_odd else 0.02) + SKIN * chance.gauss(0, 0.05)
    shot.chroma = (
        shot.chroma @ np.array([[cos, sin], [-sin, cos]], np.float32) + halved(shot.now)[..., None] * cast
    )
    side = len(shot.chroma)
    noise = _grain(chance, side, 2 * side).reshape(side, side, 2) * (6 * chance.random() ** 2)
    shot.chroma = _softened(shot.chroma + noise, chance.scale(0.4, 1.6))


def _stylise(shot: Shot, chance: Chance) -> None:
    """Flat tones with dark outlines, which is where heavy denoising, sharpening and video filters lead."""
    step, phase = max(5.0, float(shot.now.std())) * chance.uniform(0.4, 1.4), chance.random()
    inking, darkness = chance.uniform(8, 30) / step, chance.uniform(0.3, 1)

    def flat(luma: Levels) -> Levels:
        fine = _softened(luma, 0.7)
        ink = ((_softened(luma, 1.3) - fine) * inking - 0.6).clip(0, 1)
        return np.asarray((np.rint(fine / step + phase) - phase) * step * (1 - ink * darkness))

    shot.now, shot.before = flat(shot.now), flat(shot.before)


def expose(shot: Shot, chance: Chance, blurriest: float) -> None:
    """`blurriest` is the most defocus, in pixels."""
    side, is_lone = len(shot.now), shot.before is shot.now
    if chance.sometimes(0.4):
        _shade(shot, chance)
    _flicker(shot, chance)
    _tone(shot, chance)
    if chance.sometimes(_GREY_SHARE):
        shot.chroma = np.zeros_like(shot.chroma)
    else:
        _tint(shot, chance)
    grain = min(10 * chance.random() ** 4, 0.2 * float(shot.now.std()))
    shot.now, shot.before = (luma + grain * _grain(chance, side, side) for luma in (shot.now, shot.before))
    if chance.sometimes(0.4):
        # A negative amount sharpens, as phones do.
        spread, amount = (
            0.5 + blurriest * chance.random() ** 3,
            -chance.random() if chance.sometimes(0.45) else 1,
        )
        shot.now, shot.before = (
            luma + amount * (_softened(luma, spread) - luma) for luma in (shot.now, shot.before)
        )
    if chance.sometimes(0.03):
        _stylise(shot, chance)
    if is_lone and chance.sometimes(0.6):
        shot.before = shot.now
    elif chance.sometimes(0.2):
        # A codec leaves alone what has hardly changed.
        shot.before = np.where(np.abs(shot.now - shot.before) < chance.uniform(1, 5), shot.now, shot.before)
