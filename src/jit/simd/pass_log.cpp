#include "jit/simd/pass_log.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <cstdio>

namespace lockstep::simd {

PassLog::PassLog(const Module& module, std::string choice)
    : module_(module), choice_(std::move(choice)) {}

bool PassLog::shows(StringRef pass) const {
  return choice_ == "all" || choice_ == "1" || is_contained(split(choice_, ','), pass);
}

void PassLog::after(StringRef pass, StringRef text) {
  if (choice_.empty()) return;
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start_;
  std::string log = formatv("; {0}: {1}, {2:F2} ms\n", module_.getName(), pass, time.count());
  if (shows(pass)) {
    std::string result = text.str();
    if (text.empty()) {
      raw_string_ostream stream(result);
      for (const Function& function : module_) {
        if (!function.isDeclaration()) stream << function;
      }
    }
    log += result == lastText_ ? "; unchanged\n" : result;
    lastText_ = std::move(result);
  }
  // At once, so that it is there if the next pass crashes.
  std::fwrite(log.data(), 1, log.size(), stderr);
  start_ = std::chrono::steady_clock::now();
}

}  // namespace lockstep::simd
