// Atomics, local and constant memory, textures, asynchronous copies and matrix fragments. Nsight
// Compute's counts for nvcc's build of these are in units.tsv.
#include <cuda_fp16.h>
#include <mma.h>

#define KERNEL(name) extern "C" __global__ void name(const float* in, float* out, int n)

KERNEL(adds_apart) { atomicAdd(out + threadIdx.x, 1.0f); }
KERNEL(adds_strided) { atomicAdd((int*)out + threadIdx.x * 8, n); }
KERNEL(adds_in_fours) { atomicAdd(out + threadIdx.x / 4, 1.0f); }
KERNEL(adds_to_one_float) { atomicAdd(out, in[threadIdx.x]); }
KERNEL(adds_to_one_integer) { atomicAdd((int*)out, 1); }
KERNEL(adds_doubles) { atomicAdd((double*)out + threadIdx.x % 8, 1.0); }
KERNEL(takes_tickets) { out[threadIdx.x + 64] = atomicAdd((int*)out + threadIdx.x % 4, 1); }
KERNEL(swaps) { out[threadIdx.x + 64] = atomicCAS((int*)out + threadIdx.x / 2, n, 1); }

template <class T>
__device__ void update(float* out, T (*change)(T*)) {
  __shared__ T s[256];
  for (int i = 0; i < 4; i++) s[i * 64 + threadIdx.x] = 0;
  __syncthreads();
  const T result = change(s);
  __syncthreads();
  out[threadIdx.x] = s[threadIdx.x] + result;
}
#define SHARED(name, T, expression) \
  KERNEL(name) {                    \
    update<T>(out, [](T* s) -> T {  \
      const int t = threadIdx.x;    \
      return expression;            \
    });                             \
  }
SHARED(shared_counts, int, (atomicAdd(s + t / 4, 1), 0))
SHARED(shared_adds, int, (atomicAdd(s + t / 4, t), 0))
SHARED(shared_adds_in_one_bank, int, atomicAdd(s + t * 4, t))
SHARED(shared_maxima, int, atomicMax(s + t % 2, t))
SHARED(shared_floats, float, atomicAdd(s + t, 1.0f))
SHARED(shared_floats_in_fours, float, atomicAdd(s + t / 4, 1.0f))
SHARED(shared_floats_in_one, float, atomicAdd(s, 1.0f))
SHARED(shared_floats_in_one_bank, float, atomicAdd(s + t * 4, 1.0f))
SHARED(shared_doubles, double, atomicAdd(s + t / 2, 1.0))
SHARED(shared_longs, unsigned long long, atomicAdd(s + t, 1ull))

template <class T, int Count>
__device__ T pick(const float* in, int written, int read) {
  T a[Count];
#pragma unroll 1
  for (int i = 0; i < Count; i++) a[(i + written) % Count] = ((const T*)in)[i];
  return a[read % Count];
}
KERNEL(local_together) { out[threadIdx.x] = pick<float, 32>(in, 0, n); }
KERNEL(local_apart) { out[threadIdx.x] = pick<float, 32>(in, threadIdx.x, threadIdx.x / 4); }
KERNEL(local_doubles) { out[threadIdx.x] = pick<double, 16>(in, 0, threadIdx.x / 2); }
KERNEL(local_bytes) { out[threadIdx.x] = pick<char, 64>(in, 0, threadIdx.x); }
KERNEL(local_quads) { ((float4*)out)[threadIdx.x] = pick<float4, 8>(in, 0, threadIdx.x / 16); }
KERNEL(local_few_lanes) {
  if (threadIdx.x % 32 < 12) out[threadIdx.x] = pick<float, 32>(in, 0, n);
}
KERNEL(local_unrolled) {
  float a[32];
  for (int i = 0; i < 32; i++) a[i] = in[i * 64 + threadIdx.x];
  out[threadIdx.x] = a[n % 32];
}
KERNEL(local_counts) {
  int counts[16] = {};
#pragma unroll 1
  for (int i = 0; i < n; i++) counts[(i + threadIdx.x) % 16]++;
  for (int i = 0; i < 16; i++) out[i * 64 + threadIdx.x] = counts[i];
}

__constant__ float table[1024];
KERNEL(constant_none) { out[threadIdx.x] = n; }
KERNEL(constant_fixed) { out[threadIdx.x] = table[3] * n; }
KERNEL(constant_together) { out[threadIdx.x] = table[threadIdx.x / 32]; }
KERNEL(constant_in_fours) { out[threadIdx.x] = table[threadIdx.x / 4]; }
KERNEL(constant_apart) { out[threadIdx.x] = table[threadIdx.x]; }
KERNEL(constant_far_apart) { out[threadIdx.x] = table[threadIdx.x * 16]; }

