"""The screen passes no launch that the judge reports, and leaves no trace of one that it doubts.

Each generated kernel is correct, but for the fault that half of them get planted.
LOCKSTEP_TEST_SEED gives other kernels.
"""

import json
import os
import random
from pathlib import Path

import pytest
from harness import execute, lockstep, output_of, write

SEED = int(os.environ.get("LOCKSTEP_TEST_SEED", "1"))
KERNELS, BLOCKS, THREADS = 48, 12, 64
TYPES = ["char", "short", "int", "int", "int", "long long"]

PROGRAM = """
#include <cstdio>
#include <vector>
constexpr int kCount = %d;
template <class T>
void run(void (*kernel)(const T*, T*, T*, int*), int written, bool aliases, bool hasStream) {
  T *in, *data, *out;
  int* sums;
  cudaStream_t stream = nullptr;
  if (hasStream) cudaStreamCreate(&stream);
  std::vector<T> host(kCount);
  for (int i = 0; i < kCount; ++i) host[i] = T(i %% 7);
  for (T** array : {&in, &data, &out}) cudaMalloc(array, kCount * sizeof(T));
  cudaMalloc(&sums, 32), cudaMemset(sums, 0, 32);
  cudaMemcpy(in, host.data(), written * sizeof(T), cudaMemcpyHostToDevice);
  cudaMemcpy(data, host.data(), kCount * sizeof(T), cudaMemcpyHostToDevice);
  for (int round = 0; round < 2; ++round)
    kernel<<<%d, %d, 64 * sizeof(T), stream>>>(aliases ? data : in, data, out, sums);
  cudaMemcpy(host.data(), data, kCount * sizeof(T), cudaMemcpyDeviceToHost);
  unsigned hash = 0;
  for (T value : host) hash = 31 * hash + unsigned(value);
  printf("%%u\\n", hash);
  cudaDeviceReset();
}
"""

OTHERS = ["(t + 1) % 64", "t ^ 1", "t ^ 32", "63 - t", "t % 16", "0"]


def step_and_faults(chance):
    """A correct piece of a kernel, and some faulty forms of it."""
    other = chance.choice(OTHERS)
    array = chance.choice(["s", "dynamic", "own"])
    rare = f"i == {chance.randrange(BLOCKS * THREADS)}"
    wait, last = "__syncthreads();", f"v += {array}[{other}]; __syncthreads();"
    far = f"(i + {chance.choice([1, 64, 400])}) % kCount"
    return chance.choice(
        [
            (
                f"{array}[t] = v; {wait} {last}",
                f"{array}[t] = v; {last}",
                f"{array}[t] = v; __syncwarp(); {last}",
                f"{array}[t] = v; {wait} v += {array}[{other}]; {array}[t] = 1; {wait}",
                f"{array}[t] = v; if (t != 5) {wait} {last}",
                f"{array}[t + ({rare})] = v; {wait} {last}",
                f"if (t % 3) {array}[t] = v; {wait} {last}",
            ),
            (
                f"{array}[t] = v; __syncwarp(); v += {array}[t ^ 3]; {wait}",
                f"{array}[t] = v; v += {array}[t ^ 3]; {wait}",
                f"{array}[t] = v; __syncwarp(); v += {array}[t ^ 33]; {wait}",
            ),
            (
                f"{array}[t] = v; {wait} for (int d = 32; d > 0; d /= 2) "
                f"{{ if (t < d) {array}[t] += {array}[t + d]; {wait} }} {last}",
                f"{array}[t] = v; {wait} for (int d = 32; d > 0; d /= 2) "
                f"{{ if (t < d) {array}[t] += {array}[t + d]; }} {wait} {last}",
                f"{array}[t] = v; {wait} {array}[t / 2] += 1; {wait}",
            ),
            (
                f"data[i] += v; {wait}",
                f"data[i - ({rare} && i > 0)] += v; {wait}",
                f"data[t] += 1; {wait}",
                f"data[i] += data[{far}]; {wait}",
                f"if ({rare}) v += data[{far}]; data[i] = v; {wait}",
            ),
            (
                f"v += in[{far}];",
                "v += in[i + 1];",
                f"v += in[i - ({rare}) * 1000];",
                f"if ({rare}) v += out[i];",
                f"v += *(const long long*)((const char*)in + 8 * t + ({rare}));",
            ),
            (
                f"out[i] = v; {wait}",
                f"out[{rare} ? {far} : i] = i; {wait}",
                f"out[t] = i; {wait}",
                f"out[0] = t == 9; {wait}",
            ),
            (
                "if (v != 1) sums[7] = 1;",
                f"sums[7] = 1 + ({rare});",
                "sums[7] = 1; sums[7] = 2;",
                "if (sums[7] == 0) sums[7] = 1;",
            ),
            (
                "atomicAdd(&sums[t % 4], 1);",
                f"atomicAdd(&sums[t % 4], 1); if ({rare}) sums[1] = 0;",
                f"atomicAdd(&sums[t % 4], 1); if ({rare}) v += sums[1];",
                "atomicAdd_block(&sums[t % 4], 1);",
            ),
            (
                "{ T a[4]; for (int k = 0; k < 4; ++k) a[k] = v + k; v = a[t % 4]; }",
                "{ T a[4]; for (int k = 0; k < 3; ++k) a[k] = v + k; v = 1 + a[t % 4]; }",
                f"{{ T a[4] = {{}}; v += a[t % 4 + 4 * ({rare})]; }}",
            ),
            (
                "v += __shfl_xor_sync(~0u, v, 1);",
                "if (t != 3) v += __shfl_xor_sync(~0u, v, 1);",
                "{ T x; if (t != 3) x = v; v += __shfl_xor_sync(~0u, x, 1); }",
                f"v += 7 / (1 - ({rare}));",
            ),
        ]
    )


