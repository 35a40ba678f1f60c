"""Measures the ranges from which a bundle's int8 models are derived, and pins the digests that result.

    uv run pipeocr models fetch ppocrv6-small --precision fp32
    uv run python models/int8/calibrate.py ppocrv6-small

It sees only images that it draws from a seed. Floating point differs a little between processors, so
the ranges are committed, and every installation derives its files from those.
"""

import argparse
import hashlib
import json
import random
from collections.abc import Callable, Sequence
from pathlib import Path

import msgspec
import numpy as np
import onnx
import samples

from pipeocr import bundles
from pipeocr.bundles.int8 import derive
from pipeocr.bundles.int8.encodings import Ranges
from pipeocr.bundles.int8.layers import Network, read_network
from pipeocr.inference.session import Session

Triple = tuple[float, float, float]

HERE = Path(__file__).parent
SEED = 1
# Of the samples' extremes. Clipping the rarest ones costs less than coarser steps for all the rest.
CHANNEL_QUANTILE = 0.99
GELU_QUANTILE = 0.999


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("bundle")
    parser.add_argument("--keep-ranges", action="store_true", help="only derive again, and pin the digests")
    arguments = parser.parse_args()
    name = arguments.bundle
    bundle = bundles.load(name, None, "fp32")
    detection, half = bundle.profile.detection, (0.5, 0.5, 0.5)
    pins = {}
    for role, original, draw, count, mean, deviation in (
        ("detector", bundle.detector.data, samples.page, 100, detection.mean, detection.deviation),
        ("recogniser", bundle.recogniser.data, samples.line, 400, half, half),
    ):
        ranges = HERE / f"{name}.{role}.json"
        if not arguments.keep_ranges:
            ranges.write_bytes(msgspec.json.encode(measure(original, draw, count, mean, deviation)) + b"\n")
        derived = derive(original, ranges.read_bytes())
        digest = hashlib.sha256(derived).hexdigest()
        pins[role] = {"size": len(derived), "sha256": digest, "ranges": f"int8/{ranges.name}"}
    (HERE / f"{name}.json").write_text(json.dumps({"int8": pins}, indent=2) + "\n")


def measure(
    original: bytes, draw: Callable[[random.Random], np.ndarray], count: int, mean: Triple, deviation: Triple
) -> Ranges:
    model = onnx.load_from_string(original)
    network = read_network(model)
    dice = random.Random(SEED)
    images = ((draw(dice) / 255 - mean) / deviation for _ in range(count))
    tensors = [np.ascontiguousarray(image.transpose(2, 0, 1)[None], np.float32) for image in images]
    session = Session(with_every_layer_as_output(model, network), "load")
    seen = [[spans(output[0]) for output in session.run(tensor)] for tensor in tensors]
    ranges = Ranges(mean, deviation, [], [], [])
    gelus = [layer for layer in network.layers if layer.kind == "gelu"]
    around_gelu = {name for layer in gelus for name in (*layer.inputs, layer.output)}
    convolved = {layer.inputs[0] for layer in network.layers if layer.kind in ("conv", "unfold")}
    for layer, statistics in zip(network.layers, zip(*seen, strict=True), strict=True):
        low, high, average = summary(statistics)
        if layer.output in around_gelu:  # its channels must share one scale
            low, high = [0.0], rounded(np.quantile([highs for _, highs, _ in statistics], [GELU_QUANTILE]))
        ranges.low.append(low)
        ranges.high.append(high)
        ranges.average.append(average if layer.output in convolved else [])
    return with_head(ranges, original, network, tensors) if network.tail else ranges


def with_head(ranges: Ranges, original: bytes, network: Network, tensors: list[np.ndarray]) -> Ranges:
    *_, product, shift, _softmax = network.tail
    model = onnx.load_from_string(original)
    model.graph.output.extend(
        map(onnx.helper.make_empty_tensor_value_info, (product.input[0], shift.output[0]))
    )
    session = Session(model.SerializeToString(), "load")
    # The original takes only crops of full height.
    outputs = (session.run(tensor)[1:] for tensor in tensors if tensor.shape[2] == 48)
    seen, tops = zip(*((spans(features[0].T), logits.max()) for features, logits in outputs), strict=True)
    return msgspec.structs.replace(ranges, features=summary(seen), top_logit=round(float(max(tops)) + 1))


def with_every_layer_as_output(model: onnx.ModelProto, network: Network) -> bytes:
    """The convolutional part alone, for an input of any height."""
    graph = model.graph
    last = next(at for at, node in enumerate(graph.node) if node.output[0] == network.layers[-1].output)
    del graph.node[last + 1 :], graph.output[:], graph.value_info[:]
    graph.input[0].type.tensor_type.ClearField("shape")
    graph.output.extend(onnx.helper.make_empty_tensor_value_info(layer.output) for layer in network.layers)
    return bytes(model.SerializeToString())


def spans(channels: np.ndarray) -> np.ndarray:
    values = channels.reshape(len(channels), -1)
    return np.array([values.min(axis=1), values.max(axis=1), values.mean(axis=1)])


def summary(statistics: Sequence[np.ndarray]) -> tuple[list[float], list[float], list[float]]:
    lows, highs, averages = np.swapaxes(statistics, 0, 1)
    low, high = np.quantile(lows, 1 - CHANNEL_QUANTILE, axis=0), np.quantile(highs, CHANNEL_QUANTILE, axis=0)
    return rounded(low), rounded(high), rounded(averages.mean(axis=0))


def rounded(values: np.ndarray) -> list[float]:
    return [float(f"{value:.3g}") for value in values.tolist()]


if __name__ == "__main__":
    main()
