// Ways of writing a kernel that are easy to compile badly. Where there is a plainer way to do the
// same work, it follows as NAME_plain, and the ratio of the two is the price of the pattern.
#include <mma.h>

#include <functional>
#include <numeric>

#include "harness.h"

constexpr int kRow = 1024;

__device__ int global_thread() { return blockIdx.x * blockDim.x + threadIdx.x; }

// kPitch is 0 for the argument.
template <int kPitch>
__global__ void row_sums(const float* in, float* out, int pitch) {
  float sum = 0;
  for (int k = 0; k < 256; k++) sum += in[global_thread() * (kPitch ? kPitch : pitch) + k];
  out[global_thread()] = sum;
}

// A thread for each row, which it smooths.
template <int kPitch>
__global__ void row_sweep(const float* in, float* out) {
  const int row = global_thread() * kPitch;
  for (int k = 1; k < 1000; k++) out[row + k] = 0.5f * (in[row + k] + in[row + k - 1]);
}

struct Fetch {
  cudaTextureObject_t texture;
  __device__ float operator[](int i) const { return tex1Dfetch<float>(texture, i); }
};

template <class Source>
__global__ void window_sums(Source in, float* out) {
  float sum = 0;
  for (int k = 0; k < 16; k++) sum += in[global_thread() + k];
  out[global_thread()] = sum;
}

template <bool kThroughTable>
__global__ void differences(const float* in, const int* next, float* out) {
  const int i = global_thread();
  out[i] = in[kThroughTable ? next[i] : i + 1] - in[i];
}

// Only the inside of each tile is computed.
__global__ void halo_tile(const float* in, float* out) {
  __shared__ float tile[16][16];
  const int x = threadIdx.x, y = threadIdx.y, i = blockIdx.x * 256 + y * 16 + x;
  tile[y][x] = in[i];
  __syncthreads();
  if (x > 0 && x < 15 && y > 0 && y < 15)
    out[i] = tile[y - 1][x] + tile[y + 1][x] + tile[y][x - 1] + tile[y][x + 1];
}

// Nobody can know that all threads have the same `levels`, so the barrier may be for some.
template <bool kFromMemory>
__global__ void tree_sums(const float* in, const int* levels, float* out) {
  __shared__ float sums[256];
  const int t = threadIdx.x, count = kFromMemory ? levels[t] : levels[0];
  sums[t] = in[global_thread()];
  for (int level = count - 1; level >= 0; level--) {
    __syncthreads();
    if (t < 1 << level) sums[t] += sums[t + (1 << level)];
  }
  __syncthreads();
  if (t == 0) out[blockIdx.x] = sums[0];
}

template <bool kInMemory>
__global__ void column_sums(const float* in, float* out, int rows, int columns) {
  float own = 0;
  float& sum = kInMemory ? out[global_thread()] : own;
  sum = 0;
  for (int k = 0; k < rows; k++) sum += in[k * columns + global_thread()];
  out[global_thread()] = sum;
}

__host__ __device__ float butterflies(const float* in) {
  float own[16];
  for (int i = 0; i < 16; i++) own[i] = in[i * 32];
  for (int span = 1; span < 16; span *= 2) {
    for (int i = 0; i < 16; i++) {
      if (i & span) continue;
      const float a = own[i], b = own[i + span];
      own[i] = a * b + a, own[i + span] = a - b;
    }
  }
  return own[5] + own[10];
}

__global__ void small_array(const float* in, float* out) {
  out[global_thread()] = butterflies(in + global_thread());
}

__host__ __device__ float powers_of(float x) {
  float sum = 0;
  for (int k = 1; k <= 8; k++) sum += powf(x, 0.3f * k) + powf(x + k, 2);
  return sum;
}

__host__ __device__ float waves_of(double x) {
  double sum = 0;
  for (int k = 1; k <= 4; k++) sum += sin(x * k) * exp(-x * k) + log(x + k);
  return sum;
}

template <bool kPowers>
__global__ void functions(const float* in, float* out) {
  const float x = in[global_thread()];
  out[global_thread()] = kPowers ? powers_of(x) : waves_of(x);
}

