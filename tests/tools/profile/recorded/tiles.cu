// Algorithms in shared memory. Nsight Compute's counts for nvcc's build of these are in tiles.tsv.
#include <cuda_fp16.h>

#define KERNEL(name) extern "C" __global__ void name(const float* in, float* out, int n)

/// Each thread writes one element, and reads one after a barrier.
template <class T, int Write, int Read, int Group = 1>
__device__ void exchange(const float* in, float* out) {
  __shared__ T s[128 * (Write > Read ? Write : Read)];
  const int t = threadIdx.x;
  s[t * Write] = ((const T*)in)[t];
  __syncthreads();
  ((T*)out)[t] = s[(127 - t) / Group * Read];
}
struct Point {
  float x, y, z;
};
struct Pair {
  float re, im;
};
KERNEL(bytes) { exchange<char, 1, 8>(in, out); }
KERNEL(halves) { exchange<__half, 4, 1>(in, out); }
KERNEL(strided_doubles) { exchange<double, 2, 3>(in, out); }
KERNEL(shared_doubles) { exchange<double, 1, 1, 2>(in, out); }
KERNEL(one_double) { exchange<double, 1, 1, 128>(in, out); }
KERNEL(strided_float2) { exchange<float2, 1, 4>(in, out); }
KERNEL(strided_float4) { exchange<float4, 2, 3>(in, out); }
KERNEL(shared_float4) { exchange<float4, 1, 1, 4>(in, out); }
KERNEL(one_float4) { exchange<float4, 1, 1, 128>(in, out); }
KERNEL(points) { exchange<Point, 1, 1>(in, out); }
KERNEL(plain_pairs) { exchange<Pair, 1, 1>(in, out); }
KERNEL(double4s) { exchange<double4, 1, 1>(in, out); }

