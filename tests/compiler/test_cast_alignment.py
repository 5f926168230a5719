"""A cast to a vector type gives one wide access, and faults when misaligned, as with nvcc."""

from harness import lockstep, output_of, write

PROGRAM = r"""
#include <cstdio>
template <int N> __global__ void copy(const float* from, float* to, int shift) {
  __shared__ char before;
  __shared__ float tile[N][16];
  const int t = threadIdx.x;
  float held[4];
  before = 1;
  *reinterpret_cast<float4*>(&tile[t][shift]) = *reinterpret_cast<const float4*>(from + 4 * t);
  __syncthreads();
  ((float4*)held)[0] = reinterpret_cast<float4*>(&tile[N - 1 - t][shift])[0];
  reinterpret_cast<float4&>(to[4 * t]) = {held[0] + before, held[1], held[2], held[shift - 1]};
}
int main() {
  float* data;
  cudaMallocManaged(&data, 64 * sizeof(float));
  for (int i = 0; i < 32; i++) data[i] = i;
  for (int shift : {4, 1}) {
    copy<8><<<1, 8>>>(data, data + 32, shift);
    printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
    if (shift == 4) printf("%g %g\n", data[32], data[63]);
  }
}
"""


def test_casts_give_wide_accesses(tmp_path):
    output_of(lockstep("cc", "-ptx", write(tmp_path, PROGRAM), "-o", tmp_path / "out.ptx"))
    ptx = (tmp_path / "out.ptx").read_text()
    for access in ("ld.global", "st.shared", "ld.shared", "st.global"):
        assert ptx.count(f"{access}.v4") + ptx.count(f"{access}.v2.b64") == 1, access


def test_so_do_casts_into_global_arrays_and_through_members(tmp_path):
    source = """
    __device__ float table[64];
    struct View { float* data; };
    __global__ void copy(View view, int i) { (float4&)view.data[i] = *(float4*)&table[i]; }"""
    ptx = output_of(lockstep("cc", "-ptx", write(tmp_path, source), "-o", "/dev/stdout"))
    assert ".align 16 .b8 table[256]" in ptx
    assert ptx.count(".v4") + ptx.count(".v2.b64") == 2, ptx


def test_a_misaligned_cast_faults(tmp_path):
    done = lockstep("run", write(tmp_path, PROGRAM))
    assert output_of(done) == "cudaSuccess\n29 3\ncudaErrorMisalignedAddress\n"
    assert "program.cu:9" in done.stderr
