// The kernels of kernels.cu, line for line, in OpenCL C 1.2.
#include "kernels_sizes.h"

__kernel void vecadd(__global const float* a, __global const float* b, __global float* c, int n) {
  int i = get_global_id(0);
  if (i < n) c[i] = a[i] + b[i];
}

// n is a multiple of TILE.
__kernel void sgemm_tiled(__global const float* a, __global const float* b, __global float* c,
                          int n) {
  __local float as[TILE][TILE];
  __local float bs[TILE][TILE];
  int tx = get_local_id(0), ty = get_local_id(1);
  int row = get_group_id(1) * TILE + ty;
  int col = get_group_id(0) * TILE + tx;
  float sum = 0.0f;
  for (int t = 0; t < n; t += TILE) {
    as[ty][tx] = a[row * n + t + tx];
    bs[ty][tx] = b[(t + ty) * n + col];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; k++) sum += as[ty][k] * bs[k][tx];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + col] = sum;
}

__kernel void sgemm_naive(__global const float* a, __global const float* b, __global float* c,
                          int n) {
  int row = get_global_id(1);
  int col = get_global_id(0);
  if (row < n && col < n) {
    float sum = 0.0f;
    for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + col];
    c[row * n + col] = sum;
  }
}

__kernel void reduce(__global const float* in, __global float* partial, int n) {
  __local float s[BLOCK];
  int tid = get_local_id(0);
  int i = get_global_id(0);
  s[tid] = i < n ? in[i] : 0.0f;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int stride = get_local_size(0) / 2; stride > 0; stride >>= 1) {
    if (tid < stride) s[tid] += s[tid + stride];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (tid == 0) partial[get_group_id(0)] = s[0];
}

// n is a multiple of TDIM.
__kernel void transpose(__global const float* in, __global float* out, int n) {
  __local float tile[TDIM][TDIM + 1];
  int tx = get_local_id(0), ty = get_local_id(1);
  int x = get_group_id(0) * TDIM + tx;
  int y = get_group_id(1) * TDIM + ty;
  for (int j = 0; j < TDIM; j += TROWS) tile[ty + j][tx] = in[(y + j) * n + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  x = get_group_id(1) * TDIM + tx;
  y = get_group_id(0) * TDIM + ty;
  for (int j = 0; j < TDIM; j += TROWS) out[(y + j) * n + x] = tile[tx][ty + j];
}

__kernel void conv5x5(__global const float* in, __global float* out, int w, int h,
                      __constant float* weights) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  if (x >= w || y >= h) return;
  float sum = 0.0f;
  for (int dy = -2; dy <= 2; dy++) {
    for (int dx = -2; dx <= 2; dx++) {
      int xx = x + dx, yy = y + dy;
      if (xx >= 0 && xx < w && yy >= 0 && yy < h)
        sum += in[yy * w + xx] * weights[(dy + 2) * 5 + dx + 2];
    }
  }
  out[y * w + x] = sum;
}

// Normal distribution function, Abramowitz and Stegun 26.2.17.
float cnd(float d) {
  float k = 1.0f / (1.0f + 0.2316419f * fabs(d));
  float p = k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
  float tail = 0.39894228f * exp(-0.5f * d * d) * p;
  return d > 0.0f ? 1.0f - tail : tail;
}

__kernel void blackscholes(__global const float* spot, __global const float* strike,
                           __global const float* years, __global float* call, __global float* put,
                           float r, float v, int n) {
  int i = get_global_id(0);
  if (i >= n) return;
  float s = spot[i], x = strike[i], t = years[i];
  float vt = v * sqrt(t);
  float d1 = (log(s / x) + (r + 0.5f * v * v) * t) / vt;
  float c1 = cnd(d1), c2 = cnd(d1 - vt);
  float xd = x * exp(-r * t);
  call[i] = s * c1 - xd * c2;
  put[i] = xd * (1.0f - c2) - s * (1.0f - c1);
}

__kernel void mandelbrot(__global int* out, int w, int h, int maxIter) {
  int px = get_global_id(0);
  int py = get_global_id(1);
  if (px >= w || py >= h) return;
  float cx = -2.0f + 2.5f * px / w;
  float cy = -1.25f + 2.5f * py / h;
  float x = 0.0f, y = 0.0f;
  int it = 0;
  while (it < maxIter && x * x + y * y <= 4.0f) {
    float t = x * x - y * y + cx;
    y = 2.0f * x * y + cy;
    x = t;
    it++;
  }
  out[py * w + px] = it;
}

// n is a multiple of BLOCK; pos.w is the mass.
__kernel void nbody(__global const float4* pos, __global float4* acc, int n) {
  __local float4 tile[BLOCK];
  int i = get_global_id(0);
  float4 p = pos[i];
  float ax = 0.0f, ay = 0.0f, az = 0.0f;
  for (int t = 0; t < n; t += BLOCK) {
    tile[get_local_id(0)] = pos[t + get_local_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = 0; j < BLOCK; j++) {
      float4 q = tile[j];
      float dx = q.x - p.x, dy = q.y - p.y, dz = q.z - p.z;
      float inv = rsqrt(dx * dx + dy * dy + dz * dz + 0.01f);
      float f = q.w * inv * inv * inv;
      ax += dx * f;
      ay += dy * f;
      az += dz * f;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  acc[i] = (float4)(ax, ay, az, 0.0f);
}

// Launched with BINS threads per block.
__kernel void histogram(__global const unsigned char* in, __global unsigned* bins, int n) {
  __local unsigned s[BINS];
  s[get_local_id(0)] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = get_global_id(0); i < n; i += get_global_size(0))
    atomic_add(&s[in[i]], 1u);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&bins[get_local_id(0)], s[get_local_id(0)]);
}

// Inclusive Hillis-Steele scan within each block.
__kernel void scan(__global const int* in, __global int* out, int n) {
  __local int s[BLOCK];
  int tid = get_local_id(0);
  int i = get_global_id(0);
  s[tid] = i < n ? in[i] : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int off = 1; off < BLOCK; off <<= 1) {
    int v = tid >= off ? s[tid - off] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    s[tid] += v;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (i < n) out[i] = s[tid];
}

// One thread per row.
__kernel void spmv(__global const int* rowPtr, __global const int* cols,
                   __global const float* vals, __global const float* x, __global float* y,
                   int rows) {
  int r = get_global_id(0);
  if (r >= rows) return;
  float sum = 0.0f;
  for (int j = rowPtr[r]; j < rowPtr[r + 1]; j++) sum += vals[j] * x[cols[j]];
  y[r] = sum;
}
