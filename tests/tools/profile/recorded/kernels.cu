// Kernels whose machine code differs from their PTX, or whose warps split. Nsight Compute's counts
// for nvcc's build of them on an H200 are in kernels.tsv.
#include <initializer_list>

#define KERNEL(name) extern "C" __global__ void name(const float* in, float* out, int n)
#define FILLED(type, count)                                                              \
  __shared__ type s[count];                                                              \
  const int t = threadIdx.x;                                                             \
  _Pragma("unroll") for (int i = 0; i < count / 64; i++) s[i * 64 + t] = in[i * 64 + t]; \
  __syncthreads()

KERNEL(pairs) {
  FILLED(float, 128);
  out[t] = s[2 * t] + s[2 * t + 1];
}
KERNEL(odd_pairs) {
  FILLED(float, 192);
  out[t] = s[2 * t + 1] + s[2 * t + 2];
}
KERNEL(quads) {
  FILLED(float, 256);
  out[t] = s[4 * t] + s[4 * t + 1] + s[4 * t + 2] + s[4 * t + 3];
}
KERNEL(first_three) {
  FILLED(float, 256);
  out[t] = s[4 * t] + s[4 * t + 1] + s[4 * t + 2];
}
KERNEL(last_three) {
  FILLED(float, 256);
  out[t] = s[4 * t + 1] + s[4 * t + 2] + s[4 * t + 3];
}
KERNEL(with_gap) {
  FILLED(float, 256);
  out[t] = s[4 * t] + s[4 * t + 2];
}
KERNEL(ends) {
  FILLED(float, 256);
  out[t] = s[4 * t] + s[4 * t + 3];
}
KERNEL(triples) {
  FILLED(float, 192);
  out[t] = s[3 * t] + s[3 * t + 1] + s[3 * t + 2];
}
KERNEL(stencil) {
  FILLED(float, 128);
  out[t] = s[t] + s[t + 1] + s[t + 2] + s[t + 3];
}
KERNEL(double_pairs) {
  FILLED(double, 128);
  out[t] = s[2 * t] + s[2 * t + 1];
}
KERNEL(short_quads) {
  FILLED(short, 256);
  out[t] = s[4 * t] + s[4 * t + 1] + s[4 * t + 2] + s[4 * t + 3];
}
KERNEL(byte_quads) {
  FILLED(unsigned char, 256);
  out[t] = s[4 * t] + s[4 * t + 1] + s[4 * t + 2] + s[4 * t + 3];
}
KERNEL(volatile_pairs) {
  FILLED(float, 128);
  volatile float* v = s;
  out[t] = v[2 * t] + v[2 * t + 1];
}
KERNEL(serial_sum) {
  FILLED(float, 64);
  if (t == 0) {
    float sum = 0;
    for (int i = 0; i < 64; i++) sum += s[i];
    out[0] = sum;
  }
}
KERNEL(long_loop) {
  FILLED(float, 1024);
  float sum = 0;
  for (int i = 0; i < 1024; i++) sum += s[i] * t;
  out[t] = sum;
}
KERNEL(loop_to_n) {
  FILLED(float, 64);
  float sum = 0;
  for (int i = 0; i < n; i++) sum += s[i] * t;
  out[t] = sum;
}
KERNEL(rolled_loop) {
  FILLED(float, 64);
  float sum = 0;
#pragma unroll 1
  for (int i = 0; i < n; i++) sum += s[i] * t;
  out[t] = sum;
}
KERNEL(row_sums) {
  FILLED(float, 2048);
  float sum = 0;
  for (int i = 0; i < 32; i++) sum += s[t * 32 + i];
  out[t] = sum;
}
KERNEL(padded_row_sums) {
  FILLED(float, 2112);
  float sum = 0;
  for (int i = 0; i < 32; i++) sum += s[t * 33 + i];
  out[t] = sum;
}
KERNEL(rows_of_n) {
  FILLED(float, 2048);
  float sum = 0;
  for (int i = 0; i < 8; i++) sum += s[t / 4 * n + i];
  out[t] = sum;
}
KERNEL(stores_between) {
  FILLED(float, 256);
  float a = s[4 * t];
  s[4 * t + n / 16] = 1;
  out[t] = a + s[4 * t + 1];
}
KERNEL(global_stores_between) {
  FILLED(float, 256);
  for (int i = 0; i < 4; i++) out[i * 64 + t] = s[4 * t + i];
}
KERNEL(quad_stores) {
  __shared__ float s[256];
  const int t = threadIdx.x;
  for (int i = 0; i < 4; i++) s[4 * t + i] = in[i * 64 + t];
  __syncthreads();
  out[t] = s[t];
}
KERNEL(three_stores) {
  __shared__ float s[256];
  const int t = threadIdx.x;
  for (int i = 0; i < 3; i++) s[4 * t + i] = in[i * 64 + t];
  __syncthreads();
  out[t] = s[t];
}
KERNEL(dynamic_quads) {
  extern __shared__ float d[];
  const int t = threadIdx.x;
  for (int i = 0; i < 4; i++) d[i * 64 + t] = in[i * 64 + t];
  __syncthreads();
  out[t] = d[4 * t] + d[4 * t + 1] + d[4 * t + 2] + d[4 * t + 3];
}
KERNEL(after_a_scalar) {
  __shared__ float first;
  if (threadIdx.x == 0) first = in[0];
  FILLED(float, 256);
  out[t] = first + s[4 * t] + s[4 * t + 1] + s[4 * t + 2] + s[4 * t + 3];
}
KERNEL(interleaved_reduction) {
  FILLED(float, 64);
  for (int step = 1; step < blockDim.x; step *= 2) {
    if (2 * step * t < blockDim.x) s[2 * step * t] += s[2 * step * t + step];
    __syncthreads();
  }
  if (t == 0) out[0] = s[0];
}
KERNEL(shared_atomics) {
  FILLED(int, 64);
  atomicAdd(&s[t / 4], t);
  __syncthreads();
  out[t] = s[t];
}
KERNEL(shared_float_atomics) {
  FILLED(float, 64);
  atomicAdd(&s[t], 1.0f);
  __syncthreads();
  out[t] = s[t];
}
KERNEL(global_atomics) { atomicAdd(out + threadIdx.x / 4, in[threadIdx.x]); }
KERNEL(shuffles) { out[threadIdx.x] = __shfl_down_sync(~0u, in[threadIdx.x], 1); }
KERNEL(structures) {
  float3 p = ((const float3*)in)[threadIdx.x];
  ((float3*)out)[threadIdx.x] = make_float3(p.y, p.z, p.x);
}
KERNEL(part_of_a_quad) {
  float4 p = ((const float4*)in)[threadIdx.x];
  out[threadIdx.x] = p.x + p.z;
}
KERNEL(global_pairs) { out[threadIdx.x] = in[2 * threadIdx.x] + in[2 * threadIdx.x + 1]; }
KERNEL(two_arms) {
  const int t = threadIdx.x;
  if (t % 2)
    out[t] = in[t] * 2;
  else
    out[t + 64] = in[t + 64] + 1;
}
KERNEL(same_target) {
  const int t = threadIdx.x;
  if (t % 2)
    out[t] = sqrtf(in[t]);
  else
    out[t] = in[t + 64] + 1;
}
KERNEL(ragged_loop) {
  float sum = 0;
  for (int i = 0; i < threadIdx.x % 11; i++) sum += in[i * 64 + threadIdx.x];
  out[threadIdx.x] = sum;
}
KERNEL(grid_stride) {
  for (int i = threadIdx.x; i < n * 9; i += blockDim.x * gridDim.x) out[i] = in[i];
}
KERNEL(one_address) { out[threadIdx.x] = in[blockIdx.x] + in[n]; }
KERNEL(local_array) {
  float a[64];
  for (int i = 0; i < 64; i++) a[i] = in[i];
  out[threadIdx.x] = a[(threadIdx.x + n) % 64];
}
KERNEL(much_shared) {
  FILLED(float, 10240);
  out[t] = s[t * n];
}

int main() {
  float *in, *out;
  cudaMalloc(&in, 1 << 16);
  cudaMalloc(&out, 1 << 16);
  cudaMemset(in, 0, 1 << 16);
  for (const auto kernel : {pairs,
                            odd_pairs,
                            quads,
                            first_three,
                            last_three,
                            with_gap,
                            ends,
                            triples,
                            stencil,
                            double_pairs,
                            short_quads,
                            byte_quads,
                            volatile_pairs,
                            serial_sum,
                            long_loop,
                            loop_to_n,
                            rolled_loop,
                            row_sums,
                            padded_row_sums,
                            rows_of_n,
                            stores_between,
                            global_stores_between,
                            quad_stores,
                            three_stores,
                            dynamic_quads,
                            after_a_scalar,
                            interleaved_reduction,
                            shared_atomics,
                            shared_float_atomics,
                            global_atomics,
                            shuffles,
                            structures,
                            part_of_a_quad,
                            global_pairs,
                            two_arms,
                            same_target,
                            ragged_loop,
                            grid_stride,
                            one_address,
                            local_array,
                            much_shared}) {
    kernel<<<1, 64, 1024>>>(in, out, 39);
  }
  return cudaDeviceSynchronize();
}
