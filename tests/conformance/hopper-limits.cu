// link: -arch=sm_90a -lcuda
// What the driver says about tensor maps and about clusters.
#include <cuda.h>

#include <cstdio>

struct Tensor {
  int type = CU_TENSOR_MAP_DATA_TYPE_FLOAT16, rank = 3, offset = 0, mapOffset = 0;
  cuuint64_t sizes[6] = {64, 8, 8, 2, 2, 2}, strides[6] = {128, 1024, 8192, 16384, 32768};
  cuuint32_t box[6] = {16, 4, 4, 1, 1, 1}, steps[6] = {1, 1, 1, 1, 1, 1};
  int lower[4] = {}, upper[4] = {};
  int interleave = 0, swizzle = 0, promotion = 0, fill = 0;
  bool hasAddress = true;

  void encode(const char* change, char* data) const {
    static CUtensorMap maps[2];
    auto* map = (CUtensorMap*)((char*)maps + mapOffset);
    void* address = hasAddress ? data + offset : nullptr;
    const int tiled = cuTensorMapEncodeTiled(
        map, CUtensorMapDataType(type), rank, address, sizes, strides, box, steps,
        CUtensorMapInterleave(interleave), CUtensorMapSwizzle(swizzle),
        CUtensorMapL2promotion(promotion), CUtensorMapFloatOOBfill(fill));
    const int columns = cuTensorMapEncodeIm2col(
        map, CUtensorMapDataType(type), rank, address, sizes, strides, lower, upper, box[0], box[1],
        steps, CUtensorMapInterleave(interleave), CUtensorMapSwizzle(swizzle),
        CUtensorMapL2promotion(promotion), CUtensorMapFloatOOBfill(fill));
    printf("%s: %d %d\n", change, tiled, columns);
  }
};

