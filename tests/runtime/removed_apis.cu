// Old course code: calls, fields and texture references that nvcc 13 rejects.
#include <nvToolsExt.h>

#include "expect.h"

texture<float> line;
texture<unsigned char, 2, cudaReadModeNormalizedFloat> image;
texture<int2, cudaTextureType2D> pairs;

__global__ void sample(float* out, int shift) {
  out[0] = tex1Dfetch(line, 2 + shift);
  out[1] = tex2D(image, 1.f, 0.5f);
  out[2] = tex2D(pairs, 1, 1).y;
}

int main() {
  cudaDeviceProp properties;
  OK(cudaGetDeviceProperties(&properties, 0));
  EXPECT(properties.clockRate > 0 && properties.memoryClockRate > 0 && properties.deviceOverlap);

  float *out, *numbers;
  const float counting[] = {0, 1, 2, 3, 4, 5};
  OK(cudaMallocManaged(&out, 3 * sizeof(float)));
  OK(cudaMemAdvise(out, 4, cudaMemAdviseSetPreferredLocation, cudaCpuDeviceId));
  OK(cudaMemPrefetchAsync(out, 4, 0));
  OK(cudaMalloc(&numbers, sizeof counting));
  OK(cudaMemcpy(numbers, counting, sizeof counting, cudaMemcpyHostToDevice));
  OK(cudaBindTexture(NULL, line, numbers));

  const unsigned char pixels[] = {0, 255};
  cudaArray_t array;
  OK(cudaMallocArray(&array, &image.channelDesc, 2, 1));
  OK(cudaMemcpyToArray(array, 0, 0, pixels, 2, cudaMemcpyHostToDevice));
  image.filterMode = cudaFilterModeLinear;
  OK(cudaBindTextureToArray(image, array));
  EXPECT(cudaBindTextureToArray(pairs, array) == cudaErrorInvalidChannelDescriptor);

  const int2 square[] = {{1, 2}, {3, 4}, {5, 6}, {7, 8}};
  void* plane;
  size_t pitch, offset;
  OK(cudaMallocPitch(&plane, &pitch, 16, 2));
  OK(cudaMemcpy2D(plane, pitch, square, 16, 16, 2, cudaMemcpyHostToDevice));
  OK(cudaBindTexture2D(NULL, pairs, plane, cudaCreateChannelDesc<int2>(), 2, 2, pitch));

  nvtxMark("first");
  sample<<<1, 1>>>(out, 0);
  OK(cudaThreadSynchronize());
  printf("%g %.2f %g\n", out[0], out[1], out[2]);

  EXPECT(cudaBindTexture(NULL, line, numbers + 3, 12) == cudaErrorInvalidValue);
  OK(cudaBindTexture(&offset, line, numbers + 3, 12));
  sample<<<1, 1>>>(out, offset / sizeof(float));
  OK(cudaThreadSynchronize());
  printf("%g\n", out[0]);
  OK(cudaUnbindTexture(line));
  OK(cudaThreadExit());
}
