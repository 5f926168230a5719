#pragma once

#include <sstream>

#include "ptx/instructions.h"
#include "support/text.h"

namespace lockstep::ptx {

/// A product of an m by k and a k by n matrix, as a word such as `m16n8k16` names it.
struct MatrixShape {
  explicit MatrixShape(const Mnemonic& mnemonic) {
    for (const std::string& word : split(mnemonic.text, '.')) {
      char letter = 0;
      if (!(std::istringstream(word) >> letter >> m >> letter >> n >> letter >> k)) continue;
      text = word;
      return;
    }
  }

  /// The four warps of a wgmma share its 64 rows.
  unsigned rowsOfWarp() const { return m == 64 ? m / 4 : m; }

  unsigned m = 0, n = 0, k = 0;
  std::string text;
};

}  // namespace lockstep::ptx
