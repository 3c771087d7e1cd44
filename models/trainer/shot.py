"""Square views of frames and of those before them, and the input that a network takes from them.

A batch of shots is [shots, 5, side, side]: luma, the earlier luma, Cb, Cr, and 1 within the frame. Levels run
from 0 to 255, and chroma is 0 for grey.
"""

import torch
from torch import Tensor
from torch.nn import functional

from .geometry import Views, pixel_grid
from .store import Store

NOW, BEFORE, LUMAS, CHROMA, INSIDE, LIGHT = (
    slice(*ends) for ends in [(0, 1), (1, 2), (0, 2), (2, 4), (4, 5), (0, 4)]
)
# crates/core/src/vision/input.rs has the same values, and says why.
_CONTRAST_FLOOR = 4
_INPUT_LIMIT = 4.0
_MOTION_GAIN = 2.0
_COLOUR_GAIN = 8
_COLOUR_FLOOR = 32
_NEUTRAL = 128


@torch.compile(dynamic=True, disable=not torch.cuda.is_available())
def resample(
    planes: Tensor, starts: Tensor, size: Tensor, places: Tensor, step: Tensor, stride: int
) -> Tensor:
    """The means of squares of side `step`, or of 1, around `places`: [pictures, points, 2].

    The planes begin at `starts`, [pictures, channels], have their pixels `stride` apart, and are mirrored
    past their edges. Nine pixels stand for a square whose side is over 2.
    """
    size = size[:, None]
    width = step.clamp(min=1)[:, None, None]
    cell = (width / 2).ceil()
    low = (size - (places.remainder(2 * size) - size).abs() - width / 2) / cell
    first = low.floor()
    reach = width / cell
    taps = []
    for tap in range(3):
        weight = ((low + reach - first - tap).clamp(0, 1) - (low - first - tap).clamp(0, 1)) / reach
        at = ((first + tap) * cell + (cell - 1) / 2).long().clamp_(min=0).minimum(size - 1) * stride
        taps.append((at, weight))
    total = torch.zeros(*starts.shape, places.shape[1], device=planes.device)
    for down, down_weight in taps:
        rows = starts[..., None] + (down[..., 1] * size[..., 0])[:, None]
        for across, across_weight in taps:
            weight = (down_weight[..., 1] * across_weight[..., 0])[:, None]
            total.addcmul_(weight, planes.take(rows + across[:, None, :, 0]))
    return total


def shots_of(store: Store, views: Views, side: int, earlier: Tensor | None = None) -> Tensor:
    size = store.size[views.frames]
    start = store.start[views.frames]
    step = views.side() / side
    before = store.start[store.earlier[views.frames] if earlier is None else earlier]
    fine, coarse = (views.to_frame(pixel_grid(one, store.device).view(1, -1, 2)) for one in (side, side // 2))
    lumas = resample(store.planes, torch.stack([start, before], 1), size, fine, step, 1)
    chromas = (start + size.prod(1))[:, None] + torch.arange(2, device=store.device)
    chroma = resample(store.planes, chromas, size // 2, coarse / 2, step, 2).unflatten(2, (side // 2, -1))
    inside = ((fine >= 0) & (fine <= size[:, None])).all(2).view(-1, 1, side, side)
    return torch.cat([lumas.unflatten(2, (side, side)), _doubled(chroma - _NEUTRAL), inside], 1)


def _doubled(pictures: Tensor) -> Tensor:
    doubled: Tensor = functional.interpolate(pictures, scale_factor=2)
    return doubled


def warped(pictures: Tensor, travel: Tensor) -> Tensor:
    """Each pixel is taken from `travel` away: [pictures, side or 1, side or 1, 2], in sides of the view."""
    places = 2 * (pixel_grid(pictures.shape[-1], pictures.device) + travel)
    return functional.grid_sample(pictures, places, padding_mode="border", align_corners=False)


def shifted(pictures: Tensor, shifts: Tensor) -> Tensor:
    return warped(pictures, -shifts[:, None, None])


def smeared(pictures: Tensor, smears: Tensor) -> Tensor:
    """Blurred by steady movements of these lengths and directions."""
    pictures = shifted(pictures, smears * (-15 / 32))
    for divisor in (2, 4, 8, 16):
        pictures = pictures.lerp(shifted(pictures, smears / divisor), 0.5)
    return pictures


def softened(pictures: Tensor, spread: Tensor, reach: int = 3) -> Tensor:
    """Gaussian blur, with a spread in pixels for each picture."""
    offsets = torch.arange(-reach, reach + 1, device=pictures.device)
    kernels = (-0.5 * (offsets / spread.view(-1, 1)).square()).softmax(1)[:, None, None]
    pictures = functional.pad(pictures, [reach] * 4, "replicate").transpose(0, 1)
    for kernel in (kernels, kernels.mT):
        pictures = functional.conv2d(pictures, kernel, groups=len(kernels))
    return pictures.transpose(0, 1)


def displaced(shots: Tensor, squares: Tensor, travel: Tensor) -> Tensor:
    """An earlier luma, as if what lies in each square had since moved by `travel`."""
    offsets = (pixel_grid(shots.shape[-1], shots.device) - squares[:, None, None, :2]) / squares[
        :, None, None, 2:
    ]
    return warped(
        shots[:, NOW], (-offsets.square().sum(3, keepdim=True).square()).exp() * travel[:, None, None]
    )


def as_input(shots: Tensor) -> Tensor:
    """What the networks take: luma, its change, Cb and Cr."""
    (now, before) = shots[:, LUMAS].clamp(0, 255).round().split(1, 1)
    inside = shots[:, INSIDE]
    chroma = _doubled(functional.avg_pool2d(shots[:, CHROMA], 2).clamp(-128, 127).round())
    count = inside.sum((2, 3), keepdim=True).clamp(min=1)
    mean = (now * inside).sum((2, 3), keepdim=True) / count
    centred = (now - mean) * inside
    gain = inside / ((centred.square().sum((2, 3), keepdim=True) / count).sqrt() + _CONTRAST_FLOOR)
    tint = inside * (_COLOUR_GAIN / (mean + _COLOUR_FLOOR))
    channels = [centred * gain, (now - before) * gain * _MOTION_GAIN, chroma * tint]
    return torch.cat(channels, 1).clamp_(-_INPUT_LIMIT, _INPUT_LIMIT)