#define TEXTURE(name) extern "C" __global__ void name(cudaTextureObject_t t, float* out)
TEXTURE(fetches) { out[threadIdx.x] = tex1Dfetch<float>(t, threadIdx.x); }
TEXTURE(strided_fetches) { out[threadIdx.x] = tex1Dfetch<float>(t, threadIdx.x * 8); }
TEXTURE(few_fetches) {
  if (threadIdx.x < 5) out[threadIdx.x] = tex1Dfetch<float>(t, threadIdx.x);
}
TEXTURE(texture_rows) { out[threadIdx.x] = tex2D<float>(t, threadIdx.x, 3); }
TEXTURE(texture_columns) { out[threadIdx.x] = tex2D<float>(t, 3, threadIdx.x); }
TEXTURE(surface_rows) {
  surf2Dwrite(surf2Dread<float>(t, threadIdx.x * 4, 0), t, threadIdx.x * 4, 1);
}

template <int Bytes, int From, int To, bool Partly = false>
__device__ void copyAsync(const float* in, float* out) {
  __shared__ __align__(16) char s[64 * Bytes * To];
  const unsigned target = __cvta_generic_to_shared(s + threadIdx.x * Bytes * To);
  const char* source = (const char*)in + threadIdx.x * Bytes * From;
  if (Partly) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(target), "l"(source),
                 "n"(Bytes),
                 "r"(threadIdx.x < 20   ? Bytes
                     : threadIdx.x < 24 ? 4
                                        : 0)
                 : "memory");
  } else if (Bytes == 16) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(target), "l"(source) : "memory");
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(target), "l"(source), "n"(Bytes)
                 : "memory");
  }
  asm volatile("cp.async.wait_all;" ::: "memory");
  __syncthreads();
  out[threadIdx.x] = ((float*)s)[threadIdx.x];
}
KERNEL(async_words) { copyAsync<4, 1, 1>(in, out); }
KERNEL(async_strided_words) { copyAsync<4, 4, 1>(in, out); }
KERNEL(async_into_one_bank) { copyAsync<4, 1, 8>(in, out); }
KERNEL(async_quads) { copyAsync<16, 1, 1>(in, out); }
KERNEL(async_strided_quads) { copyAsync<16, 2, 2>(in, out); }
KERNEL(async_partly) { copyAsync<16, 1, 1, true>(in, out); }

template <int RowBytes, int Matrices>
__device__ void loadMatrices(float* out) {
  __shared__ __align__(16) unsigned s[8 * RowBytes];
  s[threadIdx.x] = threadIdx.x;
  __syncthreads();
  const unsigned row = __cvta_generic_to_shared(s) + threadIdx.x % 32 * RowBytes;
  unsigned a = 0, b = 0, c = 0, d = 0;
  if (Matrices == 1) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(a) : "r"(row));
  } else if (Matrices == 2) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0, %1}, [%2];"
                 : "=r"(a), "=r"(b)
                 : "r"(row));
  } else {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(a), "=r"(b), "=r"(c), "=r"(d)
                 : "r"(row));
  }
  out[threadIdx.x] = a + b + c + d;
}
KERNEL(one_matrix) { loadMatrices<16, 1>(out); }
KERNEL(two_transposed_matrices) { loadMatrices<32, 2>(out); }
KERNEL(four_matrices) { loadMatrices<16, 4>(out); }
KERNEL(matrices_in_one_bank) { loadMatrices<128, 4>(out); }
KERNEL(padded_matrices) { loadMatrices<144, 4>(out); }

using namespace nvcuda::wmma;

template <class Input, class Sum, class OrderA, class OrderB, int M = 16, int N = 16>
__device__ void multiply(const void* in, void* out, int stride, layout_t order) {
  fragment<matrix_a, M, N, 16, Input, OrderA> a;
  fragment<matrix_b, M, N, 16, Input, OrderB> b;
  fragment<accumulator, M, N, 16, Sum> c;
  load_matrix_sync(a, (const Input*)in, stride);
  load_matrix_sync(b, (const Input*)in + 2048, stride);
  load_matrix_sync(c, (const Sum*)out, stride, order);
  mma_sync(c, a, b, c);
  store_matrix_sync((Sum*)out, c, stride, order);
}
template <class Input, class Sum, class OrderA, class OrderB>
__device__ void multiplyShared(float* out, int stride, layout_t order) {
  __shared__ __align__(32) float s[4096];
  s[threadIdx.x] = 0;
  __syncthreads();
  multiply<Input, Sum, OrderA, OrderB>(s, s + 2048, stride, order);
  __syncthreads();
  out[threadIdx.x] = s[2048 + threadIdx.x];
}
#define GLOBAL(name, order, ...) \
  KERNEL(name) { multiply<__VA_ARGS__>(in, out, 64, order); }
