#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lockstep::compiler {

struct Edit {
  size_t offset;
  size_t length;
  std::string replacement;  ///< Without line breaks.

  bool operator==(const Edit&) const = default;
};

/// Every token stays on its line. A shorter replacement is padded with spaces, and a longer one
/// takes spare blanks from the rest of its line, so that later tokens get their columns back.
/// An edit that overlaps an earlier one is left out.
std::string applyEdits(std::string_view text, std::vector<Edit> edits);

}  // namespace lockstep::compiler
