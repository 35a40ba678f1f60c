"""Rewrites a PP-OCRv6 model to run on 8-bit integers.

The bytes must come out the same everywhere, because manifests pin their digests. So this package uses only
arithmetic that IEEE 754 defines exactly (no sums of floats, no `exp` or `pow`, no BLAS), and never ONNX
Runtime's optimiser. `onnx` only reads the original.
What has to be measured comes from the files that `models/int8/calibrate.py` writes.
"""


def derive(original: bytes, ranges: bytes) -> bytes:
    """The int8 model. It takes one image as 1 x height x width x 4 bytes: blue, green, red and a spare."""
    # A worker imports `serialise`, and must not import `onnx`.
    import msgspec
    import onnx

    from .encodings import Ranges, choose_encodings
    from .layers import read_network
    from .writer import write_model

    measured = msgspec.json.decode(ranges, type=Ranges)
    network = read_network(onnx.load_from_string(original))
    return write_model(network, choose_encodings(network, measured), measured)
