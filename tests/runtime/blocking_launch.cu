// Prints the error that is known straight after a launch that will fail.
#include <cstdio>

__global__ void fail() { __trap(); }

int main() {
  fail<<<1, 1>>>();
  puts(cudaGetErrorName(cudaGetLastError()));
}
