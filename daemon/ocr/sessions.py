"""Loading the networks that read pages."""

from functools import cache
from pathlib import Path

import cv2
import onnxruntime

# One single-threaded process a core is faster than one process on all cores.
cv2.setNumThreads(1)

_ACCELERATORS = ("CUDAExecutionProvider", "MIGraphXExecutionProvider", "ROCMExecutionProvider")


@cache
def session_of(path: Path, *, may_accelerate: bool = False) -> onnxruntime.InferenceSession:
    """Load a network. Only a large one gains enough from a GPU to be worth the way there."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    options.enable_mem_pattern = False
    providers = accelerators() if may_accelerate else []
    return onnxruntime.InferenceSession(path, options, providers=[*providers, "CPUExecutionProvider"])


@cache
def accelerators() -> list[str]:
    """List the GPUs' providers that this build of onnxruntime has."""
    return [name for name in onnxruntime.get_available_providers() if name in _ACCELERATORS]
