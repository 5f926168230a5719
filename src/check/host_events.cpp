// What host code tells the checker if it was built with --check.
#include <cstring>
#include <span>

#include "check/state.h"
#include "cpu/schedule/scheduler.h"

namespace lockstep::check {
namespace {

using abi::HostAccess;

// cudaError_t
constexpr int kInvalidValue = 1, kInvalidHandle = 400;

void checkFree(State& checker, Region* region, uint64_t address) {
  const CallStack* site = checker.stacks.here();
  checker.findings.add(Kind::InvalidFree, site, [&] {
    Finding finding =
        *describeBadFree(region, address, Region::Kind::Host, "the host's free or delete");
    finding.fault.trail = trailOf(site);
    return finding;
  });
  region->isOwned = false;
}

void checkLiveAccess(State& checker, Region& region, Range range, bool isWrite) {
  if (isWrite) {
    std::memset(region.written + (range.begin - region.range.begin), 1, range.bytes);
  } else {
    region.markProducersUsed();
  }
  // A host function runs in its stream's order.
  if (cpu::Scheduler::isInHostFunction()) return;
  Use use = {{range.begin, range.bytes}, checker.streams.hostNow(), isWrite, "the host"};
  checkStreamOrder(checker, region, use, checker.streams.host());
  if (checker.queuedCommands == 0) return;
  // The work that has not run yet will look for this access. A loop makes only one.
  for (Use& recent : std::span(region.uses).last(std::min<size_t>(region.uses.size(), 4))) {
    if (recent.stamp.stream != 0 || recent.stamp.step != use.stamp.step || recent.writes != isWrite)
      continue;
    if (range.begin - recent.box.begin > recent.box.rowBytes) continue;
    recent.box.rowBytes = std::max(recent.box.rowBytes, range.end() - recent.box.begin);
    return;
  }
  use.site = checker.stacks.here();
  remember(checker, region, use);
}

bool accessed(uint64_t address, uint64_t bytes, HostAccess how) {
  State& checker = state();
  const std::lock_guard lock(checker.mutex);
  Region* region = checker.regions.at(address);
  if (!checker.deviceRange.contains(address) &&
      (region == nullptr || !region->isLive || how == HostAccess::Free)) {
    return false;
  }
  if (region == nullptr) region = checker.regions.nearest(address);
  if (region == nullptr) return false;
  const Range range = {address, bytes};
  const char* verb = how == HostAccess::Write ? "writes" : "reads";
  if (how == HostAccess::Free) {
    checkFree(checker, region, address);
  } else if (how == HostAccess::Pass || bytes == 0) {
    if (region->isHostVisible) region->markProducersUsed();
  } else if (!region->isHostVisible || !region->isLive || !region->range.contains(range)) {
    if (region->kind == Region::Kind::Registered) return false;
    reportDevicePointer(checker, address, checker.stacks.here(), verb, bytes);
  } else if (how == HostAccess::Synchronise) {
    checker.hostSynchronisesByHand = true;
    region->markProducersUsed();
  } else {
    checkLiveAccess(checker, *region, range, how == HostAccess::Write);
  }
  return true;
}

std::string adviceFor(const IgnoredError& error) {
  if (error.call.starts_with("cudaLaunchKernel")) {
    return "a block may have 1 to 1024 threads and 48 KiB of shared memory, and a grid may not be "
           "empty; call cudaGetLastError() after each launch, since cudaDeviceSynchronize() does "
           "not tell of this";
  }
  return std::string(error.call.starts_with("cudaMemcpy")
                         ? "the target comes first, and the direction must match the two pointers; "
                         : "") +
         "test the result of every call";
}

void report(State& checker, const IgnoredError& error) {
  const Trail trail = trailOf(error.site);
  if (!trail.empty() && checker.findings.hasErrorAt(trail.front())) return;
  checker.findings.add(Kind::ApiError, error.site, [&] {
    const std::string call = error.call.starts_with("cudaLaunchKernel") ? "the launch" : error.call;
    return Finding{
        {trail, call + " fails with " + error.name + ", and the program never reads that error"},
        adviceFor(error)};
  });
}

void failed(const char* name, int code, const char* errorName, bool isRead) {
  State& checker = state();
  const std::lock_guard lock(checker.mutex);
  const std::string call = name;
  if (call == "cudaGetLastError" || call == "cudaPeekAtLastError") {
    std::erase_if(checker.ignoredErrors,
                  [&](const IgnoredError& error) { return error.code == code; });
    return;
  }
  if (checker.wasStopped) return;
  const CallStack* site = checker.stacks.here();
  if (code == kInvalidHandle && call != "cudaEventElapsedTime") {
    checker.findings.add(Kind::ApiError, site, [&] {
      return Finding{
          {trailOf(site), call + " is given a stream, event or other handle that has been "
                                 "destroyed, was never created, or is another device's"},
          "create it before its first use, and destroy it once, after its last"};
    });
  } else if (code == kInvalidValue && call.starts_with("cudaMemcpy") &&
             call.find("Symbol") != std::string::npos) {
    checker.findings.add(Kind::OutOfBounds, site, [&] {
      return Finding{{trailOf(site),
                      call + " reaches past the end of the variable, or is given a bad pointer"},
                     "compare the size and the offset with the variable's: all count bytes"};
    });
  } else if (!isRead && std::ranges::count(checker.ignoredErrors, site, &IgnoredError::site) == 0) {
    checker.ignoredErrors.push_back({site, call, errorName, code});
  }
}

}  // namespace

void reportDevicePointer(State& state, uint64_t address, const CallStack* site, const char* verb,
                         uint64_t bytes) {
  const Region* region = state.regions.nearest(address);
  if (region == nullptr) return;
  const std::string action = std::string("host code ") + verb;
  if (region->isHostVisible) {
    const Range range = {address, bytes};
    return state.findings.add(kindOfStray(*region, range), site, [&] {
      return describeStray(*region, range, bytes <= sizeof(uint64_t) ? bytes : 0, action,
                           trailOf(site));
    });
  }
  state.findings.add(Kind::DevicePointer, site, [&] {
    return Finding{
        {trailOf(site), action + " " + region->name() + ", which only the device can reach"},
        "copy the data with cudaMemcpy, or allocate it with cudaMallocManaged",
        {region->origin()}};
  });
}

void reportIgnoredErrors(State& state) {
  for (const IgnoredError& error : state.ignoredErrors) report(state, error);
}

}  // namespace lockstep::check

extern "C" [[gnu::visibility("default")]] const lockstep::abi::HostChecks* lockstepHostChecks() {
  lockstep::check::State& checker = lockstep::check::state();
  checker.isCheckedBuild = true;
  checker.hostChecks.accessed = lockstep::check::accessed;
  checker.hostChecks.failed = lockstep::check::failed;
  return &checker.hostChecks;
}