// Each warp adds up 64 products of 16 by 16 tiles.
__global__ void tensor_cores(const half* in, float* out) {
  using namespace nvcuda::wmma;
  fragment<matrix_a, 16, 16, 16, half, row_major> a;
  fragment<matrix_b, 16, 16, 16, half, row_major> b;
  fragment<accumulator, 16, 16, 16, float> sum;
  fill_fragment(sum, 0.0f);
  for (int k = 0; k < 64; k++) {
    load_matrix_sync(a, in + k * 256, 16);
    load_matrix_sync(b, in + k * 256 + 256, 16);
    mma_sync(sum, a, b, sum);
  }
  store_matrix_sync(out + global_thread() / 32 * 256, sum, 16, mem_row_major);
}

__global__ void tensor_cores_plain(const float* in, float* out) {
  const int row = threadIdx.y, column = threadIdx.x;
  float sum = 0;
  for (int k = 0; k < 64; k++) {
    for (int j = 0; j < 16; j++)
      sum += in[k * 256 + row * 16 + j] * in[k * 256 + 256 + j * 16 + column];
  }
  out[blockIdx.x * 256 + row * 16 + column] = sum;
}

struct Data {
  const int n = scaled(1 << 22, 1, 1 << 18);
  const std::vector<float> in = randoms(n + n / 16, 0, 1);
  Dev<float> from{in}, to{in.size()};

  // Checks a sample of the first `count` results. `expected` gives NaN where nothing is written.
  bool run(double& ms, int count, const std::function<void()>& launch,
           const std::function<double(int)>& expected, double tolerance = 1e-4) {
    ms = timed([&] { to.fill(0xff); }, launch);
    const std::vector<float> out = to.get();
    for (int sample = 0; sample < 2000; sample++) {
      const int i = rnd() % count;
      const double want = expected(i);
      if (std::isnan(want) ? !std::isnan(out[i])
                           : !within(out[i], want, tolerance * (1 + std::fabs(want))))
        return false;
    }
    return true;
  }

  double sum(int first, int count, int step = 1) const {
    double total = 0;
    for (int k = 0; k < count; k++) total += in[first + k * step];
    return total;
  }
};

template <int kPitch>
static bool run_row_sums(double& ms) {
  Data d;
  return d.run(
      ms, d.n / 256, [&] { row_sums<kPitch><<<d.n / 256 / 128, 128>>>(d.from.p, d.to.p, 260); },
      [&](int i) { return d.sum(i * 260, 256); });
}

template <int kPitch>
static bool run_row_sweep(double& ms) {
  Data d;
  return d.run(
      ms, d.n, [&] { row_sweep<kPitch><<<d.n / kRow / 128, 128>>>(d.from.p, d.to.p); },
      [&](int i) { return i % kPitch >= 1 && i % kPitch < 1000 ? d.sum(i - 1, 2) / 2 : NAN; });
}

template <bool kTexture>
static bool run_texture(double& ms) {
  Data d;
  const int n = std::min(d.n, 1 << 26);
  cudaResourceDesc resource = {cudaResourceTypeLinear};
  resource.res.linear = {d.from.p, cudaCreateChannelDesc<float>(), (n + 16) * sizeof(float)};
  const cudaTextureDesc sampling = {};
  Fetch fetch;
  CHECK(cudaCreateTextureObject(&fetch.texture, &resource, &sampling, nullptr));
  const auto launch = [&] {
    if (kTexture)
      window_sums<<<n / 256, 256>>>(fetch, d.to.p);
    else
      window_sums<<<n / 256, 256>>>(d.from.p, d.to.p);
  };
  const bool ok = d.run(ms, n, launch, [&](int i) { return d.sum(i, 16); });
  CHECK(cudaDestroyTextureObject(fetch.texture));
  return ok;
}

