// One warp makes one access for each line "bytes offset0 ... offset31" of standard input; an offset
// of -1 turns its lane off. Nsight Compute's counts for these launches are in lanes.txt.
#include <cstdio>

struct Offsets {
  int ofLane[32];
};

template <class T>
__global__ void touch(Offsets offsets, const char* in, char* out) {
  __shared__ __align__(128) char slots[8192];
  const int at = offsets.ofLane[threadIdx.x];
  if (at >= 0) *(T*)(slots + at) = *(const T*)(in + at);
  __syncthreads();
  if (at >= 0) *(T*)(out + at) = *(const T*)(slots + at);
}

int main() {
  char *in, *out;
  cudaMalloc(&in, 8192);
  cudaMalloc(&out, 8192);
  for (int bytes; scanf("%d", &bytes) == 1;) {
    Offsets offsets;
    for (int& offset : offsets.ofLane) scanf("%d", &offset);
    const auto kernel = bytes == 1   ? touch<char>
                        : bytes == 2 ? touch<short>
                        : bytes == 4 ? touch<int>
                        : bytes == 8 ? touch<int2>
                                     : touch<int4>;
    kernel<<<1, 32>>>(offsets, in, out);
  }
  return cudaDeviceSynchronize();
}
