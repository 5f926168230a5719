// Twelve more kernels, written as people write them. further.cl is their OpenCL twin.
#include "further_types.h"

__global__ void stencil3d(const double* in, double* out, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || x >= n - 1 || y < 1 || y >= n - 1) return;
  for (int z = 1; z < n - 1; z++) {
    int i = (z * n + y) * n + x;
    out[i] = 0.4 * in[i] +
             0.1 * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n]);
  }
}

// Sequence alignment. A block fills one tile of an anti-diagonal of tiles, diagonal by diagonal.
__global__ void wavefront(const char* a, const char* b, int* score, int pitch, int diagonal,
                          int firstTile) {
  __shared__ int tile[ALIGN_TILE + 1][ALIGN_TILE + 1];
  __shared__ int match[ALIGN_TILE][ALIGN_TILE];
  int t = threadIdx.x;
  int left = (firstTile + blockIdx.x) * ALIGN_TILE, top = diagonal * ALIGN_TILE - left;
  if (t == 0) tile[0][0] = score[top * pitch + left];
  tile[0][t + 1] = score[top * pitch + left + t + 1];
  tile[t + 1][0] = score[(top + t + 1) * pitch + left];
  for (int row = 0; row < ALIGN_TILE; row++) match[row][t] = a[top + row] == b[left + t] ? 3 : -1;
  __syncthreads();
  for (int step = 0; step < 2 * ALIGN_TILE - 1; step++) {
    int row = step - t;
    if (row >= 0 && row < ALIGN_TILE) {
      int gap = max(tile[row][t + 1], tile[row + 1][t]) - GAP_PENALTY;
      tile[row + 1][t + 1] = max(tile[row][t] + match[row][t], gap);
    }
    __syncthreads();
  }
  for (int row = 1; row <= ALIGN_TILE; row++)
    score[(top + row) * pitch + left + t + 1] = tile[row][t + 1];
}

__global__ void bfs(const int* firstEdge, const int* edges, int* level, int* changed, int current,
                    int n) {
  int node = blockIdx.x * blockDim.x + threadIdx.x;
  if (node >= n || level[node] != current) return;
  for (int e = firstEdge[node]; e < firstEdge[node + 1]; e++) {
    int neighbour = edges[e];
    if (level[neighbour] < 0) {
      level[neighbour] = current + 1;
      *changed = 1;
    }
  }
}

__global__ void kmeans(const float* points, const float* centres, int* nearest, int* sizes, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int best = 0;
  float least = 1e30f;
  for (int c = 0; c < CLUSTERS; c++) {
    float distance = 0.0f;
    for (int f = 0; f < FEATURES; f++) {
      float d = points[i * FEATURES + f] - centres[c * FEATURES + f];
      distance += d * d;
    }
    if (distance < least) {
      least = distance;
      best = c;
    }
  }
  nearest[i] = best;
  atomicAdd(&sizes[best], 1);
}

__global__ void lu_scale(float* a, int n, int k) {
  int row = k + 1 + blockIdx.x * blockDim.x + threadIdx.x;
  if (row < n) a[row * n + k] /= a[k * n + k];
}

__global__ void lu_update(float* a, int n, int k) {
  int col = k + 1 + blockIdx.x * blockDim.x + threadIdx.x;
  int row = k + 1 + blockIdx.y * blockDim.y + threadIdx.y;
  if (row < n && col < n) a[row * n + col] -= a[row * n + k] * a[k * n + col];
}

__global__ void bitonic(float* values, unsigned distance, unsigned run) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned partner = i ^ distance;
  if (partner > i) {
    float a = values[i], b = values[partner];
    if ((i & run) == 0 ? a > b : a < b) {
      values[i] = b;
      values[partner] = a;
    }
  }
}

// Every thread of the block gets the block's maximum or sum.
template <bool kMaximum>
__device__ float block_reduce(float v, float* partial) {
  for (int d = 16; d > 0; d /= 2) {
    float other = __shfl_xor_sync(0xffffffff, v, d);
    v = kMaximum ? fmaxf(v, other) : v + other;
  }
  if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = v;
  __syncthreads();
  v = partial[0];
  for (int w = 1; w < ROW_THREADS / 32; w++) v = kMaximum ? fmaxf(v, partial[w]) : v + partial[w];
  __syncthreads();
  return v;
}

