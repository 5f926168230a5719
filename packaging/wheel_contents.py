"""Builds the toolkit for a wheel. pip puts it into PREFIX/lib/lockstep."""

from __future__ import annotations

import os
import platform
import runpy
import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

ROOT = Path(__file__).resolve().parent.parent
SHARED_WITH_PREFIX = ["bash-completion", "fish", "man", "zsh"]


def cmake(*arguments: object) -> None:
    subprocess.run([ROOT / "build/tools/build/bin/cmake", *map(str, arguments)], check=True)


def build(folder: Path, arch: str) -> None:
    if not (folder / "build.ninja").exists():
        ninja = f"-DCMAKE_MAKE_PROGRAM={ROOT}/build/tools/build/bin/ninja"
        flags = ["-GNinja", ninja, "-DLOCKSTEP_TESTS=OFF", f"-DLOCKSTEP_ARCH={arch}"]
        cmake("-S", ROOT, "-B", folder, *flags)
    cmake("--build", folder)


def replace_folder_links(toolkit: Path) -> None:
    """A wheel holds no links. Those to files become copies, but these would double its size."""
    (toolkit / "include/cccl").unlink()
    [target] = toolkit.glob("targets/*")
    for link in target.iterdir():
        link.unlink()
        link.mkdir()
    for library in [*toolkit.glob("lib64/*.a"), toolkit / "lib64/libcudart.so"]:
        shutil.copy(library, target / "lib")
    # A copy of a header would get past its #pragma once.
    for header in filter(Path.is_file, toolkit.glob("include/**/*")):
        forwarder = target / header.relative_to(toolkit)
        forwarder.parent.mkdir(parents=True, exist_ok=True)
        forwarder.write_text(f'#include "{os.path.relpath(header, forwarder.parent)}"\n')


def replace_command_links(toolkit: Path) -> None:
    """Each copy of the program would add a megabyte."""
    for link in toolkit.glob("bin/*"):
        if link.is_symlink() and link.name != "nvcc":
            link.unlink()
            program = '"$(dirname "$(readlink -f "$0")")/lockstep"'
            link.write_text(f'#!/bin/sh\nexec {program} as {link.name} "$@"\n')
            link.chmod(0o755)


class Toolkit(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        arch = os.environ.get("LOCKSTEP_ARCH", platform.machine())
        install = runpy.run_path(str(ROOT / "packaging/toolchain.py"))["install"]
        install("build")
        build(folder := ROOT / "build", platform.machine())
        if arch != platform.machine():
            install(arch)
            build(folder := ROOT / "build" / arch, arch)

        toolkit = folder / "wheel"
        shutil.rmtree(toolkit, ignore_errors=True)
        cmake("--install", folder, "--prefix", toolkit, "--component", "toolkit")
        replace_folder_links(toolkit)
        replace_command_links(toolkit)
        shared = {str(toolkit): "lib/lockstep"}
        shared.update({str(toolkit / "share" / n): f"share/{n}" for n in SHARED_WITH_PREFIX})
        tag = f"py3-none-manylinux_2_28_{arch}"
        build_data.update(shared_data=shared, pure_python=False, tag=tag)
