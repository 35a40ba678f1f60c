"""Trains on the shards in a folder, and carries on from its checkpoint."""

import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from . import shards
from .lines import OPEN
from .muon import Muon
from .network import STYLES, Network
from .shards import Batch
from .typeset import STYLED

_BATCHES_PER_UPDATE = 3
_MATRIX_RATE, _OTHER_RATE = 0.01, 0.003
_WARM_UP = 60
# The rate falls to nothing over this last share of the updates.
_ANNEALING = 0.75
# For these first updates each class is taught at the middle of its letter, where CTC then keeps it.
_GUIDED = 250
_STYLE_WEIGHT, _BY_STEP_WEIGHT = 0.05, 0.2
# The exported weights are an average over about this many updates.
_AVERAGED = 150


class Trainer:
    def __init__(self, lines: Path, checkpoint: Path, seed: int) -> None:
        self._lines, self._checkpoint, self._seed = lines, checkpoint, seed
        torch.manual_seed(seed)
        torch.set_flush_denormal(True)
        self._network, self._average = Network(), Network().requires_grad_(False)
        named = dict(self._network.named_parameters())
        matrices = [
            named.pop(name)
            for name in list(named)
            if named[name].ndim == 2 and not name.startswith(("letters", "styles"))
        ]
        self._optimisers = (
            Muon(matrices, _MATRIX_RATE, weight_decay=0.03),
            torch.optim.AdamW(named.values(), _OTHER_RATE, (0.9, 0.98), weight_decay=0.01, fused=True),
        )
        self.updates, self._uses = 0, Counter[str]()
        if checkpoint.exists():
            self._restore(torch.load(checkpoint))
        else:
            first = shards.read(min(lines.glob("*.npz")))[:40]
            sample = torch.cat([torch.tensor(batch.features).flatten(0, 1) for batch in first]).float()
            self._mean, self._gain = sample.mean(0), 1 / (sample.std(0) + 1)

    def run(self, updates: int) -> Iterator[float]:
        """Train until there have been `updates`. After each shard, save, and yield its loss for a step."""
        while self.updates < updates:
            chance = random.Random(f"{self._seed} {self.updates}")
            paths = sorted(self._lines.glob("*.npz"))  # more may have been drawn meanwhile
            path = chance.choices(paths, [20.0 ** -self._uses[path.name] for path in paths])[0]
            batches, losses = shards.read(path), []
            chance.shuffle(batches)
            for start in range(0, len(batches) - _BATCHES_PER_UPDATE + 1, _BATCHES_PER_UPDATE):
                if self.updates < updates:
                    losses.append(self._update(batches[start : start + _BATCHES_PER_UPDATE], updates))
            self._uses[path.name] += 1
            self._save()
            yield float(np.mean(losses))

    def _update(self, batches: list[Batch], updates: int) -> float:
        self._network.zero_grad()
        total, steps = 0.0, sum(batch.classes.size for batch in batches)
        for batch in batches:
            loss = self._loss(batch) / steps
            torch.autograd.backward(loss)
            total += loss.item()
        torch.nn.utils.clip_grad_norm_(self._network.parameters(), 1.0)
        self.updates += 1
        share = min(1, self.updates / _WARM_UP, (updates - self.updates + 1) / (_ANNEALING * updates))
        for optimiser, rate in zip(self._optimisers, (_MATRIX_RATE, _OTHER_RATE), strict=True):
            optimiser.param_groups[0]["lr"] = rate * share
            optimiser.step()
        for average, weight in zip(self._average.parameters(), self._network.parameters(), strict=True):
            average.lerp_(weight.detach(), max(1 / _AVERAGED, 9 / (self.updates + 8)))
        return total

    def _loss(self, batch: Batch) -> Tensor:
        logits, styles = self._network(torch.tensor(batch.features).float().sub_(self._mean).mul_(self._gain))
        logs = logits.log_softmax(2)
        classes, lengths = torch.tensor(batch.classes).long(), torch.tensor(batch.lengths).long()
        has_label = lengths >= 0
        labels, steps = torch.tensor(batch.labels).long(), torch.full_like(lengths, logs.shape[1])
        each = functional.ctc_loss(
            logs.transpose(0, 1), labels, steps, lengths.clamp(0), reduction="none", zero_infinity=True
        )
        loss = (each * has_label).sum()
        weights = torch.where(has_label, max(0.0, 1 - self.updates / _GUIDED), _BY_STEP_WEIGHT)[:, None] * (
            classes != OPEN
        )
        if weights.any():
            loss = loss - (logs.gather(2, classes.clamp(0)[..., None])[..., 0] * weights).sum()
        bits = torch.tensor(batch.styles)[..., None]
        wanted = (bits >> torch.arange(len(STYLES)) & 1).float()
        wrong = functional.binary_cross_entropy_with_logits(
            styles, wanted, (bits >= STYLED).float(), reduction="sum"
        )
        return loss + _STYLE_WEIGHT * wrong

    def _save(self) -> None:
        state = {
            "network": self._network.state_dict(),
            "average": self._average.state_dict(),
            "optimisers": [optimiser.state_dict() for optimiser in self._optimisers],
            "mean": self._mean,
            "gain": self._gain,
            "updates": self.updates,
            "uses": dict(self._uses),
        }
        torch.save(state, partial := self._checkpoint.with_suffix(".part"))
        partial.replace(self._checkpoint)

    def _restore(self, state: dict[str, Any]) -> None:
        self._network.load_state_dict(state["network"])
        self._average.load_state_dict(state["average"])
        for optimiser, own in zip(self._optimisers, state["optimisers"], strict=True):
            optimiser.load_state_dict(own)
        self._mean, self._gain = state["mean"], state["gain"]
        self.updates, self._uses = state["updates"], Counter(state["uses"])
