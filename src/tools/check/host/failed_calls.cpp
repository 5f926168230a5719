// Calls that fail. One that the device refuses is no bug if the program expects that: if it does
// more with the result than to test for success, and ends with status 0.
#include "support/language.h"
#include "tools/check/host/host_events.h"
#include "tools/check/state/uses.h"

namespace lockstep::check {
namespace {

// cudaError_t
constexpr int kInvalidValue = 1, kInvalidHandle = 400;

// Of this thread.
thread_local Finding* refusal = nullptr;
thread_local const CallStack* lastFailure = nullptr;

bool isLaunch(const IgnoredError& error) { return error.call.starts_with("cudaLaunchKernel"); }

Finding describe(const IgnoredError& error) {
  if (isLaunch(error)) {
    return {
        {{}, tr("the launch fails with {0}, and the program never reads that error", error.name)},
        tr("a block may have 1 to 1024 threads and 48 KiB of shared memory, and a grid may not "
           "be empty; call cudaGetLastError() after each launch, since "
           "cudaDeviceSynchronize() does not tell of this")};
  }
  if (error.name.empty()) {
    return {
        {{},
         tr("{0} fails with status {1}, and the program never reads that", error.call, error.code)},
        tr("test the status of every call: one that is refused does nothing")};
  }
  return {
      {{},
       tr("{0} fails with {1}, and the program never reads that error", error.call, error.name)},
      error.call.starts_with("cudaMemcpy")
          ? tr("the target comes first, and the direction must match the two pointers; test "
               "the result of every call")
          : tr("test the result of every call"),
      {{trailOf(error.innerSite), tr("the error comes from this call")}}};
}

}  // namespace

void noteRefusal(Finding* finding) { refusal = finding; }

void noteFailure(const char* name, int code, const char* errorName, bool isRead) {
  State& checker = state();
  const std::lock_guard lock(checker.mutex);
  const std::string call = name;
  Finding* cause = std::exchange(refusal, nullptr);
  if (call == "cudaGetLastError" || call == "cudaPeekAtLastError") {
    // Programs clear an error that they expect, but a launch's must be looked at.
    std::erase_if(checker.ignoredErrors, [&](const IgnoredError& error) {
      return error.code == code && !error.name.empty() && (isRead || !isLaunch(error));
    });
    return;
  }
  if (checker.wasStopped) return;
  const CallStack* site = checker.stacks.here();
  const auto remember = [&](const CallStack* innerSite) {
    if (!isRead && std::ranges::count(checker.ignoredErrors, site, &IgnoredError::site) == 0)
      checker.ignoredErrors.push_back({site, call, errorName, code, innerSite});
  };
  // A library's status has no name, and its numbers are its own.
  if (errorName != nullptr && *errorName == '\0') return remember(nullptr);
  const CallStack* innerSite = call.starts_with("cuda") ? nullptr : lastFailure;
  lastFailure = site;
  if (code == kInvalidHandle && call != "cudaEventElapsedTime" && innerSite == nullptr) {
    cause = reportAt(checker, site, Kind::ApiError, [&] {
      return Finding{{{},
                      tr("{0} is given a stream, event or other handle that has been destroyed, "
                         "was never created, or is another device's",
                         call)},
                     tr("create it before its first use, and destroy it once, after its last")};
    });
    // A GPU may well crash on a destroyed stream or event, so no program can expect this error.
    if (call.starts_with("cudaStream") || call.starts_with("cudaEvent") || call.ends_with("Async"))
      return;
  } else if (code == kInvalidValue && call.starts_with("cudaMemcpy") &&
             call.find("Symbol") != std::string::npos) {
    cause = reportAt(checker, site, Kind::OutOfBounds, [&] {
      return Finding{
          {{}, tr("{0} reaches past the end of the variable, or is given a bad pointer", call)},
          tr("compare the size and the offset with the variable's: all count bytes")};
    });
  } else {
    remember(innerSite);
  }
  if (cause != nullptr && errorName == nullptr) ++cause->handled;
}

void reportIgnoredErrors(State& state) {
  if (state.hasSucceeded) state.findings.dropHandled();
  for (const IgnoredError& error : state.ignoredErrors) {
    const Trail trail = trailOf(error.site);
    if (!trail.empty() && state.findings.hasErrorAt(trail.front())) continue;
    reportAt(state, error.site, Kind::ApiError, [&] { return describe(error); });
  }
}

}  // namespace lockstep::check
