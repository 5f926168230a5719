// How a value differs from lane to lane.
//
// Few values need a vector. In a 16x2 chunk, `row * n + column` is one unknown scalar for each row
// plus the constants 0 to 15. A Shape says so: it splits the lanes into groups, and gives each lane
// a constant offset from the first lane of its group, the leader. Only the leaders are computed.
// A uniform value has one group and no offsets. A varying one has no groups.
#pragma once

#include <array>
#include <cstdint>
#include <tuple>

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>

#include "jit/simd/analysis/lane_layout.h"

namespace lockstep::simd {

class Shape {
 public:
  /// What decides a lane's group.
  using Key = std::tuple<uint64_t, uint64_t>;

  /// A recipe for an integer of `bits` bits. Lanes with equal keys form a group, in which values
  /// differ as `relative` does. `low` gives the `knownBits` lowest bits of a lane's value.
  struct Recipe {
    unsigned bits;
    llvm::function_ref<Key(unsigned lane)> key;
    llvm::function_ref<uint64_t(unsigned lane)> relative = nullptr;
    unsigned knownBits = 0;
    llvm::function_ref<uint64_t(unsigned lane)> low = nullptr;
  };

  static Shape varying() { return {}; }
  static Shape uniform();
  static Shape constant(uint64_t value, unsigned bits);
  /// Varying if the recipe needs more groups than the layout allows.
  static Shape build(const LaneLayout& layout, const Recipe& recipe);

  bool isVarying() const { return leaders_.empty(); }
  bool isUniform() const { return leaders_.size() == 1 && !hasOffsets_; }
  bool hasOffsets() const { return hasOffsets_; }
  /// Whether every lane's value is known at compile time, as low().
  bool isConstant() const { return isConstant_; }

  llvm::ArrayRef<uint8_t> leaders() const { return leaders_; }
  unsigned group(unsigned lane) const { return groups_[lane]; }
  LaneSet members(unsigned group, unsigned lanes) const;
  int64_t offset(unsigned lane) const { return hasOffsets_ ? offsets_[lane] : 0; }

  unsigned knownBits() const { return knownBits_; }
  uint64_t low(unsigned lane) const;
  /// Lanes of a group with the same carry agree in every bit from `bit` up. `bit` is at most
  /// knownBits().
  int64_t carry(unsigned lane, unsigned bit) const;

  /// The offsets were taken over from a 32-bit value that may wrap around between two lanes. They
  /// are good enough for an address, but not for computing a value.
  bool assumesNoWrap = false;

  friend bool operator==(const Shape&, const Shape&) = default;

 private:
  llvm::SmallVector<uint8_t, 8> leaders_;
  llvm::SmallVector<uint64_t, 1> leaderLows_;
  llvm::SmallVector<int64_t, 0> offsets_;
  std::array<uint8_t, kMaxLanes> groups_{};
  unsigned knownBits_ = 0;
  bool hasOffsets_ = false;
  bool isConstant_ = false;
};

}  // namespace lockstep::simd