template <bool kThroughTable>
static bool run_index_table(double& ms) {
  Data d;
  std::vector<int> next(d.n);
  std::iota(next.begin(), next.end(), 1);
  Dev<int> table(next);
  return d.run(
      ms, d.n, [&] { differences<kThroughTable><<<d.n / 256, 256>>>(d.from.p, table.p, d.to.p); },
      [&](int i) { return d.in[i + 1] - d.in[i]; });
}

static bool run_halo_tile(double& ms) {
  Data d;
  const auto inside = [](int place) { return place % 16 > 0 && place % 16 < 15; };
  return d.run(
      ms, d.n, [&] { halo_tile<<<d.n / 256, dim3(16, 16)>>>(d.from.p, d.to.p); },
      [&](int i) {
        return inside(i) && inside(i / 16) ? d.sum(i - 1, 2, 2) + d.sum(i - 16, 2, 32) : NAN;
      });
}

template <bool kFromMemory>
static bool run_general_schedule(double& ms) {
  Data d;
  Dev<int> levels(std::vector<int>(256, 8));
  return d.run(
      ms, d.n / 256,
      [&] { tree_sums<kFromMemory><<<d.n / 256, 256>>>(d.from.p, levels.p, d.to.p); },
      [&](int i) { return d.sum(i * 256, 256); });
}

template <bool kInMemory>
static bool run_sum_in_memory(double& ms) {
  Data d;
  const int columns = d.n / 1024;
  return d.run(
      ms, columns,
      [&] { column_sums<kInMemory><<<columns / 256, 256>>>(d.from.p, d.to.p, 1024, columns); },
      [&](int i) { return d.sum(i, 1024, columns); });
}

static bool run_small_array(double& ms) {
  Data d;
  return d.run(
      ms, d.n, [&] { small_array<<<d.n / 256, 256>>>(d.from.p, d.to.p); },
      [&](int i) { return butterflies(&d.in[i]); });
}

template <bool kPowers>
static bool run_functions(double& ms) {
  Data d;
  return d.run(
      ms, d.n / 4, [&] { functions<kPowers><<<d.n / 1024, 256>>>(d.from.p, d.to.p); },
      [&](int i) { return kPowers ? powers_of(d.in[i]) : waves_of(d.in[i]); });
}

template <bool kTensorCores>
static bool run_tensor_cores(double& ms) {
  Data d;
  Dev<half> halves(std::vector<half>(d.in.begin(), d.in.begin() + 65 * 256));
  const int tiles = d.n / 8192;
  const auto launch = [&] {
    if (kTensorCores)
      tensor_cores<<<tiles / 4, 128>>>(halves.p, d.to.p);
    else
      tensor_cores_plain<<<tiles, dim3(16, 16)>>>(d.from.p, d.to.p);
  };
  const auto expected = [&](int i) {
    double sum = 0;
    for (int k = 0; k < 64 * 16; k++)
      sum += d.in[k / 16 * 256 + i / 16 % 16 * 16 + k % 16] * d.in[256 + k * 16 + i % 16];
    return sum;
  };
  return d.run(ms, tiles * 256, launch, expected, 1e-3);
}

int main(int argc, char** argv) {
  return run_all({{"pitch_argument", run_row_sums<0>},
                  {"pitch_argument_plain", run_row_sums<260>},
                  {"row_sweep", run_row_sweep<kRow>},
                  {"row_sweep_plain", run_row_sweep<kRow + 16>},
                  {"texture", run_texture<true>},
                  {"texture_plain", run_texture<false>},
                  {"index_table", run_index_table<true>},
                  {"index_table_plain", run_index_table<false>},
                  {"general_schedule", run_general_schedule<true>},
                  {"general_schedule_plain", run_general_schedule<false>},
                  {"sum_in_memory", run_sum_in_memory<true>},
                  {"sum_in_memory_plain", run_sum_in_memory<false>},
                  {"tensor_cores", run_tensor_cores<true>},
                  {"tensor_cores_plain", run_tensor_cores<false>},
                  {"halo_tile", run_halo_tile},
                  {"small_array", run_small_array},
                  {"powers", run_functions<true>},
                  {"doubles", run_functions<false>}},
                 argc - 1, argv + 1);
}
