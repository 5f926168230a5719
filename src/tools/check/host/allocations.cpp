#include "tools/check/host/allocations.h"

#include "device/execution/hardware.h"
#include "support/language.h"
#include "tools/check/host/ending.h"
#include "tools/check/host/host_events.h"
#include "tools/check/state/uses.h"

namespace lockstep::check {
namespace {

using device::Allocation;

Region::Kind kindOf(Allocation::Kind kind) {
  switch (kind) {
    case Allocation::Kind::Device: break;
    case Allocation::Kind::Managed: return Region::Kind::Managed;
    case Allocation::Kind::Pinned: return Region::Kind::Pinned;
    case Allocation::Kind::Registered: return Region::Kind::Registered;
    case Allocation::Kind::Mapped: return Region::Kind::Mapped;
  }
  return Region::Kind::Device;
}

}  // namespace

void Allocations::allocated(const Allocation& allocation) {
  const device::Memory& memory = state_.hardware.memory;
  const uint64_t address = allocation.range.begin;
  const bool isFresh = !allocation.internal && !allocation.imported &&
                       allocation.kind != Allocation::Kind::Registered &&
                       allocation.kind != Allocation::Kind::Mapped;
  Region region = {.kind = allocation.internal   ? Region::Kind::Internal
                           : allocation.imported ? Region::Kind::Mapped
                                                 : kindOf(allocation.kind),
                   .range = allocation.range,
                   .storage = memory.bytesAt(allocation, address),
                   .context = allocation.context,
                   .isHostVisible = allocation.isHostVisible(),
                   .isOwned = isFresh && !allocation.heldByGraph};
  if (!allocation.internal) region.site = region.madeAt = state_.stacks.here();
  try {
    region.createShadow(!isFresh);
  } catch (const std::bad_alloc&) {
    giveUp(state_, tr("the checker has no memory for the shadow of an allocation of {0}, which is "
                      "7 times as large; check a smaller input",
                      bytesText(allocation.range.bytes)));
  }
  state_.regions.add(std::move(region));
  hasHostVisibleMemory_ |= allocation.isHostVisible();
  state_.deviceRange = memory.space().deviceRange();
  const bool watchesAll = allocation.kind == Allocation::Kind::Registered ||
                          state_.hostChecks.watchedBytes == UINT64_MAX;
  state_.hostChecks.watchedBegin = watchesAll ? 0 : state_.deviceRange.begin;
  state_.hostChecks.watchedBytes = watchesAll ? UINT64_MAX : state_.deviceRange.bytes;
}

void Allocations::freed(const Allocation& allocation) {
  Region* region = state_.regions.at(allocation.range.begin);
  if (region == nullptr) return;
  if (region->kind == Region::Kind::Heap) state_.heapBytes -= region->range.bytes;
  if (region->freedAt == nullptr && !allocation.internal) region->freedAt = state_.stacks.here();
  state_.pools.apply(abi::PoolChange::RemovePool, region->range);
  region->retire();
  ++state_.generation;
}

void Allocations::exported(const Allocation& allocation) {
  Region& region = *state_.regions.at(allocation.range.begin);
  region.markWritten(region.range);
  region.noteRead();
  region.isExported = true;
}

void Allocations::freeRequested(uint64_t address, Allocation::Kind kind) {
  const Allocation* allocation = state_.hardware.memory.find(address);
  // A pointer from another process's pool is given back with cudaFree.
  if (kind == Allocation::Kind::Registered || (allocation != nullptr && allocation->imported))
    return;
  Region* region = state_.regions.at(address);
  const CallStack* site = state_.stacks.here();
  auto finding = describeBadFree(region, address, kindOf(kind),
                                 kind == Allocation::Kind::Pinned ? "cudaFreeHost" : "cudaFree");
  if (!finding) {
    region->freedAt = site;
    return;
  }
  noteRefusal(reportAt(state_, site, Kind::InvalidFree, [&] { return *finding; }));
}

}  // namespace lockstep::check
