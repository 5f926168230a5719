// Reductions over a tile or a coalesced group.
#pragma once
#pragma GCC system_header

#include "lockstep/groups/operations.h"

namespace cooperative_groups {

template <class Group, class Value, class Operation>
LOCKSTEP_DEVICE details::Combined<Value, Operation> reduce(const Group& group, Value value,
                                                           Operation operation) {
  return details::fold(group, details::Combined<Value, Operation>(value), operation);
}

template <class Group, class Atomic, class Value, class Operation>
LOCKSTEP_DEVICE void reduce_update_async(const Group& group, Atomic&& atomic, Value value,
                                         Operation operation) {
  auto total = cooperative_groups::reduce(group, value, operation);
  if (group.thread_rank() == 0) details::update(atomic, total, operation);
}

template <class Group, class Atomic, class Value, class Operation>
LOCKSTEP_DEVICE void reduce_store_async(const Group& group, Atomic&& atomic, Value value,
                                        Operation operation) {
  auto total = cooperative_groups::reduce(group, value, operation);
  if (group.thread_rank() != 0) return;
  if constexpr (__is_pointer(__decay(Atomic))) {
    *atomic = total;
  } else {
    atomic.store(total);
  }
}

}  // namespace cooperative_groups
