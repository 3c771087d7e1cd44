"""What other skin, light, lenses, sensors and codecs would make of a batch of shots."""

import math
from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

from .geometry import Views, pixel_grid
from .pack import Origin
from .rng import Rng, constant
from .shot import BEFORE, CHROMA, INSIDE, LIGHT, LUMAS, NOW, shifted, shots_of, softened
from .store import Store

# The direction of every skin's colour, in Cb and Cr.
SKIN = (-0.6, 0.8)
# A monochrome camera must play as well as ever.
_GREY_FRACTION = 0.2
# It works in place.
Change = Callable[[Tensor, Rng], None]


def _each(shots: Tensor) -> tuple[int, ...]:
    """The shape of one number for each."""
    return len(shots), 1, 1, 1


def _skin(shots: Tensor) -> Tensor:
    return constant(SKIN, shots.device)[:, None, None]


def sometimes(change: Change, fraction: float, shots: Tensor, rng: Rng) -> None:
    which = rng.some(fraction, len(shots))
    change(chosen := shots[which], rng)
    shots[which] = chosen


def mottle(rng: Rng, count: int, side: int, spots: int) -> Tensor:
    """Smooth noise with a spread of about 1, and so many spots each way."""
    noise: Tensor = functional.interpolate(rng.normal(count, 1, spots, spots), side, mode="bilinear")
    return noise


def film(store: Store, views: Views, side: int, rng: Rng) -> Tensor:
    """Shots with one of the frames before them, if there are any, as a slower or a shaking camera gives."""
    count = len(views)
    earlier = store.earlier[views.frames]
    shots = shots_of(store, views, side, store.earlier[earlier].where(rng.sometimes(0.15, count), earlier))
    # Most people in the public sets are light, and few stand against a window.
    which = rng.some(0.25, count)
    chosen = shots[which]
    is_real = store.origin[views.frames[which]] != Origin.RENDER
    skin = ((chosen[:, CHROMA] * _skin(shots)).sum(1, keepdim=True) * 255 / (chosen[:, NOW] + 40) - 4) / 16
    depth = rng.uniform(0.2, 0.85, len(which)) * is_real
    shots[which, LIGHT] *= 1 - depth.view(_each(chosen)) * softened(skin.clamp(0, 1), torch.ones_like(depth))
    sometimes(_shake, 0.1, shots, rng)
    return shots


def _shake(shots: Tensor, rng: Rng) -> None:
    pixels = 3 * rng.normal(len(shots), 2) * rng.fraction(len(shots), 1)
    shots[:, BEFORE] = shifted(shots[:, BEFORE], pixels / shots.shape[-1])


def crop_frame(shots: Tensor, kept: Tensor, fraction: float, rng: Rng) -> None:
    """Lets an edge of the frame cross a fraction of the views, beyond the points that are to be `kept`."""
    which = rng.some(fraction, len(shots))
    outwards = rng.heading(len(which))
    outwards = outwards.sign() * (outwards.abs() == outwards.abs().amax(1, keepdim=True))
    reach = rng.uniform(0.05, 0.5, len(which)).maximum((outwards * kept[which, :2]).sum(1) + 0.05)
    shots[which, INSIDE] *= _along(shots, outwards) < reach[:, None, None, None]


def _along(shots: Tensor, directions: Tensor) -> Tensor:
    """How far each pixel lies in each of these directions."""
    return (pixel_grid(shots.shape[-1], shots.device) * directions[:, None, None, None]).sum(4)


def _shade(shots: Tensor, rng: Rng) -> None:
    """Uneven light, and now and then the edge of a shadow."""
    each = _each(shots)
    count = len(shots)
    gain = 1 + 0.25 * rng.fraction(*each) * mottle(rng, count, shots.shape[-1], 3).clamp(-2, 2)
    beyond = (_along(shots, rng.heading(count)) + rng.uniform(-0.4, 0.4, *each)) * rng.scale(3, 25, *each)
    shots[:, LIGHT] *= gain * (1 - rng.uniform(-1.2, 0.55, *each).clamp(min=0) * beyond.clamp(0, 1))


def _cross(shots: Tensor, rng: Rng) -> None:
    """A cable, a bar or a drawn line lies across the view."""
    each = _each(shots)
    side = shots.shape[-1]
    away = (_along(shots, rng.heading(len(shots))) + rng.uniform(-0.4, 0.4, *each)).abs()
    colour = torch.cat(
        [rng.uniform(0, 255, *each).expand(-1, 2, 1, 1), 25 * rng.normal(len(shots), 2, 1, 1)], 1
    )
    shots[:, LIGHT] = shots[:, LIGHT].lerp(colour, (rng.scale(0.6, 2.2, *each) - away * side).clamp(0, 1))


def _band(shots: Tensor, rng: Rng) -> None:
    """A lamp under a rolling shutter."""
    each = _each(shots)
    rows = pixel_grid(shots.shape[-1], shots.device)[:, :1, 1] * rng.scale(2, 35, *each)
    shots[:, LUMAS] *= (
        1 + rng.uniform(0.03, 0.3, *each) * (rows + rng.uniform(0, 7, len(shots), 2, 1, 1)).sin()
    )


