"""Changes each drawn line a little, every time that it is used. It is cheap on a GPU, where drawing is not."""

import torch
from torch import Tensor
from torch.nn import functional

from .lines import HEIGHT, STEP
from .network import GREY, SPREAD
from .shards import GAP, STRIP

_MOST_LINES = STRIP // GAP + 2


def jittered(pixels: Tensor, numbers: Tensor) -> Tensor:
    """From strips of bytes, and the number of each step's line, to what the network takes."""
    x = pixels[:, None].float() / 255
    lines = numbers.long().repeat_interleave(STEP, 1)

    def by_line(share: float, low: float, high: float) -> Tensor:
        """For that share of the lines a number between these, and for the others 0."""
        luck, size = torch.rand(2, len(x), _MOST_LINES, device=x.device)
        return ((luck < share) * (low + size * (high - low))).gather(1, lines)[:, None, None]

    # In pixels: bent like a page or like a hand's letters, with more margin, and leaning.
    rows = torch.arange(HEIGHT, device=x.device)[:, None] - (HEIGHT - 1) / 2
    columns = torch.arange(x.shape[3], device=x.device) - (x.shape[3] - 1) / 2
    is_bent, unevenness = by_line(0.4, 1, 1), by_line(0.5, 0, 0.6)
    down = (
        _field(x, 1, 90) * by_line(0.5, 0, 0.7) + _field(x, 4, 8) * unevenness + rows * by_line(0.4, 0, 0.2)
    )
    across = _field(x, 4, 8) * unevenness + rows * by_line(0.2, -0.1, 0.1)
    grid = torch.stack(((columns + across * is_bent) / x.shape[3], (rows + down * is_bent) / HEIGHT), 4)
    x = functional.grid_sample(x, 2 * grid[:, 0], padding_mode="border", align_corners=False)

    blurred = functional.avg_pool2d(functional.pad(x, (1, 1, 1, 1), "replicate"), 3, 1)
    x = (x + (blurred - x) * by_line(0.25, -0.9, 0.6)).clamp(0, 1) ** by_line(0.5, -0.5, 0.6).exp()
    x = x * (1 - by_line(0.2, 0, 0.35) * _field(x, 2, 40).sigmoid()) + by_line(0.2, 0, 0.08)
    x = x + torch.randn_like(x) * by_line(0.15, 0, 0.025)
    x = x + (1 - 2 * x) * by_line(0.03, 1, 1)
    return (x.clamp(0, 1) * 255 - GREY) / SPREAD


def _field(like: Tensor, rows: int, grain: int) -> Tensor:
    """Smooth noise, that changes over about `grain` columns."""
    coarse = torch.randn(len(like), 1, rows, like.shape[3] // grain, device=like.device)
    return functional.interpolate(coarse, like.shape[2:], mode="bilinear")
