#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "support/error.h"

namespace lockstep::ptx {

/// A place in PTX text, counted from 1.
struct Position {
  uint32_t line = 0;
  uint32_t column = 0;
};

/// PTX that is wrong, or that the CPU device cannot run.
class Error : public UserError {
 public:
  Error(Position where, const std::string& message);

  Position position;
};

/// `text` in quotes for a message, cut short and without control characters.
inline std::string inQuotes(std::string_view text) {
  constexpr size_t kLongest = 200;
  std::string shown(text.substr(0, kLongest));
  for (char& c : shown) c = c >= ' ' && c <= '~' ? c : '?';
  return "'" + shown + (text.size() > kLongest ? "...'" : "'");
}

}  // namespace lockstep::ptx
