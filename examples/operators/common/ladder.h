// Runs the steps of a ladder: verifies each, times it, and prints a line such as
//
//     padded           ok       0.3229 ms   1662.41 GB/s     56.0% of copy
#pragma once

#include <algorithm>
#include <cmath>

#include "options.h"

/// What the problem needs at least, whatever a step really moves or computes.
struct Work {
  double amount;
  const char* unit;
  double perUnit;
};
inline Work bytesMoved(double bytes) { return {bytes, "GB/s", 1e9}; }
inline Work operations(double count) { return {count, "TFLOP/s", 1e12}; }

using Launch = std::function<void()>;

struct Tolerance {
  double absolute = 0, relative = 0;
};

/// The median time of `runs` launches, in milliseconds. They are all queued before the first wait,
/// so the device does not idle between them.
inline float medianTime(int runs, const Launch& launch) {
  std::vector<cudaEvent_t> events(runs + 1);
  for (cudaEvent_t& event : events) check(cudaEventCreate(&event));
  for (cudaEvent_t event : events) {
    launch();
    check(cudaEventRecord(event));
  }
  check(cudaDeviceSynchronize());
  std::vector<float> times(runs);
  for (int i = 0; i < runs; ++i) check(cudaEventElapsedTime(&times[i], events[i], events[i + 1]));
  for (cudaEvent_t event : events) check(cudaEventDestroy(event));
  std::sort(times.begin(), times.end());
  return times[runs / 2];
}

template <class T>
class Ladder {
 public:
  /// The steps write to the device's side of `output`. The host's side holds the right answer.
  Ladder(const Options& options, const Buffer<T>& output, Work work, Tolerance tolerance = {})
      : options_(options), output_(output), work_(work), tolerance_(tolerance) {
    result_.resize(output.bytes() / sizeof(T));
    std::printf("size");
    for (int size : options.sizes) std::printf(" %d", size);
    std::printf(" on %s\n", deviceProperties().name);
  }

  void step(const char* name, const Launch& launch) {
    known_.push_back(name);
    if (options_.steps.empty() || isAmong(options_.steps, name)) verifyAndTime(name, launch);
  }

  /// A library's version of the operator, with which the later steps are compared.
  void peer(const char* name, const Launch& launch) {
    if (options_.runs == 0) return;
    peerTime_ = verifyAndTime(name, launch);
    peer_ = name;
  }

  /// The peer of an operator that memory limits: a copy that reads and writes as many bytes.
  void copyAsPeer() {
    if (options_.runs == 0) return;
    const size_t bytes = work_.amount / 2;
    void *from, *to;
    check(cudaMalloc(&from, bytes));
    check(cudaMalloc(&to, bytes));
    check(cudaMemset(from, 0x5a, bytes));
    peerTime_ = medianTime(
        options_.runs, [&] { check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice)); });
    print("copy", "-", peerTime_);
    peer_ = "copy";
    check(cudaFree(from));
    check(cudaFree(to));
  }

  /// What the latest step computed.
  Matrix<T> result() {
    return {result_.data(), output_.host.rows, output_.host.cols, output_.host.pitch};
  }

  int exitStatus() const {
    for (const std::string& name : options_.steps) {
      if (!isAmong(known_, name)) fail("no step is named '%s'", name.c_str());
    }
    return allRight_ ? EXIT_SUCCESS : EXIT_FAILURE;
  }

 private:
  static bool isAmong(const std::vector<std::string>& names, const std::string& name) {
    return std::find(names.begin(), names.end(), name) != names.end();
  }

  float verifyAndTime(const char* name, const Launch& launch) {
    // These bytes are a NaN in every floating-point type, so an unwritten element cannot pass.
    check(cudaMemset(output_.device.data, 0xff, output_.bytes()));
    launch();
    check(cudaGetLastError());
    const float time = options_.runs > 0 ? medianTime(options_.runs, launch) : 0;
    check(cudaMemcpy(result_.data(), output_.device.data, output_.bytes(), cudaMemcpyDeviceToHost));
    const bool right = verify(name);
    allRight_ &= right;
    print(name, right ? "ok" : "WRONG", time);
    return time;
  }

  bool verify(const char* name) {
    const Matrix<T> got = result(), wanted = output_.host;
    for (int row = 0; row < got.rows; ++row) {
      for (int col = 0; col < got.cols; ++col) {
        const double is = got(row, col), should = wanted(row, col);
        const double allowed = tolerance_.absolute + tolerance_.relative * std::fabs(should);
        if (std::fabs(is - should) <= allowed) continue;
        std::fprintf(stderr, "%s: row %d, column %d is %.10g, not %.10g\n", name, row, col, is,
                     should);
        return false;
      }
    }
    return true;
  }

  void print(const char* name, const char* verdict, float time) const {
    std::printf("%-16s %s", name, verdict);
    if (time > 0) {
      std::printf(" %*.4f ms %9.2f %s", 14 - int(std::strlen(verdict)), time,
                  work_.amount / work_.perUnit / (time / 1000), work_.unit);
      if (peer_ != nullptr) std::printf(" %8.1f%% of %s", 100 * peerTime_ / time, peer_);
    }
    std::printf("\n");
    std::fflush(stdout);
  }

  const Options& options_;
  const Buffer<T>& output_;
  Work work_;
  Tolerance tolerance_;
  std::vector<T> result_;
  const char* peer_ = nullptr;
  float peerTime_ = 0;
  std::vector<std::string> known_;
  bool allRight_ = true;
};
