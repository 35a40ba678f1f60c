"""The reader. It has only layers that ONNX Runtime runs quickly on bytes, and each norm folds into a convolution."""

import unicodedata
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from .alphabet import ALPHABET
from .lines import STEP
from .rare import RARE

STYLES = ("bold", "italic", "monospaced")
# The network sees (shade - GREY) / SPREAD, and grey beyond the crop.
GREY, SPREAD = 128, 64
# The channels that run along the line, and those that the classes and the long list are read from.
_WIDTH, FEATURES, RARE_FEATURES = 256, 128, 80


class Strips(NamedTuple):
    """Where several lines lie end to end, this keeps each from seeing the others."""

    # Strips x 1 x 1 x steps: 1 on a line, and 0 in a gap.
    lines: Tensor
    # Strips x pairs of steps x the same: averages over each line.
    means: Tensor

    @classmethod
    def of(cls, numbers: Tensor) -> "Strips":
        """From the number of each step's line."""
        same = (numbers[:, ::2, None] == numbers[:, None, ::2]).float()
        return cls(numbers[:, None, None] > 0, same / same.sum(2, keepdim=True))


def _without_gaps(x: Tensor, strips: Strips | None) -> Tensor:
    if strips is None:
        return x
    columns = strips.lines.repeat_interleave(STEP, 3)
    return x * columns[..., :: columns.shape[3] // x.shape[3]]


class Conv(nn.Module):
    def __init__(
        self,
        inputs: int,
        outputs: int,
        size: tuple[int, int] = (1, 1),
        stride: tuple[int, int] = (1, 1),
        padding: tuple[int, int] = (0, 0),
        groups: int = 1,
    ) -> None:
        super().__init__()
        self.conv = nn.Conv2d(inputs, outputs, size, stride, padding, groups=groups, bias=False)
        self.norm = nn.BatchNorm2d(outputs, momentum=0.02)

    def forward(self, x: Tensor, strips: Strips | None = None) -> Tensor:
        return self.norm(self.conv(_without_gaps(x, strips)))


class Eye(nn.Module):
    """From 24 rows of pixels to one row, with a column for each two steps."""

    def __init__(self) -> None:
        super().__init__()
        self.edges = Conv(1, 32, (4, 4), (2, 2), (1, 1))
        self.strokes = Conv(32, 64, (3, 3), (2, 2), (1, 1))
        self.joins, self.more_joins = (Conv(64, 64, (3, 3), padding=(1, 1)) for _ in range(2))
        self.parts = Conv(64, 128, (3, 3), (2, 1), (1, 1))
        self.more_parts = Conv(128, 128, (3, 3), padding=(1, 1))
        self.letters = Conv(128, _WIDTH, (3, 2), (1, 2))

    def forward(self, x: Tensor, strips: Strips | None) -> Tensor:
        x = self.strokes(self.edges(x, strips).relu(), strips).relu()
        x = x + self.more_joins(self.joins(x, strips).relu(), strips).relu()
        x = self.parts(x, strips).relu()
        return self.letters(x + self.more_parts(x, strips).relu())


class Block(nn.Module):
    """Mixes neighbouring columns, and then channels. With `sees_line`, it also knows the whole line's average."""

    def __init__(self, *, sees_line: bool) -> None:
        super().__init__()
        self.mix = Conv(_WIDTH, _WIDTH, (1, 7), padding=(0, 3), groups=_WIDTH)
        self.grow, self.shrink = Conv(_WIDTH, 2 * _WIDTH), nn.Conv2d(2 * _WIDTH, _WIDTH, 1)
        self.line = (
            nn.Sequential(nn.Conv2d(_WIDTH, 48, 1), nn.ReLU(), nn.Conv2d(48, _WIDTH, 1))
            if sees_line
            else None
        )
        with torch.no_grad():
            self.mix.conv.weight[..., 3] += 1

    def forward(self, x: Tensor, strips: Strips | None) -> Tensor:
        mixed = self.mix(x, strips)
        if self.line and strips:
            mixed = mixed + self.line((strips.means @ mixed[:, :, 0].mT).mT[:, :, None])
        elif self.line:
            mixed = mixed + self.line(mixed.mean((2, 3), keepdim=True))
        return x + self.shrink(self.grow(mixed).relu())


class Body(nn.Module):
    """From pixels to the features of each pair of steps, and those that tell the characters of the long list."""

    def __init__(self) -> None:
        super().__init__()
        self.eye = Eye()
        self.blocks = nn.ModuleList(Block(sees_line=index in (2, 4)) for index in range(6))
        self.pairs, self.rare = Conv(_WIDTH, 2 * FEATURES), Conv(_WIDTH, RARE_FEATURES)

    def forward(self, pixels: Tensor, strips: Strips | None = None) -> tuple[Tensor, Tensor]:
        x = self.eye(pixels, strips)
        for block in self.blocks:
            x = block(x, strips)
        return self.pairs(x), self.rare(x)


class Network(nn.Module):
    parts: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.body = Body()
        # A letter's weights are the sum of its own, its base's and its marks', which helps the rare ones.
        parts = [{letter, *unicodedata.normalize("NFD", letter)} for letter in ALPHABET]
        names = sorted(set().union(*parts))
        table = torch.tensor([[name in own for name in names] for own in parts])
        self.register_buffer("parts", table.float(), persistent=False)
        self.letters = nn.Parameter(torch.randn(len(names), FEATURES) * 0.02)
        self.bias = nn.Parameter(torch.zeros(len(ALPHABET)))
        self.styles, self.rare = nn.Linear(FEATURES, len(STYLES)), nn.Linear(RARE_FEATURES, len(RARE))

    def forward(self, pixels: Tensor, strips: Strips) -> tuple[Tensor, Tensor, Tensor]:
        """By step, the logits of each class and of each style. Then, by pair of steps, what `rare` takes."""
        pairs, rare = self.body(pixels, strips)
        features = pairs[:, :, 0].mT.reshape(len(pixels), -1, FEATURES)
        logits = functional.linear(features, self.parts @ self.letters, self.bias)
        return logits, self.styles(features), rare[:, :, 0].mT
