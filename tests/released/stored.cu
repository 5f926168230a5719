// The source of the files beside it, which test_stored_files.py describes.
#include <cstdio>

__constant__ int factor = 3;

__global__ void scale(int* data) {
  const int index = threadIdx.x;
  data[index] = factor * index;
}

int main(int argc, char**) {
  int *data, last = 0;
  cudaMalloc(&data, 32 * sizeof(int));
  scale<<<1, argc == 1 ? 32 : 33>>>(data);
  cudaMemcpy(&last, data + 31, sizeof last, cudaMemcpyDeviceToHost);
  printf("%d\n", last);
  if (argc == 3) last = *data;
  cudaFree(data);
  return last == 93 ? 0 : 2;
}
