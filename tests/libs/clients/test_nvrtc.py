"""Programs that compile their kernels while they run."""

import shutil
from pathlib import Path

import pytest
from harness import BUILD, execute, lockstep, needs, output_of, write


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
        output_of(execute("gcc", "-shared", write(tmp_path, text, "f.c"), "-o", tmp_path / name))
    done = execute(program, env={"LD_LIBRARY_PATH": str(tmp_path), "LOCKSTEP_DEVICE": "gpu"})
    assert done.stdout == "NVRTC_ERROR_OUT_OF_MEMORY\n"


@needs((BUILD / "cccl").exists(), "scripts/install-cccl")
def test_libcudacxx_compiles_from_the_toolkit_and_from_a_copy(tmp_path):
    source = r"""
        #include <nvrtc.h>
        #include <stdio.h>
        int main(int count, char** words) {
          const char* text = "#include <cuda/std/limits>\n"
                             "static_assert(cuda::std::numeric_limits<short>::max() == 32767);";
          nvrtcProgram program;
          nvrtcCreateProgram(&program, text, "limits.cu", 0, 0, 0);
          puts(nvrtcGetErrorString(nvrtcCompileProgram(program, count - 1, words + 1)));
        }"""
    program = tmp_path / "program"
    output_of(lockstep("cc", write(tmp_path, source, "program.cpp"), "-lnvrtc", "-o", program))
    for folder in ("cuda", "nv"):
        shutil.copytree(BUILD / "cccl" / folder, tmp_path / "copy" / folder)
    for options in ([], [f"-I{tmp_path}/copy"]):
        assert output_of(execute(program, *options)) == "NVRTC_SUCCESS\n"
