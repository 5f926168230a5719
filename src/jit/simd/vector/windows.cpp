#include "jit/simd/vector/windows.h"

#include <numeric>

#include "jit/simd/vector/addresses.h"

namespace lockstep::simd {

LaneSet Windows::Window::lanes() const {
  LaneSet lanes;
  for (const Element& element : elements) lanes.set(element.lane);
  return lanes;
}

bool Windows::Window::hasRepeats() const {
  return adjacent_find(elements, [](const Element& a, const Element& b) {
           return a.position == b.position;
         }) != elements.end();
}

Windows::Windows(Chunk& chunk, const Bundle& bundle, const Shape& shape, Mask mask)
    : chunk_(chunk),
      builder_(chunk.builder),
      bundle_(bundle),
      access_(bundle.accesses[0]),
      shape_(shape),
      mask_(mask),
      pieceLanes_(builder_.pieceLanes()) {
  if (access_.bytes() == 8 && pieceLanes_ == chunk.compilation.target.nativeLanes())
    pieceLanes_ /= 2;
  if (access_.bytes() < 4) pieceLanes_ = std::min(builder_.lanes(), std::max(pieceLanes_, 16U));

  const auto isNear = [](int64_t distance) { return std::abs(distance) < kHarmlessReach / 2; };
  ignoresMask_ = (access_.space == Space::Shared || access_.space == kFrame) &&
                 all_of(seq(builder_.lanes()), [&](unsigned lane) {
                   return isNear(std::abs(shape.offset(lane)) + std::abs(bundle.distances.back()));
                 });
}

std::optional<Windows> Windows::plan(Chunk& chunk, const Bundle& bundle, const Shape& shape,
                                     Mask mask) {
  Windows windows(chunk, bundle, shape, mask);
  for (unsigned first = 0; first < chunk.layout.lanes; first += windows.pieceLanes_) {
    if (!windows.cover(first)) return std::nullopt;
  }
  return windows;
}

bool Windows::cover(unsigned firstLane) {
  const int64_t bytes = access_.bytes();
  SmallVector<Element, 32> elements;
  for (const unsigned lane : seq(firstLane, firstLane + pieceLanes_)) {
    for (const auto [member, distance] : enumerate(bundle_.distances)) {
      const int64_t offset = shape_.offset(lane) + distance;
      if (offset % bytes != 0 || !isInt<32>(offset)) return false;
      elements.push_back({shape_.group(lane), offset / bytes, lane, unsigned(member)});
    }
  }
  sort(elements);

  // A load may cover elements that no lane wants, since they lie between two that some lane does.
  const bool mayHaveGaps = isa<LoadInst>(access_.instruction);
  auto& windows = pieces_.emplace_back();
  for (const Element& element : elements) {
    Window* last = windows.empty() ? nullptr : &windows.back();
    if (last == nullptr || last->group != element.group ||
        element.position >= last->start + pieceLanes_ ||
        (!mayHaveGaps && element.position > last->start + last->length)) {
      last = &windows.emplace_back(Window{element.group, element.position});
    }
    last->length = element.position - last->start + 1;
    last->elements.push_back(element);
  }
  if (mayHaveGaps) {
    for (const size_t index : seq(windows.size()))
      widen(windows[index], index ? &windows[index - 1] : nullptr);
  }
  return isAffordable(windows);
}

/// A load of an odd length would take several instructions.
void Windows::widen(Window& window, const Window* previous) const {
  const unsigned missing = bit_ceil(window.length) - window.length;
  if (ignoresMask_ || mask_ != nullptr) {
    window.length += missing;
  } else if (previous && previous->group == window.group &&
             window.start - missing >= previous->start &&
             window.start - previous->start <= 2 * pieceLanes_) {
    window.start -= missing;
    window.length += missing;
  }
}

bool Windows::isAffordable(ArrayRef<Window> windows) const {
  const Target& target = chunk_.compilation.target;
  const bool isLoad = isa<LoadInst>(access_.instruction);
  const bool isScattered = windows.size() > 2 * bundle_.accesses.size() + 2;
  if (mask_ == nullptr || (ignoresMask_ && isLoad)) {
    return !isScattered || chunk_.hasRoom || !isLoad || !target.hasGather(access_.bytes());
  }
  // A test and an access for every lane are no faster than a gather or a loop, and far longer.
  if (!chunk_.hasRoom && windows.size() == pieceLanes_ * bundle_.accesses.size()) return false;
  return !isScattered && all_of(windows, [&](const Window& window) {
    if (window.length == 1) return isLoad || !window.hasRepeats();
    return !window.hasRepeats() && (ignoresMask_ || target.hasMaskedAccess(access_.bytes()));
  });
}

SmallVector<Value*> Windows::groupPointers(ArrayRef<Value*> leaders) {
  SmallVector<Value*> pointers;
  for (const auto [group, leader] : enumerate(leaders)) {
    pointers.push_back(leader);
    if (mask_ == nullptr || !ignoresMask_ || leaders.size() == 1) continue;
    pointers.back() =
        builder_.CreateSelect(builder_.any(mask_, shape_.members(group, builder_.lanes())),
                              pointers.back(), harmlessPointer(chunk_));
  }
  return pointers;
}

Value* Windows::pointerTo(const Window& window, ArrayRef<Value*> groups) {
  Value* pointer = builder_.CreateConstGEP1_64(access_.type, groups[window.group], window.start);
  const bool isUnguarded = mask_ == nullptr || (ignoresMask_ && isa<LoadInst>(access_.instruction));
  if (isUnguarded || window.length > 1) return pointer;
  return builder_.CreateSelect(builder_.any(mask_, window.lanes()), pointer,
                               harmlessPointer(chunk_));
}

/// Which of the window's elements belong to lanes that are on.
Value* Windows::flagsOf(const Window& window) {
  const unsigned first = window.elements[0].lane / pieceLanes_ * pieceLanes_;
  SmallVector<int> picks(window.length, pieceLanes_);
  for (const Element& element : window.elements)
    picks[element.position - window.start] = element.lane - first;
  Value* piece = builder_.slice(mask_, first, pieceLanes_);
  return builder_.toFlags(
      builder_.CreateShuffleVector(piece, Constant::getNullValue(piece->getType()), picks));
}

Value* Windows::read(const Window& window, Value* pointer) {
  auto* type = FixedVectorType::get(access_.type, window.length);
  if (window.length == 1) {
    Value* element =
        describeAccess(builder_.CreateAlignedLoad(access_.type, pointer, Align(1)), access_);
    return builder_.CreateVectorSplat(pieceLanes_, element);
  }
  Instruction* load = mask_ == nullptr || ignoresMask_
                          ? cast<Instruction>(builder_.CreateAlignedLoad(type, pointer, Align(1)))
                          : builder_.CreateMaskedLoad(type, pointer, Align(1), flagsOf(window));
  SmallVector<int> picks(pieceLanes_, PoisonMaskElem);
  std::iota(picks.begin(), picks.begin() + window.length, 0);
  describeAccess(load, access_);
  return window.length == pieceLanes_ ? load : builder_.CreateShuffleVector(load, picks);
}

SmallVector<Value*> Windows::load(ArrayRef<Value*> leaders) {
  const auto groups = groupPointers(leaders);
  const size_t members = bundle_.accesses.size();
  SmallVector<SmallVector<Value*>> pieces(members);
  for (const auto& windows : pieces_) {
    for (auto& piece : pieces)
      piece.push_back(PoisonValue::get(FixedVectorType::get(access_.type, pieceLanes_)));
    for (const Window& window : windows) {
      Value* contents = read(window, pointerTo(window, groups));
      SmallVector<SmallVector<int>> picks(members, to_vector(seq<int>(pieceLanes_)));
      for (const Element& element : window.elements) {
        const unsigned lane = element.lane % pieceLanes_;
        picks[element.member][lane] =
            pieceLanes_ + (window.length == 1 ? lane : element.position - window.start);
      }
      for (const auto [piece, choice] : zip(pieces, picks)) {
        if (*max_element(choice) < static_cast<int>(pieceLanes_)) continue;
        piece.back() = builder_.CreateShuffleVector(piece.back(), contents, choice);
      }
    }
  }
  return map_to_vector(pieces, [&](ArrayRef<Value*> parts) { return builder_.concatenate(parts); });
}

void Windows::write(const Window& window, Value* pointer, Value* contents) {
  if (window.length == 1) {
    contents = builder_.CreateExtractElement(contents, uint64_t{0});
  } else if (mask_ != nullptr && ignoresMask_ && !chunk_.compilation.target.hasMaskRegisters()) {
    // Masked stores are very slow on some CPUs.
    Value* old =
        describeAccess(builder_.CreateAlignedLoad(contents->getType(), pointer, Align(1)), access_);
    contents = builder_.CreateSelect(flagsOf(window), contents, old);
  } else if (mask_ != nullptr) {
    describeAccess(builder_.CreateMaskedStore(contents, pointer, Align(1), flagsOf(window)),
                   access_);
    return;
  }
  describeAccess(builder_.CreateAlignedStore(contents, pointer, Align(1)), access_);
}

void Windows::store(ArrayRef<Value*> leaders, ArrayRef<Value*> vectors) {
  const auto groups = groupPointers(leaders);
  for (const auto [index, windows] : enumerate(pieces_)) {
    SmallVector<Value*> pieces;
    for (Value* vector : vectors)
      pieces.push_back(builder_.slice(vector, index * pieceLanes_, pieceLanes_));
    for (const Window& window : windows) {
      // Where lanes share an address, the last one wins.
      SmallVector<const Element*> winners(window.length);
      for (const Element& element : window.elements)
        winners[element.position - window.start] = &element;
      Value* contents = nullptr;
      for (const auto [member, piece] : enumerate(pieces)) {
        SmallVector<int> picks(window.length, PoisonMaskElem),
            merge = to_vector(seq<int>(window.length));
        for (const auto [place, winner] : enumerate(winners)) {
          if (winner->member != member) continue;
          picks[place] = winner->lane % pieceLanes_;
          merge[place] += window.length;
        }
        if (*max_element(picks) < 0) continue;
        Value* part = builder_.CreateShuffleVector(piece, picks);
        contents = contents ? builder_.CreateShuffleVector(contents, part, merge) : part;
      }
      write(window, pointerTo(window, groups), contents);
    }
  }
}

}  // namespace lockstep::simd
