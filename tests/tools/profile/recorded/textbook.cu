// Kernels of the kind that courses teach. Nsight Compute's counts for nvcc's build of them on an
// H200 are in textbook.tsv.
#define KERNEL(name) extern "C" __global__ void name(const float* in, float* out, int n)

KERNEL(modulo_reduction) {
  __shared__ float s[256];
  const int t = threadIdx.x;
  s[t] = in[blockIdx.x * 256 + t];
  __syncthreads();
  for (int step = 1; step < 256; step *= 2) {
    if (t % (2 * step) == 0) s[t] += s[t + step];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = s[0];
}

KERNEL(strided_reduction) {
  __shared__ float s[256];
  const int t = threadIdx.x;
  s[t] = in[blockIdx.x * 256 + t];
  __syncthreads();
  for (int step = 1; step < 256; step *= 2) {
    if (2 * step * t < 256) s[2 * step * t] += s[2 * step * t + step];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = s[0];
}

KERNEL(sequential_reduction) {
  __shared__ float s[256];
  const int t = threadIdx.x;
  s[t] = in[blockIdx.x * 256 + t];
  __syncthreads();
  for (int step = 128; step > 0; step /= 2) {
    if (t < step) s[t] += s[t + step];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = s[0];
}

KERNEL(shuffle_reduction) {
  __shared__ float partial[8];
  float sum = in[blockIdx.x * 256 + threadIdx.x];
  for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0u, sum, step);
  if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = sum;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (int i = 1; i < 8; i++) sum += partial[i];
  out[blockIdx.x] = sum;
}

KERNEL(halo_stencil) {
  __shared__ float s[262];
  const int t = threadIdx.x + 3, i = blockIdx.x * 256 + t;
  s[t] = in[i];
  if (threadIdx.x < 3) s[t - 3] = in[i - 3], s[t + 256] = in[i + 256];
  __syncthreads();
  float sum = 0;
  for (int d = -3; d <= 3; d++) sum += s[t + d];
  out[i] = sum;
}

KERNEL(shared_filter) {
  __shared__ float weights[9], s[264];
  const int t = threadIdx.x;
  if (t < 9) weights[t] = in[t];
  for (int i = t; i < 264; i += 256) s[i] = in[i + 64];
  __syncthreads();
  float sum = 0;
  for (int k = 0; k < 9; k++) sum += s[t + k] * weights[k];
  out[t] = sum;
}

KERNEL(mixed_sizes) {
  __shared__ char flags[3];
  __shared__ float s[256];
  __shared__ double d[256];
  const int t = threadIdx.x;
  if (t < 3) flags[t] = in[t];
  s[t] = in[t], d[t] = in[t + 256];
  __syncthreads();
  out[t] = flags[t % 3] + s[t / 2 * 2] + s[t / 2 * 2 + 1] + d[t / 2 * 2] + d[t / 2 * 2 + 1];
}

template <class T, int Pad, bool Transposed>
__device__ void product(const float* in, float* out, int n) {
  __shared__ T a[16][16 + Pad], b[16][16 + Pad];
  const int x = threadIdx.x % 16, y = threadIdx.x / 16;
  T sum = 0;
  for (int tile = 0; tile < n; tile += 16) {
    a[y][x] = in[y * n + tile + x], b[y][x] = in[(tile + y) * n + x];
    __syncthreads();
    for (int k = 0; k < 16; k++) sum += a[y][k] * (Transposed ? b[x][k] : b[k][x]);
    __syncthreads();
  }
  out[threadIdx.x] = sum;
}

KERNEL(padded_product) { product<float, 1, false>(in, out, n); }
KERNEL(twice_padded_product) { product<float, 2, false>(in, out, n); }
KERNEL(transposed_product) { product<float, 0, true>(in, out, n); }
KERNEL(double_product) { product<double, 0, false>(in, out, n); }

KERNEL(blocked_product) {
  __shared__ float a[8][32], b[8][32];
  const int t = threadIdx.x, x = t % 16 * 2, y = t / 16 * 2;
  a[t / 32][t % 32] = in[t], b[t / 32][t % 32] = in[t + 256];
  __syncthreads();
  float sums[4] = {};
  for (int k = 0; k < 8; k++) {
    for (int i = 0; i < 4; i++) sums[i] += a[k][y + i / 2] * b[k][x + i % 2];
  }
  for (int i = 0; i < 4; i++) out[(y + i / 2) * 32 + x + i % 2] = sums[i];
}

KERNEL(matrix_by_vector) {
  float sum = 0;
  for (int k = 0; k < n; k++) sum += in[threadIdx.x * n + k] * in[k];
  out[threadIdx.x] = sum;
}

struct Particle {
  float x, y, z, mass;
};

KERNEL(particles) {
  __shared__ Particle s[256];
  s[threadIdx.x] = ((const Particle*)in)[threadIdx.x];
  __syncthreads();
  const Particle p = s[255 - threadIdx.x];
  out[threadIdx.x] = p.x * p.y + p.z * p.mass;
}

KERNEL(small_vectors) {
  const int t = threadIdx.x;
  ((float2*)out)[t] = ((const float2*)in)[t];
  ((uchar4*)out)[t + 1024] = ((const uchar4*)in)[t + 1024];
  ((double2*)out)[t + 1024] = ((const double2*)in)[t + 1024];
  ((int4*)out)[t + 2048] = int4{};
}

KERNEL(three_of_a_quad) {
  const float4 p = ((const float4*)in)[threadIdx.x];
  out[threadIdx.x] = p.x + p.y + p.z;
}

KERNEL(scaled_quad) {
  float4 p = ((const float4*)in)[threadIdx.x];
  p.x *= 2, p.w += 1;
  ((float4*)out)[threadIdx.x] = p;
}

KERNEL(odd_and_even) {
  const int t = threadIdx.x;
  if (t % 2 == 0) {
    out[t] = in[t] * 2;
  } else {
    out[t] = in[t] + 1;
  }
}

KERNEL(edges) {
  const int t = threadIdx.x;
  out[t] = (t > 0 ? in[t - 1] : 0) + in[t] + (t < n ? in[t + 1] : 0);
}

KERNEL(stride_to_n) {
  for (int i = threadIdx.x; i < n * 37; i += 256) out[i] = in[i];
}

int main() {
  float *in, *out;
  cudaMalloc(&in, 1 << 20);
  cudaMalloc(&out, 1 << 20);
  cudaMemset(in, 0, 1 << 20);
  void (*kernels[])(const float*, float*, int) = {modulo_reduction,
                                                  strided_reduction,
                                                  sequential_reduction,
                                                  shuffle_reduction,
                                                  halo_stencil,
                                                  shared_filter,
                                                  mixed_sizes,
                                                  padded_product,
                                                  twice_padded_product,
                                                  transposed_product,
                                                  double_product,
                                                  blocked_product,
                                                  matrix_by_vector,
                                                  particles,
                                                  small_vectors,
                                                  three_of_a_quad,
                                                  scaled_quad,
                                                  odd_and_even,
                                                  edges,
                                                  stride_to_n};
  for (const auto kernel : kernels) kernel<<<2, 256>>>(in, out, 48);
  return cudaDeviceSynchronize();
}
