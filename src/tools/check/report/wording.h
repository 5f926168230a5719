// The clauses and the advice that several kinds of finding share.
#pragma once

#include "tools/check/report/findings.h"
#include "tools/check/state/shadow.h"

namespace lockstep::check {

enum class Verb { Reads, Writes, Updates, Accesses };

constexpr Verb verbOf(Touch touch) {
  return touch >= Touch::Atomic ? Verb::Updates : writes(touch) ? Verb::Writes : Verb::Reads;
}

struct Action {
  std::string actor;
  Verb verb;

  /// "the copy reads `object`"
  std::string on(const std::string& object) const;
  /// As the note on the other access of a race.
  std::string asConflict() const;
};

/// "1 byte", "2 bytes"
std::string bytesText(uint64_t bytes);

/// "8 bytes at offset 4 of `array`, which has 8 bytes"
std::string describeBytes(int64_t offset, uint64_t bytes, const std::string& array,
                          uint64_t arrayBytes);
/// "element 8 of `array`, which has 8 elements of 4 bytes"
std::string describeElement(int64_t offset, uint64_t elementBytes, const std::string& array,
                            uint64_t arrayBytes);

/// The finding has no trail yet.
Finding describeMisaligned(const std::string& actor, uint64_t address, uint32_t alignment);

std::string streamAdvice(bool involvesHost);
std::string unwrittenAdvice();

}  // namespace lockstep::check
