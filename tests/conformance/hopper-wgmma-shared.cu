// link: -arch=sm_90a -lcuda
// A 64x16x64 product by one warpgroup, with both operands in shared memory under each swizzle.
#include <cuda_fp16.h>
#include <cstdio>

__host__ __device__ int a(int m, int k) { return (m * 3 + k * 5 + m * k) % 7 - 3; }
__host__ __device__ int b(int n, int k) { return (n * 2 + k * 3 + n * k) % 5 - 2; }

// Rows hold `span` bytes of K. Further K goes into further panels. A span of 16 has no swizzle.
__device__ unsigned place(int row, int k, int rows, int span) {
  const unsigned at = k * 2 / span * rows * span + row * span + k * 2 % span;
  return at ^ ((at >> 7) & (span / 16 - 1)) << 4;
}
__device__ unsigned long long describe(const void* tile, int k, int rows, int span) {
  const unsigned long long start =
      __cvta_generic_to_shared(tile) + k * 2 / span * rows * span + k * 2 % span;
  const unsigned long long leading = span == 16 ? rows * 16 : 16, stride = 8 * span;
  const unsigned long long mode = span == 128 ? 1 : span == 64 ? 2 : span == 32 ? 3 : 0;
  return (start & 0x3ffff) >> 4 | leading >> 4 << 16 | stride >> 4 << 32 | mode << 62;
}

__global__ void product(int span, float* out) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL  // -arch=sm_90a also makes PTX for plain sm_90.
  __shared__ alignas(1024) char left[64 * 128], right[16 * 128];
  for (int i = threadIdx.x; i < 64 * 64; i += 128)
    *(half*)(left + place(i / 64, i % 64, 64, span)) = __int2half_rn(a(i / 64, i % 64));
  for (int i = threadIdx.x; i < 16 * 64; i += 128)
    *(half*)(right + place(i / 64, i % 64, 16, span)) = __int2half_rn(b(i / 64, i % 64));
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  __syncthreads();
  float d[8] = {99, 99, 99, 99, 99, 99, 99, 99};  // The first product ignores these.
#define SUMS \
  "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]), "+f"(d[4]), "+f"(d[5]), "+f"(d[6]), "+f"(d[7])
  asm volatile("wgmma.fence.sync.aligned;" : SUMS::"memory");
#pragma unroll
  for (int k = 0; k < 64; k += 16)
    asm volatile(
        "{ .reg .pred add; setp.ne.b32 add, %10, 0;\n"
        "wgmma.mma_async.sync.aligned.m64n16k16.f32.f16.f16 {%0, %1, %2, %3, %4, %5, %6, %7}, %8, "
        "%9, add, 1, 1, 0, 0; }"
        : SUMS
        : "l"(describe(left, k, 64, span)), "l"(describe(right, k, 16, span)), "r"(k));
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
  asm volatile("wgmma.wait_group.sync.aligned 0;" : SUMS::"memory");
  const int lane = threadIdx.x % 32, row = threadIdx.x / 32 * 16 + lane / 4;
#pragma unroll
  for (int i = 0; i < 8; ++i)
    out[(row + i / 2 % 2 * 8) * 16 + i / 4 * 8 + lane % 4 * 2 + i % 2] = d[i];
#endif
}

int main() {
  float host[64 * 16], *out;
  cudaMalloc(&out, sizeof host);
  for (int span = 16; span <= 128; span *= 2) {
    cudaMemset(out, 0, sizeof host);
    product<<<1, 128>>>(span, out);
    const cudaError_t result = cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
    int wrong = 0;
    for (int i = 0; i < 64 * 16; ++i) {
      int sum = 0;
      for (int k = 0; k < 64; ++k) sum += a(i / 16, k) * b(i % 16, k);
      wrong += host[i] != sum;
    }
    printf("rows of %d bytes: %s, %d wrong, row 37:", span, cudaGetErrorName(result), wrong);
    for (int n = 0; n < 16; ++n) printf(" %d", (int)host[37 * 16 + n]);
    printf("\n");
  }
}
