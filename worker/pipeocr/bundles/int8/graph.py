"""Each kind of layer as ONNX Runtime's integer operators, channels last, already fused."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import serialise
from .encodings import Encoding
from .layers import Floats, Layer
from .weights import round_weights, rounding_loss

RUNTIME = "com.microsoft"


class Graph:
    """The nodes so far. There is a method for each kind of layer."""

    def __init__(
        self, encodings: dict[str, Encoding], averages: dict[str, Floats], *, is_threaded: bool
    ) -> None:
        self.is_threaded = is_threaded
        self.encodings = dict(encodings)
        self.averages = dict(averages)
        self.nodes: list[bytes] = []
        self.constants: list[bytes] = []
        self._constant_names: dict[object, str] = {}
        self._channels: dict[str, int] = {}

    def node(self, op: str, *inputs: Any, output: str | None = None, **attributes: Any) -> str:
        """Add a node. An input that is not a name is a constant."""
        names = [given if isinstance(given, str) else self._constant(np.asarray(given)) for given in inputs]
        output = output or f"n{len(self.nodes)}"
        domain = RUNTIME if op.startswith(("QLinear", "Nhwc")) else ""
        self.nodes.append(serialise.node(op, names, output, domain, attributes))
        return output

    def conv(self, layer: Layer) -> None:
        source, target = self.encodings[layer.inputs[0]], self.encodings[layer.output]
        group = layer.attributes.get("group", 1)
        steps = source.steps[:, None, None, None] if group > 1 else source.steps[:, None, None]
        # The fast kernels want channels in eights; the next convolution gives the extra ones no weight.
        outputs, inputs, rows, columns = layer.weight.shape
        extra_out, extra_in = -outputs % 8, self._channels.get(layer.inputs[0], inputs) - inputs
        if layer.clamp == "unit" or group > 1:
            extra_out = 0
        weight = np.pad(layer.weight * steps, ((0, extra_out), (0, extra_in * (group == 1)), (0, 0), (0, 0)))
        self._channels[layer.output] = len(weight)
        typical = self.averages.get(layer.inputs[0], np.zeros(inputs)) / source.steps
        typical = typical[:, None] if group > 1 else np.tile(np.pad(typical, (0, extra_in)), rows * columns)
        exact = weight.transpose(0, 2, 3, 1).reshape(len(weight), -1)
        flat, scales = round_weights(exact, paired=group == 1)
        bias = np.pad(layer.bias, (0, extra_out)) / scales + rounding_loss(exact, flat, scales, typical)
        bias = np.clip(np.rint(bias), -(2**30), 2**30)
        target_steps = np.pad(np.broadcast_to(target.steps, outputs), (0, extra_out), constant_values=1)
        self.node(
            "QLinearConv",
            *(layer.inputs[0], np.float32(1), np.uint8(source.zero)),
            flat.reshape(len(weight), rows, columns, -1).transpose(0, 3, 1, 2),
            *((scales / target_steps).astype(np.float32), np.int8(0)),
            *(np.float32(1), np.uint8(target.zero), bias.astype(np.int32)),
            output=layer.output,
            channels_last=1,
            **layer.attributes,
        )

    def unfold_twice(self, first: Layer, second: Layer) -> None:
        """A detector's two transposed convolutions, as 1x1 ones that keep each 4x4 patch in 16 channels."""
        channels = len(first.weight)
        middle = self.encodings[first.output]
        self.encodings[first.output] = replace(middle, gains=np.tile(middle.gains, 4))
        self.averages[first.output] = np.tile(self.averages[first.output], 4)
        weight = first.weight.transpose(2, 3, 0, 1).reshape(4 * channels, -1, 1, 1)
        self.conv(replace(first, attributes={}, weight=weight, bias=np.tile(first.bias, 4)))
        patch: Floats = np.zeros((2, 2, 2, 2, 2, 2, channels))
        for row, column in np.ndindex(2, 2):
            patch[row, :, column, :, row, column] = second.weight[0].transpose(1, 2, 0)
        self.conv(
            replace(second, attributes={}, weight=patch.reshape(16, -1, 1, 1), bias=np.tile(second.bias, 16))
        )

    def spread(self, patches: str) -> str:
        """Put the 16 channels back in their places, as rows x 4 x columns x 4."""
        squares = self.node("Reshape", self.node("Reshape", patches, [-1, 1, 0, 0]), [0, -1, 4, 4])
        return self.node("Transpose", squares, perm=[0, 2, 1, 3])

    def gelu(self, layer: Layer) -> None:
        """As x * min(1, (260 sigmoid(1.58 x) - 5) / 250), since an integer sigmoid is one table look-up.

        That least-squares fit has a third of the error of the usual x * sigmoid(1.702 x), which misreads.
        """
        source = self.encodings[layer.inputs[0]]
        steep = (np.float32(source.scale * 1.58), np.uint8(source.zero))
        gate = self.node("QLinearSigmoid", layer.inputs[0], *steep, np.float32(1 / 260), np.uint8(0))
        self.encodings[gate] = Encoding(1 / 250, 5, np.ones(1))
        self._elementwise("QLinearMul", replace(layer, inputs=[layer.inputs[0], gate]))

    def add(self, layer: Layer) -> None:
        self._elementwise("QLinearAdd", layer)

    def gate(self, layer: Layer) -> None:
        """The gate is spread to full size first: a product that broadcasts runs on one thread only."""
        source, gate = layer.inputs
        if self.is_threaded:
            spread = self.node("Expand", gate, self.node("Shape", source))
            self.encodings[spread], gate = self.encodings[gate], spread
        self._elementwise("QLinearMul", replace(layer, inputs=[source, gate]))

    def sigmoid(self, layer: Layer) -> None:
        self._elementwise("QLinearSigmoid", layer)

    def mean(self, layer: Layer) -> None:
        self._elementwise("QLinearGlobalAveragePool", layer, channels_last=1)

    def max_pool(self, layer: Layer) -> None:
        self.node("NhwcMaxPool", *layer.inputs, output=layer.output, **layer.attributes)

    def concat(self, layer: Layer) -> None:
        self.node("Concat", *layer.inputs, output=layer.output, axis=3)

    def upsample(self, layer: Layer) -> None:
        """By copying, which is many times quicker than `Resize` when channels come last."""
        factor, channels = layer.attributes["factor"], len(self.encodings[layer.output].gains)
        wide = self.node("Reshape", self.node("Concat", *layer.inputs * factor, axis=3), [1, 0, -1, channels])
        rows = self.node("Reshape", wide, [-1, 1, 0, 0])
        self.node(
            "Reshape", self.node("Concat", *[rows] * factor, axis=1), [1, -1, 0, 0], output=layer.output
        )

    def coded(self, name: str) -> tuple[str, np.float32, np.uint8]:
        return name, np.float32(self.encodings[name].scale), np.uint8(self.encodings[name].zero)

    def _elementwise(self, op: str, layer: Layer, **attributes: Any) -> None:
        inputs = [part for name in layer.inputs for part in self.coded(name)]
        self.node(op, *inputs, *self.coded(layer.output)[1:], output=layer.output, **attributes)

    def _constant(self, value: NDArray[Any]) -> str:
        key = (value.dtype.str, value.shape, value.tobytes())
        if key not in self._constant_names:
            self._constant_names[key] = name = f"c{len(self.constants)}"
            self.constants.append(serialise.tensor(name, value))
        return self._constant_names[key]
