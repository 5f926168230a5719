"""cuBLAS, cuFFT and cuRAND, through the real tools.

Beside each program in recorded/ is what it printed on an H100, with the libraries of CUDA 13.0.
The lines of random.cu's pseudo-random kernels are from NVIDIA's curand_kernel.h, run on the host.
"""

import json
import re
import runpy
from pathlib import Path

import pytest
from harness import BUILD, ROOT, execute, lockstep, output_of, write

HERE = Path(__file__).parent
LIBRARIES = ["-lcublas", "-lcublasLt", "-lcufft", "-lcurand"]
RECORDED = sorted(path for path in (HERE / "recorded").glob("*.c*"))


def shortened(output):
    """With cuBLAS's line about a bad argument as <ROUTINE POSITION>."""
    line = r" \*\* On entry to (.*) parameter number (-?\d+) had an illegal value\n"
    return re.sub(line, r"<\1 \2>", output)


@pytest.mark.parametrize("program", RECORDED, ids=lambda path: path.stem)
def test_calls_give_what_they_give_on_a_gpu(program, tmp_path):
    output_of(lockstep("cc", "-std=c++20", "-w", program, *LIBRARIES, "-o", tmp_path / "program"))
    printed = shortened(output_of(execute(tmp_path / "program")))
    assert printed.splitlines() == program.with_suffix(".expected").read_text().splitlines()


def test_threads_share_large_calls_in_streams_and_graphs():
    done = lockstep("run", HERE / "large.cu", *LIBRARIES, env={"LOCKSTEP_THREADS": "6"})
    assert output_of(done) == "done\n"
    assert "Mersenne Twisters give other numbers" in done.stderr


@pytest.fixture(scope="module")
def mistakes(tmp_path_factory):
    """Built by CMake and the system's C compiler."""
    folder = tmp_path_factory.mktemp("mistakes")
    project = f"""cmake_minimum_required(VERSION 3.25)
        project(Mistakes C)
        find_package(CUDAToolkit REQUIRED)
        add_executable(mistakes {HERE}/mistakes.c)
        target_link_libraries(mistakes CUDA::cublas CUDA::cufft CUDA::curand CUDA::nvml
                              CUDA::cudart_static)"""
    write(folder, project, "CMakeLists.txt")
    output_of(execute("cmake", "-S", folder, "-B", folder, f"-DCUDAToolkit_ROOT={BUILD}"))
    output_of(execute("cmake", "--build", folder))
    return folder / "mistakes"


def test_a_c_program_uses_the_first_interface(mistakes):
    assert output_of(execute(mistakes)) == "status 0 sum 52 then 0\n"


def test_nvml_has_clocks_but_no_sensors(mistakes):
    assert output_of(execute(mistakes, "nvml")) == "Uninitialized, 2619, Not Supported\n"


@pytest.mark.parametrize(
    ("mistake", "reason"),
    [
        ("host", r"cublasSgemm was given 0x\w+ for `B`, which is host memory"),
        ("freed", r"cublasSgemm was given 0x\w+ for `A`, which is inside .* that has been freed"),
        ("short", "cublasSgemm needs 20 bytes of `A`, but its allocation ends after 16"),
        ("fft", r"cufftExecC2C was given 0x\w+ for `idata`, which is host memory"),
        ("random", "curandGenerateUniform needs 20 bytes of `outputPtr`"),
    ],
)
def test_a_bad_array_faults_at_the_next_wait_with_the_reason(mistakes, mistake, reason):
    done = execute(mistakes, mistake)
    assert re.fullmatch(r"status 0 sum \d+ then 700\n", done.stdout)
    assert re.search(reason, done.stderr)


def test_the_checker_knows_what_a_call_reads_and_writes(mistakes, tmp_path):
    def kinds(*mistake):
        lockstep("check", "--json", tmp_path / "found.json", "--", mistakes, *mistake)
        return [
            finding["kind"]
            for finding in json.loads((tmp_path / "found.json").read_text())["findings"]
        ]

    assert kinds() == []
    assert kinds("unwritten") == ["uninitialized"]
    assert kinds("short")[0] == "out-of-bounds"


def test_the_profiler_knows_what_a_call_reads_and_writes(mistakes, tmp_path):
    output_of(
        lockstep("profile", "--json", tmp_path / "profile.json", "--", mistakes, cwd=tmp_path)
    )
    calls = json.loads((tmp_path / "profile.json").read_text())["timeline"]["calls"]
    (product,) = (call for call in calls if call["name"] == "cublasSgemm")
    assert (product["bytes"], product["written_bytes"]) == (48, 16)


def test_on_a_gpu_the_calls_go_to_nvidias_library(mistakes, tmp_path):
    def library(name, text):
        source = write(tmp_path, text, "fake.c")
        output_of(execute("cc", "-shared", "-fPIC", source, "-o", tmp_path / name))

    library("libcuda.so.1", "int cuInit(unsigned flags) { return 0; }")
    on_gpu = {"LOCKSTEP_DEVICE": "gpu", "LD_LIBRARY_PATH": str(tmp_path)}
    library("libcublas.so.13", "int cublasGetError(void) { return 0; }")
    assert (
        "the installed cuBLAS is too old to have cublasInit" in execute(mistakes, env=on_gpu).stderr
    )
    library("libcublas.so.13", "void exit(int); int cublasInit(void) { exit(42); }")
    assert execute(mistakes, env=on_gpu).returncode == 42
    # Whatever is installed here, this finds none of it.
    library(
        "hide.so",
        """void *dlsym(void*, const char*), *strstr(const char*, const char*);
        void* dlopen(const char* name, int how) {
          void* (*real)(const char*, int) = dlsym((void*)-1, "dlopen");
          return strstr(name, "libcublas") ? 0 : real(name, how);
        }""",
    )
    done = execute(mistakes, env={**on_gpu, "LD_PRELOAD": str(tmp_path / "hide.so")})
    assert done.returncode == 1
    assert "needs NVIDIA's cuBLAS, but libcublas.so.13 is not installed" in done.stderr


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("#include <cudnn_frontend.h>", "needs cuDNN's graph API, which Lockstep does not provide"),
        ("#include <cufftXt.h>\nint x = cufftXtSetCallback(0);", "does not support callbacks"),
    ],
)
def test_what_is_missing_fails_by_name(text, message, tmp_path):
    done = lockstep("cc", "-c", write(tmp_path, text), cwd=tmp_path)
    assert done.returncode != 0
    assert message in done.stderr


def test_the_jump_polynomials_are_those_that_the_script_derives():
    script = runpy.run_path(ROOT / "scripts/jump_polynomials.py")
    assert script["TABLE"].read_text() == script["text"]()
