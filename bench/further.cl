// The kernels of further.cu in OpenCL C 1.2, line for line but for the shuffles.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#include "further_types.h"

__kernel void stencil3d(__global const double* in, __global double* out, int n) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  if (x < 1 || x >= n - 1 || y < 1 || y >= n - 1) return;
  for (int z = 1; z < n - 1; z++) {
    int i = (z * n + y) * n + x;
    out[i] = 0.4 * in[i] + 0.1 * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n]);
  }
}

// Sequence alignment. A block fills one tile of an anti-diagonal of tiles, diagonal by diagonal.
__kernel void wavefront(__global const char* a, __global const char* b, __global int* score, int pitch, int diagonal, int firstTile) {
  __local int tile[ALIGN_TILE + 1][ALIGN_TILE + 1];
  __local int match[ALIGN_TILE][ALIGN_TILE];
  int t = get_local_id(0);
  int left = (firstTile + get_group_id(0)) * ALIGN_TILE, top = diagonal * ALIGN_TILE - left;
  if (t == 0) tile[0][0] = score[top * pitch + left];
  tile[0][t + 1] = score[top * pitch + left + t + 1];
  tile[t + 1][0] = score[(top + t + 1) * pitch + left];
  for (int row = 0; row < ALIGN_TILE; row++) match[row][t] = a[top + row] == b[left + t] ? 3 : -1;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = 0; step < 2 * ALIGN_TILE - 1; step++) {
    int row = step - t;
    if (row >= 0 && row < ALIGN_TILE) {
      int gap = max(tile[row][t + 1], tile[row + 1][t]) - GAP_PENALTY;
      tile[row + 1][t + 1] = max(tile[row][t] + match[row][t], gap);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int row = 1; row <= ALIGN_TILE; row++) score[(top + row) * pitch + left + t + 1] = tile[row][t + 1];
}

__kernel void bfs(__global const int* firstEdge, __global const int* edges, __global int* level, __global int* changed, int current, int n) {
  int node = get_global_id(0);
  if (node >= n || level[node] != current) return;
  for (int e = firstEdge[node]; e < firstEdge[node + 1]; e++) {
    int neighbour = edges[e];
    if (level[neighbour] < 0) {
      level[neighbour] = current + 1;
      *changed = 1;
    }
  }
}

__kernel void kmeans(__global const float* points, __global const float* centres, __global int* nearest, __global int* sizes, int n) {
  int i = get_global_id(0);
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
  atomic_inc(&sizes[best]);
}

__kernel void lu_scale(__global float* a, int n, int k) {
  int row = k + 1 + get_global_id(0);
  if (row < n) a[row * n + k] /= a[k * n + k];
}

__kernel void lu_update(__global float* a, int n, int k) {
  int col = k + 1 + get_global_id(0);
  int row = k + 1 + get_global_id(1);
  if (row < n && col < n) a[row * n + col] -= a[row * n + k] * a[k * n + col];
}

__kernel void bitonic(__global float* values, unsigned distance, unsigned run) {
  unsigned i = get_global_id(0);
  unsigned partner = i ^ distance;
  if (partner > i) {
    float a = values[i], b = values[partner];
    if ((i & run) == 0 ? a > b : a < b) {
      values[i] = b;
      values[partner] = a;
    }
  }
}

// OpenCL 1.2 has no shuffles, so this is the usual tree in local memory.
static float block_reduce(bool maximum, float v, __local float* partial) {
  int t = get_local_id(0);
  partial[t] = v;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int d = ROW_THREADS / 2; d > 0; d /= 2) {
    if (t < d) partial[t] = maximum ? fmax(partial[t], partial[t + d]) : partial[t] + partial[t + d];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  v = partial[0];
  barrier(CLK_LOCAL_MEM_FENCE);
  return v;
}

// One block for each row.
__kernel void softmax(__global const float* in, __global float* out, int width) {
  __local float partial[ROW_THREADS];
  in += get_group_id(0) * width;
  out += get_group_id(0) * width;
  float top = -INFINITY, sum = 0.0f;
  for (int i = get_local_id(0); i < width; i += get_local_size(0)) top = fmax(top, in[i]);
  top = block_reduce(true, top, partial);
  for (int i = get_local_id(0); i < width; i += get_local_size(0)) sum += out[i] = exp(in[i] - top);
  sum = block_reduce(false, sum, partial);
  for (int i = get_local_id(0); i < width; i += get_local_size(0)) out[i] /= sum;
}

