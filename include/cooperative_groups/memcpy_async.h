// Copies that a whole group makes together. A copy may finish at any time before the wait, and
// here each thread's share is done when its call returns.
#pragma once
#pragma GCC system_header

#include "cooperative_groups.h"

namespace __lockstep {
namespace groups {

template <class Unit, class Group>
LOCKSTEP_DEVICE void copyUnits(const Group& group, void* to, const void* from, size_t bytes) {
  for (size_t i = group.thread_rank(); i < bytes / sizeof(Unit); i += group.size()) {
    ((Unit*)to)[i] = ((const Unit*)from)[i];
  }
}

}  // namespace groups
}  // namespace __lockstep

namespace cooperative_groups {

/// `shape` is a number of bytes, or a cuda::aligned_size_t.
template <class Group, class Element, class Shape>
LOCKSTEP_DEVICE void memcpy_async(const Group& group, Element* to, const Element* from,
                                  const Shape& shape) {
  size_t bytes = shape;
  size_t offsets = size_t(to) | size_t(from) | bytes;
  if (offsets % sizeof(uint4) == 0) {
    details::copyUnits<uint4>(group, to, from, bytes);
  } else if (offsets % sizeof(unsigned) == 0) {
    details::copyUnits<unsigned>(group, to, from, bytes);
  } else {
    details::copyUnits<char>(group, to, from, bytes);
  }
}

/// Copies the smaller of two numbers of elements.
template <class Group, class Element, class ToCount, class FromCount>
LOCKSTEP_DEVICE
    __lockstep::OnlyIf<__is_convertible(ToCount, size_t) && __is_convertible(FromCount, size_t)>
    memcpy_async(const Group& group, Element* to, const ToCount& toCount, const Element* from,
                 const FromCount& fromCount) {
  cooperative_groups::memcpy_async(group, to, from,
                                   min(size_t(toCount), size_t(fromCount)) * sizeof(Element));
}

template <class Group>
LOCKSTEP_DEVICE void wait(const Group& group) {
  group.sync();
}

template <unsigned Stages, class Group>
LOCKSTEP_DEVICE void wait_prior(const Group& group) {
  group.sync();
}

}  // namespace cooperative_groups
