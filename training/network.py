"""The reader's own layers. The middle ones run at half the rate, where context costs half as much."""

import unicodedata
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from .alphabet import ALPHABET
from .trunk import FEATURES

FINE, COARSE = 192, 256
STYLES = ("bold", "italic", "monospaced")


class Block(nn.Module):
    """Mixes neighbouring steps, and then channels. With `sees_line`, it also knows the whole line's average."""

    def __init__(self, width: int, reach: int, *, sees_line: bool = False) -> None:
        super().__init__()
        self.mix = nn.Conv2d(width, width, (1, 2 * reach + 1), padding=(0, reach), groups=width, bias=False)
        self.norm = nn.LayerNorm(width)
        self.grow, self.shrink = nn.Linear(width, 2 * width), nn.Linear(2 * width, width, bias=False)
        self.line = nn.Linear(width, width, bias=False) if sees_line else None

    def forward(self, x: Tensor) -> Tensor:
        mixed = x + self.mix(x[:, None].permute(0, 3, 1, 2)).permute(0, 2, 3, 1).squeeze(1)
        if self.line:
            mixed = mixed + self.line(x.mean(1, keepdim=True))
        out: Tensor = x + self.shrink(functional.relu(self.grow(self.norm(mixed))))
        return out


class Network(nn.Module):
    """From lines x steps x features, standardised, to the logits of each class and then of each style."""

    parts: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.enter, self.first = nn.Linear(FEATURES, FINE), Block(FINE, 3)
        self.down = nn.Linear(2 * FINE, COARSE, bias=False)
        self.middle = nn.Sequential(
            Block(COARSE, 3), Block(COARSE, 4, sees_line=True), Block(COARSE, 4, sees_line=True)
        )
        self.up = nn.Linear(COARSE, 2 * FINE, bias=False)
        self.last, self.norm = Block(FINE, 3), nn.LayerNorm(FINE)
        # A letter's weights are the sum of its own, its base's and its marks', which helps the rare ones.
        parts = [{letter, *unicodedata.normalize("NFD", letter)} for letter in ALPHABET]
        names = {name: index for index, name in enumerate(sorted(set().union(*parts)))}
        table = torch.zeros(len(parts), len(names))
        for row, own in enumerate(parts):
            table[row, [names[name] for name in own]] = 1
        self.register_buffer("parts", table.to_sparse(), persistent=False)
        self.letters = nn.Parameter(torch.randn(len(names), FINE) * 0.02)
        self.bias = nn.Parameter(torch.zeros(len(ALPHABET)))
        self.styles = nn.Linear(FINE, len(STYLES))
        self._class_weights: Tensor | None = None

    def freeze(self) -> None:
        """Add up each class's weights once and for all, for export."""
        self.requires_grad_(False)
        self._class_weights = nn.Parameter(self.parts @ self.letters, requires_grad=False)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        count, steps, _ = features.shape
        fine = self.first(self.enter(features))
        pairs = functional.pad(fine, (0, 0, 0, steps % 2)).reshape(count, -1, 2 * FINE)
        context = self.up(self.middle(self.down(pairs))).reshape(count, -1, FINE)
        x = self.norm(self.last(fine + context[:, :steps]))
        weights = (
            torch.sparse.mm(self.parts, self.letters) if self._class_weights is None else self._class_weights
        )
        return functional.linear(x, weights, self.bias), self.styles(x)


class Exported(nn.Module):
    """The network, on the trunk's real values, with probabilities for its outputs."""

    def __init__(self, checkpoint: Path, steps: Tensor, zero: int) -> None:
        super().__init__()
        state = torch.load(checkpoint)
        self.network = Network()
        self.network.load_state_dict(state["average"])
        self.network.freeze()
        self.mean, self.gain = (state["mean"] - zero) * steps, state["gain"] / steps

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        logits, styles = self.network((features.reshape(1, -1, FEATURES) - self.mean) * self.gain)
        probabilities = logits.squeeze(0).softmax(1)
        return probabilities, probabilities.amax(0), styles.squeeze(0).sigmoid()
