"""Trains on the shards that it is given, on a GPU if there is one."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from . import loss
from .muon import Muon
from .network import Network
from .shards import Shard

_MATRIX_RATE, _OTHER_RATE = 0.008, 0.003
_WARM_UP = 150
# The rate falls to nothing over this last share of the updates.
_ANNEALING = 0.75


class Trainer:
    def __init__(self, seed: int, batch: int, room: int) -> None:
        """Each update learns from `batch` strips, of at most `room` that are added."""
        self._seed, self._batch, self._room = seed, batch, room
        self._device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        torch.manual_seed(seed)
        torch.set_flush_denormal(True)
        self.network = Network().to(self._device, memory_format=torch.channels_last)
        self._forward = loss.forward
        if self._device.type == "cuda":
            torch.set_float32_matmul_precision("high")
            self._forward = torch.compile(loss.forward, dynamic=False)
        weights = list(self.network.parameters())
        matrices = [it for it in weights if it.ndim == 4 and it.shape[1] > 1]
        others = [it for it in weights if it.ndim != 4 or it.shape[1] == 1]
        self._optimisers = (
            Muon(matrices, _MATRIX_RATE, weight_decay=0.02),
            torch.optim.AdamW(others, _OTHER_RATE, (0.9, 0.98), weight_decay=0.01),
        )
        self._strips: dict[str, Tensor] = {}
        self._lengths = np.empty(0, np.intp)
        self.updates = 0

    def add(self, shard: Shard) -> None:
        start = len(self._lengths)
        for name, values in shard.items():
            rows = torch.from_numpy(values)
            if not start:
                self._strips[name] = rows.new_empty((self._room, *rows.shape[1:]), device=self._device)
            self._strips[name][start : start + len(rows)] = rows
        self._lengths = np.concatenate((self._lengths, np.count_nonzero(shard["labels"], axis=1)))

    def update(self, progress: float) -> Tensor:
        """Learn from one batch, `progress` of the way through training. Gives the loss for a step."""
        dice = np.random.default_rng((self._seed, self.updates))
        torch.manual_seed(int(dice.integers(1 << 62)))
        chosen = dice.integers(len(self._lengths), size=self._batch)
        rows = torch.from_numpy(chosen).to(self._device, non_blocking=True)
        batch = {name: values[rows] for name, values in self._strips.items()}
        self.network.zero_grad()
        logs, others = self._forward(self.network, batch)
        total = loss.label_loss(logs, batch["labels"], self._lengths[chosen].tolist()) + others
        mean = total / batch["labels"].numel()
        torch.autograd.backward(mean)
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
        self.updates += 1
        share = min(1, self.updates / _WARM_UP, (1 - progress) / _ANNEALING)
        for optimiser, rate in zip(self._optimisers, (_MATRIX_RATE, _OTHER_RATE), strict=True):
            for group in optimiser.param_groups:
                group["lr"] = rate * share
            optimiser.step()
        return mean.detach()

    def save(self, checkpoint: Path) -> None:
        state = {
            "network": self.network.state_dict(),
            "optimisers": [optimiser.state_dict() for optimiser in self._optimisers],
            "updates": self.updates,
        }
        torch.save(state, partial := checkpoint.with_suffix(".part"))
        partial.replace(checkpoint)

    def restore(self, checkpoint: Path) -> None:
        state = torch.load(checkpoint, self._device)
        self.network.load_state_dict(state["network"])
        for optimiser, own in zip(self._optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(own)
        self.updates = state["updates"]
