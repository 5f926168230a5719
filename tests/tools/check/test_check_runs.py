"""The checker on a terminal, at its limits of memory, and in projects with their own builds."""

import json
import os
import pty
import subprocess
from pathlib import Path

import pytest
from harness import ENVIRONMENT, ON_PATH, execute, lockstep, output_of, write


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    built = tmp_path_factory.mktemp("check") / "program"
    output_of(lockstep("cc", "--check", Path(__file__).with_name("long_run.cu"), "-o", built))
    return built


def on_terminal(*command, **variables):
    """What the command writes to standard error."""
    ours, theirs = pty.openpty()
    environment = {**os.environ, **ENVIRONMENT, "NO_COLOR": "", **variables}
    subprocess.run(command, stderr=theirs, env=environment, timeout=300)
    os.close(theirs)
    shown = b""
    with open(ours, "rb", buffering=0) as terminal, pytest.raises(OSError):
        while True:
            shown += terminal.read(4096)
    return shown.decode()


def test_findings_are_coloured_on_a_terminal_unless_refused(program):
    assert "\033[1;31merror: race:\033[0m" in on_terminal(program, "racy")
    assert "\033[1" not in on_terminal(program, "racy", NO_COLOR="1")


def test_progress_shows_on_a_terminal_and_is_erased(program):
    line = "lockstep check: launch 1 (touchAll), 100%\r"
    assert line + "\r\033[K" in on_terminal(program, "late_launch")
    assert execute(program, "late_launch").stderr == "lockstep check: 0 errors, 0 warnings\n"


def test_the_shadow_is_at_most_eight_times_the_memory_touched(program):
    assert 1 < float(output_of(execute(program, "shadow_per_byte"))) < 8


@pytest.mark.parametrize(
    ("case", "variables", "words"),
    [
        ("large", {"LOCKSTEP_CHECK_MEMORY": "200"}, "has run out of memory at 200 MiB"),
        ("no_addresses_left", {}, "no memory for the shadow of an allocation of 67108864 bytes"),
    ],
)
def test_running_out_of_memory_is_explained_and_keeps_the_findings(program, case, variables, words):
    done = execute(program, "racy", case, env=variables)
    assert done.returncode == 1
    for part in (words, "check a smaller input", "error: race"):
        assert part in done.stderr


def test_a_report_does_not_overwrite_the_program(tmp_path):
    source = write(tmp_path, "int main() {}")
    assert "is a source file" in lockstep("check", "--json", source).stderr
    assert source.read_text() == "int main() {}"


PROJECT = {
    "store.cu": "__device__ void store(int* to) {\n  to[threadIdx.x] = 1;\n}\n",
    "main.cu": """__device__ void store(int* to);
        __global__ void kernel(int* to) { store(to); }
        int* allocate();
        int main() { kernel<<<1, 9>>>(allocate()); }
        """,
    "allocate.cpp": """#include <cuda_runtime.h>
        int* allocate() { void* data; cudaMalloc(&data, 32); return (int*)data; }
        """,
    "Makefile": "app: main.o store.o allocate.cpp\n\tnvcc $(NVCCFLAGS) $^ -o $@\n"
    "%.o: %.cu\n\tnvcc $(NVCCFLAGS) -O2 -dc $<\n",
    "CMakeLists.txt": """cmake_minimum_required(VERSION 3.18)
        project(app CXX CUDA)
        find_package(CUDAToolkit REQUIRED)
        add_executable(app main.cu store.cu allocate.cpp)
        target_link_libraries(app CUDA::cudart_static)
        set_target_properties(app PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
        """,
}


@pytest.mark.parametrize(
    "commands",
    [
        [["make", "NVCCFLAGS=--check"]],
        [
            ["cmake", ".", "-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_CUDA_FLAGS=--check"],
            ["cmake", "--build", "."],
        ],
    ],
    ids=["make", "cmake"],
)
def test_a_project_built_with_the_flag_checks_itself(tmp_path, commands):
    for name, text in PROJECT.items():
        write(tmp_path, text, name)
    for command in commands:
        output_of(execute(*command, cwd=tmp_path, env=ON_PATH))
    done = execute("./app", cwd=tmp_path, env={"LOCKSTEP_CHECK_JSON": "report.json"})
    [finding] = json.loads((tmp_path / "report.json").read_text())["findings"]
    assert (finding["kind"], finding["file"], finding["line"]) == ("out-of-bounds", "store.cu", 2)
    assert ("main.cu", 4) in [(note["file"], note["line"]) for note in finding["related"]]
    assert done.returncode == 1
