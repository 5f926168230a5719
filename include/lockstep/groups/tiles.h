// Groups within a block: tiles of a fixed size, any set of a warp's lanes, and their partitions.
#pragma once

#include "lockstep/groups/thread_group.h"

namespace __lockstep {
namespace groups {

/// A group that knows its place among the parts of its parent.
class Part : public cooperative_groups::thread_group {
 public:
  LOCKSTEP_DEVICE unsigned meta_group_rank() const { return part_; }
  LOCKSTEP_DEVICE unsigned meta_group_size() const { return parts_; }

 protected:
  LOCKSTEP_DEVICE Part(Kind kind, unsigned lanes, unsigned part, unsigned parts)
      : thread_group(kind, lanes), part_(part), parts_(parts) {}

 private:
  unsigned part_, parts_;
};

/// What all groups within one warp can do. `Self::ranksOf` turns a set of lanes into a set of
/// ranks.
template <class Self>
class LaneGroup : public Part {
 public:
  LOCKSTEP_DEVICE void sync() const { __syncwarp(lanes()); }
  LOCKSTEP_DEVICE int any(int predicate) const { return __any_sync(lanes(), predicate); }
  LOCKSTEP_DEVICE int all(int predicate) const { return __all_sync(lanes(), predicate); }
  LOCKSTEP_DEVICE unsigned ballot(int predicate) const {
    return self().ranksOf(__ballot_sync(lanes(), predicate));
  }
  template <class Value>
  LOCKSTEP_DEVICE unsigned match_any(Value value) const {
    return self().ranksOf(__match_any_sync(lanes(), value));
  }
  template <class Value>
  LOCKSTEP_DEVICE unsigned match_all(Value value, int& same) const {
    return self().ranksOf(__match_all_sync(lanes(), value, &same));
  }

 protected:
  LOCKSTEP_DEVICE LaneGroup(unsigned lanes, unsigned part, unsigned parts)
      : Part(Kind::Lanes, lanes, part, parts) {}

 private:
  LOCKSTEP_DEVICE const Self& self() const { return static_cast<const Self&>(*this); }
  LOCKSTEP_DEVICE unsigned lanes() const { return self().members(); }
};

template <unsigned Size, bool SpansWarps = (Size > 32)>
class Tile : public LaneGroup<Tile<Size>> {
 public:
  template <class Value>
  LOCKSTEP_DEVICE Value shfl(Value value, int rank) const {
    return shuffle<Shuffle::Index>(members(), value, rank, Size);
  }
  template <class Value>
  LOCKSTEP_DEVICE Value shfl_up(Value value, unsigned distance) const {
    return shuffle<Shuffle::Up>(members(), value, distance, Size);
  }
  template <class Value>
  LOCKSTEP_DEVICE Value shfl_down(Value value, unsigned distance) const {
    return shuffle<Shuffle::Down>(members(), value, distance, Size);
  }
  template <class Value>
  LOCKSTEP_DEVICE Value shfl_xor(Value value, unsigned bits) const {
    return shuffle<Shuffle::Xor>(members(), value, bits, Size);
  }

 protected:
  friend LaneGroup<Tile>;
  LOCKSTEP_DEVICE Tile(unsigned part, unsigned parts) : LaneGroup<Tile>(members(), part, parts) {}

  static LOCKSTEP_DEVICE unsigned firstLane() { return lane() & (32 - Size); }
  static LOCKSTEP_DEVICE unsigned members() { return ~0u >> (32 - Size) << firstLane(); }
  static LOCKSTEP_DEVICE unsigned ranksOf(unsigned lanes) {
    return (lanes & members()) >> firstLane();
  }
};

/// Where each warp of a wide tile leaves a value for the others.
struct alignas(16) WarpSlot {
  char bytes[32];
};
inline __device__ WarpSlot* warpSlots() {
  __shared__ WarpSlot slots[32];
  return slots;
}

template <unsigned Size>
class Tile<Size, true> : public Part {
 public:
  LOCKSTEP_DEVICE void sync() const { syncWideTile(barrier_, Size); }

