// A first kernel: four threads run the same function.
#include <stdio.h>

__global__ void hello() { printf("hello from thread %u\n", threadIdx.x); }

int main() {
  hello<<<1, 4>>>();
  cudaDeviceSynchronize();  // A launch returns at once, so wait for it.
}
