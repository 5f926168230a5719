// What a program pays the runtime for, in the output format of harness.h.
//   usage: runtime start-up | vector-add | calls
// The first two time a process's first calls, so each needs a process of its own.
#include <algorithm>
#include <chrono>
#include <cstring>
#include <string>

#include "cuda_device.h"

__global__ void add(const float* a, const float* b, float* c, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) c[i] = a[i] + b[i];
}

template <class Work>
static double milliseconds(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  const auto end = std::chrono::steady_clock::now();
  return std::chrono::duration<double, std::milli>(end - start).count();
}

// The median of seven rounds after a warm-up, for one of a round's `count` repetitions.
template <class Work>
static double typical(int count, Work work) {
  std::vector<double> rounds(8);
  for (double& round : rounds) {
    round = milliseconds([&] {
      for (int i = 0; i < count; i++) work();
      finish();
    });
  }
  std::sort(rounds.begin() + 1, rounds.end());
  return rounds[4] / count;
}

static bool report(const std::string& name, double ms, bool ok) {
  printf("%s %.6f %s\n", name.c_str(), ms, ok ? "ok" : "WRONG");
  return ok;
}

// A first program: from its first cudaMalloc to its last copy, into memory that it has not touched.
static bool vector_add(const char* name, int n) {
  const size_t bytes = n * sizeof(float);
  float *a = (float*)malloc(bytes), *b = (float*)malloc(bytes), *c = (float*)malloc(bytes);
  for (int i = 0; i < n; i++) a[i] = i, b[i] = 2.0f * i;
  const double ms = milliseconds([&] {
    float *da, *db, *dc;
    for (float** buffer : {&da, &db, &dc}) CHECK(cudaMalloc(buffer, bytes));
    CHECK(cudaMemcpy(da, a, bytes, cudaMemcpyHostToDevice));
    CHECK(cudaMemcpy(db, b, bytes, cudaMemcpyHostToDevice));
    add<<<(n + 255) / 256, 256>>>(da, db, dc, n);
    CHECK(cudaMemcpy(c, dc, bytes, cudaMemcpyDeviceToHost));
  });
  bool ok = true;
  for (int i = 0; i < n; i++) ok &= c[i] == a[i] + b[i];
  return report(name, ms, ok);
}

static bool copies(size_t bytes, const std::string& size) {
  std::vector<unsigned> sent(bytes / 4), received(bytes / 4);
  for (size_t i = 0; i < sent.size(); i++) sent[i] = i * 2654435761u;
  Dev<unsigned> device(sent.size());
  const int count = std::clamp<size_t>((8 << 20) / bytes, 1, 200);
  const double up = typical(count, [&] { device.set(sent); });
  const double down = typical(
      count, [&] { CHECK(cudaMemcpy(received.data(), device.p, bytes, cudaMemcpyDeviceToHost)); });
  report("to_device_" + size, up, sent == received);
  return report("to_host_" + size, down, sent == received);
}

static bool allocation_loop(int n, const std::string& size) {
  float last = 0;
  const Dev<float> ones(std::vector<float>(256, 1.0f));
  const auto once = [&](bool reads) {
    Dev<float> sum(n);
    add<<<1, 256>>>(ones.p, ones.p, sum.p, 256);
    if (reads) CHECK(cudaMemcpy(&last, sum.p + 255, sizeof last, cudaMemcpyDeviceToHost));
  };
  const double ms = typical(100, [&] { once(false); });
  once(true);
  return report("malloc_launch_free_" + size, ms, last == 2);
}

static bool launches() {
  Dev<float> ones(std::vector<float>(256, 1.0f)), sum(256);
  const auto launch = [&] { add<<<1, 256>>>(ones.p, ones.p, sum.p, 256); };
  const double queued = typical(2000, launch);
  const double awaited = typical(1000, [&] { launch(), finish(); });
  const bool ok = sum.get()[255] == 2;
  report("launch", queued, ok);
  return report("launch_and_wait", awaited, ok);
}

int main(int count, char** words) {
  open_device();
  const std::string part = count > 1 ? words[1] : "";
  if (part == "start-up") return !vector_add("start_up", 1024);
  if (part == "vector-add") return !vector_add("vector_add_2^28", 1 << 28);
  if (part != "calls") return fputs("usage: runtime start-up | vector-add | calls\n", stderr), 2;
  bool ok = launches();
  ok &= allocation_loop(1 << 24, "64MiB");
  for (int kib : {4, 256}) ok &= copies(kib << 10, std::to_string(kib) + "KiB");
  for (int mib : {1024, 256, 64, 16, 4})
    ok &= copies(size_t(mib) << 20, std::to_string(mib) + "MiB");
  return !ok;
}
