// Code that only nvcc accepts, where a macro, a template or a neighbour shares its text.
#include <cstdio>

#define ADVANCE(pointer, bytes) ((pointer) + (bytes))
#define LOW_BITS(value) ((unsigned)(value) % 16)
#define ROW(name, length) int name[length] = {7}

struct Cell {
  int value = 5;
};

template <class T>
struct texture {
  T own;
};

template <class T>
__device__ T next(T cursor) {
  return cursor + 1;
}

template <int N>
__device__ int choose(int which) {
  switch (which) {
    case 0: int twice = 2 * N; return twice;
    case 1: twice = 3; return twice;
  }
  return 0;
}

int complain() { return puts("never"); }
__host__ __device__ int checked(int index) { return index < 0 ? complain() : index; }

__device__ unsigned lowest(const unsigned& a, const uint3& b) { return a < b.x ? a : b.x; }

__global__ void everything(int* out, void* bytes, float real) {
  static __shared__ Cell cells[1 < 2 ? 4 : 8], *chosen;
  const float scale = 1.5f;
  const int count = 2 * scale;
  __shared__ char counted[count];
  static_assert(sizeof counted == 3);
  if (out > 0) chosen = cells + 1;
  chosen->value = 9;
  out[0] = cells[1].value;
  out[1] = (char*)ADVANCE(bytes, 3) - (char*)bytes + ADVANCE(out, 2)[-2];
  out[2] = (char*)next(bytes) - (char*)bytes + (next(out) - out) + next(40);
  out[3] = LOW_BITS(out + 1) + LOW_BITS(real) + unsigned(out + 2) % 16;
  out[4] = reinterpret_cast<unsigned>(out + 3) % 16;
  out[5] = choose<4>(0) + choose<5>(1) + checked(out[0]);
  out[6] = lowest(blockDim.x, threadIdx) + dim3(gridDim).z;
  out[7] = 100 * __builtin_expf(real / 16) + __builtin_pow(real, 0.5);
}

int main(int count, char**) {
  int n = count + 2, total = 100;
  {
    int first[n] = {1, 2}, total = 0, second[n]{4};
    char text[n + 2] = "ab";
    int square[n][n] = {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}};
    ROW(row, n);
    const float zeros[n] = {0};
    total += zeros[0];
    for (int i = 0; i < n; ++i) total += first[i] + second[i] + row[i];
    printf("%d %s %d\n", total, text, square[1][1]);
  }
  texture<float> mine = {1.5f};
  int* out;
  cudaMallocManaged(&out, 64);
  everything<<<1, 1>>>(out, out, 19.5f);
  printf("%d %g %d:", total, mine.own, (int)cudaDeviceSynchronize());
  for (int i = 0; i < 8; ++i) printf(" %d", out[i]);
  printf("\n");
}