  /// `rank` must be the same in all threads.
  template <class Value>
  LOCKSTEP_DEVICE Value shfl(Value value, unsigned rank) const {
    return foldWarps(value, rank % 32, rank / 32, rank / 32 + 1, [](Value a, Value) { return a; });
  }
  LOCKSTEP_DEVICE int any(int predicate) const {
    return foldWarps(__any_sync(~0u, predicate), 0, 0, Size / 32,
                     [](int a, int b) { return a | b; });
  }
  LOCKSTEP_DEVICE int all(int predicate) const { return !any(!predicate); }

  /// Combines the values that lane `source` holds in the tile's warps `first` to `end` - 1.
  template <class Value, class Operation>
  LOCKSTEP_DEVICE Value foldWarps(Value value, unsigned source, unsigned first, unsigned end,
                                  Operation&& operation) const {
    static_assert(sizeof(Value) <= sizeof(WarpSlot), "a wide tile exchanges at most 32 bytes");
    if (lane() == source) __builtin_memcpy(warpSlots() + rankInBlock() / 32, &value, sizeof value);
    sync();
    const WarpSlot* slots = warpSlots() + rankInBlock() / Size * (Size / 32);
    Value total = *(const Value*)(slots + first);
    for (unsigned i = first + 1; i < end; ++i) total = operation(total, *(const Value*)(slots + i));
    sync();
    return total;
  }

 protected:
  LOCKSTEP_DEVICE Tile(unsigned part, unsigned parts) : Part(Kind::Warps, ~0u, part, parts) {
    size_ = Size;
    barrier_ = wideTileWords() + (1024 + rankInBlock()) / Size;
  }
};

}  // namespace groups
}  // namespace __lockstep

namespace cooperative_groups {

template <unsigned Size, class Parent = void>
class thread_block_tile;

template <unsigned Size>
class thread_block_tile<Size, void> : public details::Tile<Size> {
  static_assert(Size > 0 && Size <= 1024 && (Size & (Size - 1)) == 0,
                "a tile's size must be a power of two, and at most 1024");

 public:
  static LOCKSTEP_DEVICE unsigned thread_rank() { return details::rankInBlock() % Size; }
  static LOCKSTEP_DEVICE constexpr unsigned num_threads() { return Size; }
  static LOCKSTEP_DEVICE constexpr unsigned size() { return Size; }

 protected:
  friend details::Access;
  LOCKSTEP_DEVICE thread_block_tile(unsigned part, unsigned parts)
      : details::Tile<Size>(part, parts) {}
};

template <unsigned Size, class Parent>
class thread_block_tile : public thread_block_tile<Size> {
 public:
  static LOCKSTEP_DEVICE unsigned meta_group_rank() { return Parent::thread_rank() / Size; }
  static LOCKSTEP_DEVICE unsigned meta_group_size() { return (Parent::size() + Size - 1) / Size; }

 private:
  friend details::Access;
  LOCKSTEP_DEVICE thread_block_tile()
      : thread_block_tile<Size>(meta_group_rank(), meta_group_size()) {}
};

class coalesced_group : public details::LaneGroup<coalesced_group> {
 public:
  LOCKSTEP_DEVICE unsigned thread_rank() const { return __popc(lanes_ & details::lanesBelow()); }
  LOCKSTEP_DEVICE unsigned num_threads() const { return __popc(lanes_); }
  LOCKSTEP_DEVICE unsigned size() const { return num_threads(); }

  template <class Value>
  LOCKSTEP_DEVICE Value shfl(Value value, unsigned rank) const {
    int source = rank == 0 ? __ffs(lanes_) - 1 : __fns(lanes_, 0, rank + 1);
    return __lockstep::shuffle<__lockstep::Shuffle::Index>(lanes_, value, source, 32);
  }
  template <class Value>
  LOCKSTEP_DEVICE Value shfl_up(Value value, unsigned distance) const {
    return shfl(value, thread_rank() - (distance <= thread_rank() ? distance : 0));
  }
  template <class Value>
  LOCKSTEP_DEVICE Value shfl_down(Value value, unsigned distance) const {
    return shfl(value, thread_rank() + (distance < size() - thread_rank() ? distance : 0));
  }

