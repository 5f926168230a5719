// libFuzzer's way in. FUZZ_TARGET names the target.
#include <algorithm>
#include <cctype>
#include <cstdint>
#include <random>

#include "../targets.h"
#include "support/environment.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  using namespace lockstep;
  static const auto target = fuzz::allTargets().at(environmentText("FUZZ_TARGET").value_or("ptx"));
  target({reinterpret_cast<const char*>(bytes), size});
  return 0;
}

extern "C" size_t LLVMFuzzerMutate(uint8_t* bytes, size_t size, size_t most);  // NOLINT

/// Changing bytes seldom leaves text that parses. So most changes put some whole tokens of the
/// input in the place of others.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* bytes, size_t size, size_t most, unsigned seed) {
  std::minstd_rand random(seed);
  if (size == 0 || random() % 3 == 0) return LLVMFuzzerMutate(bytes, size, most);
  std::string text(reinterpret_cast<const char*>(bytes), size);
  const auto boundaryFrom = [&](size_t at) {
    while (at > 0 && at < size && std::isalnum(bytes[at - 1]) && std::isalnum(bytes[at])) ++at;
    return std::min(at, size);
  };
  const auto someTokens = [&] {
    const size_t first = boundaryFrom(random() % size), longest = random() % 4 == 0 ? 40 : 3;
    return std::pair(first, boundaryFrom(first + random() % longest) - first);
  };
  const auto [from, length] = someTokens();
  const auto [to, replaced] = someTokens();
  text.replace(to, replaced, text.substr(from, length));
  return text.copy(reinterpret_cast<char*>(bytes), most);
}
