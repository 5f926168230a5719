"""Lockstep, an open CUDA toolkit. In a notebook, `%load_ext lockstep` gives `%%cuda`."""

from __future__ import annotations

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
