// Punctuation that a Chinese input method or a word processor puts where C++ needs ASCII.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lockstep::compiler {

struct StrayMark {
  size_t offset;
  std::string_view typed;
  std::string meant;
};

/// Those outside comments and literals, in order. The text is UTF-8.
std::vector<StrayMark> findStrayPunctuation(std::string_view text);

}  // namespace lockstep::compiler
