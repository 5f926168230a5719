#include "simd/pass_log.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <cstdio>

namespace lockstep::simd {

PassLog::PassLog(const Module& module, std::string choice)
    : module_(module), choice_(std::move(choice)) {}

// One write keeps the dumps of kernels that compile at the same time apart.
PassLog::~PassLog() { std::fwrite(log_.data(), 1, log_.size(), stderr); }

bool PassLog::shows(StringRef pass) const {
  return choice_ == "all" || choice_ == "1" || is_contained(split(choice_, ','), pass);
}

void PassLog::after(StringRef pass, StringRef text) {
  if (choice_.empty()) return;
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start_;
  log_ += formatv("; {0}: {1}, {2:F2} ms\n", module_.getName(), pass, time.count());
  if (shows(pass)) {
    std::string result = text.str();
    if (text.empty()) {
      raw_string_ostream stream(result);
      for (const Function& function : module_) {
        if (!function.isDeclaration()) stream << function;
      }
    }
    log_ += result == lastText_ ? "; unchanged\n" : result;
    lastText_ = std::move(result);
  }
  start_ = std::chrono::steady_clock::now();
}

}  // namespace lockstep::simd
