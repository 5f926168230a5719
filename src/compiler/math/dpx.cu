// The DPX intrinsics, from their table.
#include <cuda_runtime.h>

namespace {

template <class Lane>
LOCKSTEP_DEVICE Lane wrappedSum(Lane a, Lane b) {
  return unsigned(a) + unsigned(b);
}

template <class Lane, class Operation, class... Words>
LOCKSTEP_DEVICE unsigned overLanes(Operation operation, Words... words) {
  const unsigned low = operation(Lane(words)...);
  return sizeof(Lane) == 4 ? low : (low & 0xffff) | unsigned(operation(Lane(words >> 16)...)) << 16;
}

}  // namespace

#define LOCKSTEP_DPX_2(name, Word, Lane, result)                         \
  __device__ Word name(Word x, Word y) {                                 \
    return overLanes<Lane>([](Lane a, Lane b) { return result; }, x, y); \
  }
#define LOCKSTEP_DPX_3(name, Word, Lane, result)                                    \
  __device__ Word name(Word x, Word y, Word z) {                                    \
    return overLanes<Lane>([](Lane a, Lane b, Lane c) { return result; }, x, y, z); \
  }
#define LOCKSTEP_DPX_CHOICE(name, Word, relation) \
  __device__ Word name(Word a, Word b, bool* holds) { return (*holds = a relation b) ? a : b; }
#define LOCKSTEP_DPX_CHOICES(name, Lane, relation)                                             \
  __device__ unsigned name(unsigned x, unsigned y, bool* high, bool* low) {                    \
    const unsigned flags = overLanes<Lane>([](Lane a, Lane b) { return a relation b; }, x, y); \
    *high = flags >> 16;                                                                       \
    *low = flags & 1;                                                                          \
    return overLanes<Lane>([](Lane a, Lane b) { return a relation b ? a : b; }, x, y);         \
  }
#include "lockstep/device/dpx.def"
