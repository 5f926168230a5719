"""A C program linked with -lcuda chooses its device when it runs."""

import subprocess
from pathlib import Path

import pytest
from harness import BUILD, TOOLS, execute, output_of, write

SOURCE = """
#include <cuda.h>
#include <stdio.h>
int main(void) {
  char name[13] = "nothing";
  const char* result;
  cuGetErrorName(cuInit(0), &result);
  cuDeviceGetName(name, sizeof name, 0);
  printf("%s %s\\n", result, name);
}
"""
HAS_GPU = Path("/dev/nvidiactl").exists()


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    source = write(tmp_path_factory.mktemp("loader"), SOURCE, "program.c")
    path = source.with_suffix("")
    flags = ["-std=c11", "-Wall", "-Werror", f"-I{BUILD}/include", f"-L{BUILD}/lib64"]
    output_of(execute("gcc", source, *flags, "-lcuda", "-o", path))
    return path


def with_fake_driver(folder, result):
    """An environment whose libcuda.so.1 has only cuInit, which gives `result`."""
    source = write(folder, f"int cuInit(unsigned flags) {{ return {result}; }}", "fake.c")
    output_of(execute("gcc", "-shared", source, "-o", folder / "libcuda.so.1"))
    return {"LD_LIBRARY_PATH": str(folder), "LOCKSTEP_DEVICE": ""}


def test_a_driver_with_a_device_is_preferred_and_llvm_stays_unloaded(program, tmp_path):
    done = execute(program, env=with_fake_driver(tmp_path, 0) | {"LD_DEBUG": "files"})
    assert output_of(done).endswith(" nothing\n")
    assert "the driver is too old to have cuDeviceGetName" in done.stderr
    assert "LLVM" not in done.stderr


def test_a_driver_without_a_device_is_passed_over(program, tmp_path):
    env = with_fake_driver(tmp_path, 100)
    assert output_of(execute(program, env=env)) == "CUDA_SUCCESS Lockstep CPU\n"
    done = execute(program, env=env | {"LOCKSTEP_DEVICE": "gpu"})
    assert output_of(done) == "CUDA_ERROR_NO_DEVICE nothing\n"
    assert "NVIDIA's driver finds no usable GPU (error 100)" in done.stderr


@pytest.mark.skipif(HAS_GPU, reason="needs a machine without a GPU")
def test_the_cpu_device_is_never_taken_for_a_gpu(program):
    done = execute(program, env={"LOCKSTEP_DEVICE": "gpu", "LD_LIBRARY_PATH": f"{BUILD}/lib64"})
    assert output_of(done) == "CUDA_ERROR_NO_DEVICE nothing\n"
    assert "LOCKSTEP_DEVICE is 'gpu', but" in done.stderr


def test_a_choice_that_means_nothing_is_refused(program):
    done = execute(program, env={"LOCKSTEP_DEVICE": "tpu"})
    assert output_of(done) == "CUDA_ERROR_NO_DEVICE nothing\n"
    assert "LOCKSTEP_DEVICE is 'tpu', but must be 'cpu' or 'gpu'" in done.stderr


def test_a_stale_home_falls_back_to_the_toolkit_that_built_it(program, tmp_path):
    done = execute(program, env={"LOCKSTEP_HOME": str(tmp_path)})
    assert output_of(done) == "CUDA_SUCCESS Lockstep CPU\n"


def test_the_cpu_device_exports_what_lcuda_defines_and_no_more():
    def symbols(*options):
        listing = subprocess.check_output(
            [TOOLS / "llvm-nm", "--defined-only", "-j", *options], text=True
        )
        return set(listing.split())

    calls = {name for name in symbols(BUILD / "lib64/libcuda_static.a") if name.startswith("cu")}
    assert "cuMemAlloc_v2" in calls
    ours = {"lockstepCpuDevice", "lockstepHostChecks", "lockstepIssueLibraryCall"}
    ours |= {"lockstepAwaitTurn", "lockstepExpectClusters", "lockstepFindInTool"}
    # The tools' modules call into the namespace lockstep.
    exported = symbols("-D", BUILD / "lib64/libcuda.so.1")
    assert {name for name in exported if "8lockstep" not in name} == calls | ours
