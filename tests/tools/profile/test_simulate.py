"""`--simulate`: the times that a program sees, and the device that it finds."""

import functools
import itertools
import os
import pty
import statistics
import subprocess
from pathlib import Path

import pytest
from harness import BUILD, ENVIRONMENT, ROOT, execute, lockstep, needs, output_of, write

HERE = Path(__file__).parent
HOUR = 3_600_000
TIMED = {
    "lessons": [HERE / "timed/lessons.cu"],
    "timed_kernels": [ROOT / "bench/timed_kernels.cu", "--extended-lambda"],
    "timed_streams": [ROOT / "bench/timed_streams.cu", "-lcublas", "-lcufft"],
}


def numbers_in(text):
    return {name: float(number) for name, number in map(str.split, text.splitlines())}


def simulate(gpu, *arguments, **options):
    return lockstep("run", "--simulate", gpu, *arguments, **options)


@functools.cache
def predicted(name, gpu, **env):
    """The better of two runs, since host code keeps its real time and may be interrupted."""
    return numbers_in(output_of(simulate(gpu, "-O3", *TIMED[name], "--", "2", env=env)))


@pytest.mark.parametrize("gpu", ["h100", "h200"])
@pytest.mark.parametrize("name", TIMED)
def test_predictions_agree_with_the_recorded_times(name, gpu):
    real, ours = numbers_in((HERE / f"timed/{name}.{gpu}.times").read_text()), predicted(name, gpu)
    ratios = {key: ours[key] / real[key] for key in real}
    assert statistics.median(abs(ratio - 1) for ratio in ratios.values()) < 0.15
    assert sum(not 0.5 < ratio < 2 for ratio in ratios.values()) <= len(ratios) / 20, ratios
    for fast, slow in itertools.permutations(real, 2):
        if fast.split("/")[0] == slow.split("/")[0] and real[slow] > 1.3 * real[fast]:
            assert ours[fast] < ours[slow], (fast, slow)


def test_event_times_depend_on_neither_threads_nor_lanes():
    other = predicted("timed_kernels", "h100", LOCKSTEP_THREADS="5", LOCKSTEP_LANES="8")
    assert other == predicted("timed_kernels", "h100")


def test_every_clock_of_the_host_shows_the_gpus_time_and_the_hosts_own():
    done = simulate("h100", HERE / "clocks.cu")
    assert done.stderr == "lockstep: times are predicted for the H100 SXM, not measured\n"
    times = numbers_in(output_of(done))
    assert times.pop("launch") < HOUR / 100 and times.pop("pending") == 1
    assert all(49 < times.pop(name) < HOUR / 100 for name in ("sleep", "until", "condition"))
    assert times == pytest.approx(dict.fromkeys(times, HOUR), rel=0.01) and len(times) == 6


@needs((BUILD / "python-clients/requirements.txt").exists(), "scripts/install-python-clients")
def test_pythons_clocks_show_it_too(tmp_path):
    script = f"""
import time, cupy
source = 'extern "C" __global__ void spin(long long n) {{ while (clock64() < n); }}'
spin = cupy.RawKernel(source, "spin")
starts = time.time(), time.perf_counter()
spin((1,), (1,), (cupy.int64({HOUR} * cupy.cuda.Device().attributes["ClockRate"]),))
cupy.cuda.Device().synchronize()
print(time.time() - starts[0], time.perf_counter() - starts[1])
time.sleep(0.01)
"""
    python = BUILD / "python-clients/bin/python"
    done = simulate("h200", "--", python, "-c", script, env={"CUPY_CACHE_IN_MEMORY": "1"})
    assert list(map(float, output_of(done).split())) == pytest.approx([3600] * 2, rel=0.03)


IDENTITY = """#include <cstdio>
    __global__ void count(int* total) { *total += 1; }
    int main() {
      cudaDeviceProp gpu;
      cudaGetDeviceProperties(&gpu, 0);
      int *total, *tooMuch;
      cudaMallocManaged(&total, sizeof(int));
      *total = 0;
      count<<<1, 32>>>(total);
      const char* launched = cudaGetErrorName(cudaGetLastError());
      cudaDeviceSynchronize();
      printf("%s %d.%d %d %zu %s %d %s\\n", gpu.name, gpu.major, gpu.minor, gpu.multiProcessorCount,
             gpu.totalGlobalMem >> 30, launched, *total,
             cudaGetErrorName(cudaMalloc(&tooMuch, gpu.totalGlobalMem + 1)));
    }"""


@pytest.mark.parametrize(
    ("gpu", "facts"),
    [
        ("h200", "H200 (simulated by Lockstep) 9.0 132 139"),
        ("a100", "A100 40 GB (simulated by Lockstep) 8.0 108 40"),
        ("t4", "T4 (simulated by Lockstep) 7.5 40 15"),
        ("rtx4090", "RTX 4090 (simulated by Lockstep) 8.9 128 24"),
    ],
)
def test_the_device_is_that_gpu_and_a_warp_loses_updates(tmp_path, gpu, facts):
    done = lockstep("run", write(tmp_path, IDENTITY), env={"LOCKSTEP_SIMULATE": gpu})
    assert output_of(done) == f"{facts} cudaSuccess 1 cudaErrorMemoryAllocation\n"
    assert ("uncalibrated" in done.stderr) == (gpu != "h200")


def test_code_for_a_newer_gpu_does_not_run(tmp_path):
    done = simulate("t4", "-arch=sm_90", write(tmp_path, IDENTITY))
    assert "cudaErrorNoKernelImageForDevice 0" in done.stdout


def test_an_unknown_gpu_is_refused(tmp_path):
    program = tmp_path / "program"
    output_of(lockstep("cc", write(tmp_path, IDENTITY), "-o", program))
    for done in simulate("v100", program), execute(program, env={"LOCKSTEP_SIMULATE": "v100"}):
        assert "unknown GPU 'v100'; choose from h100, h200" in done.stderr
        assert "cudaSuccess" not in done.stdout


def test_a_kernel_may_wait_for_the_host(tmp_path):
    source = """__global__ void await(volatile int* flag) { while (*flag == 0) {} }
        int main() {
          int* flag;
          cudaMallocHost(&flag, sizeof(int));
          *flag = 0;
          await<<<1, 1>>>(flag);
          *flag = 1;
          return cudaDeviceSynchronize();
        }"""
    output_of(simulate("h100", write(tmp_path, source), timeout=60))


def test_a_plain_run_on_a_terminal_says_once_whose_times_they_are(tmp_path):
    program = tmp_path / "timed"
    output_of(lockstep("cc", ROOT / "examples/tour/timed_kernels.cu", "-o", program))
    assert execute(program).stderr == ""
    ours, theirs = pty.openpty()
    env = {**os.environ, **ENVIRONMENT}
    subprocess.run(program, stdout=subprocess.DEVNULL, stderr=theirs, env=env, check=True)
    (line,) = os.read(ours, 4096).decode().splitlines()
    assert "CPU" in line and "--simulate" in line
