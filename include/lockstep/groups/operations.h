// The function objects of reductions and scans, and the algorithms on each kind of group.
#pragma once

#include "cooperative_groups.h"

namespace cooperative_groups {

#define LOCKSTEP_OPERATION(name, result)                                        \
  template <class Value>                                                        \
  struct name {                                                                 \
    LOCKSTEP_DEVICE Value operator()(Value a, Value b) const { return result; } \
  };
LOCKSTEP_OPERATION(plus, a + b)
LOCKSTEP_OPERATION(less, b < a ? b : a)
LOCKSTEP_OPERATION(greater, a < b ? b : a)
LOCKSTEP_OPERATION(bit_and, (a & b))
LOCKSTEP_OPERATION(bit_or, a | b)
LOCKSTEP_OPERATION(bit_xor, a ^ b)
#undef LOCKSTEP_OPERATION

}  // namespace cooperative_groups

namespace __lockstep {
namespace groups {

/// The type that `Operation` makes of two values.
template <class Value, class Operation>
using Combined =
    __decay(decltype((*(__decay(Operation)*)nullptr)(*(Value*)nullptr, *(Value*)nullptr)));

LOCKSTEP_DEVICE cooperative_groups::thread_block_tile<32> thisWarp() {
  return cooperative_groups::tiled_partition<32>(cooperative_groups::this_thread_block());
}

template <class Group>
using IsWithinWarp = decltype(((const Group*)nullptr)->ballot(0));

template <class Group, class Value, class Operation, class = IsWithinWarp<Group>>
LOCKSTEP_DEVICE Value scan(const Group& group, Value value, Operation& operation) {
  for (unsigned distance = 1; distance < group.size(); distance *= 2) {
    Value earlier = group.shfl_up(value, distance);
    if (group.thread_rank() >= distance) value = operation(earlier, value);
  }
  return value;
}

template <unsigned Size, class Value, class Operation>
LOCKSTEP_DEVICE Value scan(const Tile<Size, true>& tile, Value value, Operation& operation) {
  value = scan(thisWarp(), value, operation);
  unsigned warp = rankInBlock() % Size / 32;
  Value earlier = tile.foldWarps(value, 31, 0, warp, operation);
  return warp == 0 ? value : operation(earlier, value);
}

/// The value of the thread one rank lower. The first thread gets an unspecified one.
template <class Group, class Value, class = IsWithinWarp<Group>>
LOCKSTEP_DEVICE Value previous(const Group& group, Value value) {
  return group.shfl_up(value, 1);
}

template <unsigned Size, class Value>
LOCKSTEP_DEVICE Value previous(const Tile<Size, true>& tile, Value value) {
  unsigned warp = max(rankInBlock() % Size / 32, 1u);
  Value ofLastWarp = tile.foldWarps(value, 31, warp - 1, warp, [](Value a, Value) { return a; });
  Value ofLastLane = thisWarp().shfl_up(value, 1);
  return lane() == 0 ? ofLastWarp : ofLastLane;
}

template <class Value, class Operation>
LOCKSTEP_DEVICE Value fold(const cooperative_groups::coalesced_group& group, Value value,
                           Operation& operation) {
  return group.shfl(scan(group, value, operation), group.size() - 1);
}

template <unsigned Size, class Value, class Operation>
LOCKSTEP_DEVICE Value fold(const Tile<Size, false>& tile, Value value, Operation& operation) {
  for (unsigned bit = Size / 2; bit > 0; bit /= 2)
    value = operation(value, tile.shfl_xor(value, bit));
  return value;
}

#if __CUDA_ARCH__ >= 800
#define LOCKSTEP_WARP_INSTRUCTION(name, instruction, Value)       \
  LOCKSTEP_DEVICE Value fold(const Tile<32, false>&, Value value, \
                             cooperative_groups::name<Value>&) {  \
    return __reduce_##instruction##_sync(~0u, value);             \
  }
LOCKSTEP_WARP_INSTRUCTION(plus, add, int)
LOCKSTEP_WARP_INSTRUCTION(less, min, int)
LOCKSTEP_WARP_INSTRUCTION(greater, max, int)
LOCKSTEP_WARP_INSTRUCTION(plus, add, unsigned)
LOCKSTEP_WARP_INSTRUCTION(less, min, unsigned)
LOCKSTEP_WARP_INSTRUCTION(greater, max, unsigned)
#undef LOCKSTEP_WARP_INSTRUCTION
#endif

template <unsigned Size, class Value, class Operation>
LOCKSTEP_DEVICE Value fold(const Tile<Size, true>& tile, Value value, Operation& operation) {
  return tile.foldWarps(fold(thisWarp(), value, operation), 0, 0, Size / 32, operation);
}

// Applies an operation to a cuda::atomic or cuda::atomic_ref, and returns what it held before.
#define LOCKSTEP_UPDATE(name, member)                                                          \
  template <class Atomic, class Value>                                                         \
  LOCKSTEP_DEVICE Value update(Atomic& atomic, Value value, cooperative_groups::name<Value>) { \
    return atomic.member(value);                                                               \
  }
LOCKSTEP_UPDATE(plus, fetch_add)
LOCKSTEP_UPDATE(less, fetch_min)
LOCKSTEP_UPDATE(greater, fetch_max)
#undef LOCKSTEP_UPDATE

template <class Atomic, class Value, class Operation>
LOCKSTEP_DEVICE Value update(Atomic& atomic, Value value, Operation operation) {
  Value old = atomic.load();
  while (!atomic.compare_exchange_weak(old, operation(old, value))) continue;
  return old;
}

/// Adds the group's total to an atomic, and gives every thread what that held before.
template <class Group, class Atomic, class Value, class Operation>
LOCKSTEP_DEVICE Value updateWithTotal(const Group& group, Atomic& atomic, Value inclusive,
                                      Operation& operation) {
  unsigned last = group.size() - 1;
  return group.shfl(group.thread_rank() == last ? update(atomic, inclusive, operation) : inclusive,
                    last);
}

}  // namespace groups
}  // namespace __lockstep