 private:
  friend details::Access;
  friend LaneGroup;
  LOCKSTEP_DEVICE coalesced_group(unsigned lanes, unsigned part, unsigned parts)
      : LaneGroup(lanes, part, parts) {}

  LOCKSTEP_DEVICE unsigned members() const { return lanes_; }
  LOCKSTEP_DEVICE unsigned ranksOf(unsigned lanes) const {
    unsigned ranks = 0;
    for (unsigned rest = lanes & lanes_; rest != 0; rest &= rest - 1) {
      ranks |= 1u << __popc(lanes_ & ((rest & -rest) - 1));
    }
    return ranks;
  }
};

LOCKSTEP_DEVICE coalesced_group coalesced_threads() {
  return details::Access::make<coalesced_group>(__activemask(), 0u, 1u);
}

LOCKSTEP_DEVICE thread_block_tile<1> this_thread() {
  return details::Access::make<thread_block_tile<1>>(details::rankInBlock(),
                                                     details::threadsInBlock());
}

template <unsigned Size, class Parent>
LOCKSTEP_DEVICE thread_block_tile<Size, Parent> tiled_partition(const Parent&) {
  if constexpr (Size > 32 && __is_same(Parent, thread_block)) details::prepareWideTiles();
  return details::Access::make<thread_block_tile<Size, Parent>>();
}

/// `size` must be a power of two, and at most 32.
LOCKSTEP_DEVICE coalesced_group tiled_partition(const thread_group& parent, unsigned size) {
  if (size == 0 || size > 32 || (size & (size - 1)) != 0) __trap();
  unsigned lanes = details::Access::lanes(parent);
  unsigned first = __popc(lanes & details::lanesBelow()) & -size;
  unsigned from = __fns(lanes, 0, first + 1);
  unsigned end = first + size < unsigned(__popc(lanes)) ? __fns(lanes, 0, first + size + 1) : 32;
  return details::Access::make<coalesced_group>(lanes >> from << from & ~0u >> (32 - end),
                                                unsigned(parent.thread_rank() / size),
                                                unsigned((parent.size() + size - 1) / size));
}

/// Parts are numbered in the order of their first lanes.
template <class Parent, class Label>
LOCKSTEP_DEVICE coalesced_group labeled_partition(const details::LaneGroup<Parent>& parent,
                                                  Label label) {
  unsigned all = details::Access::lanes(parent);
  unsigned same = __match_any_sync(all, (unsigned long long)label);
  unsigned firsts = __ballot_sync(all, (same & details::lanesBelow()) == 0) & all;
  return details::Access::make<coalesced_group>(
      same, unsigned(__popc(firsts & ((same & -same) - 1))), unsigned(__popc(firsts)));
}

template <class Parent>
LOCKSTEP_DEVICE coalesced_group binary_partition(const details::LaneGroup<Parent>& parent,
                                                 bool predicate) {
  unsigned all = details::Access::lanes(parent);
  unsigned chosen = __ballot_sync(all, predicate) & all;
  bool split = chosen != 0 && chosen != all;
  return details::Access::make<coalesced_group>(predicate ? chosen : all & ~chosen,
                                                unsigned(split && predicate), 1u + split);
}

template <class Group, class Function, class... Arguments>
LOCKSTEP_DEVICE void invoke_one(const Group& group, Function&& function, Arguments&&... arguments) {
  if (group.thread_rank() == 0) function(static_cast<Arguments&&>(arguments)...);
}

template <class Group, class Function, class... Arguments>
LOCKSTEP_DEVICE auto invoke_one_broadcast(const Group& group, Function&& function,
                                          Arguments&&... arguments)
    -> __decay(decltype(function(arguments...))) {
  __decay(decltype(function(arguments...))) result{};
  if (group.thread_rank() == 0) result = function(static_cast<Arguments&&>(arguments)...);
  return group.shfl(result, 0);
}

}  // namespace cooperative_groups
