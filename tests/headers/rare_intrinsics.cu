// Intrinsics that few programs use. nvcc's build prints the same.
#include <cuda_bf16.h>
#include <cuda_pipeline.h>

#include <cstdio>
#include <nvtx3/nvtx3.hpp>

#define OF_THREE(type)                                                            \
  __vimax3_##type(a, b, c), __vimin3_##type(a, b, c), __viaddmax_##type(a, b, c), \
      __viaddmin_##type(a, b, c)
#define RECTIFIED(type) \
  OF_THREE(type##_relu), __vimax_##type##_relu(a, b), __vimin_##type##_relu(a, b)
#define CHOICES(type, ...)                                                                         \
  __vibmax_##type(a, b, __VA_ARGS__), flags[0] + 2 * flags[1], __vibmin_##type(a, b, __VA_ARGS__), \
      flags[0] + 2 * flags[1]

__device__ const unsigned edges[] = {0, 5, 0x7fff8000, 0x80007fff, 0x7fffffff, 0xffff0005};

__global__ void dynamicProgramming() {
  unsigned digest = 0;
  for (int i = 0; i < 6 * 6 * 6; ++i) {
    const unsigned a = edges[i % 6], b = edges[i / 6 % 6], c = edges[i / 36];
    bool flags[2] = {};
    const long results[] = {OF_THREE(s32),
                            OF_THREE(u32),
                            OF_THREE(s16x2),
                            OF_THREE(u16x2),
                            RECTIFIED(s32),
                            RECTIFIED(s16x2),
                            CHOICES(s32, flags),
                            CHOICES(u32, flags),
                            CHOICES(s16x2, flags, flags + 1),
                            CHOICES(u16x2, flags, flags + 1)};
    for (const long result : results) digest = (digest ^ digest >> 15) * 31 + result;
  }
  printf("%08x\n", digest);
}

__device__ float4 values[32] = {{1, 2, 3, 4}, {5, 6, 7, 8}};

__global__ void copyAndWait() {
  __shared__ __mbarrier_t copied;
  __shared__ float4 staged[32];
  if (threadIdx.x == 0) __mbarrier_init(&copied, 32);
  __syncthreads();
  __pipeline_memcpy_async(staged + threadIdx.x, values + threadIdx.x, sizeof(float4));
  __pipeline_arrive_on(&copied);
  const __mbarrier_token_t token = __mbarrier_arrive(&copied);
  while (!__mbarrier_test_wait(&copied, token)) continue;
  if (threadIdx.x != 0) return;
  const half2 halves = __floats2half2_rn(staged[1].x, __ldg(values).w);
  const nv_bfloat162 brains = __float22bfloat162_rn(__ldg((const float2*)values + 3));
  printf("%g %g %g %g %d %d %x\n", float(halves.x), float(halves.y), float(brains.x),
         float(brains.y), __mbarrier_test_wait_parity(&copied, 0), __isinff(1 / staged[2].x),
         __nv_bswap32(0x12345678));
}

struct Ours {
  static constexpr const char* name = "ours";
  static constexpr const char* message = "registered";
};

int main() {
  NVTX3_FUNC_RANGE();
  const nvtx3::scoped_range range{"kernels", nvtx3::rgb{127, 255, 0}, nvtx3::payload{2}};
  nvtx3::mark_in<Ours>(nvtx3::registered_string_in<Ours>::get<Ours>());
  dynamicProgramming<<<1, 1>>>();
  copyAndWait<<<1, 32>>>();
  return cudaDeviceSynchronize();
}
