"""The finder, the reader and the forecaster. Every tensor is clipped, so that they can run in fixed point."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn
from torch.nn import functional

ACTIVATION_LIMIT = 6.0
BLOCK_LIMIT = 16.0
# Every input and output by name; crates/core/src/models/ports.rs says what they mean.
PICTURE = ("luma", "change", "cb", "cr")
READING = (
    *("rock", "paper", "scissors", "other", "none", "x", "y", "size", "index", "middle", "ring", "little"),
    *("crop_x", "crop_y", "crop_size"),
)
BOX = slice(5, 8)
FINGERS = slice(8, 12)
CROP = slice(12, 15)
# In training it also places 21 landmarks, to learn about fingers.
LANDMARKS = 42
PROPOSAL = ("score", "x", "y", "size")
FEATURES = (
    *(
        "elapsed",
        "unseen",
        "stir",
        "others",
        "strokes_hint",
        "lead_in",
        "seen",
        "new",
        "heading_x",
        "heading_y",
    ),
    *("speed", "side_x", "side_y", "strayed", "outwards", "growth", "swelling", "size", "margin"),
    *("rock", "paper", "scissors", "other", "none", "faint_paper", "faint_scissors"),
    *("index", "middle", "ring", "little", "score", "movement"),
    *("near_x", "near_y", "near_open", "near_pace"),
)
FORECAST = ("rock", "paper", "scissors", "nothing", "wind_up", "strokes", "landing", "next_stroke")
# How many numbers the forecaster carries from one step to the next.
MEMORY = 64
READER_SIDE = 64
# The finder answers for each cell of so many pixels, with sizes over the usual one.
CELL = 8
USUAL_SIZE = 32
# The quickest type that this CPU has instructions for.
CPU_TYPE = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32


def _convolve(x: Tensor, conv: nn.Conv2d) -> Tensor:
    """A convolution in the type of `x`, in whichever form a CPU learns from fastest."""
    if conv.kernel_size == (1, 1):
        return functional.linear(x.movedim(1, 3), conv.weight.flatten(1).to(x)).movedim(3, 1)
    if conv.groups > 1 and conv.kernel_size == x.shape[2:] and conv.padding == (0, 0):
        return (x * conv.weight[:, 0].to(x)).sum((2, 3), keepdim=True)
    # Depthwise gradients in bfloat16 have a fast kernel only for 3x3 without a stride.
    source = x.float() if conv.groups > 1 and (conv.stride, conv.kernel_size) != ((1, 1), (3, 3)) else x
    weight = conv.weight.to(source)
    return functional.conv2d(source, weight, None, conv.stride, conv.padding, groups=conv.groups).to(x)


class Layer(nn.Module):
    """A convolution and its batch norm; `mixed` false makes it depthwise."""

    def __init__(self, inputs: int, outputs: int, kernel: int, stride: int = 1, mixed: bool = True) -> None:
        super().__init__()
        padding = kernel // 2 if kernel % 2 else 0
        self.conv = nn.Conv2d(
            inputs, outputs, kernel, stride, padding, groups=1 if mixed else inputs, bias=False
        )
        self.norm = nn.BatchNorm2d(outputs)

    def folded(self) -> tuple[Tensor, Tensor]:
        """The weights and biases of one convolution that includes the batch norm as it stands."""
        norm = self.norm
        assert norm.running_var is not None and norm.running_mean is not None
        gain = norm.weight / torch.sqrt(norm.running_var + norm.eps)
        return self.conv.weight * gain[:, None, None, None], norm.bias - norm.running_mean * gain

    def linear(self, x: Tensor) -> Tensor:
        plain = self.conv(x) if x.is_cuda else _convolve(x, self.conv)
        normed: Tensor = self.norm(plain)
        return normed

    def forward(self, x: Tensor) -> Tensor:
        return functional.hardtanh(self.linear(x), 0, ACTIVATION_LIMIT)


class Block(nn.Module):
    """An inverted residual: widen, filter each channel, narrow."""

    def __init__(self, inputs: int, middle: int, outputs: int, kernel: int, stride: int) -> None:
        super().__init__()
        self.widen = Layer(inputs, middle, 1)
        self.filter = Layer(middle, middle, kernel, stride, mixed=False)
        self.narrow = Layer(middle, outputs, 1)
        self.residual = inputs == outputs and stride == 1
        if self.residual:
            nn.init.constant_(self.narrow.norm.weight, 0.3)

    def forward(self, x: Tensor) -> Tensor:
        y = self.narrow.linear(self.filter(self.widen(x)))
        return functional.hardtanh(y + x if self.residual else y, -BLOCK_LIMIT, BLOCK_LIMIT)


class Network(nn.Module):
    """A body and a 1x1 head, of which only the first channels are exported, as `outputs`."""

    def __init__(self, role: str, body: list[nn.Module], head: nn.Conv2d, outputs: tuple[str, ...]) -> None:
        super().__init__()
        self.role = role
        self.body = nn.Sequential(*body)
        self.head = head
        self.outputs = outputs
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, x: Tensor) -> Tensor:
        x = x.contiguous(memory_format=torch.channels_last)
        with torch.autocast("cuda", torch.bfloat16, enabled=x.is_cuda):
            x = self.body(x if x.is_cuda else x.to(CPU_TYPE))
        answer: Tensor = self.head(x.float())
        return answer

    def answer(self, inputs: Tensor) -> Tensor:
        """Runs on any number of inputs without learning."""
        with torch.no_grad():
            return torch.cat([self(part) for part in inputs.split(2048 if inputs.is_cuda else 32)])

    def in_colour_and_grey(self, inputs: Tensor) -> Iterator[tuple[str, Tensor]]:
        yield "", self.answer(inputs)
        yield "_grey", self.answer(inputs * inputs.new_tensor([1, 1, 0, 0])[:, None, None])

    def mixers(self) -> list[nn.Parameter]:
        return [
            value for value in self.body.parameters() if value.dim() == 4 and value.shape[1] > len(PICTURE)
        ]

    def start_from(self, weights: dict[str, Tensor]) -> list[int]:
        """Loads the weights of any release. For each input that they lack, they give up one of their least
        used filters, which are returned: one that merely added a new input to what it sees learns little."""
        weights = {name: value.clone() for name, value in weights.items()}
        first = weights["body.0.conv.weight"]
        second = weights["body.1.conv.weight"]
        known = first.shape[1]
        first = weights["body.0.conv.weight"] = functional.pad(first, (0, 0, 0, 0, 0, len(PICTURE) - known))
        use = second.square().sum((0, 2, 3)).sqrt() * weights["body.0.norm.weight"].abs()
        spare: list[int] = use.argsort()[: len(PICTURE) - known].tolist()
        first[spare] = 0
        second[:, spare] = 0
        first[spare, range(known, len(PICTURE))] = 0.1
        for name, value in {"weight": 1, "bias": 1.5, "running_mean": 0, "running_var": 0.5}.items():
            weights[f"body.0.norm.{name}"][spare] = value
        if len(weights["head.bias"]) < self.head.out_channels:
            # The crop starts as the box.
            for name, head in [(name, weights[name]) for name in ("head.weight", "head.bias")]:
                weights[name] = torch.cat([head[: CROP.start], head[BOX], head[CROP.start :]])
        self.load_state_dict(weights)
        return spare


def reader() -> Network:
    """A crop in; a reading out."""
    body: list[nn.Module] = [Layer(len(PICTURE), 16, 3, 2), Layer(16, 32, 3, 2), Block(32, 64, 32, 3, 1)]
    body += [Block(32, 96, 48, 3, 2), *(Block(48, 144, 48, 3, 1) for _ in range(2))]
    body += [Block(48, 192, 80, 3, 2), *(Block(80, 240, 80, 3, 1) for _ in range(3))]
    body += [Layer(80, 256, 1), Layer(256, 256, 4, mixed=False), Layer(256, 128, 1)]
    return Network("reader", body, nn.Conv2d(128, len(READING) + LANDMARKS, 1), READING)


def finder() -> Network:
    """A picture of any size in; a cell for each 8x8 pixels out."""
    body: list[nn.Module] = [Layer(len(PICTURE), 16, 3, 2), Layer(16, 32, 3, 2), Block(32, 64, 48, 3, 2)]
    body += [*(Block(48, 96, 48, 5, 1) for _ in range(4)), Layer(48, 48, 1)]
    return Network("finder", body, nn.Conv2d(48, len(PROPOSAL), 1), PROPOSAL)


class Forecaster(nn.Module):
    """A recurrent cell: features and memory in; a forecast, and gated changes to the memory, out."""

    role = "forecaster"

    def __init__(self, width: int = 144) -> None:
        super().__init__()
        self.layers = nn.ModuleList([nn.Linear(len(FEATURES) + MEMORY, width), nn.Linear(width, width)])
        self.head = nn.Linear(width, len(FORECAST) + 2 * MEMORY)
        with torch.no_grad():
            # It starts by expecting nothing, with memories that last from one step to a hundred.
            self.head.bias[3:5] = torch.tensor([3.0, -3.0])
            self.head.bias[len(FORECAST) :][:MEMORY] = torch.linspace(1.5, -4.0, MEMORY)

    def forward(self, features: Tensor, memory: Tensor, fresh: Tensor) -> tuple[Tensor, Tensor]:
        """Runs [steps, tracks, features] on from `memory`, wiping it where `fresh`. Returns the last too."""
        forecasts = []
        for step, kept in zip(features, (~fresh[..., None]).float(), strict=True):
            memory = memory * kept
            x = torch.cat([step, memory], 1)
            for layer in self.layers:
                x = functional.hardtanh(layer(x), 0, ACTIVATION_LIMIT)
            forecast, gate, target = self.head(x).split([len(FORECAST), MEMORY, MEMORY], 1)
            memory = memory.lerp(functional.hardtanh(target).float(), gate.sigmoid().float())
            forecasts.append(forecast)
        return torch.stack(forecasts).float(), memory

    def mixers(self) -> list[nn.Parameter]:
        return [value for value in self.parameters() if value.dim() == 2]

    def start_from(self, weights: dict[str, Tensor]) -> list[int]:
        """Loads any release's weights. Features that they lack start with no effect, and forecasts at 0."""
        features, memory = weights["layers.0.weight"].tensor_split([-MEMORY], 1)
        features = functional.pad(features, (0, len(FEATURES) - features.shape[1]))
        widened = {"layers.0.weight": torch.cat([features, memory], 1)}
        for name in ("head.weight", "head.bias"):
            forecast, changes = weights[name].tensor_split([-2 * MEMORY])
            lacking = forecast.new_zeros(len(FORECAST) - len(forecast), *forecast.shape[1:])
            widened[name] = torch.cat([forecast, lacking, changes])
        self.load_state_dict(weights | widened)
        return []
