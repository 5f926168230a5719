#include "device/execution/own_faults.h"

#include <llvm/Support/ErrorHandling.h>

#include <cassert>
#include <mutex>

#include "device/execution/trap.h"
#include "support/error.h"

namespace lockstep::device {
namespace {

thread_local std::string* cause = nullptr;

[[noreturn]] void giveUp(const char* reason) {
  if (cause != nullptr) {
    *cause = reason;
    raiseTrap({});
  }
  report(ourFault(reason));
  std::abort();
}

}  // namespace

void containOwnFaults(const std::function<void()>& compile) {
  static std::once_flag installed;
  std::call_once(installed, [] {
    llvm::install_fatal_error_handler([](void*, const char* reason, bool) { giveUp(reason); });
  });
  std::string reason = "the kernel compiler crashed";
  std::exception_ptr thrown;
  cause = &reason;
  const auto trap = runGuarded([&] {
    try {
      compile();
    } catch (...) {
      thrown = std::current_exception();
    }
  });
  cause = nullptr;
  if (thrown) std::rethrow_exception(thrown);
  if (trap) throw InternalError(reason);
}

}  // namespace lockstep::device

/// For this library's own assertions, and those of LLVM's headers. It is not exported.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-inconsistent-declaration-parameter-name)
extern "C" void __assert_fail(const char* condition, const char*, unsigned, const char*) noexcept {
  lockstep::device::giveUp(condition);
}
