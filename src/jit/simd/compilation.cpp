#include "jit/simd/compilation.h"

#include <algorithm>

#include "support/error.h"
#include "support/language.h"

namespace lockstep::simd {

uint32_t Compilation::reserveFrame(uint64_t bytes) {
  constexpr uint64_t kLine = 64;
  constexpr uint64_t kLimit = uint64_t{1} << 30;
  const uint64_t offset = frameBytes;
  // An odd number of cache lines keeps the arrays of one chunk out of each other's cache sets.
  frameBytes += ((bytes + kLine - 1) / kLine | 1) * kLine;
  if (frameBytes > kLimit) throw UserError(tr("a block needs more than 1 GiB of local memory"));
  return offset;
}

void Compilation::explain(const std::string& line) {
  if (std::ranges::find(explanation, line) == explanation.end()) explanation.push_back(line);
}

}  // namespace lockstep::simd
