"""Programs that compile their kernels while they run."""

from pathlib import Path

import pytest
from harness import execute, lockstep, output_of, write


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("nvrtc") / "program"
    source = Path(__file__).with_name("nvrtc_calls.cu")
    output_of(lockstep("cc", "-x", "c++", source, "-lnvrtc", "-lcuda", "-o", path))
    return path


def test_programs_compile_link_and_run(program):
    assert output_of(execute(program)) == "0 failures\n"


def test_on_a_gpu_the_calls_go_to_nvidias_library(program, tmp_path):
    fakes = {
        "libcuda.so.1": "int cuInit(unsigned flags) { return 0; }",
        "libnvrtc.so.13": "int nvrtcVersion(int* major, int* minor) { return 1; }",
    }
    for name, text in fakes.items():
        output_of(
            execute("clang-22", "-shared", write(tmp_path, text, "f.c"), "-o", tmp_path / name)
        )
    done = execute(program, env={"LD_LIBRARY_PATH": str(tmp_path), "LOCKSTEP_DEVICE": "gpu"})
    assert done.stdout == "NVRTC_ERROR_OUT_OF_MEMORY\n"
