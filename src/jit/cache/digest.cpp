#include "jit/cache/digest.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <bit>

namespace lockstep::jit {

Digest digestOf(std::string_view bytes) {
  return std::bit_cast<Digest>(XXH3_128bits(bytes.data(), bytes.size()));
}

std::string hexadecimal(const Digest& digest) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text;
  for (const uint8_t byte : digest) text += {kDigits[byte / 16], kDigits[byte % 16]};
  return text;
}

}  // namespace lockstep::jit
