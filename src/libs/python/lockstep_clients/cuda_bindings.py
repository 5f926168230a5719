"""cuda-bindings contains NVIDIA's runtime, which works only with NVIDIA's driver.

CuPy and `cuda.bindings.runtime` reach it through a table of C functions that the module
`cuda.bindings.cyruntime` publishes, so that table gets the functions of our runtime.
"""

from __future__ import annotations

import ctypes
import os
import sys
from types import ModuleType

from .native import bindings

callbacks: list[object] = []  # C code holds their addresses for good.


def refusal(name: bytes) -> int | None:
    callback = ctypes.CFUNCTYPE(ctypes.c_int)(lambda: bindings.lockstepRefuseCall(name))
    callbacks.append(callback)
    return ctypes.cast(callback, ctypes.c_void_p).value


def replace_runtime(module: ModuleType) -> None:
    bindings.lockstepFindRuntimeCall.restype = ctypes.c_void_p
    major = int(sys.modules["cuda.bindings"].__version__.split(".")[0])
    per_thread = os.environ.get("CUDA_PYTHON_CUDA_PER_THREAD_DEFAULT_STREAM", "0") not in ("", "0")
    for published, capsule in module.__pyx_capi__.items():
        name = "cudaRuntimeGetVersion" if published == "getLocalRuntimeVersion" else published
        if name.startswith("cuda"):
            found = bindings.lockstepFindRuntimeCall(name.encode(), major, per_thread)
            address = ctypes.c_void_p(found or refusal(name.encode()))
            ctypes.pythonapi.PyCapsule_SetPointer(ctypes.py_object(capsule), address)
