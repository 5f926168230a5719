// Kernels whose generated code test_code_shape.py looks at. The argument names the one to launch.
#include <cstring>

extern "C" {

__global__ void add(const float* a, float* b, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) b[i] += a[i];
}

__global__ void multiply(const float* a, float* b, int n) {
  int row = threadIdx.y, column = threadIdx.x;
  if (row >= n || column >= n) return;
  float sum = 0;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * a[k * n + column];
  b[row * n + column] = sum;
}

__global__ void rowsFromX(const float* a, float* b, int n) {
  b[threadIdx.x * n + threadIdx.y] = 2 * a[threadIdx.x * n + threadIdx.y];
}

__global__ void tiles(const float* a, float* b, int n) {
  __shared__ float tile[256];
  const float* mine = a + threadIdx.x;
  float sum = 0;
  for (int step = 0; step < n; step++, mine += n) {
    tile[threadIdx.x] = *mine;
    __syncthreads();
    sum += tile[255 - threadIdx.x];
    __syncthreads();
  }
  b[threadIdx.x] = sum;
}

__global__ void fields(const float* a, float* b, int) {
  float4 v = reinterpret_cast<const float4*>(a)[threadIdx.x];
  b[threadIdx.x] = v.x * v.y + v.z * v.w;
}

__global__ void clamped(const float* a, float* b, int n) {
  b[threadIdx.x] = a[min(int(threadIdx.x) + 1, n - 1)];
}

__global__ void ownArray(const float* a, float* b, int n) {
  float own[32];
  for (int i = 0; i < 32; i++) own[(i + n) % 32] = a[threadIdx.x] + i;
  b[threadIdx.x] = own[n % 32];
}

__global__ void counter(const float* a, float* b, int) {
  atomicAdd(reinterpret_cast<int*>(b), int(a[threadIdx.x]));
}

__global__ void lookUp(const float* a, float* b, int) {
  b[threadIdx.x] = a[int(a[threadIdx.x])];  // the gather
}

__global__ void sparse(const float* a, float* b, int) {
  const int* index = reinterpret_cast<const int*>(a);
  float sum = 0;
  for (int j = index[threadIdx.x]; j < index[threadIdx.x + 1]; j++) sum += a[j] * a[index[j]];
  b[threadIdx.x] = sum;
}

__global__ void ownRow(const float* a, float* b, int n) {
  b[threadIdx.x] = a[threadIdx.x * n] + a[threadIdx.x * n + 1];
}

__global__ void farRows(const float* a, float* b, int n) {
  for (int k = 0; k < n; k++) b[threadIdx.x * 1024 + k] += a[threadIdx.x * 1024 + k];  // far apart
}

__global__ void neighbours(const float* a, float* b, int n) {
  for (int k = 0, west = threadIdx.x - (threadIdx.x > n); k < n; k++, west += 256)
    b[k * 256 + threadIdx.x] = a[west];
}

__global__ void retry(const float*, float* b, int) {
  int *place = reinterpret_cast<int*>(b), old = *place, expected;
  do {
    expected = old;
    old = atomicCAS(place, expected, expected * 3 + 1);
  } while (old != expected);
}

__global__ void lock(const float*, float* b, int) {
  while (atomicCAS(reinterpret_cast<int*>(b), 0, 1) != 0) {  // the wait
  }
  atomicExch(reinterpret_cast<int*>(b), 0);
}

__global__ void leavesEarly(const float* a, float* b, int n) {
  __shared__ float tile[256];
  if (threadIdx.x >= n) return;
  tile[threadIdx.x] = a[threadIdx.x];
  __syncthreads();
  b[threadIdx.x] = tile[0];
}
}

int main(int, char** argv) {
  float *a, *b;
  cudaMalloc(&a, 1 << 16);
  cudaMalloc(&b, 1 << 16);
  cudaMemset(a, 0, 1 << 16);
  cudaMemset(b, 0, 1 << 16);
#define LAUNCH(kernel, block) \
  if (strcmp(argv[1], #kernel) == 0) kernel<<<1, block>>>(a, b, 16)
  LAUNCH(add, 256);
  LAUNCH(multiply, dim3(16, 16));
  LAUNCH(rowsFromX, dim3(16, 16));
  LAUNCH(tiles, 256);
  LAUNCH(fields, 256);
  LAUNCH(clamped, 256);
  LAUNCH(ownArray, 256);
  LAUNCH(counter, 256);
  LAUNCH(lookUp, 256);
  LAUNCH(sparse, 256);
  LAUNCH(ownRow, 256);
  LAUNCH(farRows, 16);
  LAUNCH(neighbours, 256);
  LAUNCH(retry, 256);
  LAUNCH(lock, 256);
  LAUNCH(leavesEarly, 256);
  return cudaDeviceSynchronize();
}
