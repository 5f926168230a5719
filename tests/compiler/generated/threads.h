// What a random kernel is written with, and its comparison with the same code on the host. There
// each thread is a fibre, and the code is not optimised.
#pragma once

#include <ucontext.h>

#include <cstdint>
#include <cstdio>
#include <utility>
#include <vector>

/// `wrap` is 0x80000010, which makes a sum with 0x7ffffff0 wrap around to 0.
#define PARAMETERS                                                                              \
  const uint64_t *table, uint64_t *out, uint64_t *alias, uint32_t *sums, int first, int period, \
      int rounds, uint32_t wrap
#define KERNEL(name) __global__ void name(PARAMETERS)
#define SHARED __shared__

#define BEGIN(threads)                                                                  \
  SHARED uint64_t tile[threads];                                                        \
  uint32_t own[5] = {1, 2, 3, 4, 5};                                                    \
  const int rank = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; \
  const int id = blockIdx.x * (threads) + rank, total = gridDim.x * (threads);          \
  const int lane = rank % 32, lanes = least<int>(32, (threads) - (rank - lane));        \
  const uint32_t members = ~0U >> (32 - lanes);

template <class T>
__host__ __device__ T least(T a, T b) {
  return a < b ? a : b;
}

template <class T>
__host__ __device__ T greatest(T a, T b) {
  return a > b ? a : b;
}

namespace host {

struct Fibre {
  ucontext_t context;
  uint3 index;
  bool hasEnded, isWaiting;
  uint64_t given, taken[32];
  int count;
};

inline std::vector<Fibre> fibres;
inline ucontext_t scheduler;
inline Fibre* self;
inline uint3 threadIdx, blockIdx;
inline dim3 blockDim, gridDim;
inline std::vector<uint32_t> arrivals;  ///< The lanes of each warp that wait in a shuffle.
inline size_t atBarrier;
inline int votes;

inline void await() {
  while (self->isWaiting) swapcontext(&self->context, &scheduler);
}

inline int barrier(bool vote) {
  self->isWaiting = true;
  votes += vote;
  if (++atBarrier == fibres.size()) {
    for (Fibre& fibre : fibres) fibre.isWaiting = false, fibre.count = votes;
    atBarrier = votes = 0;
  }
  await();
  return self->count;
}

inline int laneOfSelf() { return (self - fibres.data()) % 32; }

/// Gives the value of each of the members. A lane may be a step ahead, with other members.
inline const uint64_t* meet(uint32_t members, uint64_t value) {
  Fibre* warp = self - laneOfSelf();
  self->given = value;
  self->count = members;
  self->isWaiting = true;
  uint32_t& arrived = arrivals[(self - fibres.data()) / 32] |= 1U << laneOfSelf();
  const auto forEachMember = [&](auto visit) {
    for (uint32_t rest = members; rest != 0; rest &= rest - 1) visit(__builtin_ctz(rest));
  };
  bool isComplete = (arrived & members) == members;
  forEachMember([&](int lane) { isComplete &= uint32_t(warp[lane].count) == members; });
  if (isComplete) {
    uint64_t all[32] = {};
    forEachMember([&](int lane) { all[lane] = warp[lane].given; });
    forEachMember([&](int lane) {
      memcpy(warp[lane].taken, all, sizeof all);
      warp[lane].isWaiting = false;
    });
    arrived &= ~members;
  }
  await();
  return self->taken;
}

template <class T>
T shuffle(uint32_t members, T value, int lane) {
  const uint64_t* all = meet(members, value);
  return lane >= 0 && lane < 32 ? all[lane] : value;
}

inline uint32_t ballot(uint32_t members, bool vote) {
  const uint64_t* all = meet(members, vote);
  uint32_t bits = 0;
  for (int lane = 0; lane < 32; ++lane) bits |= all[lane] << lane;
  return bits;
}

template <class Body>
void run(unsigned grid, dim3 block, const Body& body) {
  constexpr size_t kStackBytes = 32 << 10;
  static std::vector<char> stacks(1024 * kStackBytes);
  static const Body* current;
  current = &body;
  gridDim = grid, blockDim = block;
  fibres.resize(block.x * block.y * block.z);
  arrivals.assign(32, 0);
  for (blockIdx = {}; blockIdx.x < grid; ++blockIdx.x) {
    for (unsigned i = 0; i < fibres.size(); ++i) {
      Fibre& fibre = fibres[i];
      fibre.index = {i % block.x, i / block.x % block.y, i / block.x / block.y};
      fibre.hasEnded = fibre.isWaiting = false;
      getcontext(&fibre.context);
      fibre.context.uc_stack = {&stacks[i * kStackBytes], 0, kStackBytes};
      fibre.context.uc_link = &scheduler;
      makecontext(&fibre.context, [] { (*current)(), self->hasEnded = true; }, 0);
    }
    for (bool isBusy = true; std::exchange(isBusy, false);) {
      for (Fibre& fibre : fibres) {
        if (fibre.hasEnded || fibre.isWaiting) continue;
        self = &fibre, threadIdx = fibre.index, isBusy = true;
        swapcontext(&scheduler, &fibre.context);
      }
    }
  }
}

}  // namespace host

inline int differing = 0;

inline void compare(const char* name, void (*kernel)(PARAMETERS), void (*reference)(PARAMETERS),
                    unsigned grid, dim3 block, int first) {
  constexpr size_t kReach = 1 << 17, kSums = 4;
  static uint64_t* const table = [] {
    uint64_t *numbers, state = 1;
    cudaMallocManaged(&numbers, 2 * kReach * sizeof *numbers);
    for (size_t i = 0; i < 2 * kReach; ++i) {
      state = state * 6364136223846793005 + 1442695040888963407;
      numbers[i] = state ^ state >> 29;
    }
    return numbers + kReach;
  }();
  // The sums follow the threads' cells.
  const size_t cells = 4 * grid * block.x * block.y * block.z,
               bytes = (cells + kSums) * sizeof *table;
  std::vector<uint64_t> expected(table, table + cells + kSums), found = expected;
  uint64_t* out;
  cudaMalloc(&out, bytes);
  cudaMemcpy(out, found.data(), bytes, cudaMemcpyHostToDevice);
  kernel<<<grid, block>>>(table, out, out, (uint32_t*)(out + cells), first, 13, 3, 0x80000010);
  const cudaError_t launch = cudaGetLastError();
  const cudaError_t copy = cudaMemcpy(found.data(), out, bytes, cudaMemcpyDeviceToHost);
  cudaFree(out);
  out = expected.data();
  host::run(grid, block, [&] {
    reference(table, out, out, (uint32_t*)(out + cells), first, 13, 3, 0x80000010);
  });
  if (launch == cudaSuccess && copy == cudaSuccess && found == expected) return;
  printf("%s differs: %s, %s\n", name, cudaGetErrorName(launch), cudaGetErrorName(copy));
  ++differing;
}

#define COMPARE(name, ...) compare(#name, name, host::name, __VA_ARGS__)
