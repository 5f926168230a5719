"""Lockstep, an open CUDA toolkit. In a notebook, `%load_ext lockstep` gives `%%cuda`.

Importing this before PyTorch, Numba or CuPy does for this process what `lockstep run --` would.
"""

from __future__ import annotations

import importlib
import os
import subprocess
import sys
import warnings
from pathlib import Path
from typing import Any


def toolkit() -> Path:
    """The folder with bin, include and lib64. pip has put it under the same prefix as this file."""
    for prefix in Path(__file__).parents:
        if (prefix / "lib/lockstep/bin/lockstep").exists():
            return prefix / "lib/lockstep"
    raise FileNotFoundError("Lockstep's toolkit is missing; install its wheel again")


def load_ipython_extension(shell: Any) -> None:
    from . import notebook

    shell.register_magic_function(notebook.cuda, "cell")
    shell.register_magic_function(notebook.lockstep, "line")


def serve_clients() -> None:
    if "lockstep_clients" in sys.modules:
        return
    command = [str(toolkit() / "bin/lockstep"), "run", "--", "env", "-0"]
    listing = os.fsdecode(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    variables = dict(entry.split("=", 1) for entry in listing.split("\0")[:-1])
    if variables.get("PYTHONPATH") == os.environ.get("PYTHONPATH"):
        return  # There is a GPU.
    if "torch" in sys.modules:
        warnings.warn("import lockstep before torch, or torch finds no device", stacklevel=3)
    os.environ.update(variables)
    sys.path.append(variables["PYTHONPATH"].split(":")[0])
    importlib.import_module("lockstep_clients")


serve_clients()