GLOBAL(tiles_along_k, mem_row_major, half, float, row_major, col_major)
GLOBAL(tiles_across_k, mem_col_major, half, float, col_major, row_major)
GLOBAL(half_tiles, mem_row_major, half, half, row_major, row_major)
GLOBAL(tall_tiles, mem_row_major, half, float, row_major, col_major, 32, 8)
GLOBAL(byte_tiles, mem_row_major, signed char, int, row_major, col_major)
#define TILES(name, stride, order, ...) \
  KERNEL(name) { multiplyShared<__VA_ARGS__>(out, stride, order); }
TILES(shared_tiles, 16, mem_row_major, half, float, row_major, col_major)
TILES(wide_shared_tiles, 64, mem_row_major, half, float, row_major, col_major)
TILES(padded_shared_tiles, 72, mem_row_major, half, float, row_major, row_major)
TILES(shared_tiles_across_k, 64, mem_col_major, half, float, col_major, row_major)

int main() {
  float *in, *out;
  cudaMalloc(&in, 1 << 16);
  cudaMalloc(&out, 1 << 16);
  cudaMemset(in, 0, 1 << 16);
  cudaMemset(out, 0, 1 << 16);
  void (*kernels[])(const float*, float*, int) = {adds_apart,
                                                  adds_strided,
                                                  adds_in_fours,
                                                  adds_to_one_float,
                                                  adds_to_one_integer,
                                                  adds_doubles,
                                                  takes_tickets,
                                                  swaps,
                                                  shared_counts,
                                                  shared_adds,
                                                  shared_adds_in_one_bank,
                                                  shared_maxima,
                                                  shared_floats,
                                                  shared_floats_in_fours,
                                                  shared_floats_in_one,
                                                  shared_floats_in_one_bank,
                                                  shared_doubles,
                                                  shared_longs,
                                                  local_together,
                                                  local_apart,
                                                  local_doubles,
                                                  local_bytes,
                                                  local_quads,
                                                  local_few_lanes,
                                                  local_unrolled,
                                                  local_counts,
                                                  constant_none,
                                                  constant_fixed,
                                                  constant_together,
                                                  constant_in_fours,
                                                  constant_apart,
                                                  constant_far_apart,
                                                  async_words,
                                                  async_strided_words,
                                                  async_into_one_bank,
                                                  async_quads,
                                                  async_strided_quads,
                                                  async_partly,
                                                  one_matrix,
                                                  two_transposed_matrices,
                                                  four_matrices,
                                                  matrices_in_one_bank,
                                                  padded_matrices,
                                                  tiles_along_k,
                                                  tiles_across_k,
                                                  half_tiles,
                                                  tall_tiles,
                                                  byte_tiles,
                                                  shared_tiles,
                                                  wide_shared_tiles,
                                                  padded_shared_tiles,
                                                  shared_tiles_across_k};
  for (const auto kernel : kernels) kernel<<<1, 64>>>(in, out, 39);

  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaResourceDesc line{cudaResourceTypeLinear}, plane{cudaResourceTypeArray};
  line.res.linear = {in, format, 1 << 16};
  cudaMallocArray(&plane.res.array.array, &format, 64, 64, cudaArraySurfaceLoadStore);
  const cudaTextureDesc sampling{};
  cudaTextureObject_t linear, planar, surface;
  cudaCreateTextureObject(&linear, &line, &sampling, nullptr);
  cudaCreateTextureObject(&planar, &plane, &sampling, nullptr);
  cudaCreateSurfaceObject(&surface, &plane);
  fetches<<<1, 64>>>(linear, out), strided_fetches<<<1, 64>>>(linear, out);
  few_fetches<<<1, 64>>>(linear, out), texture_rows<<<1, 64>>>(planar, out);
  texture_columns<<<1, 64>>>(planar, out), surface_rows<<<1, 64>>>(surface, out);
  return cudaDeviceSynchronize();
}
