// Element types, block shapes and limits on occupancy. Nsight Compute's counts for nvcc's build of
// these are in shapes.tsv.
#include <cuda_fp16.h>

#define KERNEL extern "C" __global__ void
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

struct Point {
  float x, y, z;
};
struct Body {
  float x, y, z, vx, vy, vz, mass, charge;
};
struct __align__(16) Quad {
  float a, b, c, d;
};
struct __align__(8) Pair {
  int key;
  float value;
};
struct Record {
  double weight;
  int count;
  char flag;
};
struct Pixel {
  unsigned char r, g, b;
};

KERNEL one_field(const Body* in, float* out) { out[INDEX] = in[INDEX].mass; }
KERNEL moving_bodies(Body* b, float dt) {
  const int i = INDEX;
  b[i].x += b[i].vx * dt;
  b[i].y += b[i].vy * dt;
  b[i].z += b[i].vz * dt;
}
KERNEL copy_points(const Point* in, Point* out) { out[INDEX] = in[INDEX]; }
KERNEL copy_bodies(const Body* in, Body* out) { out[INDEX] = in[INDEX]; }
KERNEL copy_quads(const Quad* in, Quad* out) { out[INDEX] = in[INDEX]; }
KERNEL copy_records(const Record* in, Record* out) { out[INDEX] = in[INDEX]; }
KERNEL copy_pixels(const Pixel* in, Pixel* out) { out[INDEX] = in[INDEX]; }
KERNEL copy_double4(const double4* in, double4* out) { out[INDEX] = in[INDEX]; }
KERNEL copy_short4(const short4* in, short4* out) { out[INDEX] = in[INDEX]; }
KERNEL swap_pairs(const Pair* in, Pair* out) {
  const Pair p = in[INDEX];
  out[INDEX] = {(int)p.value, (float)p.key};
}
KERNEL fields_of_a_quad(const float4* in, float* out) {
  const int i = INDEX;
  out[i] = in[i].x + in[i].y + in[i].z + in[i].w;
}
KERNEL first_of_a_quad(const float4* in, float* out) { out[INDEX] = in[INDEX].x; }
KERNEL last_of_a_copied_quad(const float4* in, float* out) {
  const float4 p = in[INDEX];
  out[INDEX] = p.w;
}
KERNEL half_of_a_quad(const float4* in, float* out) {
  const float4 p = in[INDEX];
  out[INDEX] = p.z * p.w;
}
KERNEL ends_of_a_quad(const float4* in, float* out) {
  const float4 p = in[INDEX];
  out[INDEX] = p.x * p.w;
}
KERNEL three_fields_of_a_quad(const float4* in, float* out) {
  const int i = INDEX;
  out[i] = in[i].x + in[i].y + in[i].z;
}
KERNEL quad_by_fields(const float* in, float4* out) {
  const int i = INDEX;
  const float v = in[i];
  out[i].x = v, out[i].y = v + 1, out[i].z = v + 2, out[i].w = v + 3;
}
KERNEL quad_sums(const float4* a, const float4* b, float4* c) {
  const int i = INDEX;
  c[i].x = a[i].x + b[i].x;
  c[i].y = a[i].y + b[i].y;
  c[i].z = a[i].z + b[i].z;
  c[i].w = a[i].w + b[i].w;
}
KERNEL complex_products(const float2* __restrict__ a, const float2* __restrict__ b, float2* c) {
  const int i = INDEX;
  c[i] = make_float2(a[i].x * b[i].x - a[i].y * b[i].y, a[i].x * b[i].y + a[i].y * b[i].x);
}
KERNEL grey_from_three(const unsigned char* in, unsigned char* out) {
  const int i = INDEX;
  out[i] = (in[3 * i] + 2 * in[3 * i + 1] + in[3 * i + 2]) / 4;
}
KERNEL grey_from_four(const uchar4* in, unsigned char* out) {
  const uchar4 p = in[INDEX];
  out[INDEX] = (p.x + 2 * p.y + p.z) / 4;
}
KERNEL halves(const __half* a, __half2* b) { b[INDEX] = __hadd2(b[INDEX], __half2half2(a[INDEX])); }
KERNEL shifted_doubles(const double* in, double* out) { out[INDEX + 1] = in[INDEX * 3 + 1]; }
KERNEL gathered(const float* in, float* out) { out[INDEX * 17 % 1024] = in[INDEX * 97 % 4096]; }
KERNEL read_twice(const float* in, float* out) {
  const int i = INDEX;
  out[i] = in[i];
  out[i + 1024] = in[i];
}
KERNEL read_only_twice(const float* __restrict__ in, float* __restrict__ out) {
  const int i = INDEX;
  out[i] = __ldg(in + i + 3);
  out[i + 1024] = in[i] * in[i];
}
KERNEL summed_in_place(const float* in, float* out) {
  for (int k = 0; k < 8; k++) out[INDEX] += in[k * 256 + INDEX];
}
KERNEL summed_in_place_restricted(const float* __restrict__ in, float* __restrict__ out, int n) {
  for (int k = 0; k < n; k++) out[INDEX] += in[k * 256 + INDEX];
}
KERNEL chunks(const float* in, float* out) {
  for (int k = 0; k < 4; k++) out[INDEX * 4 + k] = in[INDEX * 4 + k];
}

