// One kernel for each thing that tuning does or must leave alone. Each prints a digest of its
// output for several grids. Names that start with `merged_` must get a merged form, and no others.
#include <random>
#include <vector>

#include "../../runtime/expect.h"

#define INDEX int i = blockIdx.x * blockDim.x + threadIdx.x
#define KERNEL(name) extern "C" __global__ void name(const unsigned* in, unsigned* out, int n)

KERNEL(merged_guard) {
  INDEX;
  if (i < n) out[i] = in[i] * 3 + gridDim.x;
}

KERNEL(merged_two_guards_and_rows) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
  if (x < 70) return;
  if (x % 97 == 3 || x + 1 >= n / 3) return;
  out[y * (n / 3) + x] += in[x - 1] + 3 * in[x + 1] + y;
}

KERNEL(merged_guard_after_a_store) {
  INDEX;
  out[i] += 1;
  if (i % 3 == 0) out[i] *= in[i];
}

KERNEL(merged_branches_on_data) {
  INDEX;
  if (i >= n) return;
  unsigned value = in[i];
  switch (value % 4) {
    case 0: value += in[value % n]; break;
    case 1: out[i] = 7; break;
    case 2: return;
    default: value /= i + 1;
  }
  out[i] += value;
}

KERNEL(merged_dynamic_reduction) {
  extern __shared__ unsigned sums[];
  extern __shared__ int same_sums[];
  INDEX;
  sums[threadIdx.x] = i < n ? in[i] : 0;
  __syncthreads();
  for (int half = blockDim.x / 2; half > 0; half /= 2) {
    if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
    __syncthreads();
  }
  if (threadIdx.x == 0) out[blockIdx.x] = same_sums[0];
}

KERNEL(merged_common_tile) {
  __shared__ unsigned common[64], own[64];
  unsigned sum = 0;
  for (int step = 0; step < n % 5 + 1; step++) {
    common[threadIdx.x] = in[step * 64 + threadIdx.x];
    own[threadIdx.x] = common[threadIdx.x] + blockIdx.x;
    __syncthreads();
    sum += common[63 - threadIdx.x] * own[(threadIdx.x + step) % 64];
    __syncthreads();
  }
  out[blockIdx.x * 64 + threadIdx.x] = sum;
}

KERNEL(merged_shuffles_and_atomics) {
  INDEX;
  unsigned value = i < n ? in[i] : 0;
  for (int distance = 16; distance > 0; distance /= 2)
    value += __shfl_down_sync(~0u, value, distance);
  if (threadIdx.x % 32 == 0) atomicAdd(&out[0], value);
  atomicAdd(&out[1], 1);
}

struct Scales {
  unsigned of[8];
  int n;
};
__constant__ unsigned offsets[4] = {5, 6, 7, 8};

extern "C" __global__ void merged_structure(const unsigned* in, unsigned* out, Scales scales) {
  INDEX;
  if (i < scales.n) out[i] = in[i] * scales.of[i % 8] + offsets[blockIdx.x % 4];
}

KERNEL(barrier_under_a_block_branch) {
  __shared__ unsigned tile[64];
  INDEX;
  if (blockIdx.x % 3 == 1) return;
  tile[threadIdx.x] = in[i];
  __syncthreads();
  out[i] = tile[63 - threadIdx.x];
}

KERNEL(shuffle_under_a_guard) {
  INDEX;
  if (i / 32 < n / 32) out[i] = __shfl_xor_sync(~0u, in[i], 1);
}

KERNEL(block_index_in_assembly) {
  unsigned block;
  asm("mov.u32 %0, %%ctaid.x;" : "=r"(block));
  out[blockIdx.x * 64 + threadIdx.x] = block;
}

KERNEL(waits_for_the_block_before) {
  if (threadIdx.x != 0 || blockIdx.y != 0 || blockIdx.x > 9) return;
  volatile unsigned* turn = out;
  while (*turn != blockIdx.x) {
  }
  *turn = blockIdx.x + 1;
}

KERNEL(grid_stride_sum) {
  INDEX;
  unsigned sum = 0, last = 0;
  for (int j = i; j < 9 * n / 2; j += gridDim.x * blockDim.x / 2)
    sum = sum * 3 + (last = in[j / 8]);
  out[i] = sum + last;
}

KERNEL(merged_stride_reads_its_own_stores) {
  INDEX;
  unsigned* row = out + i / 8 * 8;
  if (i % 8 != 0) return;
  for (int j = 0; j < 7; j += n % 2 + 1) row[j + 1] = row[j] * 5 + in[j];
}

KERNEL(rows_of_any_length) {
  INDEX;
  unsigned sum = 1;
  const int first = in[i] % 1000, end = first + in[i + 1] % 40;
  for (int j = first; j < end; j++) sum = sum * 7 + in[j] * in[in[j + 1] % 512];
  out[i] = sum;
}

