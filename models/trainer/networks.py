"""The finder and the reader. Every tensor is clipped, so that they can run in fixed point."""

from torch import Tensor, nn
from torch.nn import functional

ACTIVATION_LIMIT, BLOCK_LIMIT = 6.0, 16.0
# Five class scores; the box's x, y and log size; how open each of four fingers is.
READER_OUTPUTS = 12
# The score; then x and y offsets and log size.
FINDER_OUTPUTS = 4


class Layer(nn.Module):
    """A convolution and its batch norm; `mixed` false makes it depthwise."""

    def __init__(self, inputs: int, outputs: int, kernel: int, stride: int = 1, mixed: bool = True) -> None:
        super().__init__()
        padding = kernel // 2 if kernel % 2 else 0
        self.conv = nn.Conv2d(
            inputs, outputs, kernel, stride, padding, groups=1 if mixed else inputs, bias=False
        )
        self.norm = nn.BatchNorm2d(outputs)

    def linear(self, x: Tensor) -> Tensor:
        normed: Tensor = self.norm(self.conv(x))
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
    """A body and a 1x1 head, of which only the first `outputs` channels are exported."""

    def __init__(self, role: str, body: list[nn.Module], head: nn.Conv2d, outputs: int) -> None:
        super().__init__()
        self.role, self.body, self.head, self.outputs = role, nn.Sequential(*body), head, outputs

    def forward(self, x: Tensor) -> Tensor:
        answer: Tensor = self.head(self.body(x))
        return answer


def reader() -> Network:
    """64x64 in. In training it also places the 21 landmarks, which teaches it where fingers are."""
    body: list[nn.Module] = [Layer(1, 16, 3, 2), Layer(16, 32, 3, 2), Block(32, 64, 32, 3, 1)]
    body += [Block(32, 96, 48, 3, 2), *(Block(48, 144, 48, 3, 1) for _ in range(2))]
    body += [Block(48, 192, 80, 3, 2), *(Block(80, 240, 80, 3, 1) for _ in range(3))]
    body += [Layer(80, 256, 1), Layer(256, 256, 4, mixed=False), Layer(256, 128, 1)]
    return Network("reader", body, nn.Conv2d(128, READER_OUTPUTS + 42, 1), READER_OUTPUTS)


def finder() -> Network:
    """Grey and its change since an earlier frame in, at any size; a cell for each 8x8 pixels out."""
    body: list[nn.Module] = [Layer(2, 16, 3, 2), Layer(16, 32, 3, 2), Block(32, 64, 48, 3, 2)]
    body += [*(Block(48, 96, 48, 5, 1) for _ in range(4)), Layer(48, 48, 1)]
    return Network("finder", body, nn.Conv2d(48, FINDER_OUTPUTS, 1), FINDER_OUTPUTS)