// Blocks.

__device__ void copyPlane(const float* in, float* out, int width, int height) {
  const int x = INDEX, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < width && y < height) out[y * width + x] = in[y * width + x];
}
KERNEL block_8_by_8(const float* in, float* out, int w, int h) { copyPlane(in, out, w, h); }
KERNEL block_5_by_7(const float* in, float* out, int w, int h) { copyPlane(in, out, w, h); }
KERNEL block_1_by_64(const float* in, float* out, int w, int h) { copyPlane(in, out, w, h); }
KERNEL block_48_by_3(const float* in, float* out, int w, int h) { copyPlane(in, out, w, h); }
KERNEL seven_points(const float* in, float* out, int n) {
  const int x = INDEX, y = blockIdx.y * blockDim.y + threadIdx.y;
  const int z = blockIdx.z * blockDim.z + threadIdx.z, i = (z * n + y) * n + x;
  if (x < 1 || y < 1 || z < 1 || x >= n - 1 || y >= n - 1 || z >= n - 1) return;
  out[i] = in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n] - in[i];
}
KERNEL box_blur(const unsigned char* in, unsigned char* out, int w, int h) {
  const int x = INDEX, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= w || y >= h) return;
  int sum = 0, count = 0;
  for (int v = y - 1; v <= y + 1; v++) {
    for (int u = x - 1; u <= x + 1; u++) {
      if (u >= 0 && u < w && v >= 0 && v < h) sum += in[v * w + u], count++;
    }
  }
  out[y * w + x] = sum / count;
}
KERNEL clamped(const float* in, float* out, int n) {
  const int i = INDEX;
  if (i < n) out[i] = in[max(i - 1, 0)] + in[min(i + 1, n - 1)];
}

// Branches.

KERNEL either_source(const float* a, const float* b, float* out) {
  const int i = INDEX;
  out[i] = i % 2 ? a[i] : b[i];
}
KERNEL either_source_by_if(const float* a, const float* b, float* out) {
  const int i = INDEX;
  if (i % 32 < 16)
    out[i] = a[i];
  else
    out[i] = b[i];
}
KERNEL either_target(const float* in, float* a, float* b) {
  const int i = INDEX;
  if (i % 2)
    a[i] = in[i];
  else
    b[i] = in[i];
}
KERNEL either_constant(float* out) {
  const int i = INDEX;
  if (i % 2)
    out[i] = 1;
  else
    out[i] = 2;
}
KERNEL either_index(const float* in, float* out) {
  const int i = INDEX;
  if (i % 2 == 0)
    out[i / 2] = in[i];
  else
    out[512 + i / 2] = in[i];
}
KERNEL long_arms(const float* in, float* out) {
  const int i = INDEX;
  if (i % 2)
    out[i] = sinf(in[i]);
  else
    out[i] = expf(in[i]);
}
KERNEL four_ways(const float* in, float* out) {
  const int i = INDEX;
  switch (i % 4) {
    case 0: out[i] = in[i] + 1; break;
    case 1: out[i] = in[i] * 3; break;
    case 2: out[i] = in[i + 1]; break;
    default: out[i] = 0;
  }
}
KERNEL by_value(const int* in, int* out) {
  const int i = INDEX;
  if (in[i] % 3 == 0) out[i] = in[i + 256];
}
KERNEL edges_and_middle(const float* in, float* out, int n) {
  const int i = INDEX;
  if (i >= n) return;
  if (i == 0 || i == n - 1)
    out[i] = in[i];
  else
    out[i] = in[i - 1] + in[i] + in[i + 1];
}
KERNEL first_lanes(const float* in, float* out) {
  if (threadIdx.x % 32 == 0) out[INDEX / 32] = in[INDEX];
}
KERNEL no_lanes(const float* in, float* out, int n) {
  if (INDEX > n) out[INDEX] = in[INDEX];
}

