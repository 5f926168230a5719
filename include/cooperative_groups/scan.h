// Prefix sums, and prefixes under other operations, over a tile or a coalesced group.
#pragma once
#pragma GCC system_header

#include "lockstep/groups/operations.h"

namespace cooperative_groups {

template <class Group, class Value, class Operation = plus<Value>>
LOCKSTEP_DEVICE details::Combined<Value, Operation> inclusive_scan(const Group& group, Value value,
                                                                   Operation operation = {}) {
  return details::scan(group, details::Combined<Value, Operation>(value), operation);
}

/// The first thread gets a value-initialised result.
template <class Group, class Value, class Operation = plus<Value>>
LOCKSTEP_DEVICE details::Combined<Value, Operation> exclusive_scan(const Group& group, Value value,
                                                                   Operation operation = {}) {
  auto earlier =
      details::previous(group, cooperative_groups::inclusive_scan(group, value, operation));
  return group.thread_rank() == 0 ? decltype(earlier){} : earlier;
}

// These start from what an atomic holds, and leave the total in it.

template <class Group, class Atomic, class Value, class Operation = plus<Value>>
LOCKSTEP_DEVICE Value inclusive_scan_update(const Group& group, Atomic&& atomic, Value value,
                                            Operation operation = {}) {
  Value inclusive = details::scan(group, value, operation);
  return operation(details::updateWithTotal(group, atomic, inclusive, operation), inclusive);
}

template <class Group, class Atomic, class Value, class Operation = plus<Value>>
LOCKSTEP_DEVICE Value exclusive_scan_update(const Group& group, Atomic&& atomic, Value value,
                                            Operation operation = {}) {
  Value inclusive = details::scan(group, value, operation);
  Value start = details::updateWithTotal(group, atomic, inclusive, operation);
  Value earlier = details::previous(group, inclusive);
  return group.thread_rank() == 0 ? start : operation(start, earlier);
}

}  // namespace cooperative_groups
