"""Steers a network's updates away from the inputs that it usually meets, so that it forgets less.

An update changes a layer's outputs most along the directions in which its inputs vary most. Whitening it by
their covariance, as K-FAC does, spends it on the directions that only the new data uses.
"""

from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional

from .networks import Block, Layer, Network

# In units of the mean variance. It bounds the gain along directions that the inputs never take.
_DAMPING = 0.03


def whiteners(network: Network, inputs: Tensor) -> dict[str, Tensor]:
    """By the name of each dense convolution's weights: the inverse square root of its inputs' covariance."""
    covariances: dict[nn.Module, Tensor] = {}

    def gather(conv: nn.Conv2d, _: nn.Module, given: tuple[Tensor], made: Tensor | None = None) -> None:
        source = (given[0] if made is None else made).float()
        patches = functional.unfold(source, conv.kernel_size, stride=conv.stride).mT.flatten(0, 1)
        covariances[conv] = patches.T @ patches + covariances.get(conv, 0)

    hooks = [network.head.register_forward_pre_hook(partial(gather, network.head))]
    for part in network.modules():
        if isinstance(part, Block):
            hooks.append(part.filter.register_forward_hook(partial(gather, part.narrow.conv)))
        elif isinstance(part, Layer) and part.conv.groups == 1:
            hooks.append(part.register_forward_pre_hook(partial(gather, part.conv)))
    network.answer(inputs)
    for hook in hooks:
        hook.remove()

    def whitener(covariance: Tensor) -> Tensor:
        variances, axes = torch.linalg.eigh(covariance)
        gains = (variances.clamp(min=0) / variances.mean() + _DAMPING).rsqrt()
        return torch.mm(axes * gains, axes.T)

    convs = ((name, conv) for name, conv in network.named_modules() if conv in covariances)
    return {f"{name}.weight": whitener(covariances[conv]) for name, conv in convs}
