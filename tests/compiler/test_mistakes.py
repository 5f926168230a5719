"""A newcomer's mistake gives one message with its fix, and never a page of our headers."""

import re

import pytest
from harness import lockstep, write

KERNEL = "__global__ void add(float* a) { a[threadIdx.x] += 1; }"

# Each line is a mistake of its own, with the words that its only message must have.
INDEPENDENT = [
    (
        "void plain(float* a) {\n a[threadIdx.x] = 1; }",
        "'plain' is launched with <<<...>>> in line",
    ),
    ("template <class T> void generic(T*) {}", "write __global__ before its return type"),
    ("__device__ void helper(float*) {}", "declare it __global__ instead"),
    ("void tiled(float* a) { __shared__ float s[4];\n atomicAdd(a, s[0]); }", "before 'tiled'"),
    ("__global__ int sum(float*) { return 1; }", "the kernel 'sum' must return void"),
    ("__global__ untyped(float*) {}", "the kernel 'untyped' must return void"),
    ("__global__ void early(int n) { return n; }", "'early' cannot return a value"),
    ("struct A { __global__ void m(); };\n__global__ void A::m() {}", "out of the class"),
    ("__global__ void dots(int, ...) {}", "'dots' cannot take '...'"),
    ("void b(float* d) { add<<1, 4>>(d); }", "three angle brackets on each side"),
    ("void c(float* d) { float x = add<<<1, 4>>>(d); }", "a launch has no value"),
    ("__global__ void again(int n) { again(n - 1); }", "move the work into a __device__ function"),
    ("int sq(int); __global__ void d(int* p) { *p = sq(1);\n *p = sq(2); }", "write __device__"),
    ("struct P { int get(); }; __global__ void e(P p) { p.get(); }", "'get' is a host function"),
    ("__global__ void f(int* p) { *p = rand(); }", "<curand_kernel.h>"),
    ("__global__ void g(float x) { std::cout << x\n << std::endl; }", "print with printf"),
    ("__global__ void h() { std::vector<int> v(3); }", "host function of a library"),
    ("float scale; __global__ void i(float* p) { *p = scale; }", "'scale' is a host variable"),
    ("__global__ void k(int* p) { p[threadIdx + 1] = 0; }", "write threadIdx.x"),
    ("__global__ void l(float* p) { atomicAdd(*p, 1); }", "no matching function"),
]
# A file shows at most twenty errors.
DECLARATIONS = [
    ("__global__ void m(int n) { __shared__ int s[n]; }", "<<<blocks, threads, bytes>>>"),
    ("__global__ void n(int count) { int a[count]; }", "use a #define"),
    ("__global__ void o() { __shared__ int sum = 0; }", "let one thread assign it"),
    ("__global__ void p(float* d) { add<<<1, 1>>>(d); }", "needs -rdc=true"),
    ("void s(float* d) { add<<<1, 4>>(d); }", "three angle brackets on each side"),
    ("void t() { late<<<1, 1>>>(); } __global__ void late() {}", "move its definition above"),
    ("void q(float* d_a) { cudaMalloc(d_a, 4); }", "cudaMalloc(&d_a, ...)"),
    ("__constant__ int w[2]; __global__ void r() { w[1]++; }", "cudaMemcpyToSymbol"),
]
LAUNCHES = """
void launch(float* d) {
  plain<<<1, 1>>>(d);
  generic<<<1, 1>>>(d);
  helper<<<1, 1>>>(d);
  tiled<<<1, 1>>>(d);
  sum<<<1, 1>>>(d);
}
"""


def errors_of(source):
    done = lockstep("cc", "-c", "-o", source.with_suffix(".o"), source)
    assert done.returncode == 1
    assert "include/" not in done.stderr
    return re.findall(r":(\d+):\d+: error: (.*)", done.stderr), done.stderr


def expect_each(tmp_path, mistakes, ending=""):
    text = f"#include <iostream>\n#include <vector>\n{KERNEL}\n"
    wanted = {}
    for code, words in mistakes:
        wanted[text.count("\n") + 1] = words
        text += code + "\n"
    errors, shown = errors_of(write(tmp_path, text + ending))
    assert sorted(int(line) for line, _ in errors) == list(wanted), shown
    for line, message in errors:
        assert wanted[int(line)] in message
    return shown


def test_each_mistake_gives_one_message_with_its_fix(tmp_path):
    expect_each(tmp_path, DECLARATIONS)
    shown = expect_each(tmp_path, INDEPENDENT, LAUNCHES)
    assert "for 1st argument; remove *" in shown
    assert shown.count("note:") == 2


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        (
            "forgotten.cu",
            "void add(float* a) { a[threadIdx.x + blockIdx.x] = 1; }\nint main() { add(0); }",
            "'threadIdx' exists only in device code, but 'add' is a host function",
        ),
        ("call.cu", KERNEL + "int main() { add(0); }", "launched: add<<<blocks, threads>>>("),
        ("host.cu", "__device__ int one(); int main() { one(); }", "it __host__ __device__"),
        ("keyword.cu", KERNEL.replace("__global__", "_global_"), "write __global__, with two"),
        ("semicolon.cu", KERNEL.replace(";", "；"), "'；' is full-width or typographic"),
        (
            "quotes.cu",
            '// 好；\nint main() { puts("好；")；\n puts（“hi”); }',
            "type ';' instead, with the input method set to English\nThis file has 3 more",
        ),
        ("page.cu", "#include &lt;stdio.h&gt;\nint a = 1 &lt; 2;", "replace each &lt; with <"),
        ("studio.cu", '#include "stdafx.h"', "belongs to Windows or Visual Studio"),
        ("sample.cu", "#include <helper_cuda.h>", "-I cuda-samples/Common"),
        ("kernel.cpp", KERNEL, "kernel.cu', or pass -x cu"),
        ("launch.c", "void k(void); int main() { k<<<1, 1>>>(); }", "'<<<' is CUDA code"),
        (
            "calls.cpp",
            "int main() { cudaFree(0);\n cudaDeviceReset(); }",
            "add #include <cuda_runtime.h>",
        ),
    ],
)
def test_a_file_with_one_mistake_gives_one_message(tmp_path, name, text, words):
    errors, shown = errors_of(write(tmp_path, text, name))
    assert len(errors) == 1, shown
    assert words in shown


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (KERNEL, "a program needs an int main()"),
        (
            "#include <cuda.h>\n#include <cublas_v2.h>\nint main() { cuInit(0); cublasCreate(0); }",
            "add -lcublas -lcuda\n",
        ),
        (
            "__global__ void k(int* p) { __shared__ int s[12289]; s[*p] = 1; *p = s[p[1]]; }",
            "kernel k(int*) declares 49156 bytes of shared memory, but a GPU allows 49152",
        ),
        ("__constant__ char a[65536], b;", "take 65537 bytes, but a GPU allows 65536"),
        ("__global__ void 相加() {}", "'相加()' needs another name"),
    ],
    ids=["main", "libraries", "shared", "constant", "name"],
)
def test_a_mistake_that_shows_after_parsing_is_explained(tmp_path, text, words):
    done = lockstep("run", write(tmp_path, text))
    assert done.returncode == 1
    assert words in done.stderr
