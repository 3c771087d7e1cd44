"""The reader's tutor: DINOv2, tuned to read crops. It is too slow to play, but has seen far more pictures."""

import torch
from torch import Tensor, nn

from .errors import InputError
from .networks import LANDMARKS, PICTURE, READING, Network

PRETRAINED = "facebook/dinov2-small"
# Eight patches each way.
_SIDE = 112
# Its red, green and blue from a crop's channels, at about the scale that it was trained on.
_COLOURS = ((1.0, 0.0, 0.0, 0.7), (1.0, 0.0, -0.17, -0.36), (1.0, 0.0, 0.89, 0.0))


class _Body(nn.Module):
    def __init__(self, pretrained: str) -> None:
        from transformers import Dinov2Model

        super().__init__()
        try:
            self.dino = Dinov2Model.from_pretrained(pretrained, dtype=torch.float32)
        except OSError as error:
            raise InputError(f"cannot load {pretrained}; name a copy's folder with --pretrained") from error
        patches = self.dino.embeddings.patch_embeddings
        weight = torch.einsum("orhw,rc->ochw", patches.projection.weight, torch.tensor(_COLOURS))
        patches.projection.weight = nn.Parameter(weight.detach())
        patches.num_channels = len(PICTURE)

    def forward(self, crops: Tensor) -> Tensor:
        enlarged = nn.functional.interpolate(crops, _SIDE, mode="bilinear")
        tokens: Tensor = self.dino(enlarged).last_hidden_state
        return torch.cat([tokens[:, 0], tokens[:, 1:].mean(1)], 1)[..., None, None]


class Tutor(Network):
    def __init__(self, pretrained: str) -> None:
        body = _Body(pretrained)
        head = nn.Conv2d(2 * body.dino.config.hidden_size, len(READING) + LANDMARKS, 1)
        nn.init.zeros_(head.weight)
        super().__init__("tutor", [body], head, READING)

    def forward(self, x: Tensor) -> Tensor:
        with torch.autocast("cuda", torch.bfloat16, enabled=x.is_cuda):
            x = self.body(x)
        answer: Tensor = self.head(x.float())
        return answer

    def mixers(self) -> list[nn.Parameter]:
        return []
