"""What the device headers accept, warn about and turn into."""

import re
from pathlib import Path

import pytest
from harness import BUILD, execute, lockstep, needs, output_of, write


def compile_to_ptx(folder, source, *flags):
    ptx = folder / "program.ptx"
    output_of(lockstep("cc", "-ptx", *flags, write(folder, source), "-o", ptx))
    return ptx.read_text()


def kernel(body):
    return f'extern "C" __global__ void k(float* f, double* d, int* i) {{ {body} }}\n'


def test_math_overloads_choose_as_in_host_code(tmp_path):
    source = r"""
        #include <algorithm>
        #include <complex>
        using namespace std;
        template <class T> __host__ __device__ T both(T x) { return rsqrt(x) + max(x, T(0.5)); }
        __global__ void k(int four, float half) {
          static_assert(is_same<decltype(pow(half, 2)), double>::value, "");
          static_assert(is_same<decltype(sin(half)), float>::value, "");
          auto index = threadIdx;
          dim3 size = blockDim;
          complex<float> z(half, four);
          printf("%g %g %g %g %ld %u %g %u %g\n", sqrt(four), std::exp2(four), max(half, 0.25f),
                 abs(-half), lround(four), min(-four, 7u), both(4.0), index.x + size.y,
                 (z * z / z).imag());
        }
        int main() {
          k<<<1, 1>>>(4, 0.5f);
          cudaDeviceSynchronize();
          printf("%g %g\n", both(4.0f), sinpif(0.5f));
        }"""
    done = lockstep("run", "-std=c++11", write(tmp_path, source))
    assert output_of(done) == "2 16 0.5 0.5 4 7 4.5 1 4\n4.5 1\n"


def test_powers_that_a_number_can_hold_are_exact(tmp_path):
    source = r"""
        __device__ int wrong;
        __global__ void k() {
          double exact = 1;
          for (int n = 0, base = threadIdx.x - 20; fabs(exact) < 0x1p53 && n < 60; ++n) {
            if (pow(base, n) != exact) atomicAdd(&wrong, 1);
            if (fabs(exact) < 0x1p24 && powf(base, n) != exact) atomicAdd(&wrong, 1);
            exact *= base;
          }
          __syncthreads();
          if (threadIdx.x == 0) printf("%d wrong\n", wrong);
        }
        int main() { k<<<1, 200>>>(); return cudaDeviceSynchronize(); }"""
    assert output_of(lockstep("run", write(tmp_path, source))) == "0 wrong\n"


def test_common_math_is_straight_arithmetic(tmp_path):
    calls = "f[0] = expf(f[1]) + exp2f(f[2]) + tanhf(f[3]) + erff(f[4]); d[0] = exp(d[1]);"
    ptx = compile_to_ptx(tmp_path, kernel(calls))
    assert "fma.rn.f32" in ptx
    assert not re.search(r"\bbra\b|\bcall\b|\.const|\.local|ex2\.approx", ptx)


def test_fast_math_uses_the_approximate_instructions_for_floats_only(tmp_path):
    calls = "f[0] = expf(f[1]) + sin(f[2]) + powf(f[3], f[4]); d[0] = exp(d[1]);"
    ptx = compile_to_ptx(tmp_path, kernel(calls), "--use_fast_math")
    for instruction in ["ex2.approx.ftz.f32", "sin.approx.ftz", "lg2.approx.ftz", "fma.rn.f64"]:
        assert instruction in ptx


def test_atomics_know_their_address_space_and_emit_no_fence(tmp_path):
    body = "__shared__ int s; atomicAdd(&s, 1); atomicAdd(f, 1); i[1] = atomicCAS(i, 0, s);"
    ptx = compile_to_ptx(tmp_path, kernel(body))
    assert re.search(r"atom\.shared\.add.*atom\.global\.add\.f32.*global\.cas", ptx, re.DOTALL)
    assert not re.search("fence|membar", ptx)


def test_read_only_vectors_and_pairs_of_halves_take_one_instruction(tmp_path):
    body = """float4 v = __ldg((float4*)f); float2 w = __ldg((float2*)d);
        *(half2*)i = __floats2half2_rn(v.x, v.w);
        *(nv_bfloat162*)f = __float22bfloat162_rn(w);"""
    ptx = compile_to_ptx(tmp_path, "#include <cuda_bf16.h>\n" + kernel(body), "-arch=sm_80")
    assert re.findall(r"(?:ld\.global|cvt\.rn)\S+", ptx) == [
        "ld.global.nc.v4.b32",
        "ld.global.nc.v2.b32",
        "cvt.rn.f16x2.f32",
        "cvt.rn.bf16x2.f32",
    ]


def test_rare_intrinsics_give_what_nvcc_gives():
    done = lockstep("run", "-arch=sm_80", Path(__file__).with_name("rare_intrinsics.cu"))
    assert output_of(done) == "5ddb9892\n5 4 7 8 1 1 78563412\n"


