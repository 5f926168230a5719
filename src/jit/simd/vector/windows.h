// Loads and stores whose addresses have a shape.
//
// Within a group, every lane's address is a constant away from the leader's. So the elements that
// one register of lanes needs can be covered by a few windows of consecutive elements, each one
// vector access, with constant shuffles between windows and lanes. Consecutive addresses need one
// window and no shuffle; an array of float4 needs four windows for all four fields; a column of a
// matrix needs a window of one element for each lane.
#pragma once

#include "jit/simd/vector/chunk.h"

namespace lockstep::simd {

class Windows {
 public:
  /// Returns nothing if gathers or scatters would serve better.
  static std::optional<Windows> plan(Chunk& chunk, const Bundle& bundle, const Shape& shape,
                                     Mask mask);

  /// `leaders` are the host pointers of the groups' leaders for the bundle's first access. A load
  /// returns a vector for each access.
  SmallVector<Value*> load(ArrayRef<Value*> leaders);
  void store(ArrayRef<Value*> leaders, ArrayRef<Value*> vectors);

 private:
  struct Element {
    unsigned group;
    int64_t position;  ///< In elements from the leader's address.
    unsigned lane;
    unsigned member;

    auto operator<=>(const Element&) const = default;
  };

  struct Window {
    unsigned group;
    int64_t start;
    unsigned length;
    SmallVector<Element, 8> elements;

    LaneSet lanes() const;
    bool hasRepeats() const;
  };

  Windows(Chunk& chunk, const Bundle& bundle, const Shape& shape, Mask mask);

  bool cover(unsigned firstLane);
  void widen(Window& window, const Window* previous) const;
  bool isAffordable(ArrayRef<Window> windows) const;

  SmallVector<Value*> groupPointers(ArrayRef<Value*> leaders);
  Value* pointerTo(const Window& window, ArrayRef<Value*> groups);
  Value* flagsOf(const Window& window);
  Value* read(const Window& window, Value* pointer);
  void write(const Window& window, Value* pointer, Value* contents);

  Chunk& chunk_;
  LaneBuilder& builder_;
  const Bundle& bundle_;
  const Access& access_;
  Shape shape_;
  Mask mask_;
  unsigned pieceLanes_;
  /// Lanes that are off may be read, and written back, because the memory around is ours.
  bool ignoresMask_;
  SmallVector<SmallVector<Window, 1>> pieces_;
};

}  // namespace lockstep::simd