def kernel_and_call(chance, number, is_faulty):
    steps = [step_and_faults(chance) for _ in range(3)]
    planted = chance.randrange(len(steps) + 1) if is_faulty else None
    body = " ".join(
        chance.choice(forms[1:]) if place == planted else forms[0]
        for place, forms in enumerate(steps)
    )
    kernel = (
        f"template <class T> __global__ void k{number}(const T* in, T* data, T* out, int* sums) {{ "
        "__shared__ T s[64]; extern __shared__ long long room[]; T* dynamic = (T*)room; "
        "const int t = threadIdx.x, i = blockIdx.x * 64 + t; T* own = data + (i - t); "
        f"unsigned v = in[i]; {body} data[i] = v; }}\n"
    )
    is_hosts = planted == len(steps)
    aliases = is_hosts and chance.random() < 0.5
    written = "kCount - 1" if is_hosts and not aliases else "kCount"
    has_stream = chance.random() < 0.2
    call = f"run(k{number}<{chance.choice(TYPES)}>, {written}, {aliases:d}, {has_stream:d});\n"
    return kernel, call


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    chance = random.Random(SEED)
    kernels, calls = zip(
        *(kernel_and_call(chance, number, number % 2) for number in range(KERNELS)), strict=True
    )
    head = PROGRAM % (BLOCKS * THREADS, BLOCKS, THREADS)
    text = f"{''.join(kernels).replace('kCount', str(BLOCKS * THREADS))}{head}"
    folder = tmp_path_factory.mktemp("screen")
    source = write(folder, f"{text}int main() {{\n{''.join(calls)}}}")
    output_of(lockstep("cc", "-w", "--check", source, "-o", folder / "program"))
    return folder / "program"


def outcome(program: Path, screens: int, threads: int):
    report = program.with_name("report.json")
    variables = {
        "LOCKSTEP_CHECK_SCREEN": str(screens),
        "LOCKSTEP_THREADS": str(threads),
        "LOCKSTEP_CHECK_JSON": str(report),
        "LOCKSTEP_CHECK_IGNORE": "leak,lost-result,api-error",
    }
    hashes = execute(program, env=variables).stdout.split()
    return json.loads(report.read_text()), hashes


def test_the_screen_changes_no_finding_and_no_result(program):
    judged, hashes = outcome(program, screens=0, threads=1)
    faulty = {finding["line"] - 1 for finding in judged["findings"]} & set(range(KERNELS))
    assert len(hashes) == KERNELS
    assert all(number % 2 for number in faulty)
    assert len(faulty) > KERNELS // 4
    for threads in (1, 4):
        screened, screened_hashes = outcome(program, screens=1, threads=threads)
        assert screened["findings"] == judged["findings"]
        assert screened_hashes[::2] == hashes[::2]
        assert screened["screened_launches"] >= KERNELS * 0.6