@pytest.mark.parametrize(
    "source",
    [
        "#include <curand_kernel.h>\nstruct cuComplex {};",
        "#define real float\n#define Real float\n#include <cufft.h>\n#include <curand_kernel.h>",
    ],
)
def test_headers_leave_names_to_a_strict_host_compilers_program(source, tmp_path):
    source = write(tmp_path, source, "program.cpp")
    output_of(execute("g++", "-std=c++11", "-fsyntax-only", f"-I{BUILD}/include", source))


def test_removed_warp_functions_run_with_a_warning(tmp_path):
    source = r"""
        __global__ void k() {
          int next = __shfl_down(int(threadIdx.x), 1);
          unsigned odd = __ballot(threadIdx.x % 2);
          if (threadIdx.x == 4) printf("%d %x\n", next, odd);
        }
        int main() { k<<<1, 32>>>(); return cudaDeviceSynchronize(); }"""
    done = lockstep("run", write(tmp_path, source))
    assert output_of(done) == "5 aaaaaaaa\n"
    assert "__shfl_down_sync" in done.stderr
    assert "nvcc 13" in done.stderr


def test_an_intrinsic_of_a_later_architecture_names_it(tmp_path):
    source = write(tmp_path, kernel("i[0] = __reduce_add_sync(~0u, i[1]);"))
    done = lockstep("cc", "-ptx", source, "-o", tmp_path / "program.ptx")
    assert done.returncode != 0
    assert "this needs -arch=sm_80" in done.stderr


def test_a_kernel_launches_into_streams_of_its_own(tmp_path):
    source = r"""
        __global__ void say(int word) { printf("%d\n", word); }
        __global__ void parent() {
          cudaStream_t stream;
          int* scratch;
          if (cudaMalloc(&scratch, 4) != cudaSuccess || cudaFree(scratch) != cudaSuccess) return;
          cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
          say<<<1, 1, 0, cudaStreamTailLaunch>>>(2);
          say<<<1, 2000, 0, stream>>>(0);
          printf("%s\n", cudaGetErrorName(cudaGetLastError()));
          say<<<1, 1, 0, stream>>>(1);
          cudaStreamDestroy(stream);
        }
        int main() { parent<<<1, 1>>>(); return cudaDeviceSynchronize(); }"""
    done = lockstep("run", "-rdc=true", write(tmp_path, source))
    assert output_of(done) == "cudaErrorInvalidConfiguration\n1\n2\n"


def test_a_plain_host_compiler_computes_with_the_narrow_types(tmp_path):
    source = r"""
        #include <cuComplex.h>
        #include <cuda_fp8.h>
        #include <stdio.h>
        int main() {
          printf("%g %g %g %g\n", float(half(2049) + half(1)), float(nv_bfloat16(0.1)),
                 float(__nv_fp8_e4m3(1000.f)), cuCabs(make_cuDoubleComplex(3, 4)));
        }"""
    program = tmp_path / "program"
    source = write(tmp_path, source, "program.cpp")
    output_of(execute("g++", "-Wall", "-Werror", f"-I{BUILD}/include", source, "-o", program))
    assert output_of(execute(program)) == "2048 0.100098 448 5\n"


@needs((BUILD / "cccl").exists(), "scripts/install-cccl")
def test_cub_and_libcudacxx_run(tmp_path):
    source = r"""
        #include <cooperative_groups.h>
        #include <cub/block/block_reduce.cuh>
        #include <cuda/barrier>
        #include <cuda/std/cmath>
        __device__ float values[128] = {8, 16};
        __global__ void k() {
          __shared__ cuda::barrier<cuda::thread_scope_block> copied;
          __shared__ float staged[128];
          auto block = cooperative_groups::this_thread_block();
          if (threadIdx.x == 0) init(&copied, block.size());
          block.sync();
          cuda::memcpy_async(block, staged, values, sizeof staged, copied);
          copied.arrive_and_wait();
          float sum = cub::BlockReduce<float, 128>().Sum(cuda::std::exp2(staged[threadIdx.x]));
          if (threadIdx.x == 0) printf("%g\n", sum);
        }
        int main() { k<<<1, 128>>>(); return cudaDeviceSynchronize(); }"""
    done = lockstep("run", "-arch=sm_80", write(tmp_path, source))
    assert output_of(done) == f"{2**8 + 2**16 + 126}\n"


def test_a_removed_call_may_be_renamed_by_a_macro(tmp_path):
    source = write(tmp_path, "int main() { return cudaThreadSynchronize(); }")
    done = lockstep("run", "-DcudaThreadSynchronize=cudaDeviceSynchronize", source)
    assert (done.returncode, done.stderr) == (0, "")
