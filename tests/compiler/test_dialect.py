"""What nvcc accepts and plain clang rejects, or compiles to something else."""

import re

import pytest
from harness import lockstep, output_of, write

HEADER = r"""
#define LAUNCH_ONE(kernel, ...) kernel << <1, 1 >> > (__VA_ARGS__)
__device__ inline unsigned lane() {
  unsigned id;
  asm volatile("mov.u32 %0, %laneid;" : "=r"(id));
  return id;
}
struct Ball {
  int radius;
  __host__ __device__ int diameter() const;
};
__device__ int triple(int x);
"""

PROGRAM = r"""
#include <inttypes.h>
#include <stdio.h>
#include "dialect.cuh"

int Ball::diameter() const { return 2 * radius; }
__host__ __device__ int triple(int x) { return 3 * x; }

int hostOnly() { return 5; }
__host__ __device__ int neverOnDevice() { return hostOnly(); }

struct Counter { int value = 7; };
struct Pair { int first, second; };
template <class T> struct Box { T value; };
template <class T> int operator<<(Box<T> box, int by) { return box.value << by; }

__device__ int noReturn(int* out) { *out = 11; }

__shared__ Counter outer;

template <int N> __global__ void constructed(int* out) {
  __shared__ __align__(16) Counter one, many[N];
  outer.value = 1;
  one = outer;
  many[threadIdx.x].value = threadIdx.x;
  __syncthreads();
  *out = one.value + many[N - 1].value;
}

__global__ void everything(int* out, float* alias) {
  auto thread = threadIdx;
  noReturn(out);
  int low, high;
  asm("mov.b64 {%0, %1}, %2;" : "=r"(low) "=r"(high) : "l"(0x200000001ull));
  out[1] = low + 10 * high + lane() + thread.x;
  out[2] = 0;
  *alias = 1.0f;
  out[3] = out[2];
  out[4] = 0;
#pragma unroll
#pragma unroll
  for (int i = 0; i < 4; ++i) out[4] += i;
#pragma unroll
  out[5] = Ball{4}.diameter() + triple(2) + 2 * max(1.5f, 2.5f);
  printf("pair %d %d\n", Pair{1, 2});
}

__global__ void shape(int* out) { *out = gridDim.y * 10 + blockDim.x; }

main() {
  register int n = 3;
  int* out;
  cudaMallocManaged(&out, 8 * sizeof(int));
  LAUNCH_ONE(everything, out, (float*)out + 2);
  constructed<4> << <1, 4 >> > (out + 6);
  dim3 block{n, n};
  shape<<<{n, n}, block>>>(out + 7);
  cudaDeviceSynchronize();
  printf("%d %d %x %d %d %d %d\n", out[0], out[1], out[3], out[4], out[5], out[6], out[7]);
  int sized[n] = {9};
  printf("%d %d %"PRIu64"\n", sized[0], sized[2], uint64_t(operator<< <int>(Box<int>{1}, 4)));
  printf("%d %g %g %g %d\n", neverOnDevice(), max(1, 2u) + min(1.5f, 2.0), rsqrtf(4), sinpif(0.5f),
         isfinite(1.0) && isdigit('1') && clock() >= 0 && INT_MAX && __CUDACC_VER_MAJOR__ == 13);
}
"""


def test_runs_every_construct_as_nvcc_does(tmp_path):
    write(tmp_path, HEADER, "dialect.cuh")
    assert output_of(lockstep("run", write(tmp_path, PROGRAM))).splitlines() == [
        "pair 1 2",
        "11 21 3f800000 6 19 4 33",
        "9 0 16",
        "5 3.5 0.5 1 1",
    ]


def test_keeps_a_loop_that_waits_on_plain_memory(tmp_path):
    source = write(tmp_path, "__global__ void wait(int* flag) { while (*flag == 0); }")
    assert " bra" in output_of(lockstep("cc", "-ptx", source, "-o", "/dev/stdout")).expandtabs()


def test_errors_keep_their_line_and_column(tmp_path):
    line = "int main() { k << <1, 1 >> > (); k<<<{1, 1}, 1>>>( ); typo(); }"
    done = lockstep("run", write(tmp_path, "__global__ void k() {}\n" + line))
    assert done.returncode == 1
    place = f"program.cu:2:{line.index('typo') + 1}: error: use of undeclared identifier 'typo'"
    assert done.stderr.count(place) == 1, done.stderr


def test_managed_variables_are_shared_with_the_host(tmp_path):
    source = """
    #include <stdio.h>
    __managed__ int total = 5;
    __device__ __managed__ float table[4];
    __global__ void add() { atomicAdd(&total, table[threadIdx.x]); }
    struct Early {
      Early() { table[0] = 100; add<<<1, 1>>>(); cudaDeviceSynchronize(); }
    } early;
    int main(int count, char**) {
      for (int i = 0; i < 4; ++i) table[i] = i;
      add<<<1, 4>>>();
      int copy = 0;
      cudaMemcpyFromSymbol(&copy, total, sizeof copy);
      printf("%d %d %g\\n", total, copy, *(count > 1 ? &table[1] : &table[3]));
    }"""
    assert output_of(lockstep("run", write(tmp_path, source))) == "111 111 3\n"


