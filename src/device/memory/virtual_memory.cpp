#include "device/memory/virtual_memory.h"

#include <sys/mman.h>

#include "device/base/failure.h"

namespace lockstep::device {
namespace {

uint64_t affordable(uint64_t bytes, Budget& budget) {
  budget.requireRoom(bytes);
  return bytes;
}

}  // namespace

PhysicalMemory::PhysicalMemory(uint64_t bytes, const CUmemAllocationProp& properties,
                               Budget& budget, std::unique_ptr<SharedPages> imported)
    : bytes(affordable(bytes, budget)),
      properties(properties),
      pages(imported ? std::move(imported) : std::make_unique<SharedPages>(bytes)),
      budget_(budget) {
  budget.used += bytes;
}

uint64_t VirtualMemory::reserve(uint64_t bytes, uint64_t alignment) {
  require(bytes != 0 && bytes % kGranularity == 0 && (alignment & (alignment - 1)) == 0);
  alignment = std::max(alignment, kGranularity);
  const auto taken = memory_.space().reserve(multiplyAdd(bytes, 1, alignment - kGranularity));
  require(taken.has_value(), CUDA_ERROR_OUT_OF_MEMORY);
  const Range given = {roundUp(taken->begin, alignment), bytes};
  reservations_[given.begin] = {given, *taken};
  memory_.countIfHuge(given, 1);
  return given.begin;
}

void VirtualMemory::unreserve(Range range) {
  const auto found = reservations_.find(range.begin);
  require(found != reservations_.end() && found->second.given.bytes == range.bytes &&
          !memory_.overlapsAny(range));
  memory_.countIfHuge(range, -1);
  memory_.space().release(found->second.taken);
  reservations_.erase(found);
}

void VirtualMemory::map(Range range, std::shared_ptr<PhysicalMemory> pages, Context& owner) {
  const auto after = reservations_.upper_bound(range.begin);
  require(after != reservations_.begin() && std::prev(after)->second.given.contains(range));
  require(range.begin % kGranularity == 0 && range.bytes == pages->bytes &&
          !memory_.overlapsAny(range));
  require(pages->pages->mapAt(memory_.space().storageOf(range)), CUDA_ERROR_OUT_OF_MEMORY);
  memory_.adopt(
      {.kind = Allocation::Kind::Mapped, .range = range, .context = &owner, .internal = true});
  mappings_[range.begin] = std::move(pages);
}

std::vector<uint64_t> VirtualMemory::mappingsIn(Range range) const {
  std::vector<uint64_t> starts;
  for (uint64_t covered = 0; covered != range.bytes;) {
    const auto found = mappings_.find(range.begin + covered);
    require(found != mappings_.end() && memory_.find(found->first) != nullptr);
    starts.push_back(found->first);
    covered += found->second->bytes;
  }
  return starts;
}

void VirtualMemory::unmap(Range range) {
  for (const uint64_t start : mappingsIn(range)) {
    memory_.free(start);
    mappings_.erase(start);
  }
}

void VirtualMemory::setAccess(Range range, CUmemAccess_flags access) {
  const auto starts = mappingsIn(range);
  const bool writable = access == CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
  const int protection = writable                                  ? PROT_READ | PROT_WRITE
                         : access == CU_MEM_ACCESS_FLAGS_PROT_READ ? PROT_READ
                                                                   : PROT_NONE;
  require(mprotect(memory_.storageOf(range.begin), range.bytes, protection) == 0,
          CUDA_ERROR_OUT_OF_MEMORY);
  for (const uint64_t start : starts) memory_.find(start)->flags = access;
}

}  // namespace lockstep::device
