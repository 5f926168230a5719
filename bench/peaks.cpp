// What this machine can do at best, on all its cores: bytes streamed, and multiply-adds.
//   g++ -O3 -march=native -fopenmp peaks.cpp -o peaks && ./peaks
#include <omp.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

template <class Work>
static double best_seconds(Work work) {
  double best = 1e9;
  for (int round = 0; round < 20; round++) {
    const double start = omp_get_wtime();
    work();
    best = std::min(best, omp_get_wtime() - start);
  }
  return best;
}

int main() {
  // The arrays of the vecadd benchmark, in huge pages and out of each other's cache sets.
  constexpr long kCount = 1 << 24, kPitch = kCount + 2432, kBytes = 4 * kCount * sizeof(float);
  auto* a = static_cast<float*>(std::aligned_alloc(1 << 21, kBytes));
  madvise(a, kBytes, MADV_HUGEPAGE);
  std::fill_n(a, 3 * kPitch, 1.0f);
  const double streaming = best_seconds([&] {
#pragma omp parallel for simd
    for (long i = 0; i < kCount; i++) a[2 * kPitch + i] = a[i] + a[kPitch + i];
  });
  std::printf("streaming %.1f GB/s\n", 3e-9 * kCount * sizeof(float) / streaming);

  using Vector = float __attribute__((vector_size(__BIGGEST_ALIGNMENT__)));
  constexpr int kChains = 12, kSteps = 2000000;
  const double multiplying = best_seconds([&] {
#pragma omp parallel
    {
      const float factor = a[0];
      Vector sums[kChains];
      for (int chain = 0; chain < kChains; chain++) sums[chain] = Vector{} + a[chain + 1];
      for (int step = 0; step < kSteps; step++) {
#pragma GCC unroll 12
        for (Vector& sum : sums) sum = sum * factor + factor;
      }
      for (const Vector& sum : sums)
        a[2 * kPitch + omp_get_thread_num()] += sum[0] + sum[sizeof(Vector) / sizeof(float) - 1];
    }
  });
  const double operations = 2.0 * kChains * kSteps * sizeof(Vector) / sizeof(float);
  std::printf("multiply-add %.1f GFLOP/s\n",
              1e-9 * operations * omp_get_max_threads() / multiplying);
}
