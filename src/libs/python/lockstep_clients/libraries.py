"""Puts Lockstep's libraries where a client wants NVIDIA's.

The library path is not enough: clients look among pip's packages first, unless a library of that
name is loaded already. A client also insists on every function that it might call. So those that
we lack get stand-ins, which name the call and return an error.
"""

from __future__ import annotations

import ctypes
import os
import re
import subprocess
import tempfile
import warnings
from collections.abc import Iterable
from pathlib import Path
from types import ModuleType

from . import tools
from .elf import needs_of
from .native import IS_CHECK, LIBRARIES, TOOLKIT, bindings, tr

NVIDIAS_LIBRARY = re.compile(r"lib(cu|nv|nccl)")
NVIDIAS_SYMBOL = re.compile(
    r"(__)?(cu[A-Z]|cuda|cublas|cudnn|cufft|cupti|curand|cus[op]|nccl|nv[a-z])"
)
OLDEST_TORCH = "2.11"

loaded: dict[str, ctypes.CDLL] = {"runtime": bindings}


def load(name: str) -> None:
    aliases = (LIBRARIES / folder / name.removeprefix("lib") for folder in ("aliases", "empty"))
    loaded[name] = ctypes.CDLL(str(next(filter(Path.exists, aliases), LIBRARIES / name)))


def load_driver(_: ModuleType | None = None) -> None:
    warnings.filterwarnings("ignore", ".*nvJitLink.* is too old")  # Ours is empty on purpose.
    for name in ("libcuda.so.1", "libnvrtc.so.13", "libnvJitLink.so.13"):
        load(name)
    tools.follow_script()


def add_stand_ins(names: Iterable[str]) -> None:
    source = "int lockstepRefuseCall(const char*);\n"
    for name in sorted(names):
        if re.search("Error(Name|String)|(Result|Status)String|LastError", name):
            source += f'const char* {name}() {{ return "Lockstep lacks this library"; }}\n'
        elif re.fullmatch("cudnnGet.*Version", name):  # PyTorch asks whether or not it uses cuDNN.
            source += f"long {name}() {{ return 0; }}\n"
        else:
            source += f'int {name}() {{ return lockstepRefuseCall("{name}"); }}\n'
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "stand_ins.c")).write_text(source)
        flags = ["-shared", "-Xcompiler=-fPIC", "-cudart=none", "-Xlinker", bindings._name]
        library = file.with_suffix(".so")
        plain = {key: value for key, value in os.environ.items() if not key.startswith("NVCC_")}
        subprocess.run([TOOLKIT / "bin/nvcc", *flags, file, "-o", library], check=True, env=plain)
        ctypes.CDLL(str(library), ctypes.RTLD_GLOBAL)


def load_for(client: ModuleType, *patterns: str) -> set[str]:
    """Serves the client's files that match. Returns the libraries for which we have no name."""
    load_driver()
    needs = [needs_of(file) for each in patterns for file in Path(client.__path__[0]).glob(each)]
    names = {name for libraries, _ in needs for name in libraries if NVIDIAS_LIBRARY.match(name)}
    unknown = set()
    for name in names:
        try:
            load(name)
        except OSError:
            unknown.add(name)
    wanted = {name for _, symbols in needs for name in symbols if NVIDIAS_SYMBOL.match(name)}
    if missing := {name for name in wanted if not any(hasattr(it, name) for it in loaded.values())}:
        add_stand_ins(missing)
    return unknown


def load_for_cupy(cupy: ModuleType) -> None:
    load_for(cupy, "cuda/cufft*.so", "../cupy_backends/cuda/libs/nccl*.so")
    # It looks for these when it needs them.
    for name in ("cublas.so.12", "curand.so.10", "cusolver.so.11", "cusparse.so.12"):
        if (LIBRARIES / "aliases" / name).exists():
            load(f"lib{name}")


def load_for_pycuda(pycuda: ModuleType) -> None:
    load_for(pycuda, "_driver*.so")


def load_for_torch(torch: ModuleType) -> None:
    if not Path(torch.__path__[0], "lib/libtorch_cuda.so").exists():
        warnings.warn(
            tr("this build of PyTorch has no CUDA; install the one from PyPI"), stacklevel=1
        )
    elif unknown := load_for(torch, "lib/*.so"):
        raise ImportError(
            tr(
                "Lockstep supports PyTorch {0} and later, built for CUDA 13, but this one needs "
                "{1}; run `pip install --upgrade torch`",
                OLDEST_TORCH,
                min(unknown),
            )
        )
    if IS_CHECK:  # The checker sees the bounds of allocations, not of a pool's pieces.
        os.environ["PYTORCH_NO_CUDA_MEMORY_CACHING"] = "1"