#define ENCODE(...)               \
  {                               \
    Tensor t;                     \
    __VA_ARGS__;                  \
    t.encode(#__VA_ARGS__, data); \
  }

void encodeMaps(char* data) {
  ENCODE(t.rank = 0)
  ENCODE(t.rank = 1)
  ENCODE(t.rank = 2)
  ENCODE(t.rank = 5)
  ENCODE(t.rank = 6)
  ENCODE(t.type = 12)
  ENCODE(t.type = 13)
  ENCODE(t.type = 16)
  ENCODE(t.offset = 8)
  ENCODE(t.offset = 16)
  ENCODE(t.hasAddress = false)
  ENCODE(t.mapOffset = 32)
  ENCODE(t.mapOffset = 64)
  ENCODE(t.sizes[1] = 0)
  ENCODE(t.sizes[2] = 1ull << 32)
  ENCODE(t.sizes[2] = (1ull << 32) + 1)
  ENCODE(t.strides[0] = 0)
  ENCODE(t.strides[0] = 16)
  ENCODE(t.strides[0] = 136)
  ENCODE(t.strides[1] = 1ull << 40)
  ENCODE(t.box[0] = 0)
  ENCODE(t.box[0] = 4)
  ENCODE(t.box[0] = 256)
  ENCODE(t.box[0] = 264)
  ENCODE(t.box[1] = 0)
  ENCODE(t.box[1] = 257)
  ENCODE(t.box[1] = 1025)
  ENCODE(t.box[1] = 256, t.box[2] = 28)
  ENCODE(t.box[1] = 256, t.box[2] = 29)
  ENCODE(t.box[0] = 256, t.box[1] = 228, t.box[2] = 2)
  ENCODE(t.box[0] = 256, t.box[1] = 229, t.box[2] = 2)
  ENCODE(t.box[0] = 256, t.box[1] = 1024)
  ENCODE(t.box[1] = t.box[2] = 256, t.steps[1] = t.steps[2] = 8)
  ENCODE(t.steps[0] = 0)
  ENCODE(t.steps[0] = 2)
  ENCODE(t.steps[1] = 0)
  ENCODE(t.steps[1] = 8)
  ENCODE(t.steps[1] = 9)
  ENCODE(t.swizzle = 1, t.box[0] = 8)
  ENCODE(t.swizzle = 1, t.box[0] = 24)
  ENCODE(t.swizzle = 3, t.box[0] = 72)
  ENCODE(t.swizzle = 4)
  ENCODE(t.promotion = 4)
  ENCODE(t.fill = 2)
  ENCODE(t.fill = 1, t.type = 1)
  ENCODE(t.interleave = 1)
  ENCODE(t.interleave = 1, t.rank = 2)
  ENCODE(t.interleave = 1, t.box[0] = 3)
  ENCODE(t.interleave = 2)
  ENCODE(t.interleave = 2, t.swizzle = 1)
  ENCODE(t.interleave = 2, t.swizzle = 1, t.offset = 16)
  ENCODE(t.interleave = 2, t.swizzle = 1, t.strides[0] = 144)
  ENCODE(t.interleave = 3)
  ENCODE(t.lower[0] = -32768)
  ENCODE(t.lower[0] = -32769)
  ENCODE(t.rank = 4, t.upper[1] = 127)
  ENCODE(t.rank = 4, t.upper[1] = 128)
  ENCODE(t.rank = 5, t.lower[2] = -16)
  ENCODE(t.rank = 5, t.lower[2] = -17)
  ENCODE(t.lower[0] = 4, t.upper[0] = -3)
  ENCODE(t.lower[0] = 4, t.upper[0] = -4)
  ENCODE(t.lower[0] = 4, t.upper[0] = -5)
  CUtensorMap zeros = {};
  printf("replace: %d\n", cuTensorMapReplaceAddress(&zeros, data + 8));
}

__device__ void tell(unsigned* out) {
  if (blockIdx.x == gridDim.x - 1) *out = 100 * __clusterDimIsSpecified() + __clusterSizeInBlocks();
}
__global__ void plain(unsigned* out) { tell(out); }
__global__ void chosenLater(unsigned* out) { tell(out); }
__global__ void __cluster_dims__(2) pair(unsigned* out) { tell(out); }
__global__ void __cluster_dims__() inSome(unsigned* out) { tell(out); }
__global__ void __launch_bounds__(32, 1, 4) bounded(unsigned* out) { tell(out); }

void launch(const char* name, void (*kernel)(unsigned*), unsigned* out) {
  cudaFuncAttributes known;
  cudaFuncGetAttributes(&known, kernel);
  printf("%s: %d %d %d %d %d\n", name, known.clusterDimMustBeSet, known.requiredClusterWidth,
         known.requiredClusterHeight, known.requiredClusterDepth,
         known.nonPortableClusterSizeAllowed);
  for (const int size : {-1, 0, 1, 2, 3, 8, 16, 24}) {
    cudaLaunchAttribute attribute = {cudaLaunchAttributeClusterDimension};
    attribute.val.clusterDim = {unsigned(size), size != 0, size != 0};
    const cudaLaunchConfig_t config = {48, 32, 0, nullptr, &attribute, size >= 0};
    int most = 0, active = 0;
    *out = 0;
    const int launched = cudaLaunchKernelEx(&config, kernel, out);
    const int first = cudaOccupancyMaxPotentialClusterSize(&most, kernel, &config);
    const int second = cudaOccupancyMaxActiveClusters(&active, kernel, &config);
    cudaDeviceSynchronize();
    printf("  %d: %d %u, %d %d, %d %d\n", size, launched, *out, first, most, second, active > 0);
  }
}

int main() {
  char* data;
  unsigned* out;
  cudaMalloc(&data, 1 << 16);
  cudaMallocManaged(&out, sizeof *out);
  encodeMaps(data);
  launch("plain", plain, out);
  launch("pair", pair, out);
  launch("inSome", inSome, out);
  launch("bounded", bounded, out);
  printf("%d\n", cudaFuncSetAttribute(plain, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
  launch("large", plain, out);
  printf("%d\n", cudaFuncSetAttribute(pair, cudaFuncAttributeRequiredClusterWidth, 4));
  printf("%d\n", cudaFuncSetAttribute(pair, cudaFuncAttributeRequiredClusterWidth, 2));
  printf("%d\n", cudaFuncSetAttribute(plain, cudaFuncAttributeClusterDimMustBeSet, 1));
  printf("%d\n",
         cudaFuncSetAttribute(plain, cudaFuncAttributeClusterSchedulingPolicyPreference, 3));
  cudaFuncSetAttribute(chosenLater, cudaFuncAttributeRequiredClusterWidth, 3);
  cudaFuncSetAttribute(chosenLater, cudaFuncAttributeRequiredClusterHeight, 1);
  cudaFuncSetAttribute(chosenLater, cudaFuncAttributeRequiredClusterDepth, 1);
  launch("chosenLater", chosenLater, out);
}
