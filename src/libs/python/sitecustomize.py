"""Makes Python's CUDA clients use Lockstep. `lockstep run -- COMMAND` puts this on PYTHONPATH."""

import importlib.machinery
import importlib.util
import os
import sys

import lockstep_clients  # noqa: F401

HERE = os.path.dirname(os.path.abspath(__file__))


def run_hidden_namesake() -> None:
    """Python imports only the first sitecustomize on its path."""
    rest = [folder for folder in sys.path if os.path.abspath(folder) != HERE]
    spec = importlib.machinery.PathFinder.find_spec(__name__, rest)
    if spec is not None and spec.loader is not None:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


run_hidden_namesake()
