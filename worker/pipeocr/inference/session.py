"""An ONNX Runtime session, built from bytes, whose every failure is a coded error."""

import os
import threading
from contextlib import nullcontext
from typing import Any

from numpy.typing import NDArray

from pipeocr_protocol import OcrError, Stage

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, at import

import onnxruntime

_FATAL = 4  # ONNX Runtime's other messages can name paths and tensors
_CPU, _CUDA, _DIRECT_ML = "CPUExecutionProvider", "CUDAExecutionProvider", "DmlExecutionProvider"
_OPTIONS = {_CUDA: {"cudnn_conv_algo_search": "HEURISTIC"}}  # the default times every algorithm


def provider_named(name: str) -> str:
    """ONNX Runtime's own name for `cuda`, `CoreML`, `directml`, `CUDAExecutionProvider` and the like."""
    wanted = name.lower().removesuffix("executionprovider").replace("directml", "dml")
    available: list[str] = onnxruntime.get_available_providers()
    short = {full.lower().removesuffix("executionprovider"): full for full in available}
    short.pop("azure", None)  # it calls remote endpoints, and runs everything else on the CPU
    if wanted not in short:
        message = f"this build of ONNX Runtime has no such execution provider; it has: {', '.join(short)}"
        raise OcrError.of("unavailable", "load", message)
    return short[wanted]


class Session:
    def __init__(
        self, model: bytes, stage: Stage, *, threads: int = 1, provider: str = "cpu", is_fused: bool = False
    ) -> None:
        """A model that `is_fused` has nothing to gain from the optimiser, which takes half of the loading."""
        self._stage = stage
        self.requested_provider = provider_named(provider)
        options = onnxruntime.SessionOptions()
        options.log_severity_level = _FATAL
        options.intra_op_num_threads = threads
        if is_fused:
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.enable_mem_pattern = False  # it keeps a plan for every input shape that it has seen
        options.add_session_config_entry("session.force_spinning_stop", "1")
        onnxruntime.set_default_logger_severity(_FATAL)
        if self.requested_provider == _CUDA:
            onnxruntime.preload_dlls()  # finds the CUDA libraries that pip installs
        try:
            self._session = onnxruntime.InferenceSession(
                model,
                options,
                providers=[(self.requested_provider, _OPTIONS.get(self.requested_provider, {}))],
                enable_fallback=False,
            )
        except Exception:
            if self.requested_provider == _CPU:
                raise OcrError.of("model_integrity_failed", "load", "a model is not valid ONNX") from None
            raise self._cannot_start() from None
        self.provider: str = self._session.get_providers()[0]
        if self.provider != self.requested_provider:
            raise self._cannot_start()
        # DirectML allows only one run at a time on a session.
        self._one_at_a_time = threading.Lock() if self.provider == _DIRECT_ML else nullcontext()
        self.inputs: list[str] = [given.name for given in self._session.get_inputs()]
        self.output_shapes: list[list[Any]] = [made.shape for made in self._session.get_outputs()]
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map

    def run(self, *inputs: NDArray[Any]) -> list[NDArray[Any]]:
        try:
            with self._one_at_a_time:
                return list(self._session.run(None, dict(zip(self.inputs, inputs, strict=True))))
        except Exception:
            raise OcrError.of("inference_failed", self._stage, "the model could not be run") from None

    def _cannot_start(self) -> OcrError:
        return OcrError.of("unavailable", "load", f"{self.requested_provider} could not be started")
