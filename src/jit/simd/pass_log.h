#pragma once

#include <chrono>
#include <string>

#include "jit/simd/ir.h"

namespace lockstep::simd {

/// LOCKSTEP_DUMP: `all` prints the time and the IR after each pass, `time` only the time, and a
/// list of pass names the IR after those.
class PassLog {
 public:
  PassLog(const Module& module, std::string choice);

  bool shows(StringRef pass) const;

  /// Notes that `pass` has just ended. Its result is `text` if given, else the module.
  void after(StringRef pass, StringRef text = {});

 private:
  const Module& module_;
  std::string choice_;
  std::string lastText_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace lockstep::simd
