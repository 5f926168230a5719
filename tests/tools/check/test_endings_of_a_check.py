"""A check never says "0 errors" of a run that died, or of code that it took for a library's."""

import json

import pytest
from harness import lockstep, write

MAIN = "\nint main() { k<<<1, 2>>>(nullptr); cudaDeviceSynchronize(); }"


def check(folder, text, name="program.cu"):
    report = folder / "report.json"
    done = lockstep("check", "--json", report, write(folder, text, name))
    return done, json.loads(report.read_text())


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("assert(threadIdx.x == 0);", "failed an assertion"),
        ("__trap();", "executed a trap"),
        ("((void (*)())(p + 99))();", "function pointer"),
        ("deep(threadIdx.x + 1);", "overflowed its stack"),
        ("cooperative_groups::this_grid().sync();", "cudaLaunchCooperativeKernel"),
    ],
)
def test_every_fault_of_a_kernel_is_a_finding(tmp_path, fault, words):
    head = """#include <assert.h>\n#include <cooperative_groups.h>
    __device__ int deep(int n) { return n ? deep(n + 1) * deep(n + 2) : 1; }"""
    done, report = check(tmp_path, f"{head}\n__global__ void k(int* p) {{ {fault} }}{MAIN}")
    assert done.returncode == 1
    assert report["outcome"] == "stopped"
    (finding,) = [each for each in report["findings"] if each["kind"] == "kernel-fault"]
    assert words in finding["message"]
    assert finding["line"] in (3, 4)


@pytest.mark.parametrize(
    ("body", "outcome"), [("", "complete"), ("raise(SIGTERM);", "stopped"), ("typo;", "not-run")]
)
def test_the_report_says_how_the_run_ended(tmp_path, body, outcome):
    done, report = check(tmp_path, f"#include <signal.h>\nint main() {{ {body} }}")
    assert (report["outcome"], report["findings"]) == (outcome, [])
    assert ("the run was incomplete" in done.stderr) == (outcome != "complete")


def test_explains_an_overflow_of_the_hosts_stack(tmp_path):
    done, report = check(
        tmp_path, "int main(int n, char**) { volatile char a[1 << 30]; a[n] = 1; }"
    )
    assert done.returncode == 1
    assert "its stack overflows" in report["findings"][0]["message"]


@pytest.mark.parametrize(
    "header", ["cccl/cub/race.h", "include/cuda_fp16.h", "include/lockstep/a.h"]
)
def test_a_users_header_is_checked_whatever_its_path(tmp_path, header):
    kernel = (
        "__global__ void k(int*) { __shared__ int s; s = threadIdx.x; int a[2]; a[s + 2] = 1; }"
    )
    write(tmp_path, kernel, header)
    _, report = check(tmp_path, f'#include "{header}"{MAIN}')
    found = {each["kind"] for each in report["findings"] if each["file"].endswith(header)}
    assert found >= {"race", "out-of-bounds"}


@pytest.mark.parametrize(("threads", "kinds"), [(256, []), (1024, ["registers"])])
def test_warns_of_a_block_that_may_lack_registers(tmp_path, threads, kinds):
    source = f"""
    __device__ volatile float cells[1024][80];
    __global__ void k() {{
      float held[80];
    #pragma unroll
      for (int i = 0; i < 80; ++i) held[i] = cells[threadIdx.x][i];
    #pragma unroll
      for (int i = 0; i < 80; ++i) cells[threadIdx.x][i] = held[79 - i];
    }}
    // lockstep: ignore lost-result
    int main() {{ k<<<1, {threads}>>>(); return cudaDeviceSynchronize(); }}"""
    done, report = check(tmp_path, source)
    assert done.returncode == 0
    assert [each["kind"] for each in report["findings"]] == kinds


def test_a_stream_that_awaits_a_word_follows_its_writer(tmp_path):
    source = """
    #include <cuda.h>
    __device__ int value, word;
    __global__ void add() { ++value; }
    int main() {
      cudaStream_t first, second;
      void* flag;
      cudaStreamCreate(&first), cudaStreamCreate(&second), cudaGetSymbolAddress(&flag, word);
      cuStreamWaitValue32(second, (CUdeviceptr)flag, 1, CU_STREAM_WAIT_VALUE_EQ);
      add<<<1, 1, 0, second>>>();
      add<<<1, 1, 0, first>>>();
      cuStreamWriteValue32(first, (CUdeviceptr)flag, 1, 0);
      int total = 0;
      cudaMemcpyFromSymbol(&total, value, sizeof total);
      return total - 2;
    }"""
    done = lockstep("check", write(tmp_path, source), "-lcuda")
    assert done.returncode == 0
    assert done.stderr.startswith("lockstep check: 0 errors, 0 warnings\n")
    assert "a stream has waited for a word" in done.stderr


def test_ends_when_main_leaves_a_kernel_running(tmp_path):
    source = "__device__ int n;\n__global__ void k() { for (;;) atomicAdd(&n, 1); }\n"
    done, report = check(tmp_path, source + "int main() { k<<<64, 64>>>(); }")
    assert (done.returncode, report["launches"]) == (0, 1)


def test_a_missing_barrier_is_a_race_and_nothing_else(tmp_path):
    source = """__device__ int out[64];
    __global__ void k(int*) {
      __shared__ int s[64];
      s[threadIdx.x] = 1;
      out[threadIdx.x] = 2 * s[63 - threadIdx.x];
    }
    int main() { k<<<1, 64>>>(nullptr); }"""
    _, report = check(tmp_path, source)
    assert {finding["kind"] for finding in report["findings"]} == {"race"}
