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
  static float matrix[kSize * kSize];
  for (int i = 0; i < kSize * kSize; ++i) matrix[i] = i;
  float *in, *out;
  cudaMalloc(&in, sizeof matrix);
  cudaMalloc(&out, sizeof matrix);
  cudaMemcpy(in, matrix, sizeof matrix, cudaMemcpyHostToDevice);

  transpose<<<dim3(kSize / kTile, kSize / kTile), dim3(kTile, kTile)>>>(in, out);
  cudaMemcpy(matrix, out, sizeof matrix, cudaMemcpyDeviceToHost);

  int wrong = 0;
  for (int i = 0; i < kSize * kSize; ++i) wrong += matrix[i] != i % kSize * kSize + i / kSize;
  printf("%d elements are wrong\n", wrong);
  cudaFree(in);
  cudaFree(out);
  return wrong != 0;
}
