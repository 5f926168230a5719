#include "jit/simd/analysis/shape.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace lockstep::simd {
namespace {

uint64_t lowBits(uint64_t value, unsigned bits) {
  return value & llvm::maskTrailingOnes<uint64_t>(bits);
}

}  // namespace

Shape Shape::uniform() {
  Shape shape;
  shape.leaders_ = {0};
  shape.leaderLows_ = {0};
  return shape;
}

Shape Shape::constant(uint64_t value, unsigned bits) {
  Shape shape = uniform();
  shape.leaderLows_ = {lowBits(value, bits)};
  shape.knownBits_ = bits;
  shape.isConstant_ = true;
  return shape;
}

Shape Shape::build(const LaneLayout& layout, const Recipe& recipe) {
  Shape shape;
  shape.knownBits_ = std::min(recipe.knownBits, recipe.bits);
  shape.isConstant_ = shape.knownBits_ == recipe.bits;
  const auto relative = shape.isConstant_ ? recipe.low : recipe.relative;

  llvm::SmallVector<Key, 8> keys;
  for (unsigned lane = 0; lane < layout.lanes; ++lane) {
    const Key key = shape.isConstant_ ? Key{} : recipe.key(lane);
    const unsigned group = llvm::find(keys, key) - keys.begin();
    if (group == keys.size()) {
      if (group == layout.maxGroups()) return varying();
      keys.push_back(key);
      shape.leaders_.push_back(lane);
      shape.leaderLows_.push_back(shape.knownBits_ ? lowBits(recipe.low(lane), shape.knownBits_)
                                                   : 0);
    }
    shape.groups_[lane] = group;
    if (!relative) continue;
    const int64_t offset =
        llvm::SignExtend64(relative(lane) - relative(shape.leaders_[group]), recipe.bits);
    shape.offsets_.push_back(offset);
    shape.hasOffsets_ |= offset != 0;
  }
  if (!shape.hasOffsets_) shape.offsets_.clear();
  return shape;
}

LaneSet Shape::members(unsigned group, unsigned lanes) const {
  LaneSet members;
  for (unsigned lane = 0; lane < lanes; ++lane) members[lane] = groups_[lane] == group;
  return members;
}

uint64_t Shape::low(unsigned lane) const {
  return lowBits(leaderLows_[group(lane)] + offset(lane), knownBits_);
}

int64_t Shape::carry(unsigned lane, unsigned bit) const {
  if (bit >= 64) return 0;
  return static_cast<int64_t>(lowBits(leaderLows_[group(lane)], bit) + offset(lane)) >> bit;
}

}  // namespace lockstep::simd
