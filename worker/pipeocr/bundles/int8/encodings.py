"""Chooses how each tensor is held in bytes.

ONNX Runtime's integer kernels take one scale for a whole tensor, which starves its quiet channels. But a
convolution can absorb a separate gain for each channel that it reads or writes, so the channels are evened
out at no cost. Tensors that meet in an addition must share their gains.
"""

from dataclasses import dataclass

import msgspec
import numpy as np

from .layers import Floats, Layer, Network

# GELU is within 0.02 of zero below this, so lower values need no codes of their own.
_GELU_FLOOR = -2.4
_GELU_MINIMUM = -0.18
# The probability is within 1/255 of 0 or 1 beyond this logit.
_LOGIT_LIMIT = 6.5


class Ranges(msgspec.Struct, frozen=True):
    """What calibration measured, and the normalisation to fold into the first layer."""

    mean: tuple[float, float, float]
    deviation: tuple[float, float, float]
    # For each layer in order, the values that each channel of its output spans. One value stands for all.
    low: list[list[float]]
    high: list[list[float]]
    average: list[list[float]]
    # A recogniser's alone: the lows, highs and averages of what its last layer reads, and its highest logit.
    features: tuple[list[float], list[float], list[float]] | None = None
    top_logit: float = 0.0


@dataclass(frozen=True)
class Encoding:
    """value = (byte - zero) * scale * gains[channel]"""

    scale: float
    zero: int
    gains: Floats

    @property
    def steps(self) -> Floats:
        return self.scale * self.gains


def choose_encodings(network: Network, ranges: Ranges) -> dict[str, Encoding]:
    spans = {
        layer.output: (np.minimum(low, 0.0), np.maximum(high, 0.0))
        for layer, low, high in zip(network.layers, ranges.low, ranges.high, strict=True)
    }
    gains = _shared_gains(network.layers, spans)
    readers = {layer.inputs[0]: layer for layer in network.layers if layer.kind in ("gelu", "sigmoid")}
    joined = {name for layer in network.layers if layer.kind == "concat" for name in layer.inputs}
    joined |= {
        layer.inputs[0] for layer in network.layers if layer.kind == "upsample" and layer.output in joined
    }
    encodings: dict[str, Encoding] = {}
    for layer in network.layers:
        low, high = spans[layer.output]
        reader = readers.get(layer.output)
        if layer.kind in ("max_pool", "upsample"):
            chosen = encodings[layer.inputs[0]]
        elif layer.kind == "concat":
            parts = [encodings[name] for name in layer.inputs]
            chosen = Encoding(1.0, parts[0].zero, np.concatenate([part.steps for part in parts]))
        elif layer.clamp == "unit" or layer.kind == "sigmoid":
            chosen = spanning(0.0, 1.0)
        elif layer.kind == "gelu":
            chosen = spanning(_GELU_MINIMUM, float(spans[layer.inputs[0]][1].max()))
        elif reader and reader.kind == "gelu":
            chosen = spanning(_GELU_FLOOR, float(high.max()))
        elif reader:
            chosen = spanning(-_LOGIT_LIMIT, _LOGIT_LIMIT)
        else:
            gain = gains[layer.output]
            least, most = float((low / gain).min()), float((high / gain).max())
            if layer.output in joined and least < 0:  # the parts of a concatenation need one zero
                most = max(most, -least)
                least = -most * 128 / 127
            chosen = spanning(least, most, gain)
        encodings[layer.output] = chosen
    return encodings


def head_encodings(ranges: Ranges) -> tuple[Encoding, Encoding]:
    """For what a recogniser's last layer reads, and for its logits."""
    assert ranges.features
    low, high = np.minimum(ranges.features[0], 0.0), np.maximum(ranges.features[1], 0.0)
    gains = _evening_gains(np.maximum(-low, high))
    features = spanning(float((low / gains).min()), float((high / gains).max()), gains)
    return features, spanning(-ranges.top_logit / 4, ranges.top_logit)


def spanning(low: float, high: float, gains: Floats | None = None) -> Encoding:
    scale = float(np.float32(max(high - low, 1e-6) / 255))
    return Encoding(scale, round(-low / scale), np.ones(1) if gains is None else gains)


def _shared_gains(layers: list[Layer], spans: dict[str, tuple[Floats, Floats]]) -> dict[str, Floats]:
    families = {layer.output: [layer.output] for layer in layers}
    for layer in layers:
        if layer.kind in ("add", "gate", "mean", "max_pool", "upsample"):
            for name in layer.inputs if layer.kind == "add" else layer.inputs[:1]:
                family = list(dict.fromkeys(families[layer.output] + families[name]))
                families.update(dict.fromkeys(family, family))
    gains = {}
    for name, family in families.items():
        reach = np.maximum.reduce([np.maximum(-spans[member][0], spans[member][1]) for member in family])
        gains[name] = _evening_gains(reach)
    return gains


def _evening_gains(reach: Floats) -> Floats:
    """The square root splits the unevenness between these bytes and the weights that read them."""
    return np.asarray(np.sqrt(np.maximum(reach / max(reach.max(), 1e-6), 1e-3)))