// One block for each row.
__global__ void softmax(const float* in, float* out, int width) {
  __shared__ float partial[ROW_THREADS / 32];
  in += blockIdx.x * width;
  out += blockIdx.x * width;
  float top = -INFINITY, sum = 0.0f;
  for (int i = threadIdx.x; i < width; i += blockDim.x) top = fmaxf(top, in[i]);
  top = block_reduce<true>(top, partial);
  for (int i = threadIdx.x; i < width; i += blockDim.x) sum += out[i] = expf(in[i] - top);
  sum = block_reduce<false>(sum, partial);
  for (int i = threadIdx.x; i < width; i += blockDim.x) out[i] /= sum;
}

__global__ void layernorm(const float* in, const float* gain, const float* bias, float* out,
                          int width) {
  __shared__ float partial[ROW_THREADS / 32];
  in += blockIdx.x * width;
  out += blockIdx.x * width;
  float sum = 0.0f, squares = 0.0f;
  for (int i = threadIdx.x; i < width; i += blockDim.x) sum += in[i];
  float mean = block_reduce<false>(sum, partial) / width;
  for (int i = threadIdx.x; i < width; i += blockDim.x) squares += (in[i] - mean) * (in[i] - mean);
  float scale = rsqrtf(block_reduce<false>(squares, partial) / width + 1e-5f);
  for (int i = threadIdx.x; i < width; i += blockDim.x)
    out[i] = (in[i] - mean) * scale * gain[i] + bias[i];
}

// 256 threads compute a 128x128 tile, each an 8x8 patch in registers. n is a multiple of 128.
__global__ void sgemm_register(const float* a, const float* b, float* c, int n) {
  __shared__ __align__(16) float as[GEMM_DEPTH][GEMM_TILE], bs[GEMM_DEPTH][GEMM_TILE];
  int t = threadIdx.x, row = t / 16 * GEMM_PATCH, col = t % 16 * GEMM_PATCH;
  a += (blockIdx.y * GEMM_TILE + t / 2) * n + t % 2 * 4;
  b += t / 32 * n + blockIdx.x * GEMM_TILE + t % 32 * 4;
  float sum[GEMM_PATCH][GEMM_PATCH] = {};
  for (int base = 0; base < n; base += GEMM_DEPTH) {
    float4 v = *reinterpret_cast<const float4*>(a + base);
    as[t % 2 * 4][t / 2] = v.x;
    as[t % 2 * 4 + 1][t / 2] = v.y;
    as[t % 2 * 4 + 2][t / 2] = v.z;
    as[t % 2 * 4 + 3][t / 2] = v.w;
    *reinterpret_cast<float4*>(&bs[t / 32][t % 32 * 4]) =
        *reinterpret_cast<const float4*>(b + base * n);
    __syncthreads();
#pragma unroll
    for (int k = 0; k < GEMM_DEPTH; k++) {
#pragma unroll
      for (int i = 0; i < GEMM_PATCH; i++) {
#pragma unroll
        for (int j = 0; j < GEMM_PATCH; j++) sum[i][j] += as[k][row + i] * bs[k][col + j];
      }
    }
    __syncthreads();
  }
  c += (blockIdx.y * GEMM_TILE + row) * n + blockIdx.x * GEMM_TILE + col;
#pragma unroll
  for (int i = 0; i < GEMM_PATCH; i++) {
#pragma unroll
    for (int j = 0; j < GEMM_PATCH; j += 4) {
      *reinterpret_cast<float4*>(c + i * n + j) =
          make_float4(sum[i][j], sum[i][j + 1], sum[i][j + 2], sum[i][j + 3]);
    }
  }
}

#define RAY_FUNCTION __host__ __device__
#define RAY_SCENE
#include "ray.h"

__global__ void raytrace(const Sphere* spheres, Vec* image, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < n && y < n) image[y * n + x] = trace(spheres, x, y, n);
}

__global__ void grey(const unsigned char* rgb, unsigned char* out, int width, int height) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= width || y >= height) return;
  int i = y * width + x;
  out[i] = (unsigned char)(0.299f * rgb[3 * i] + 0.587f * rgb[3 * i + 1] + 0.114f * rgb[3 * i + 2]);
}

// Counts random points inside a quarter circle.
__global__ void montecarlo(unsigned long long* hits, int samples) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned long long state = (i + 1) * 0x9e3779b97f4a7c15ull, inside = 0;
  for (int s = 0; s < samples; s++) {
    state ^= state >> 12;
    state ^= state << 25;
    state ^= state >> 27;
    unsigned long long bits = state * 0x2545f4914f6cdd1dull;
    unsigned long long x = bits >> 33, y = bits & 0x7fffffff;
    inside += x * x + y * y < 1ull << 62;
  }
  hits[i] = inside;
}

__global__ void empty(int) {}

#include "further_host.h"
