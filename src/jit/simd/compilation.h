#pragma once

#include <string>
#include <vector>

#include "abi/kernel.h"
#include "jit/simd/settings.h"
#include "jit/simd/target.h"

namespace lockstep::simd {

/// What the passes know about one kernel's compilation, and what they record about it.
struct Compilation {
  const abi::Variant& variant;
  const Settings& settings;
  const Target& target;

  uint64_t frameBytes = 0;
  bool countsVotes = false;
  bool isQuick = false;  ///< See abi::Kernel.
  std::vector<abi::AlignedArgument> alignedArguments;
  std::vector<std::string> explanation;
  /// By the index of Marker::Routine: first as regions, and later vectorised.
  std::vector<llvm::Function*> routines;

  uint32_t threads() const { return variant.block.volume(); }

  /// Returns the offset of `bytes` new bytes in the block's frame.
  uint32_t reserveFrame(uint64_t bytes);

  /// Adds a line to what --explain prints, unless it is there.
  void explain(const std::string& line);
};

}  // namespace lockstep::simd
