// Two ways to transpose a matrix. -DTILED chooses the one that suits a GPU.
#include <stdio.h>

constexpr int kTile = 32, kSize = 256;

__global__ void transpose(const float* in, float* out) {
  int x = threadIdx.x, y = threadIdx.y;
  int left = blockIdx.x * kTile, top = blockIdx.y * kTile;
#ifdef TILED
  __shared__ float tile[kTile][kTile + 1];  // The spare column spreads a column over the banks.
  tile[y][x] = in[(top + y) * kSize + left + x];
  __syncthreads();
  out[(left + y) * kSize + top + x] = tile[x][y];
#else
  out[(left + x) * kSize + top + y] = in[(top + y) * kSize + left + x];
#endif
}

int main() {
  float *in, *out;
  cudaMallocManaged(&in, kSize * kSize * sizeof(float));
  cudaMallocManaged(&out, kSize * kSize * sizeof(float));
  for (int i = 0; i < kSize * kSize; ++i) in[i] = i;

  transpose<<<dim3(kSize / kTile, kSize / kTile), dim3(kTile, kTile)>>>(in, out);
  cudaDeviceSynchronize();

  int wrong = 0;
  for (int i = 0; i < kSize * kSize; ++i) wrong += out[i] != in[i % kSize * kSize + i / kSize];
  printf("%d elements are wrong\n", wrong);
  cudaFree(in);
  cudaFree(out);
  return wrong != 0;
}
