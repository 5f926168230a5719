// What host code tells the checker about its accesses, if it was built with --check.
#include <cstdlib>
#include <span>

#include <cstring>
#include <ranges>
#include "support/language.h"
#include "tools/check/host/host_events.h"
#include "tools/check/host/unwritten.h"
#include "tools/check/state/uses.h"

namespace lockstep::check {
namespace {

using abi::HostAccess;

struct HostFunction {
  const Issue& issue;
  bool hasSynchronised = false;
};

/// The one that this thread is running.
thread_local HostFunction* hostFunction = nullptr;

Verb verbOf(HostAccess how) { return how == HostAccess::Write ? Verb::Writes : Verb::Reads; }

void checkFree(State& checker, Region* region, uint64_t address) {
  const auto finding =
      describeBadFree(region, address, Region::Kind::Host, tr("the host's free or delete"));
  if (finding)
    reportAt(checker, checker.stacks.here(), Kind::InvalidFree, [&] { return *finding; });
  region->isOwned = false;
}

void checkLiveAccess(State& checker, Region& region, Range range, bool isWrite) {
  isWrite ? region.markWritten(range) : region.noteRead();
  // A host function runs in its stream's order, unless it has other means.
  if (hostFunction != nullptr && hostFunction->hasSynchronised) return;
  const bool isQueued = hostFunction != nullptr;
  Use use = {{range.begin, range.bytes},
             isQueued ? hostFunction->issue.stamp : checker.streams.hostNow(),
             isWrite,
             isQueued ? N_("the host function") : N_("the host")};
  checkStreamOrder(checker, region, use,
                   isQueued ? hostFunction->issue.past : checker.streams.host());
  if (checker.queuedCommands == 0) return;
  // The work that has not run yet will look for this access. A loop makes only one.
  for (Use& recent : std::span(region.uses).last(std::min<size_t>(region.uses.size(), 4))) {
    if (recent.stamp != use.stamp || recent.writes != isWrite ||
        range.begin - recent.box.begin > recent.box.rowBytes)
      continue;
    recent.box.rowBytes = std::max(recent.box.rowBytes, range.end() - recent.box.begin);
    ++checker.generation;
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
  if (how == HostAccess::Free) {
    checkFree(checker, region, address);
  } else if (how == HostAccess::Pass || bytes == 0) {
    if (region->isHostVisible) region->noteRead();
  } else if (!region->isHostVisible || !region->isLive || !region->range.contains(range)) {
    if (region->kind == Region::Kind::Registered) return false;
    reportDevicePointer(checker, address, checker.stacks.here(), verbOf(how), bytes);
  } else if (how == HostAccess::Synchronise) {
    checker.hostSynchronisesByHand = true;
    region->noteRead();
  } else {
    checkLiveAccess(checker, *region, range, how == HostAccess::Write);
    if (how == HostAccess::Use && *region->shadow.flags(address) == 0) {
      region->noticeHostWrites(range);
      if (*region->shadow.flags(address) == 0) checkUseOnHost(checker, address, region);
    }
  }
  return true;
}

void overran(uint64_t bytes, uint64_t bufferBytes, HostAccess how) {
  State& checker = state();
  const std::lock_guard lock(checker.mutex);
  reportAt(checker, checker.stacks.here(), Kind::OutOfBounds, [&] {
    const Action action = {tr("the copy"), verbOf(how)};
    return Finding{
        {{}, action.on(describeBytes(0, bytes, tr("a buffer on the host"), bufferBytes))},
        tr("compare the size with the buffer's: was that allocated without sizeof?")};
  });
}

void usedVariable(const char* name, HostAccess how) {
  State& checker = state();
  const std::lock_guard lock(checker.mutex);
  reportAt(checker, checker.stacks.here(), Kind::DevicePointer, [&] {
    const Action action = {tr("host code"), verbOf(how)};
    return Finding{{{},
                    tr("{0}, which only the device can reach",
                       action.on(tr("the variable '{0}'", variableName(name))))},
                   tr("use cudaMemcpyToSymbol or cudaMemcpyFromSymbol, or make it __managed__")};
  });
}

void usesUnwritten(uint64_t address) {
  const std::lock_guard lock(state().mutex);
  checkUseOnHost(state(), address, nullptr);
}

void fillsWithNoByte(int value) {
  const std::lock_guard lock(state().mutex);
  reportAt(state(), state().stacks.here(), Kind::FillValue, [&] {
    return Finding{
        {{}, tr("the memset is given {0}, but sets every byte to {1}", value, value & UINT8_MAX)},
        tr("to give each element another value than 0 or -1, use a kernel or a copy")};
  });
}

void announces(abi::PoolChange change, uint64_t address, uint64_t bytes) {
  const std::lock_guard lock(state().mutex);
  state().pools.apply(change, {address, bytes});
  ++state().generation;
}

/// A host function may tell other threads that the work before it is done, or hold its stream back
/// until they have prepared the data for the work after it.
void synchronises() {
  if (hostFunction == nullptr) return;
  const std::lock_guard lock(state().mutex);
  state().streams.hostLearns(hostFunction->issue.past);
  hostFunction->hasSynchronised = true;
}

}  // namespace

void runHostFunction(State& state, const Issue& issue, const std::function<void()>& function) {
  HostFunction self = {issue};
  hostFunction = &self;
  if (!state.isCheckedBuild) synchronises();
  std::atomic_ref running(state.hostChecks.runningHostFunctions);
  ++running;
  function();
  --running;
  hostFunction = nullptr;
  if (!self.hasSynchronised) return;
  const std::lock_guard lock(state.mutex);
  while (state.firstUnbegun < state.launches.size() &&
         state.launches[state.firstUnbegun].horizon != 0)
    ++state.firstUnbegun;
  for (Launch& launch : state.launches | std::views::drop(state.firstUnbegun)) {
    if (launch.horizon == 0 && launch.past.includes(issue.stamp))
      launch.past.add(state.streams.host());
  }
  for (auto& [address, region] : state.regions.all())
    std::erase_if(region.uses, [](const Use& use) { return use.isByHost(); });
}

void checkTimeOf(State& state, const device::Event& event) {
  if (state.wasStopped || state.hostSynchronisesByHand || state.streams.hostHasAwaited(event))
    return;
  noteRefusal(reportAt(state, state.stacks.here(), Kind::StreamRace, [] {
    return Finding{
        {{},
         tr("cudaEventElapsedTime reads the time of an event that the host has not waited for")},
        tr("call cudaEventSynchronize on the later event first: until the GPU reaches it, this "
           "call fails with cudaErrorNotReady")};
  }));
}

void reportDevicePointer(State& state, uint64_t address, const CallStack* site, Verb verb,
                         uint64_t bytes) {
  const Stray stray(state, {address, bytes});
  const Region* region = stray.near;
  if (region == nullptr) return;
  const Action action = {tr("host code"), verb};
  if (region->isHostVisible) {
    reportAt(state, site, stray.kind(),
             [&] { return stray.describe(action, bytes <= sizeof(uint64_t) ? bytes : 0); });
    return;
  }
  reportAt(state, site, Kind::DevicePointer, [&] {
    return Finding{{{}, tr("{0}, which only the device can reach", action.on(region->name()))},
                   tr("copy the data with cudaMemcpy, or allocate it with cudaMallocManaged"),
                   {region->origin()}};
  });
}

const abi::HostChecks* startHostChecks() {
  if (!std::exchange(state().isCheckedBuild, true))
    on_exit([](int status, void*) { state().hasSucceeded = status == 0; }, nullptr);
  abi::HostChecks& checks = state().hostChecks;
  checks.version = abi::kHostChecksVersion;
  checks.accessed = accessed;
  checks.failed = noteFailure;
  checks.overran = overran;
  checks.usedVariable = usedVariable;
  checks.synchronises = synchronises;
  checks.usesUnwritten = usesUnwritten;
  checks.fillsWithNoByte = fillsWithNoByte;
  checks.offerFreedBlocks = [](bool (*isFreed)(uint64_t)) { state().isFreedOnHost = isFreed; };
  checks.announces = announces;
  return &checks;
}

}  // namespace lockstep::check