KERNEL(merged_stencil) {
  INDEX;
  const int width = n / 3, x = i % 200, y = i / 200, height = width / 67;
  if (y >= height) return;
  unsigned sum = 0, taps = 0;
  for (int dy = -1; dy <= 1; dy++) {
    for (int dx = -1; dx <= 1; dx++) {
      const int tapX = x + dx, tapY = y + dy;
      if (tapX < 0 || tapX >= 200 || tapY < 0 || tapY >= height) continue;
      sum = sum * 3 + in[tapY * (n % 2 + 199) + tapX];
      taps++;
    }
  }
  out[i] = sum + taps + (x + 1 < 200);
}

KERNEL(search_with_a_limit) {
  INDEX;
  unsigned x = in[i], steps = 0;
  while (steps < n % 23 && x % 16 != 0) x = x * 5 + (x >> 7), steps++;
  out[i] = x + steps;
}

KERNEL(merged_exponential) {
  INDEX;
  const float edges[] = {-INFINITY, -200, -103, -90, 0, 88.7f, 88.8f, INFINITY};
  float x = (int)in[i] * 4e-8f;
  for (int k = 0; k < 8; k++) x = i % 32 == k ? edges[k] : x;
  const float exact = exp((double)x);
  out[i] = abs(__float_as_int(expf(x)) - __float_as_int(exact)) > 2 || !isnan(expf(x * NAN));
}

KERNEL(merged_softened_root) {
  INDEX;
  const float x = in[i] % 4 * 3e-20f;
  out[i] = (rsqrtf(x * x + 0.25f) > 1.9f) + 2 * (rsqrtf(x * x) < 1e30f);
}

constexpr int kWidest = 6003, kCount = kWidest * 64 + 64;

template <class Launch>
static void run(const char* name, unsigned* out, Launch launch) {
  printf("%s", name);
  for (const int blocks : {1, 17, 130, kWidest}) {
    OK(cudaMemset(out, 0, kCount * 4));
    launch(blocks, blocks * 64 - 37);
    std::vector<unsigned> values(kCount);
    OK(cudaMemcpy(values.data(), out, kCount * 4, cudaMemcpyDeviceToHost));
    OK(cudaGetLastError());
    unsigned digest = 0;
    for (const unsigned value : values) digest = digest * 16777619 + value;
    printf(" %08x", digest);
  }
  puts("");
}

int main() {
  std::vector<unsigned> values(kCount);
  std::mt19937 random(1);
  for (unsigned& value : values) value = random();
  unsigned *in, *out;
  OK(cudaMalloc(&in, kCount * 4));
  OK(cudaMalloc(&out, kCount * 4));
  OK(cudaMemcpy(in, values.data(), kCount * 4, cudaMemcpyHostToDevice));
#define RUN(kernel, rows, shared, last) \
  run(#kernel, out,                     \
      [&](int blocks, int n) { kernel<<<dim3(blocks, rows), 64, shared>>>(in, out, last); })
  RUN(merged_guard, 1, 0, n);
  RUN(merged_two_guards_and_rows, 3, 0, n);
  RUN(merged_guard_after_a_store, 1, 0, n);
  RUN(merged_branches_on_data, 1, 0, n);
  RUN(merged_dynamic_reduction, 1, 260, n);
  RUN(merged_common_tile, 1, 0, n);
  RUN(merged_shuffles_and_atomics, 2, 0, n);
  RUN(merged_structure, 1, 0, (Scales{{2, 3, 5, 7, 11, 13, 17, 19}, n}));
  RUN(merged_softened_root, 1, 0, n);
  RUN(barrier_under_a_block_branch, 1, 0, n);
  RUN(shuffle_under_a_guard, 1, 0, n);
  RUN(block_index_in_assembly, 1, 0, n);
  RUN(waits_for_the_block_before, 1, 0, n);
  RUN(grid_stride_sum, 1, 0, n);
  RUN(merged_stride_reads_its_own_stores, 1, 0, n);
  RUN(rows_of_any_length, 1, 0, n);
  RUN(merged_stencil, 1, 0, n);
  RUN(search_with_a_limit, 1, 0, n);
  RUN(merged_exponential, 1, 0, n);

  merged_guard<<<kWidest, 2048>>>(in, out, 0);
  printf("too many threads: %s\n", cudaGetErrorName(cudaGetLastError()));
  merged_dynamic_reduction<<<kWidest, 64, 40000>>>(in, out, 0);
  printf("much shared memory: %s\n", cudaGetErrorName(cudaGetLastError()));
  OK(cudaDeviceSynchronize());
}
