// What decides one kernel's machine code, so that an edit elsewhere in its file changes nothing.
#pragma once

#include "ptx/analysis/layout.h"

namespace lockstep::ptx {

struct KernelText {
  /// Its functions and variables. In place of each line number stands an index into `lines`.
  std::string text;
  /// An edit above a kernel moves these.
  std::vector<std::pair<std::string, uint32_t>> lines;
};

KernelText textOf(const Module& module, const KernelLayout& layout);

}  // namespace lockstep::ptx
