"""Adapts each of Python's CUDA clients to the CPU device, at the moment of its import.

Every Python process imports this file, so it imports next to nothing itself.
"""

from __future__ import annotations

import importlib
import importlib.machinery
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from types import ModuleType

# Each names functions in this package, which get the client's module.
BEFORE_IMPORT = {
    "cuda.bindings": "libraries.load_driver",
    "cuda.pathfinder": "libraries.load_driver",
    "cupy": "libraries.load_for_cupy",
    "pycuda": "libraries.load_for_pycuda",
    "tinygrad": "libraries.load_driver",
    "torch": "libraries.load_for_torch",
    "triton": "libraries.load_driver",
}
AFTER_IMPORT = {
    "cuda.bindings.cyruntime": "cuda_bindings.replace_runtime",
    "cupy": "tools.expose_cupy_arrays cupy_sorting.adapt",
    "pycuda.compiler": "compilers.adapt_pycuda",
    "torch": "torch_device.adapt",
    "torch.utils.cpp_extension": "compilers.adapt_extensions",
    "triton.backends.nvidia.compiler": "compilers.adapt_triton",
}


def run(steps: dict[str, str], module: ModuleType) -> None:
    for step in steps.get(module.__name__, "").split():
        file, function = step.split(".")
        getattr(importlib.import_module(f"{__name__}.{file}"), function)(module)


class ImportWatcher:
    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if name not in BEFORE_IMPORT and name not in AFTER_IMPORT:
            return None
        spec = importlib.machinery.PathFinder.find_spec(name, path, target)
        if spec is None or spec.loader is None:
            return None
        execute = spec.loader.exec_module

        def execute_and_adapt(module: ModuleType) -> None:
            run(BEFORE_IMPORT, module)
            execute(module)
            run(AFTER_IMPORT, module)

        spec.loader.exec_module = execute_and_adapt  # type: ignore[method-assign]
        return spec


sys.meta_path.insert(0, ImportWatcher())
