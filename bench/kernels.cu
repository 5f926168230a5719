// Twelve everyday kernels, timed and verified. kernels.cl is their OpenCL twin.
#include "kernels_sizes.h"

__global__ void vecadd(const float* a, const float* b, float* c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}

// n is a multiple of TILE.
__global__ void sgemm_tiled(const float* a, const float* b, float* c, int n) {
  __shared__ float as[TILE][TILE];
  __shared__ float bs[TILE][TILE];
  int tx = threadIdx.x, ty = threadIdx.y;
  int row = blockIdx.y * TILE + ty;
  int col = blockIdx.x * TILE + tx;
  float sum = 0.0f;
  for (int t = 0; t < n; t += TILE) {
    as[ty][tx] = a[row * n + t + tx];
    bs[ty][tx] = b[(t + ty) * n + col];
    __syncthreads();
    for (int k = 0; k < TILE; k++) sum += as[ty][k] * bs[k][tx];
    __syncthreads();
  }
  c[row * n + col] = sum;
}

__global__ void sgemm_naive(const float* a, const float* b, float* c, int n) {
  int row = blockIdx.y * blockDim.y + threadIdx.y;
  int col = blockIdx.x * blockDim.x + threadIdx.x;
  if (row < n && col < n) {
    float sum = 0.0f;
    for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + col];
    c[row * n + col] = sum;
  }
}

__global__ void reduce(const float* in, float* partial, int n) {
  __shared__ float s[BLOCK];
  int tid = threadIdx.x;
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  s[tid] = i < n ? in[i] : 0.0f;
  __syncthreads();
  for (int stride = blockDim.x / 2; stride > 0; stride >>= 1) {
    if (tid < stride) s[tid] += s[tid + stride];
    __syncthreads();
  }
  if (tid == 0) partial[blockIdx.x] = s[0];
}

// n is a multiple of TDIM.
__global__ void transpose(const float* in, float* out, int n) {
  __shared__ float tile[TDIM][TDIM + 1];
  int tx = threadIdx.x, ty = threadIdx.y;
  int x = blockIdx.x * TDIM + tx;
  int y = blockIdx.y * TDIM + ty;
  for (int j = 0; j < TDIM; j += TROWS) tile[ty + j][tx] = in[(y + j) * n + x];
  __syncthreads();
  x = blockIdx.y * TDIM + tx;
  y = blockIdx.x * TDIM + ty;
  for (int j = 0; j < TDIM; j += TROWS) out[(y + j) * n + x] = tile[tx][ty + j];
}

__constant__ float weights[25];

__global__ void conv5x5(const float* in, float* out, int w, int h) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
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
__device__ float cnd(float d) {
  float k = 1.0f / (1.0f + 0.2316419f * fabsf(d));
  float p = k * (0.31938153f +
                 k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
  float tail = 0.39894228f * expf(-0.5f * d * d) * p;
  return d > 0.0f ? 1.0f - tail : tail;
}

__global__ void blackscholes(const float* spot, const float* strike, const float* years,
                             float* call, float* put, float r, float v, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  float s = spot[i], x = strike[i], t = years[i];
  float vt = v * sqrtf(t);
  float d1 = (logf(s / x) + (r + 0.5f * v * v) * t) / vt;
  float c1 = cnd(d1), c2 = cnd(d1 - vt);
  float xd = x * expf(-r * t);
  call[i] = s * c1 - xd * c2;
  put[i] = xd * (1.0f - c2) - s * (1.0f - c1);
}

__global__ void mandelbrot(int* out, int w, int h, int maxIter) {
  int px = blockIdx.x * blockDim.x + threadIdx.x;
  int py = blockIdx.y * blockDim.y + threadIdx.y;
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
__global__ void nbody(const float4* pos, float4* acc, int n) {
  __shared__ float4 tile[BLOCK];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 p = pos[i];
  float ax = 0.0f, ay = 0.0f, az = 0.0f;
  for (int t = 0; t < n; t += BLOCK) {
    tile[threadIdx.x] = pos[t + threadIdx.x];
    __syncthreads();
    for (int j = 0; j < BLOCK; j++) {
      float4 q = tile[j];
      float dx = q.x - p.x, dy = q.y - p.y, dz = q.z - p.z;
      float inv = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
      float f = q.w * inv * inv * inv;
      ax += dx * f;
      ay += dy * f;
      az += dz * f;
    }
    __syncthreads();
  }
  acc[i] = make_float4(ax, ay, az, 0.0f);
}

// Launched with BINS threads per block.
__global__ void histogram(const unsigned char* in, unsigned* bins, int n) {
  __shared__ unsigned s[BINS];
  s[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)
    atomicAdd(&s[in[i]], 1u);
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], s[threadIdx.x]);
}

// Inclusive Hillis-Steele scan within each block.
__global__ void scan(const int* in, int* out, int n) {
  __shared__ int s[BLOCK];
  int tid = threadIdx.x;
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  s[tid] = i < n ? in[i] : 0;
  __syncthreads();
  for (int off = 1; off < BLOCK; off <<= 1) {
    int v = tid >= off ? s[tid - off] : 0;
    __syncthreads();
    s[tid] += v;
    __syncthreads();
  }
  if (i < n) out[i] = s[tid];
}

// One thread per row.
__global__ void spmv(const int* rowPtr, const int* cols, const float* vals, const float* x,
                     float* y, int rows) {
  int r = blockIdx.x * blockDim.x + threadIdx.x;
  if (r >= rows) return;
  float sum = 0.0f;
  for (int j = rowPtr[r]; j < rowPtr[r + 1]; j++) sum += vals[j] * x[cols[j]];
  y[r] = sum;
}

#include "kernels_host.h"
