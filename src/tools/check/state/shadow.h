// What the checker remembers about each word of memory.
//
// A word has three records of eight bytes, and each byte says whether it is written. Every field
// lies in an array of its own, so that the words of eight neighbouring lanes are one vector, and
// so that the pages of a field that is never needed cost nothing.
#pragma once

#include <cstddef>
#include <cstdint>

#include "support/bits.h"

namespace lockstep::check {

enum class Touch : uint32_t {
  Read,
  VolatileRead,
  StrongRead,  ///< One that expects others to write: relaxed, polling, or an atomicCAS's guess.
  Write,
  AgreedWrite,  ///< Several threads wrote this value.
  VolatileWrite,
  Atomic,
  BlockAtomic,
};

constexpr bool writes(Touch touch) { return touch >= Touch::Write; }
constexpr bool isPlain(Touch touch) { return touch == Touch::Read || touch == Touch::Write; }

/// Whether two accesses to a byte race if nothing orders them.
constexpr bool clash(Touch a, Touch b, bool sameBlock) {
  using enum Touch;
  if (a > b) return clash(b, a, sameBlock);
  if (!writes(b)) return false;
  if (a == AgreedWrite || b == AgreedWrite) return writes(a);
  if (isPlain(a) || isPlain(b)) return true;
  if (a == VolatileWrite) return true;
  return b == BlockAtomic ? !sameBlock : a == VolatileRead && b == VolatileWrite;
}

constexpr uint32_t kWordBytes = 4;

/// One access by a kernel to one word. All zeros is none.
struct Record {
  static constexpr uint32_t kBytesShift = 10, kTouchShift = 14, kLabelShift = 17;
  static constexpr uint32_t kThreadMask = (1U << kBytesShift) - 1, kAllBytes = 15;
  static constexpr uint32_t kLabels = 1U << (32 - kLabelShift);

  uint32_t time;  ///< On the Clock, which also tells the launch and the block.
  uint32_t who;

  static constexpr uint32_t pack(uint32_t label, Touch touch, uint32_t bytes, uint32_t thread) {
    return label << kLabelShift | static_cast<uint32_t>(touch) << kTouchShift |
           bytes << kBytesShift | thread;
  }

  /// The bytes of its word that an aligned access covers.
  static constexpr uint32_t bytesAt(uint64_t address, uint32_t bytes) {
    return bytes >= kWordBytes ? kAllBytes : ((1U << bytes) - 1) << address % kWordBytes;
  }

  uint32_t thread() const { return who & kThreadMask; }
  uint32_t bytes() const { return who >> kBytesShift & kAllBytes; }  ///< A bit for each.
  Touch touch() const { return static_cast<Touch>(who >> kTouchShift & 7); }
  uint32_t label() const { return who >> kLabelShift; }  ///< See Kernel::labelOf.
};

/// A word keeps its last store, and two of the reads and atomics since: the first that is
/// unordered, and the latest. No thread made both, so a store by any thread meets one of them.
enum class Slot : uint32_t { Store, First, Latest };
constexpr Slot kSlots[] = {Slot::Store, Slot::First, Slot::Latest};

// The flags of a byte.
constexpr uint8_t kWritten = 1;
constexpr uint8_t kInFlight = 2;  ///< A cp.async may not have arrived.

/// A view of memory that someone else owns and has cleared.
class Shadow {
 public:
  Shadow() = default;
  Shadow(void* memory, uint64_t begin, uint64_t bytes)
      : fields_(static_cast<uint32_t*>(memory)),
        base_(begin / kWordBytes * kWordBytes),
        stride_(strideFor(bytes)) {}

  static constexpr uint64_t bytesFor(uint64_t bytes) {
    return kFields * strideFor(bytes) * kWordBytes;
  }

  uint64_t base() const { return base_; }
  uint64_t wordAt(uint64_t address) const { return (address - base_) / kWordBytes; }

  uint32_t* flagsOfWords() const { return fields_; }
  uint8_t* flags(uint64_t address) const {
    return reinterpret_cast<uint8_t*>(fields_) + (address - base_);
  }

  uint32_t* times(Slot slot) const {
    return fields_ + (2 * static_cast<size_t>(slot) + 1) * stride_;
  }
  uint32_t* whos(Slot slot) const { return times(slot) + stride_; }

  Record get(Slot slot, uint64_t word) const { return {times(slot)[word], whos(slot)[word]}; }
  void set(Slot slot, uint64_t word, Record record) const {
    times(slot)[word] = record.time;
    whos(slot)[word] = record.who;
  }

  /// When an access that writes was last put into a slot other than Store.
  uint32_t updatedAt = 0;

 private:
  static constexpr uint64_t kFields = 7, kLineWords = 16;

  /// Registered memory may begin within a word. An odd number of lines keeps the fields of one word
  /// in different sets of the cache.
  static constexpr uint64_t strideFor(uint64_t bytes) {
    return roundUp(bytes / kWordBytes + 2, 2 * kLineWords) + kLineWords;
  }

  uint32_t* fields_ = nullptr;
  uint64_t base_ = 0, stride_ = 0;
};

}  // namespace lockstep::check