__kernel void layernorm(__global const float* in, __global const float* gain, __global const float* bias, __global float* out, int width) {
  __local float partial[ROW_THREADS];
  in += get_group_id(0) * width;
  out += get_group_id(0) * width;
  float sum = 0.0f, squares = 0.0f;
  for (int i = get_local_id(0); i < width; i += get_local_size(0)) sum += in[i];
  float mean = block_reduce(false, sum, partial) / width;
  for (int i = get_local_id(0); i < width; i += get_local_size(0)) squares += (in[i] - mean) * (in[i] - mean);
  float scale = rsqrt(block_reduce(false, squares, partial) / width + 1e-5f);
  for (int i = get_local_id(0); i < width; i += get_local_size(0)) out[i] = (in[i] - mean) * scale * gain[i] + bias[i];
}

// 256 threads compute a 128x128 tile, each an 8x8 patch in registers. n is a multiple of 128.
__kernel void sgemm_register(__global const float* a, __global const float* b, __global float* c, int n) {
  __local float as[GEMM_DEPTH][GEMM_TILE], bs[GEMM_DEPTH][GEMM_TILE] __attribute__((aligned(16)));
  int t = get_local_id(0), row = t / 16 * GEMM_PATCH, col = t % 16 * GEMM_PATCH;
  a += (get_group_id(1) * GEMM_TILE + t / 2) * n + t % 2 * 4;
  b += t / 32 * n + get_group_id(0) * GEMM_TILE + t % 32 * 4;
  float sum[GEMM_PATCH][GEMM_PATCH] = {{0}};
  for (int base = 0; base < n; base += GEMM_DEPTH) {
    float4 v = *(__global const float4*)(a + base);
    as[t % 2 * 4][t / 2] = v.x;
    as[t % 2 * 4 + 1][t / 2] = v.y;
    as[t % 2 * 4 + 2][t / 2] = v.z;
    as[t % 2 * 4 + 3][t / 2] = v.w;
    *(__local float4*)(&bs[t / 32][t % 32 * 4]) = *(__global const float4*)(b + base * n);
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int k = 0; k < GEMM_DEPTH; k++) {
#pragma unroll
      for (int i = 0; i < GEMM_PATCH; i++) {
#pragma unroll
        for (int j = 0; j < GEMM_PATCH; j++) sum[i][j] += as[k][row + i] * bs[k][col + j];
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c += (get_group_id(1) * GEMM_TILE + row) * n + get_group_id(0) * GEMM_TILE + col;
#pragma unroll
  for (int i = 0; i < GEMM_PATCH; i++) {
#pragma unroll
    for (int j = 0; j < GEMM_PATCH; j += 4) {
      *(__global float4*)(c + i * n + j) = (float4)(sum[i][j], sum[i][j + 1], sum[i][j + 2], sum[i][j + 3]);
    }
  }
}

#define RAY_FUNCTION
#define RAY_SCENE __global
#define sqrtf sqrt
#define fmaxf fmax
#include "ray.h"

__kernel void raytrace(__global const Sphere* spheres, __global Vec* image, int n) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  if (x < n && y < n) image[y * n + x] = trace(spheres, x, y, n);
}

__kernel void grey(__global const unsigned char* rgb, __global unsigned char* out, int width, int height) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  if (x >= width || y >= height) return;
  int i = y * width + x;
  out[i] = (unsigned char)(0.299f * rgb[3 * i] + 0.587f * rgb[3 * i + 1] + 0.114f * rgb[3 * i + 2]);
}

// Counts random points inside a quarter circle.
__kernel void montecarlo(__global ulong* hits, int samples) {
  int i = get_global_id(0);
  ulong state = (i + 1) * 0x9e3779b97f4a7c15ul, inside = 0;
  for (int s = 0; s < samples; s++) {
    state ^= state >> 12;
    state ^= state << 25;
    state ^= state >> 27;
    ulong bits = state * 0x2545f4914f6cdd1dul;
    ulong x = bits >> 33, y = bits & 0x7fffffff;
    inside += x * x + y * y < 1ul << 62;
  }
  hits[i] = inside;
}

__kernel void empty(int unused) {}
