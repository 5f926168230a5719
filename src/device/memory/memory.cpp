#include "device/memory/memory.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <new>
#include <vector>

#include "abi/kernel.h"
#include "device/base/observer.h"
#include "support/error.h"
#include "support/language.h"

namespace lockstep::device {
namespace {

using Kind = Allocation::Kind;

constexpr size_t kRememberedFrees = 256;

template <class Action>
void forEachBudget(const Allocation& allocation, Action action) {
  for (Budget* budget : {allocation.budget, allocation.pool.get()}) {
    if (budget != nullptr) action(*budget);
  }
}

/// A device may have been granted one of another device's pools, and no more.
const void* ownerOf(const Allocation& allocation) {
  if (allocation.kind != Kind::Device) return nullptr;
  return allocation.pool && !allocation.pool->access.empty() ? allocation.pool.get()
                                                             : allocation.budget;
}

}  // namespace

void Budget::requireRoom(uint64_t bytes) {
  if (bytes <= room()) return;
  // Programs try ever smaller sizes, or free their caches and try again.
  if (!std::exchange(wasExhausted, true)) {
    report(tr(
        "an allocation of {0} bytes failed, because only {1} of {2} bytes are free. The CPU device "
        "takes its memory from this machine, so a GPU may have more",
        bytes, room(), limit));
  }
  throw std::bad_alloc();
}

std::string addressText(uint64_t address) {
  std::array<char, 16> digits;
  return "0x" +
         std::string(digits.data(), std::to_chars(digits.begin(), digits.end(), address, 16).ptr);
}

Memory::Memory(uint64_t physicalBytes)
    : deviceHeap_(space_, Heap::Visibility::DeviceOnly, physicalBytes / 16),
      sharedHeap_(space_, Heap::Visibility::HostToo, physicalBytes / 32) {}

Heap& Memory::heapFor(const Allocation& allocation) {
  return allocation.kind == Kind::Device ? deviceHeap_ : sharedHeap_;
}

Allocation& Memory::allocate(Allocation request, bool zeroed) {
  if (request.pool && request.range.bytes > request.pool->room()) throw std::bad_alloc();
  if (request.budget != nullptr) request.budget->requireRoom(request.range.bytes);
  request.block = heapFor(request).allocate(request.range.bytes, zeroed, ownerOf(request));
  request.range.begin = request.block.address;
  return adopt(std::move(request));
}

Allocation& Memory::adopt(Allocation allocation) {
  const Range range = allocation.range;
  forEachBudget(allocation, [&](Budget& budget) {
    budget.used += range.bytes;
    budget.peak = std::max(budget.peak, budget.used);
  });
  countIfHuge(range, 1);
  if (allocation.kind == Kind::Registered) registeredEnds_[range.begin] = range.end();
  allocation.id = ++lastId_;
  observer().changed(allocation, Observer::Change::Made);
  return allocations_.emplace(range.begin, std::move(allocation)).first->second;
}

void Memory::free(uint64_t address) {
  const auto node = allocations_.extract(address);
  if (node.empty()) return;
  const Allocation& allocation = node.mapped();
  observer().changed(allocation, Observer::Change::Freed);
  forEachBudget(allocation, [&](Budget& budget) { budget.used -= allocation.range.bytes; });
  countIfHuge(allocation.range, -1);
  if (allocation.kind == Kind::Registered) {
    registeredEnds_.erase(address);
  } else if (allocation.imported) {
    discardPages(space_.storageOf(allocation.block.extent));
    space_.release(allocation.block.extent);
  } else if (allocation.kind == Kind::Mapped) {
    discardPages(space_.storageOf(allocation.range));
  } else {
    heapFor(allocation).free(allocation.block);
  }
  recentlyFreed_.push_front(allocation.range);
  if (recentlyFreed_.size() > kRememberedFrees) recentlyFreed_.pop_back();
}

void Memory::freeAllOf(const Context& context) {
  std::vector<uint64_t> addresses;
  for (const auto& [address, allocation] : allocations_) {
    if (allocation.context == &context && allocation.kind != Kind::Mapped &&
        !allocation.outlivesContext)
      addresses.push_back(address);
  }
  for (const uint64_t address : addresses) free(address);
}

Allocation* Memory::find(uint64_t address) {
  const auto after = allocations_.upper_bound(address);
  if (after == allocations_.begin()) return nullptr;
  Allocation& candidate = std::prev(after)->second;
  return candidate.range.contains(address) ? &candidate : nullptr;
}

bool Memory::overlapsAny(Range range) const {
  const auto after = allocations_.lower_bound(range.end());
  return after != allocations_.begin() && std::prev(after)->second.range.end() > range.begin;
}

Range Memory::registeredHull() const {
  if (registeredEnds_.empty()) return {};
  // The hull must not swallow the device's addresses. Only a program that is not position-
  // independent has memory below them.
  auto first = registeredEnds_.lower_bound(space_.deviceRange().begin);
  if (first == registeredEnds_.end()) first = registeredEnds_.begin();
  return {first->first, registeredEnds_.rbegin()->second - first->first};
}

void Memory::countIfHuge(Range range, int change) {
  if (range.bytes >= abi::kHugeAllocationBytes) hugeCount_ += change;
}

std::string Memory::describe(uint64_t address) const {
  const auto after = allocations_.upper_bound(address);
  const Range* below = after != allocations_.begin() ? &std::prev(after)->second.range : nullptr;
  const Range* above = after != allocations_.end() ? &after->second.range : nullptr;
  if (below != nullptr && below->contains(address)) {
    return tr("inside an allocation of {0} bytes that does not allow this access", below->bytes);
  }
  for (const Range& freed : recentlyFreed_) {
    if (freed.contains(address))
      return tr("inside an allocation of {0} bytes that has been freed", freed.bytes);
  }
  // Most stray indices are too large, so the allocation below gets the benefit of the doubt.
  if (above != nullptr &&
      (below == nullptr || above->begin - address < (address - below->end()) / 8)) {
    return tr("{0} bytes before an allocation of {1} bytes", above->begin - address, above->bytes);
  }
  if (below == nullptr) return tr("in no allocation");
  return tr("{0} bytes past the end of an allocation of {1} bytes", address - below->end(),
            below->bytes);
}

}  // namespace lockstep::device
