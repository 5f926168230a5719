"""`lockstep doctor` beside mock drivers, with odd PATHs, and in a damaged toolkit."""

import os
import re
import shutil
from pathlib import Path

import pytest
from harness import BUILD, execute, lockstep, output_of, write

MOCK_DRIVER = """
#include <stdlib.h>
#include <string.h>
static int setting(const char* name) { return atoi(getenv(name)); }
int cuInit(unsigned flags) { return setting("MOCK_INIT"); }
int cuDriverGetVersion(int* version) { *version = setting("MOCK_VERSION"); return 0; }
int cuDeviceGetCount(int* count) { *count = 1; return 0; }
int cuDeviceGetName(char* name, int size, int device) { strcpy(name, "Mock GPU"); return 0; }
int cuDeviceGetAttribute(int* value, int which, int device) {
  *value = which == 75 ? setting("MOCK_MAJOR") : 0;
  return 0;
}
"""
OUR_PATH = f"{BUILD}/bin:{os.environ['PATH']}"
needs_no_gpu = pytest.mark.skipif(Path("/dev/nvidiactl").exists(), reason="there is a GPU")


@pytest.fixture(scope="module")
def mock_driver(tmp_path_factory):
    folder = tmp_path_factory.mktemp("driver")
    source = write(folder, MOCK_DRIVER, "mock.c")
    output_of(execute("gcc", "-shared", "-fPIC", source, "-o", folder / "libcuda.so.1"))
    return folder


@needs_no_gpu
def test_a_sound_installation_is_listed_and_tried():
    text = output_of(lockstep("doctor", env={"PATH": OUR_PATH, "LOCKSTEP_DEVICES": "2"}))
    for expected in (
        "NVIDIA's driver is not installed, so programs run on the CPU",
        "device 1: Lockstep CPU",
        "largest block: 1024 threads, within 1024x1024x64; largest grid: 2147483647x65535x65535",
        "shared memory of a block: 48 KiB, or 227 KiB on request; constant memory: 64 KiB",
        "clang version 22",
        "the nvcc on the PATH is Lockstep's",
        "a small program builds, and runs on Lockstep CPU",
        "the runtime (libcudart_static.a)",
        "of at most 512 MiB",
    ):
        assert expected in text
    assert re.search(r"vector width: (128|256|512) bits", text)
    assert text.count("a small kernel runs correctly there") == 2
    assert text.endswith("\nLockstep works.\n")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"MOCK_VERSION": "11080"}, "error: the driver is too old for the PTX 8.0"),
        ({"MOCK_MAJOR": "6"}, "error: this GPU is too old: Lockstep's code needs sm_75"),
        ({}, "error: a small kernel fails there with CUDA_ERROR_NOT_SUPPORTED"),
        ({"MOCK_INIT": "803"}, "warning: NVIDIA's libcuda.so.1 and its kernel module differ"),
        ({"MOCK_INIT": "34"}, "warning: libcuda.so.1 is only a stub"),
        ({"MOCK_INIT": "100"}, "warning: NVIDIA's driver finds no usable GPU"),
        ({"MOCK_INIT": "100", "CUDA_VISIBLE_DEVICES": "7"}, "CUDA_VISIBLE_DEVICES is '7'"),
    ],
)
def test_explains_a_driver_that_cannot_run_our_programs(mock_driver, settings, message):
    env = {"LD_LIBRARY_PATH": str(mock_driver), "PATH": str(mock_driver)}
    env |= {"MOCK_INIT": "0", "MOCK_VERSION": "12000", "MOCK_MAJOR": "8"}
    gpu, rest = lockstep("doctor", env=env | settings).stdout.split("\nCPU\n")
    assert message in gpu
    assert len(re.findall("error: |warning: ", gpu)) == 1
    assert "there is no g++" in rest


def test_the_ptx_version_that_it_names_is_the_compilers(tmp_path):
    output_of(lockstep("cc", "-ptx", write(tmp_path, "__global__ void k() {}"), cwd=tmp_path))
    assert "\n.version 8.0\n" in (tmp_path / "program.ptx").read_text()


def test_warns_of_another_nvcc_earlier_on_the_path(tmp_path):
    other = write(tmp_path, "#!/bin/sh\nexit 1", "nvcc")
    other.chmod(0o755)
    text = lockstep("doctor", env={"PATH": f"{tmp_path}:{BUILD}/bin"}).stdout
    assert f"warning: another nvcc, {other}, comes first on the PATH" in text
    assert f'eval "$({BUILD}/bin/lockstep env)"' in text


def test_names_missing_libraries(tmp_path):
    for folder in ("bin", "lib64", "libexec"):
        (tmp_path / folder).mkdir()
    shutil.copy(BUILD / "bin/lockstep", tmp_path / "bin")
    for file in ("lib64/libcuda.so.1", "libexec/lockstep-clang"):
        shutil.copy(BUILD / file, tmp_path / file)
    done = execute(tmp_path / "bin/lockstep", "doctor")
    assert done.returncode == 1
    assert done.stdout.count("error: liblockstep-llvm.so is missing; build or install") == 2
    assert "lib64/libcudart_static.a is missing; build or install Lockstep again" in done.stdout
