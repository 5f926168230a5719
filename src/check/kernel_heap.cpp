// malloc and free in a kernel. Each piece becomes an allocation of its own, with a gap after it.
#include "check/state.h"
#include "cpu/kernel/grid.h"

namespace lockstep::check {
namespace {

/// The site of the call that is about to allocate or free.
uint32_t callOf(const Block& block) { return block.waitingSite; }

uint64_t allocate(const abi::BlockContext* context, uint64_t bytes) {
  State& checker = state();
  const std::lock_guard deviceLock(checker.system.scheduler.mutex());
  const std::lock_guard lock(checker.mutex);
  cpu::Context& owner = cpu::gridOf(*context).context();
  const uint64_t limit = owner.limits[CU_LIMIT_MALLOC_HEAP_SIZE];
  bytes = std::max<uint64_t>(bytes, 1);
  if (bytes > limit - std::min(limit, checker.heapBytes)) return 0;
  try {
    Region& region = *checker.regions.at(checker.system.allocateInternal(owner, bytes));
    const Block& block = checker.blocks[context];
    region.kind = Region::Kind::Heap;
    region.isOwned = true;
    region.madeByKernel = block.sites().trailOf(callOf(block));
    region.site = &block.sites()[callOf(block)];
    std::fill_n(region.written, bytes, 0);
    checker.heapBytes += bytes;
    return region.range.begin;
  } catch (const std::bad_alloc&) {
    return 0;
  }
}

void release(const abi::BlockContext* context, uint64_t address) {
  if (address == 0) return;
  State& checker = state();
  const std::lock_guard deviceLock(checker.system.scheduler.mutex());
  const std::lock_guard lock(checker.mutex);
  const Block& block = checker.blocks[context];
  const Trail trail = block.sites().trailOf(callOf(block));
  Region* region = checker.regions.at(address);
  if (auto finding = describeBadFree(region, address, Region::Kind::Heap, "free in a kernel")) {
    finding->fault.trail = trail;
    return checker.findings.add(Kind::InvalidFree, &block.sites()[callOf(block)],
                                [&] { return *finding; });
  }
  region->freedByKernel = trail;
  checker.system.memory.free(address);
}

}  // namespace

void* findHeapEvent(std::string_view symbol) {
  return findAmong(symbol, {{"lockstep_service_allocate", reinterpret_cast<void*>(allocate)},
                            {"lockstep_service_release", reinterpret_cast<void*>(release)}});
}

}  // namespace lockstep::check
