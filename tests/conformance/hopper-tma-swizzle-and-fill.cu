// link: -arch=sm_90a -lcuda
// Two-dimensional tensor copies: where each swizzle puts the data, what lies outside the tensor,
// a store that is clipped, and the descriptions that the driver refuses.
#include <cuda.h>
#include <cstdio>

constexpr int kWidth = 40, kHeight = 12, kRows = 8;

__global__ void load(const __grid_constant__ CUtensorMap map, int x, int y, int words,
                     unsigned* out) {
  __shared__ alignas(1024) unsigned tile[kRows * 32];
  __shared__ alignas(8) unsigned long long barrier;
  const unsigned to = __cvta_generic_to_shared(tile), bar = __cvta_generic_to_shared(&barrier);
  if (threadIdx.x == 0) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(bar) : "memory");
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(bar), "r"(words * 4)
                 : "memory");
    asm volatile(
        "cp.async.bulk.tensor.2d.shared::cluster.global.tile.mbarrier::complete_tx::bytes [%0], "
        "[%1, {%2, %3}], [%4];" ::"r"(to),
        "l"(&map), "r"(x), "r"(y), "r"(bar)
        : "memory");
  }
  __syncthreads();
  for (unsigned done = 0; !done;)
    asm volatile(
        "{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], 0; selp.u32 %0, 1, 0, "
        "p; }"
        : "=r"(done)
        : "r"(bar)
        : "memory");
  for (int i = threadIdx.x; i < words; i += blockDim.x) out[i] = tile[i];
}

__global__ void store(const __grid_constant__ CUtensorMap map, int x, int y) {
  __shared__ alignas(1024) unsigned tile[kRows * 8];
  tile[threadIdx.x] = 9000 + threadIdx.x;
  asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
  __syncthreads();
  if (threadIdx.x != 0) return;
  asm volatile(
      "cp.async.bulk.tensor.2d.global.shared::cta.tile.bulk_group [%0, {%1, %2}], [%3];" ::"l"(
          &map),
      "r"(x), "r"(y), "r"((unsigned)__cvta_generic_to_shared(tile))
      : "memory");
  asm volatile("cp.async.bulk.commit_group;");
  asm volatile("cp.async.bulk.wait_group 0;" ::: "memory");
}

CUresult describe(CUtensorMap* map, void* data, unsigned boxWidth, CUtensorMapSwizzle swizzle,
                  bool nan = false, cuuint64_t pitch = kWidth * 4, unsigned boxHeight = kRows) {
  const cuuint64_t sizes[] = {kWidth, kHeight};
  const cuuint32_t box[] = {boxWidth, boxHeight}, steps[] = {1, 1};
  return cuTensorMapEncodeTiled(
      map, nan ? CU_TENSOR_MAP_DATA_TYPE_FLOAT32 : CU_TENSOR_MAP_DATA_TYPE_UINT32, 2, data, sizes,
      &pitch, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle, CU_TENSOR_MAP_L2_PROMOTION_NONE,
      nan ? CU_TENSOR_MAP_FLOAT_OOB_FILL_NAN_REQUEST_ZERO_FMA : CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
}

int main() {
  unsigned host[kWidth * kHeight], tile[kRows * 32], *data, *out;
  for (int i = 0; i < kWidth * kHeight; ++i) host[i] = 100 * (i / kWidth + 1) + i % kWidth;
  cudaMalloc(&data, sizeof host);
  cudaMalloc(&out, sizeof tile);
  cudaMemcpy(data, host, sizeof host, cudaMemcpyHostToDevice);
  CUtensorMap map;
  const struct {
    const char* name;
    unsigned width;
    CUtensorMapSwizzle swizzle;
    int x, y;
    bool nan;
  } loads[] = {{"plain", 8, CU_TENSOR_MAP_SWIZZLE_NONE, 4, 1, false},
               {"32-byte swizzle", 8, CU_TENSOR_MAP_SWIZZLE_32B, 0, 0, false},
               {"64-byte swizzle", 16, CU_TENSOR_MAP_SWIZZLE_64B, 0, 0, false},
               {"128-byte swizzle", 32, CU_TENSOR_MAP_SWIZZLE_128B, 0, 0, false},
               {"before the start", 8, CU_TENSOR_MAP_SWIZZLE_NONE, -4, -2, false},
               {"past the end, swizzled", 32, CU_TENSOR_MAP_SWIZZLE_128B, 24, 7, false},
               {"past the end, with NaN", 8, CU_TENSOR_MAP_SWIZZLE_NONE, 36, 9, true}};
  for (const auto& l : loads) {
    const CUresult made = describe(&map, data, l.width, l.swizzle, l.nan);
    load<<<1, 64>>>(map, l.x, l.y, kRows * l.width, out);
    printf("%s: %d, %s\n", l.name, made,
           cudaGetErrorName(cudaMemcpy(tile, out, kRows * l.width * 4, cudaMemcpyDeviceToHost)));
    for (int r = 0; r < kRows; ++r, printf("\n"))
      for (unsigned c = 0; c < l.width; c += 4)
        printf(tile[r * l.width + c] > 9999 ? " %x" : " %4u", tile[r * l.width + c]);
  }
  describe(&map, data, 8, CU_TENSOR_MAP_SWIZZLE_32B);
  store<<<1, 64>>>(map, 36, 6);
  printf("store: %s\n",
         cudaGetErrorName(cudaMemcpy(host, data, sizeof host, cudaMemcpyDeviceToHost)));
  for (int r = 5; r < kHeight; ++r)
    printf(" %u ... %u %u %u\n", host[r * kWidth], host[r * kWidth + 35], host[r * kWidth + 36],
           host[r * kWidth + 39]);
  printf("misaligned base: %d\n", describe(&map, data + 1, 8, CU_TENSOR_MAP_SWIZZLE_NONE));
  printf("pitch of 164: %d\n", describe(&map, data, 8, CU_TENSOR_MAP_SWIZZLE_NONE, false, 164));
  printf("row of 12 bytes: %d\n", describe(&map, data, 3, CU_TENSOR_MAP_SWIZZLE_NONE));
  printf("row wider than its swizzle: %d\n", describe(&map, data, 32, CU_TENSOR_MAP_SWIZZLE_64B));
  printf("257 rows: %d\n",
         describe(&map, data, 8, CU_TENSOR_MAP_SWIZZLE_NONE, false, kWidth * 4, 257));
}
