"""What the network is asked to get right."""

import torch
from torch import Tensor
from torch.nn import functional

from .alphabet import BLANK, RARE_CLASS, SPACE
from .jitter import jittered
from .lines import OPEN
from .network import STYLES, Network, Strips
from .typeset import STYLED

Batch = dict[str, Tensor]

_PLACE_WEIGHT, _BY_STEP_WEIGHT, _STYLE_WEIGHT = 0.1, 0.2, 0.05
# The long list is too long to score at every step, so it is scored at one in so many: the likeliest.
_RARE_STEPS = 16
_NEVER = -1000.0


def forward(network: Network, batch: Batch) -> tuple[Tensor, Tensor]:
    """The logarithms of the probabilities that `label_loss` takes, and the sum of the other losses."""
    pixels = jittered(batch["pixels"], batch["numbers"])
    with torch.autocast(pixels.device.type, torch.bfloat16, enabled=pixels.is_cuda):
        logits, styles, rare = network(pixels, Strips.of(batch["numbers"]))
    logits, has_label = logits.float(), batch["has_label"] > 0
    logs = logits.log_softmax(2)
    others = _step_loss(logs, batch) + _rare_loss(network, rare, logs, batch) + _style_loss(styles, batch)
    # A strip's labels are joined into one, so it has only blanks in its gaps and in its other lines.
    only_blank = torch.where(torch.arange(logs.shape[2], device=logs.device) == BLANK, 0, _NEVER)
    return torch.where(has_label[..., None], logs, only_blank), others


def label_loss(logs: Tensor, labels: Tensor, lengths: list[int]) -> Tensor:
    steps = [logs.shape[1]] * len(logs)
    return functional.ctc_loss(logs.transpose(0, 1), labels.long(), steps, lengths, reduction="sum")


def _step_loss(logs: Tensor, batch: Batch) -> Tensor:
    """A character comes within a step of its middle, since boxes are made from that. Some lines have only this."""
    every = torch.arange(logs.shape[2], device=logs.device)
    classes, has_label = batch["classes"][..., None], batch["has_label"] > 0
    is_near = (
        (every == classes.roll(1, 1)) | (every == classes.roll(-1, 1)) | (every == BLANK) | (every == SPACE)
    )
    allowed = (every == classes) | (is_near & has_label[..., None])
    weights = torch.where(has_label, _PLACE_WEIGHT, _BY_STEP_WEIGHT * (batch["classes"] != OPEN))
    return -(logs.masked_fill(~allowed, _NEVER).logsumexp(2) * weights * (batch["numbers"] > 0)).sum()


def _rare_loss(network: Network, features: Tensor, logs: Tensor, batch: Batch) -> Tensor:
    """At the middle of each character of the long list, and wherever else the network puts it."""
    wanted = (logs[..., RARE_CLASS].detach().exp() + (batch["classes"] == RARE_CLASS) / 2).clamp(max=1)
    weights, steps = (
        (wanted * (batch["rare"] != OPEN)).flatten().topk(wanted.numel() // _RARE_STEPS, sorted=False)
    )
    logits = network.rare(features.flatten(0, 1)[steps // 2].float())
    listed = batch["rare"].flatten()[steps].long().clamp(0)
    return (functional.cross_entropy(logits, listed, reduction="none") * weights).sum()


def _style_loss(styles: Tensor, batch: Batch) -> Tensor:
    bits = batch["styles"][..., None].int()
    wanted = (bits >> torch.arange(len(STYLES), device=bits.device) & 1).float()
    each = functional.binary_cross_entropy_with_logits(styles.float(), wanted, reduction="none")
    return _STYLE_WEIGHT * (each * (bits >= STYLED)).sum()
