// The problems that both sides of bench/more-libraries solve.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <random>
#include <vector>

constexpr int kOrder = 2048, kEigenOrder = 1024;
constexpr int kRows = 200000, kPerRow = 16, kColumnsOfB = 32, kRowsOfSquare = 20000;
constexpr int kImages = 32, kChannels = 64, kSide = 56,
              kPixels = kImages * kChannels * kSide * kSide;
constexpr int kWeights = kChannels * kChannels * 9;
constexpr size_t kMessage = 32 << 20;

template <class T>
std::vector<T> noise(size_t count) {
  std::mt19937 random(1);
  std::vector<T> values(count);
  for (T& value : values) value = std::uniform_real_distribution<T>(-1, 1)(random);
  return values;
}

inline std::vector<double> dominant(int n) {
  std::vector<double> a = noise<double>(size_t(n) * n);
  for (int i = 0; i < n; ++i) a[size_t(i) * n + i] += n;
  return a;
}

/// With a whole diagonal, and the other entries near it.
struct Csr {
  std::vector<int> offsets = {0}, columns;
  std::vector<float> values;

  explicit Csr(int rows) {
    std::mt19937 random(1);
    for (int row = 0; row < rows; ++row) {
      for (int i = -kPerRow / 2; i < kPerRow / 2; ++i) {
        const int column = row + i * 100 + (i == 0 ? 0 : random() % 100);
        if (column < 0 || column >= rows) continue;
        columns.push_back(column);
        values.push_back(i == 0 ? kPerRow : 1);
      }
      offsets.push_back(columns.size());
    }
  }
};

/// Prints the best of three times. `work` ends when its result is there.
template <class Work, class Prepare = void (*)()>
void measure(const char* name, Work work, Prepare prepare = [] {}) {
  std::chrono::duration<double> best(1e9);
  for (int i = 0; i < 3; ++i) {
    prepare();
    const auto start = std::chrono::steady_clock::now();
    work();
    best = std::min<decltype(best)>(best, std::chrono::steady_clock::now() - start);
  }
  printf("%s %g\n", name, best.count());
}
