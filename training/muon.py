"""Muon, which steps along the orthogonalised momentum of each layer's weights.

PyTorch's own takes no convolutions, and works on one matrix at a time.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM = 0.95
# Keller Jordan's quintic, which drives every singular value towards one.
_QUINTIC = (3.4445, -4.7750, 2.0315)
_ITERATIONS = 5


class Muon(torch.optim.Optimizer):
    def __init__(self, weights: Iterable[Tensor], lr: float, weight_decay: float) -> None:
        alike = defaultdict(list)
        for weight in weights:
            alike[weight.shape].append(weight)
        super().__init__([{"params": it} for it in alike.values()], {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            weights = group["params"]
            gradients = torch.stack([weight.grad for weight in weights])
            if not (state := self.state[weights[0]]):
                state["momentum"] = torch.zeros_like(gradients)
            state["momentum"].lerp_(gradients, 1 - _MOMENTUM)
            matrices = gradients.lerp_(state["momentum"], _MOMENTUM).flatten(2)
            rate = group["lr"] * max(1, matrices.shape[1] / matrices.shape[2]) ** 0.5
            for weight, direction in zip(
                weights, _orthogonal(matrices).reshape(gradients.shape), strict=True
            ):
                weight.mul_(1 - group["lr"] * group["weight_decay"]).sub_(direction, alpha=rate)


def _orthogonal(matrices: Tensor) -> Tensor:
    if matrices.shape[1] > matrices.shape[2]:
        return _orthogonal(matrices.mT).mT
    a, b, c = _QUINTIC
    x: Tensor = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for _ in range(_ITERATIONS):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x
