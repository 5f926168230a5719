"""Makes Python's CUDA clients use Lockstep. `lockstep run -- COMMAND` puts this on PYTHONPATH.

The library path is not enough, for two reasons. Clients look among pip's packages first, unless a
library is loaded already. And cuda-bindings contains NVIDIA's runtime, which works only with
NVIDIA's driver: CuPy and `cuda.bindings.runtime` reach it through a table of C functions that the
module `cuda.bindings.cyruntime` publishes, so that table gets the functions of our runtime.
"""

from __future__ import annotations

import importlib.machinery
import importlib.util
import os
import sys

TYPE_CHECKING = False  # Importing `typing` would slow the start of every Python process.
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import ModuleType

HERE = os.path.dirname(os.path.abspath(__file__))
LIBRARIES = os.path.join(HERE, "../../../lib64/clients")
CLIENTS = {"cuda.pathfinder", "cuda.bindings", "cupy"}

callbacks: list[object] = []  # C code holds their addresses for good.


def load_libraries() -> None:
    import ctypes
    import warnings

    warnings.filterwarnings("ignore", ".*nvJitLink.* is too old")  # Ours is empty on purpose.
    for name in ("cuda.so.1", "nvrtc.so.13", "nvJitLink.so.13"):
        ctypes.CDLL(os.path.join(LIBRARIES, "lib" + name))


def replace_runtime(module: ModuleType) -> None:
    import ctypes

    runtime = ctypes.CDLL(os.path.join(LIBRARIES, "liblockstep-bindings.so"))
    runtime.lockstepFindRuntimeCall.restype = ctypes.c_void_p
    major = int(sys.modules["cuda.bindings"].__version__.split(".")[0])
    per_thread = os.environ.get("CUDA_PYTHON_CUDA_PER_THREAD_DEFAULT_STREAM", "0") not in ("", "0")

    def refusal(name: bytes) -> int | None:
        callback = ctypes.CFUNCTYPE(ctypes.c_int)(lambda: runtime.lockstepRefuseRuntimeCall(name))
        callbacks.append(callback)
        return ctypes.cast(callback, ctypes.c_void_p).value

    for published, capsule in module.__pyx_capi__.items():
        name = "cudaRuntimeGetVersion" if published == "getLocalRuntimeVersion" else published
        if name.startswith("cuda"):
            found = runtime.lockstepFindRuntimeCall(name.encode(), major, per_thread)
            address = ctypes.c_void_p(found or refusal(name.encode()))
            ctypes.pythonapi.PyCapsule_SetPointer(ctypes.py_object(capsule), address)


def expose_arrays(cupy: ModuleType) -> None:
    """The checker sees the bounds of allocations, not of the pieces that CuPy's pool hands out."""
    if os.environ.get("LOCKSTEP_OBSERVER") == "check":
        cupy.cuda.set_allocator(None)


AFTER_IMPORT = {"cuda.bindings.cyruntime": replace_runtime, "cupy": expose_arrays}


class ImportWatcher:
    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if name in CLIENTS:
            load_libraries()
        if name not in AFTER_IMPORT:
            return None
        spec = importlib.machinery.PathFinder.find_spec(name, path, target)
        if spec is None or spec.loader is None:
            return None
        execute = spec.loader.exec_module

        def execute_and_adapt(module: ModuleType) -> None:
            execute(module)
            AFTER_IMPORT[name](module)

        spec.loader.exec_module = execute_and_adapt  # type: ignore[method-assign]
        return spec


def run_hidden_namesake() -> None:
    """Python imports only the first sitecustomize on its path."""
    rest = [folder for folder in sys.path if os.path.abspath(folder) != HERE]
    spec = importlib.machinery.PathFinder.find_spec(__name__, rest)
    if spec is not None and spec.loader is not None:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


sys.meta_path.insert(0, ImportWatcher())
run_hidden_namesake()
