// What the checker remembers about each word of memory.
#pragma once

#include <cstdint>

namespace lockstep::check {

enum class Touch : uint32_t {
  None,
  Read,
  VolatileRead,
  StrongRead,  ///< One that expects others to write: relaxed, polling, or the guess of an
               ///< atomicCAS.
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
  if (a == None || !writes(b)) return false;
  if (a == AgreedWrite || b == AgreedWrite) return writes(a);
  if (isPlain(a) || isPlain(b)) return true;
  return b == BlockAtomic ? !sameBlock : a == VolatileRead && b == VolatileWrite;
}

/// One access by a kernel. All zeros is none.
struct Record {
  static constexpr uint32_t kThreadBits = 10;

  uint32_t launch;  ///< Counts from 1.
  uint32_t thread;  ///< The block's number, and then the thread's within it.
  uint32_t time;    ///< On the block's clock.
  uint32_t site : 24;
  uint32_t bytes : 4;  ///< A bit for each byte of the word.
  Touch touch : 4;

  uint32_t block() const { return thread >> kThreadBits; }
  uint32_t threadInBlock() const { return thread % (1U << kThreadBits); }
};

/// The last store to a word, and two of the reads and atomics since: the first that is unordered,
/// and the latest. No thread made both, so a store by any thread meets one of them.
struct Cell {
  static constexpr uint64_t kBytes = 4;

  Record records[3];

  Record& store() { return records[0]; }
  Record& first() { return records[1]; }
  Record& latest() { return records[2]; }
};

}  // namespace lockstep::check
