"""Builds the toolkit for a wheel. pip puts it into PREFIX/lib/lockstep."""

from __future__ import annotations

import os
import platform
import re
import runpy
import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

ROOT = Path(__file__).resolve().parent.parent
SHARED_WITH_PREFIX = ["bash-completion", "fish", "man", "zsh"]
# The files of the second wheel. Their headers stay in the first, since PyTorch's need them.
OF_LIBRARIES = re.compile(
    r"(lib|aliases/|licences/|lockstep-)(cusolver|cusparse|cudnn|nccl|onednn)"
)


def cmake(*arguments: object) -> None:
    subprocess.run([ROOT / "build/tools/build/bin/cmake", *map(str, arguments)], check=True)


def build(folder: Path, arch: str, libraries: bool) -> None:
    if not (folder / "build.ninja").exists():
        ninja = f"-DCMAKE_MAKE_PROGRAM={ROOT}/build/tools/build/bin/ninja"
        flags = ["-GNinja", ninja, "-DLOCKSTEP_TESTS=OFF", f"-DLOCKSTEP_ARCH={arch}"]
        cmake("-S", ROOT, "-B", folder, *flags, f"-DLOCKSTEP_MORE_LIBRARIES={libraries}")
    elif libraries:
        cmake(folder, "-DLOCKSTEP_MORE_LIBRARIES=ON")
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


def keep_one_part(toolkit: Path, libraries: bool) -> None:
    for file in [path for path in toolkit.rglob("*") if not path.is_dir()]:
        if bool(OF_LIBRARIES.search(str(file.relative_to(toolkit)))) != libraries:
            file.unlink()


class Toolkit(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        arch = os.environ.get("LOCKSTEP_ARCH", platform.machine())
        install = runpy.run_path(str(ROOT / "packaging/toolchain.py"))["install"]
        libraries = self.config.get("libraries", False)
        install("build")
        build(folder := ROOT / "build", platform.machine(), libraries)
        if arch != platform.machine():
            install(arch)
            build(folder := ROOT / "build" / arch, arch, libraries)

        toolkit = folder / "wheel"
        shutil.rmtree(toolkit, ignore_errors=True)
        cmake("--install", folder, "--prefix", toolkit, "--component", "toolkit")
        replace_folder_links(toolkit)
        replace_command_links(toolkit)
        keep_one_part(toolkit, libraries)
        shared = {str(toolkit): "lib/lockstep"}
        if libraries:
            build_data["dependencies"] = [f"lockstep-cuda=={self.metadata.version}"]
        else:
            shared.update({str(toolkit / "share" / n): f"share/{n}" for n in SHARED_WITH_PREFIX})
        tag = f"py3-none-manylinux_2_28_{arch}"
        build_data.update(shared_data=shared, pure_python=False, tag=tag)
