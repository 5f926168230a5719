"""Includes point one way: a folder uses only those before it."""

import re
from collections import Counter

import pytest
from harness import ROOT

SOURCES = ROOT / "src"
# The folders of one group, such as "check profile", do not use each other.
LAYERS = {
    "": "support, abi, gpus, ptx, compiler, runtime, jit, device, tools, libs, cli",
    "jit": "lower, simd, cache",
    "device": "base, memory, streams, units, execution, commands, api",
    "tools": "lines, check profile debug",
}
MOST_FILES_IN_A_FOLDER = 36


def files_below(folder):
    return [path for path in folder.rglob("*") if path.suffix in (".h", ".cpp", ".def", ".cu")]


@pytest.mark.parametrize("parent", LAYERS)
def test_no_include_points_up(parent):
    groups = LAYERS[parent].split(", ")
    rank = {name: index for index, group in enumerate(groups) for name in group.split()}
    folder = SOURCES / parent
    assert {path.name for path in folder.iterdir() if path.is_dir()} == set(rank)
    wrong = []
    for path in files_below(folder):
        own = path.relative_to(folder).parts[0]
        prefix = f"{parent}/" if parent else ""
        for other in re.findall(rf'^#include "{prefix}(\w+)/', path.read_text(), re.M):
            if other in rank and other != own and rank[other] >= rank[own]:
                wrong.append(f"{path.relative_to(SOURCES)} includes {prefix}{other}/")
    assert wrong == []


def test_no_folder_is_a_heap():
    sizes = Counter(path.parent for path in files_below(SOURCES))
    assert [folder for folder, size in sizes.items() if size > MOST_FILES_IN_A_FOLDER] == []


def test_only_the_platform_layer_knows_linux():
    """The debugger is left out of a port, since gdb and its stacks are Linux's too."""
    own = re.compile(
        r'"/proc/|"/sys/|<linux/|<link\.h>|<elf\.h>|<sys/(auxv|syscall|prctl)|<ucontext|MADV_|'
        r"\b(gettid|memfd_create|mremap|sched_getaffinity|dladdr1|pthread_\w+_np)\("
    )
    allowed = ("support/platform/", "tools/debug/")
    names = {str(path.relative_to(SOURCES)): path for path in files_below(SOURCES)}
    found = [name for name, path in names.items() if own.search(path.read_text())]
    assert [name for name in found if not name.startswith(allowed)] == []