KERNEL(one_field) {
  __shared__ float4 s[128];
  s[threadIdx.x] = ((const float4*)in)[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = s[127 - threadIdx.x].y;
}
KERNEL(few_wide_lanes) {
  __shared__ double s[128];
  __shared__ float4 q[128];
  const int t = threadIdx.x;
  if (t % 32 < 10) s[t] = in[t], q[t] = ((const float4*)in)[t];
  __syncthreads();
  if (t % 8 == 0) out[t] = s[t / 8], ((float4*)out)[t + 128] = q[t / 16];
}
KERNEL(scalars) {
  __shared__ float mean, scale, low, high;
  if (threadIdx.x == 0) mean = in[0], scale = in[1], low = in[2], high = in[3];
  __syncthreads();
  out[threadIdx.x] = fminf(fmaxf((in[threadIdx.x] - mean) * scale, low), high);
}
KERNEL(odd_arrays) {
  __shared__ float a[5], b[7], c[9];
  const int t = threadIdx.x;
  if (t < 5) a[t] = in[t];
  if (t < 7) b[t] = in[t + 32];
  if (t < 9) c[t] = in[t + 64];
  __syncthreads();
  float sum = 0;
  for (int i = 0; i < 5; i++) sum = sum * t + a[i];
  for (int i = 0; i < 7; i++) sum = sum * t + b[i];
  for (int i = 0; i < 9; i++) sum = sum * t + c[i];
  out[t] = sum;
}
KERNEL(unrolled_warp_reduction) {
  extern __shared__ float d[];
  const unsigned t = threadIdx.x;
  d[t] = in[t] + in[t + blockDim.x];
  __syncthreads();
  for (unsigned s = blockDim.x / 2; s > 32; s >>= 1) {
    if (t < s) d[t] += d[t + s];
    __syncthreads();
  }
  volatile float* v = d;
  if (t < 32) {
    for (int s = 32; s > 0; s /= 2) v[t] += v[t + s];
  }
  if (t == 0) out[0] = d[0];
}
KERNEL(maximum) {
  __shared__ float s[128];
  const int t = threadIdx.x;
  s[t] = in[t];
  __syncthreads();
  for (int step = 64; step > 0; step /= 2) {
    if (t < step) s[t] = fmaxf(s[t], s[t + step]);
    __syncthreads();
  }
  out[t] = in[t] - s[0];
}
KERNEL(double_reduction) {
  __shared__ double s[128];
  const int t = threadIdx.x;
  s[t] = in[t];
  __syncthreads();
  for (int step = blockDim.x / 2; step > 0; step /= 2) {
    if (t < step) s[t] += s[t + step];
    __syncthreads();
  }
  if (t == 0) out[0] = s[0];
}
KERNEL(stepping_scan) {
  __shared__ float s[128];
  const int t = threadIdx.x;
  s[t] = in[t];
  for (int step = 1; step < 128; step *= 2) {
    __syncthreads();
    const float before = t >= step ? s[t - step] : 0;
    __syncthreads();
    s[t] += before;
  }
  out[t] = s[t];
}
KERNEL(tree_scan) {
  __shared__ float s[256];
  const int t = threadIdx.x;
  s[2 * t] = in[2 * t], s[2 * t + 1] = in[2 * t + 1];
  int gap = 1;
  for (int d = 128; d > 0; d /= 2, gap *= 2) {
    __syncthreads();
    if (t < d) s[gap * (2 * t + 2) - 1] += s[gap * (2 * t + 1) - 1];
  }
  if (t == 0) s[255] = 0;
  for (int d = 1; d < 256; d *= 2) {
    gap /= 2;
    __syncthreads();
    if (t >= d) continue;
    const int left = gap * (2 * t + 1) - 1, right = gap * (2 * t + 2) - 1;
    const float held = s[left];
    s[left] = s[right];
    s[right] += held;
  }
  __syncthreads();
  out[2 * t] = s[2 * t], out[2 * t + 1] = s[2 * t + 1];
}
KERNEL(bitonic_sort) {
  __shared__ int s[128];
  const int t = threadIdx.x;
  s[t] = t * 37 % 128;
  __syncthreads();
  for (int k = 2; k <= 128; k *= 2) {
    for (int j = k / 2; j > 0; j /= 2) {
      const int other = t ^ j;
      if (other > t && (s[t] > s[other]) == ((t & k) == 0)) {
        const int held = s[t];
        s[t] = s[other], s[other] = held;
      }
      __syncthreads();
    }
  }
  out[t] = s[t];
}
KERNEL(butterflies) {
  __shared__ float2 s[256];
  const int t = threadIdx.x;
  s[t] = ((const float2*)in)[t], s[t + 128] = ((const float2*)in)[t + 128];
  for (int span = 1; span <= 128; span *= 2) {
    __syncthreads();
    const int i = t / span * 2 * span + t % span;
    const float2 a = s[i], b = s[i + span];
    s[i] = make_float2(a.x + b.x, a.y + b.y), s[i + span] = make_float2(a.x - b.x, a.y - b.y);
  }
  __syncthreads();
  ((float2*)out)[t] = s[t];
}
KERNEL(attraction) {
  __shared__ float4 s[128];
  const float4 mine = s[threadIdx.x] = ((const float4*)in)[threadIdx.x];
  __syncthreads();
  float sum = 0;
  for (int j = 0; j < 128; j++) sum += (s[j].x - mine.x) * (s[j].y - mine.y) * (s[j].z - mine.z);
  out[threadIdx.x] = sum;
}
KERNEL(attraction_of_points) {
  __shared__ Point s[128];
  const Point mine = s[threadIdx.x] = ((const Point*)in)[threadIdx.x];
  __syncthreads();
  float sum = 0;
  for (int j = 0; j < 128; j++) sum += (s[j].x - mine.x) * (s[j].y - mine.y) * (s[j].z - mine.z);
  out[threadIdx.x] = sum;
}
KERNEL(block_long_sum) {
  __shared__ float s[128];
  s[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  float sum = 0;
  for (int i = 0; i < blockDim.x; i++) sum += s[i];
  out[threadIdx.x] = sum;
}
KERNEL(two_buffers) {
  extern __shared__ float d[];
  float *first = d, *second = d + n;
  const int t = threadIdx.x;
  if (t < n) first[t] = in[t], second[t] = in[t + n];
  __syncthreads();
  float sum = 0;
  for (int i = 0; i < 16; i++) sum += first[i] * second[i];
  out[t] = sum;
}
KERNEL(own_slot) {
  __shared__ float s[128];
  s[threadIdx.x] = 0;
  for (int i = 0; i < n; i++) s[threadIdx.x] += in[i * 128 + threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = s[127 - threadIdx.x];
}
KERNEL(own_rows) {
  __shared__ float s[128][6];
  for (int i = 0; i < 6; i++) s[threadIdx.x][i] = in[i * 128 + threadIdx.x];
  __syncthreads();
  float sum = 0;
  for (int i = 0; i < 6; i++) sum += s[127 - threadIdx.x][i];
  out[threadIdx.x] = sum;
}

// These have blocks of two dimensions.

template <class T, int Side, int Pad, int Swizzle>
__device__ void transpose(const float* in, float* out) {
  __shared__ T s[Side][Side + Pad];
  const int x = threadIdx.x, y = threadIdx.y;
  for (int j = y; j < Side; j += 8) s[j][x ^ j * Swizzle] = ((const T*)in)[j * 64 + x];
  __syncthreads();
  for (int j = y; j < Side; j += 8) ((T*)out)[j * 64 + x] = s[x][j ^ x * Swizzle];
}
KERNEL(swizzled_transpose) { transpose<float, 32, 0, 1>(in, out); }
KERNEL(double_transpose) { transpose<double, 32, 0, 0>(in, out); }
KERNEL(padded_double_transpose) { transpose<double, 32, 1, 0>(in, out); }
KERNEL(small_transpose) { transpose<float, 16, 1, 0>(in, out); }

template <class T, int Side>
__device__ void product(const T* in, T* out, int n) {
  __shared__ T a[Side][Side], b[Side][Side];
  const int x = threadIdx.x, y = threadIdx.y;
  const int row = blockIdx.y * Side + y, column = blockIdx.x * Side + x;
  T sum = 0;
  for (int tile = 0; tile < (n + Side - 1) / Side; tile++) {
    a[y][x] = row < n && tile * Side + x < n ? in[row * n + tile * Side + x] : 0;
    if (tile * Side + y < n && column < n)
      b[y][x] = in[(tile * Side + y) * n + column];
    else
      b[y][x] = 0;
    __syncthreads();
    for (int k = 0; k < Side; k++) sum += a[y][k] * b[k][x];
    __syncthreads();
  }
  if (row < n && column < n) out[row * n + column] = sum;
}
KERNEL(product_8) { product<float, 8>(in, out, n); }
KERNEL(product_10) { product<float, 10>(in, out, n); }
KERNEL(product_32) { product<float, 32>(in, out, n); }
KERNEL(integer_product_16) { product<int, 16>((const int*)in, (int*)out, n); }

KERNEL(register_tiles) {
  __shared__ float a[64][8], b[8][64];
  const int x = threadIdx.x, y = threadIdx.y, t = y * 16 + x;
  float sums[4][4] = {};
  for (int tile = 0; tile < n; tile += 8) {
    for (int i = t; i < 512; i += 256) {
      a[i / 8][i % 8] = in[i / 8 * n + tile + i % 8];
      b[i / 64][i % 64] = in[(tile + i / 64) * n + i % 64];
    }
    __syncthreads();
    for (int k = 0; k < 8; k++) {
      for (int i = 0; i < 4; i++) {
        for (int j = 0; j < 4; j++) sums[i][j] += a[y * 4 + i][k] * b[k][x * 4 + j];
      }
    }
    __syncthreads();
  }
  for (int i = 0; i < 4; i++) {
    for (int j = 0; j < 4; j++) out[(y * 4 + i) * 64 + x * 4 + j] = sums[i][j];
  }
}
KERNEL(tiled_filter) {
  __shared__ float s[20][20], weights[5][5];
  const int x = threadIdx.x, y = threadIdx.y;
  if (x < 5 && y < 5) weights[y][x] = in[y * 5 + x];
  for (int v = y; v < 20; v += 16) {
    for (int u = x; u < 20; u += 16) s[v][u] = in[v * n + u];
  }
  __syncthreads();
  float sum = 0;
  for (int v = 0; v < 5; v++) {
    for (int u = 0; u < 5; u++) sum += weights[v][u] * s[y + v][x + u];
  }
  out[y * n + x] = sum;
}
KERNEL(five_points) {
  __shared__ float s[18][18];
  const int x = threadIdx.x + 1, y = threadIdx.y + 1, i = y * n + x;
  s[y][x] = in[i];
  if (x == 1) s[y][0] = in[i - 1];
  if (x == 16) s[y][17] = in[i + 1];
  if (y == 1) s[0][x] = in[i - n];
  if (y == 16) s[17][x] = in[i + n];
  __syncthreads();
  out[i] = s[y][x - 1] + s[y][x + 1] + s[y - 1][x] + s[y + 1][x] - 4 * s[y][x];
}

int main() {
  float *in, *out;
  cudaMalloc(&in, 1 << 20);
  cudaMalloc(&out, 1 << 20);
  cudaMemset(in, 0, 1 << 20);
  void (*kernels[])(const float*, float*, int) = {bytes,
                                                  halves,
                                                  strided_doubles,
                                                  shared_doubles,
                                                  one_double,
                                                  strided_float2,
                                                  strided_float4,
                                                  shared_float4,
                                                  one_float4,
                                                  points,
                                                  plain_pairs,
                                                  double4s,
                                                  one_field,
                                                  few_wide_lanes,
                                                  scalars,
                                                  odd_arrays,
                                                  unrolled_warp_reduction,
                                                  maximum,
                                                  double_reduction,
                                                  stepping_scan,
                                                  tree_scan,
                                                  bitonic_sort,
                                                  butterflies,
                                                  attraction,
                                                  attraction_of_points,
                                                  block_long_sum,
                                                  two_buffers,
                                                  own_slot,
                                                  own_rows};
  for (const auto kernel : kernels) kernel<<<1, 128, 1024>>>(in, out, 40);
  const auto launch = [&](auto kernel, dim3 grid, dim3 block) {
    kernel<<<grid, block>>>(in, out, 40);
  };
  launch(swizzled_transpose, 1, {32, 8}), launch(double_transpose, 1, {32, 8});
  launch(padded_double_transpose, 1, {32, 8}), launch(small_transpose, 1, {16, 8});
  launch(product_8, {5, 5}, {8, 8}), launch(product_10, {4, 4}, {10, 10});
  launch(product_32, {2, 2}, {32, 32}), launch(integer_product_16, {3, 3}, {16, 16});
  launch(register_tiles, 1, {16, 16}), launch(tiled_filter, 1, {16, 16});
  launch(five_points, 1, {16, 16});
  return cudaDeviceSynchronize();
}