def test_warns_once_of_each_thing_that_nvcc_rejects(tmp_path):
    source = """
    #include <algorithm>
    __global__ void k(int* p) { p[0] = std::max(p[1], 1); p[1] = std::max(p[2], 2); }
    int main() {
      auto twice = [] __device__(int x) { return 2 * x; };
      cudaThreadSynchronize();
      cudaThreadSynchronize();
      [] { cudaDeviceSynchronize(); }();
    }"""
    done = lockstep("cc", "-arch=sm_35", "-c", write(tmp_path, source), "-o", tmp_path / "a.o")
    output_of(done)
    assert done.stderr.count("nvcc 13") == 4, done.stderr
    for cause in [
        "sm_35",
        "--expt-relaxed-constexpr",
        "--extended-lambda",
        "cudaDeviceSynchronize",
    ]:
        assert len(re.findall(f"nvcc 13 .*{cause}", done.stderr)) == 1, done.stderr


def test_warns_only_of_the_host_constants_that_nvcc_rejects(tmp_path):
    source = """
    constexpr int kSize = 4, kTable[] = {1, 2};
    constexpr struct { int x; } kPair{1};
    __constant__ struct { int* out; } settings;
    template <class T> __device__ T scaled(T x) { return x * kSize; }
    __global__ void fine(int* p) {
      constexpr int second = *(kTable + 1);
      int 局部[kSize] = {second, sizeof kTable, kPair.x, [](auto x) { return x * kSize; }(1)};
      settings.out[0] = scaled(局部[*p]);
    }
    __global__ void rejected(int* p) { *p = kTable[*p]; }"""
    done = lockstep("cc", "-c", write(tmp_path, source), "-o", tmp_path / "a.o")
    output_of(done)
    assert re.findall(r":(\d+):\d+: warning: nvcc 13 .*__constant__", done.stderr) == ["11"]


def test_ptx_keeps_static_variables_for_the_host_to_set(tmp_path):
    source = "static __constant__ int table[4]; __global__ void k(int* p) { *p = table[*p]; }"
    ptx = output_of(lockstep("cc", "-ptx", write(tmp_path, source), "-o", "/dev/stdout"))
    assert "table[16];" in ptx
    assert "ld.const" in ptx


def test_hoppers_own_target_allows_more_static_shared_memory(tmp_path):
    source = "__global__ void k(int* p) { __shared__ int s[20000]; s[*p] = 1; *p = s[p[1]]; }"
    output_of(lockstep("cc", "-arch=sm_90a", "-c", write(tmp_path, source), cwd=tmp_path))
    assert b"[80000]" in (tmp_path / "program.o").read_bytes()


def test_warns_of_missing_includes_that_nvcc_wants(tmp_path):
    done = lockstep("run", write(tmp_path, 'int main(int n, char**) { assert(n); printf("a"); }'))
    assert output_of(done) == "a"
    assert "nvcc 13 would reject printf without #include <stdio.h>" in done.stderr
    assert "nvcc 13 would reject assert without #include <assert.h>" in done.stderr


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("#include <nvjpeg.h>", "1:10: error: <nvjpeg.h> needs nvJPEG, which Lockstep does not"),
        ("#include <crt/host_config.h>", "<crt/host_config.h> needs a part of NVIDIA's SDK"),
        (
            "__device__ int far(int); __global__ void k(int* p) { *p = far(1); }",
            "device code uses 'far(int)', but",
        ),
        ("__managed__ int x; int* p = &x;", "the address of the __managed__ variable 'x'"),
    ],
)
def test_says_why_it_rejects(tmp_path, source, message):
    done = lockstep("cc", "-c", write(tmp_path, source), "-o", tmp_path / "a.o")
    assert done.returncode == 1
    assert message in done.stderr
    assert not (tmp_path / "a.o").exists()


def test_signed_overflow_in_host_code_wraps(tmp_path):
    text = r"""
    unsigned squares[70000];
    int main(int count, char**) {
      for (unsigned i = 0; i < 70000; i++) ((volatile unsigned*)squares)[i] = i * i;
      for (int i = 0; i < 70000 * count; i++)
        if ((int)squares[i] != i * i || (i * i < 0) != squares[i] >> 31) return 1;
    }"""
    output_of(lockstep("run", "-O3", write(tmp_path, text)))


def test_a_retry_loop_may_follow_a_first_try(tmp_path):
    source = """
    #include <stdio.h>
    __managed__ int total;
    __global__ void count() {
      int guess = total, seen = atomicCAS(&total, guess, guess + 1);
      while (seen != guess) {
        guess = seen;
        seen = atomicCAS(&total, guess, guess + 1);
      }
    }
    int main() { count<<<4, 128>>>(); cudaDeviceSynchronize(); printf("%d", total); }"""
    assert output_of(lockstep("run", write(tmp_path, source))) == "512"


def test_a_very_long_kernel_is_spared_a_pass_of_cubic_cost(tmp_path):
    def multiplications(rows):
        body = "".join(f"to[i + {row} * n] = from[i + {row} * n];" for row in range(rows))
        source = write(tmp_path, f"__global__ void k(int* from, int* to, int i, int n) {{{body}}}")
        return output_of(lockstep("cc", "-ptx", source, "-o", "/dev/stdout")).count("mul.")

    assert multiplications(40) < 10
    assert multiplications(400) > 300
