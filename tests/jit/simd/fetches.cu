// Prints a checksum of seeded fetches, inside and around the edges, for many kinds of texture.
#include <cmath>
#include <cstdio>
#include <random>
#include <vector>

constexpr int kWidth = 37, kHeight = 23, kFetches = 4096;

template <class Texel>
__global__ void fetch(cudaTextureObject_t texture, const float2* places, Texel* to) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  to[i] = tex2D<Texel>(texture, places[i].x, places[i].y);
}

template <class Stored, class Read>
void sample(cudaTextureReadMode mode, bool canFilter) {
  std::mt19937 random(sizeof(Stored));
  std::vector<float> data(kWidth * kHeight * 4);
  for (float& value : data) value = random() / 1e6f - 2000;
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<Stored>();
  cudaResourceDesc resource = {cudaResourceTypeArray};
  cudaMallocArray(&resource.res.array.array, &format, kWidth, kHeight);
  const size_t row = kWidth * sizeof(Stored);
  cudaMemcpy2DToArray(resource.res.array.array, 0, 0, data.data(), row, row, kHeight,
                      cudaMemcpyHostToDevice);
  float2* places;
  Read* results;
  cudaMallocManaged(&places, kFetches * sizeof *places);
  cudaMallocManaged(&results, kFetches * sizeof *results);
  for (int choice = 0; choice < (canFilter ? 16 : 8); choice++) {
    cudaTextureDesc sampling = {};
    sampling.addressMode[0] = sampling.addressMode[1] = cudaTextureAddressMode(choice % 4);
    sampling.normalizedCoords = choice / 4 % 2;
    sampling.filterMode = cudaTextureFilterMode(choice / 8);
    sampling.readMode = mode;
    const auto place = [&](int size) {
      const float texels = int(random() % ((size + 6) * 512)) / 512.0f - 3;
      return sampling.normalizedCoords ? texels / size : texels;
    };
    for (int i = 0; i < kFetches; i++) places[i] = {place(kWidth), place(kHeight)};
    places[7].x = NAN, places[9].y = -INFINITY, places[11].x = 3e9f;
    cudaTextureObject_t texture;
    cudaCreateTextureObject(&texture, &resource, &sampling, nullptr);
    fetch<<<kFetches / 128, 128>>>(texture, places, results);
    cudaDeviceSynchronize();
    unsigned long sum = 0;
    for (size_t i = 0; i < kFetches * sizeof(Read); i++)
      sum = sum * 257 + reinterpret_cast<unsigned char*>(results)[i];
    printf("%lx\n", sum);
    cudaDestroyTextureObject(texture);
  }
}

int main() {
  sample<float, float>(cudaReadModeElementType, true);
  sample<float2, float2>(cudaReadModeElementType, true);
  sample<float4, float4>(cudaReadModeElementType, true);
  sample<int, int>(cudaReadModeElementType, false);
  sample<uchar4, uchar4>(cudaReadModeElementType, false);
  sample<unsigned char, float>(cudaReadModeNormalizedFloat, true);
  sample<uchar4, float4>(cudaReadModeNormalizedFloat, true);
  return cudaGetLastError();
}