def _hunt(shots: Tensor, rng: Rng) -> None:
    shots[:, BEFORE] *= rng.factor(0.12, *_each(shots))


def _tone(shots: Tensor, rng: Rng) -> None:
    each = _each(shots)
    mean = shots[:, NOW].mean((2, 3), keepdim=True) + 4
    peak = 255 * rng.scale(0.16, 1, *each).where((mean > 80) & rng.sometimes(0.2, *each), 1)
    gain = rng.scale(0.85, 1.4, *each) / 255
    haze = rng.uniform(-240, 60, *each).clamp(min=0)
    lumas = peak * (shots[:, LUMAS] * gain).clamp(1e-3, 1) ** rng.scale(0.6, 1.7, *each)
    shots[:, CHROMA] *= (lumas[:, NOW].mean((2, 3), keepdim=True) + 4) / mean
    shots[:, LUMAS] = lumas + haze


def _tint(shots: Tensor, rng: Rng) -> None:
    """White balance that is off, now and then a glove or a coloured lamp, or no colour at all."""
    each = _each(shots)
    count = len(shots)
    is_odd = rng.sometimes(0.08, *each)
    angle = rng.uniform(0, math.tau, *each).where(is_odd, 0.17 * rng.normal(*each))
    cb, cr = (shots[:, CHROMA] * rng.scale(0.35, 1.6, *each)).split(1, 1)
    turned = torch.cat([cb * angle.cos() - cr * angle.sin(), cb * angle.sin() + cr * angle.cos()], 1)
    cast = (0.02 + 0.1 * is_odd) * rng.normal(count, 2, 1, 1) + 0.05 * _skin(shots) * rng.normal(*each)
    noise = 8 * rng.fraction(*each).square() * rng.normal(*turned.shape)
    chroma = softened(turned + shots[:, NOW] * cast + noise, rng.scale(0.4, 2.8, count))
    shots[:, CHROMA] = chroma * ~rng.sometimes(_GREY_FRACTION, *each)


def _stylise(shots: Tensor, rng: Rng) -> None:
    """Flat tones with dark outlines, which is where heavy denoising, sharpening and video filters lead."""
    each = _each(shots)
    phase = rng.fraction(*_each(shots))
    step = shots[:, NOW].std((2, 3), keepdim=True).clamp(min=5) * rng.uniform(0.4, 1.4, *each)
    fine, coarse = (softened(shots[:, LUMAS], torch.full_like(step, spread)) for spread in (0.7, 1.3))
    ink = ((coarse - fine) * rng.uniform(8, 30, *each) / step - 0.6).clamp(0, 1)
    shots[:, LUMAS] = ((fine / step + phase).round() - phase) * step * (1 - ink * rng.uniform(0.3, 1, *each))


def expose(shots: Tensor, rng: Rng, blurriest: float, keeps_look: bool = False) -> None:
    """`blurriest` is the most defocus, in pixels. With `keeps_look`, colours and lens stay the same."""

    def focus(shots: Tensor, rng: Rng) -> None:
        # A negative amount sharpens, as phones do.
        amount = (-rng.fraction(*_each(shots))).where(rng.sometimes(0.4, *_each(shots)), 1)
        soft = softened(shots[:, LUMAS], 0.5 + blurriest * rng.fraction(len(shots)) ** 3)
        shots[:, LUMAS] = shots[:, LUMAS].lerp(soft, amount)

    each = _each(shots)
    if keeps_look:
        sometimes(_shade, 0.45, shots, rng)
        shots[:, LIGHT] *= rng.factor(0.15, *each)
        shots[:, LUMAS] += 3 * rng.fraction(*each).square() * rng.normal(*shots[:, LUMAS].shape)
        return
    is_lone = (shots[:, NOW] == shots[:, BEFORE]).all((2, 3), keepdim=True)
    for change, fraction in [(_cross, 0.05), (_shade, 0.45), (_band, 0.08), (_hunt, 0.1)]:
        sometimes(change, fraction, shots, rng)
    _tone(shots, rng)
    _tint(shots, rng)
    grain = (10 * rng.fraction(*each) ** 4).minimum(0.2 * shots[:, NOW].std((2, 3), keepdim=True))
    shots[:, LUMAS] += grain * rng.normal(*shots[:, LUMAS].shape)
    sometimes(focus, 0.5, shots, rng)
    sometimes(_stylise, 0.04, shots, rng)
    # A codec leaves alone what has hardly changed.
    ignored = rng.uniform(1, 5, *each) * rng.sometimes(0.2, *each)
    is_still = (is_lone & rng.sometimes(0.6, *each)) | ((shots[:, NOW] - shots[:, BEFORE]).abs() < ignored)
    shots[:, BEFORE] = shots[:, NOW].where(is_still, shots[:, BEFORE])