// Loops whose length differs between lanes.

KERNEL strided_sum(const float* in, float* out, int n) {
  float sum = 0;
  for (int i = INDEX; i < n; i += blockDim.x * gridDim.x) sum += in[i];
  out[INDEX] = sum;
}
KERNEL fixed_stride_sum(const float* in, float* out, int n) {
  float sum = 0;
  for (int i = threadIdx.x; i < n; i += 128) sum += in[i];
  out[INDEX] = sum;
}
KERNEL lane_stride_copy(const float* in, float* out, int n) {
  for (int i = threadIdx.x % 32; i < n; i += 32) out[INDEX / 32 * n + i] = in[i];
}
KERNEL triangle(const float* in, float* out) {
  float sum = 0;
  for (int k = 0; k <= threadIdx.x; k++) sum += in[k];
  out[INDEX] = sum;
}
KERNEL searched(const int* in, int* out) {
  int low = 0, high = 1000;
  while (low < high) {
    const int middle = (low + high) / 2;
    in[middle] < INDEX* 3 ? low = middle + 1 : high = middle;
  }
  out[INDEX] = low;
}

// Occupancy.

template <int Count>
__device__ void throughShared(float* data) {
  __shared__ float s[Count];
  s[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = s[blockDim.x - 1 - threadIdx.x];
}
__device__ void throughDynamic(float* data) {
  extern __shared__ float d[];
  d[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = d[blockDim.x - 1 - threadIdx.x];
}
KERNEL static_48k(float* data) { throughShared<12288>(data); }
KERNEL static_7k(float* data) { throughShared<1800>(data); }
KERNEL dynamic_20k(float* data) { throughDynamic(data); }
KERNEL dynamic_100k(float* data) { throughDynamic(data); }
KERNEL both_kinds(float* data) { throughShared<4096>(data), throughDynamic(data); }
KERNEL unused_dynamic(float* data) { data[threadIdx.x] = 0; }
KERNEL block_of_1(float* data) { data[INDEX] = 0; }
KERNEL block_of_65(float* data) { data[INDEX] = 0; }
KERNEL block_of_700(float* data) { data[INDEX] = 0; }
KERNEL two_block_sizes(float* data) { data[INDEX] = 0; }

template <int Count>
__device__ void holdValues(float* data, int n) {
  float held[Count];
#pragma unroll
  for (int i = 0; i < Count; i++) held[i] = data[i * 256 + threadIdx.x];
#pragma unroll 1
  for (int step = 0; step < n; step++) {
#pragma unroll
    for (int i = 0; i < Count; i++) held[i] = held[i] * held[(i + 1) % Count] + 1;
  }
#pragma unroll
  for (int i = 0; i < Count; i++) data[i * 256 + threadIdx.x] = held[i];
}
KERNEL holds_16(float* data, int n) { holdValues<16>(data, n); }
KERNEL holds_40(float* data, int n) { holdValues<40>(data, n); }
KERNEL holds_100(float* data, int n) { holdValues<100>(data, n); }
KERNEL __launch_bounds__(256, 4) holds_50_bounded(float* data, int n) { holdValues<50>(data, n); }
KERNEL __launch_bounds__(128) bounded_copy(float* data) { data[INDEX] = data[INDEX + 512]; }

__global__ void count(int* numbers) { numbers[INDEX] = INDEX; }

/// Converts to any pointer.
struct Buffer {
  Buffer() { cudaMalloc(&data, 1 << 20), count<<<256, 1024>>>((int*)data); }
  template <class T>
  operator T*() const {
    return (T*)data;
  }
  void* data;
};

int main() {
  const Buffer a, b, c, numbers;
#define LAUNCH(kernel, ...) kernel<<<2, 128>>>(__VA_ARGS__)
  LAUNCH(one_field, a, b), LAUNCH(moving_bodies, a, 1), LAUNCH(copy_points, a, b);
  LAUNCH(copy_bodies, a, b), LAUNCH(copy_quads, a, b), LAUNCH(copy_records, a, b);
  LAUNCH(copy_pixels, a, b), LAUNCH(copy_double4, a, b), LAUNCH(copy_short4, a, b);
  LAUNCH(swap_pairs, a, b), LAUNCH(fields_of_a_quad, a, b), LAUNCH(first_of_a_quad, a, b);
  LAUNCH(last_of_a_copied_quad, a, b), LAUNCH(half_of_a_quad, a, b), LAUNCH(ends_of_a_quad, a, b);
  LAUNCH(three_fields_of_a_quad, a, b), LAUNCH(quad_by_fields, a, b), LAUNCH(quad_sums, a, b, c);
  LAUNCH(complex_products, a, b, c), LAUNCH(grey_from_three, a, b), LAUNCH(grey_from_four, a, b);
  LAUNCH(halves, a, b), LAUNCH(shifted_doubles, a, b), LAUNCH(gathered, a, b);
  LAUNCH(read_twice, a, b), LAUNCH(read_only_twice, a, b), LAUNCH(summed_in_place, a, b);
  LAUNCH(summed_in_place_restricted, a, b, 11), LAUNCH(chunks, a, b), LAUNCH(clamped, a, b, 200);

  block_8_by_8<<<dim3(4, 4), dim3(8, 8)>>>(a, b, 30, 27);
  block_5_by_7<<<dim3(4, 4), dim3(5, 7)>>>(a, b, 19, 27);
  block_1_by_64<<<dim3(4, 2), dim3(1, 64)>>>(a, b, 4, 100);
  block_48_by_3<<<dim3(2, 2), dim3(48, 3)>>>(a, b, 90, 5);
  seven_points<<<dim3(3, 5, 5), dim3(8, 4, 4)>>>(a, b, 18);
  box_blur<<<dim3(3, 2), dim3(16, 16)>>>(a, b, 45, 20);

  LAUNCH(either_source, a, b, c), LAUNCH(either_source_by_if, a, b, c);
  LAUNCH(either_target, a, b, c), LAUNCH(either_constant, a), LAUNCH(either_index, a, b);
  LAUNCH(long_arms, numbers, b), LAUNCH(four_ways, a, b), LAUNCH(by_value, numbers, b);
  LAUNCH(edges_and_middle, a, b, 200), LAUNCH(first_lanes, a, b), LAUNCH(no_lanes, a, b, 999);
  LAUNCH(strided_sum, a, b, 3000), LAUNCH(fixed_stride_sum, a, b, 1000);
  LAUNCH(lane_stride_copy, a, b, 250), LAUNCH(triangle, a, b), LAUNCH(searched, numbers, b);

  static_48k<<<1, 256>>>(a), static_7k<<<1, 64>>>(a), dynamic_20k<<<1, 128, 20000>>>(a);
  cudaFuncSetAttribute(dynamic_100k, cudaFuncAttributeMaxDynamicSharedMemorySize, 100 << 10);
  dynamic_100k<<<1, 512, 100 << 10>>>(a), both_kinds<<<1, 96, 12000>>>(a);
  unused_dynamic<<<1, 128, 32768>>>(a);
  block_of_1<<<3, 1>>>(a), block_of_65<<<3, 65>>>(a), block_of_700<<<3, 700>>>(a);
  two_block_sizes<<<2, 128>>>(a), two_block_sizes<<<1, 256>>>(a);
  holds_16<<<1, 256>>>(a, 2), holds_40<<<1, 256>>>(a, 2), holds_100<<<1, 256>>>(a, 2);
  holds_50_bounded<<<1, 256>>>(a, 2), LAUNCH(bounded_copy, a);
  return cudaDeviceSynchronize();
}
