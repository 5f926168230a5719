"""Makes Triton, PyCUDA and PyTorch's extensions compile to PTX, which the CPU device loads."""

from __future__ import annotations

import os
from pathlib import Path
from types import ModuleType
from typing import Any

from .native import IS_CHECK, LIBRARIES, TOOLKIT

CHECK_FLAGS = ["--check"] if IS_CHECK else []


def adapt_triton(compiler: ModuleType) -> None:
    os.environ["TRITON_LIBCUDA_PATH"] = str(LIBRARIES)
    backend = compiler.CUDABackend
    own_hash = backend.hash
    backend.make_cubin = lambda self, ptx, *_: ptx.encode() + b"\0"
    # The cache may also serve a machine with a GPU.
    backend.hash = lambda self: own_hash(self) + "-lockstep"


def adapt_pycuda(compiler: Any) -> None:
    compile_plain = compiler.compile_plain

    def compile_to_ptx(
        source: str, options: list[str], keep: bool, _: str, cache: str, *__: str
    ) -> Any:
        return compile_plain(
            source, [*options, *CHECK_FLAGS], keep, str(TOOLKIT / "bin/nvcc"), cache, "ptx"
        )

    compiler.compile_plain = compile_to_ptx


def adapt_extensions(extensions: Any) -> None:
    extensions.CUDA_HOME = str(TOOLKIT)
    write_file, find_root = extensions._maybe_write, extensions._get_build_directory

    def write_with_our_rules(path: str, text: str) -> None:
        if Path(path).name == "build.ninja" and "rule cuda_compile" in text:
            # Our compiler keeps PyTorch's headers precompiled, for C++ too.
            text = text.replace(
                "command = $cxx -MMD", "command = $nvcc -forward-unknown-to-host-compiler -MMD"
            )
            text = text.replace("command = $nvcc", " ".join(["command = $nvcc", *CHECK_FLAGS]))
        write_file(path, text)

    def folder_for(name: str, verbose: bool) -> str:
        """A check and a plain run, or a GPU, would otherwise undo each other's builds."""
        folder = Path(find_root(name, verbose), "lockstep-check" if IS_CHECK else "lockstep")
        folder.mkdir(exist_ok=True)
        return str(folder)

    extensions._maybe_write, extensions._get_build_directory = write_with_our_rules, folder_for
