#include "device/units/page_table.h"

#include <cstring>

#include "abi/kernel.h"
#include "device/streams/context.h"

namespace lockstep::device {

bool mayReach(const Context& context, const Allocation& allocation) {
  const Device& device = *context.device;
  if (allocation.kind == Allocation::Kind::Mapped)
    return allocation.grantees.contains(device.ordinal);
  if (allocation.kind != Allocation::Kind::Device || allocation.budget == &device.memory ||
      allocation.imported || allocation.heldByGraph) {
    return true;
  }
  if (allocation.pool) {
    const auto grant = allocation.pool->access.find(device.ordinal);
    return grant != allocation.pool->access.end() && grant->second != CU_MEM_ACCESS_FLAGS_PROT_NONE;
  }
  return context.peers.contains(allocation.context);
}

std::shared_ptr<const PageTable> PageTable::of(Context& context, const Memory& memory,
                                               bool hasPeers) {
  std::vector<Range> marked;
  for (const auto& [begin, end] : memory.registeredEnds()) marked.push_back({begin, end - begin});
  if (hasPeers) {
    for (const auto& [address, allocation] : memory.allocations()) {
      if (!mayReach(context, allocation)) marked.push_back(allocation.range);
    }
  }
  if (marked.empty()) return context.pageTable = nullptr;
  if (context.pageTable && context.pageTable->marked_ == marked) return context.pageTable;

  // Only the entries that are written take memory.
  auto entries = Reservation::make(abi::kPageCount);
  if (!entries || !openPages(entries->range())) throw std::bad_alloc();
  for (const Range range : marked) {
    const uint64_t first = range.begin >> abi::kPageShift,
                   last = (range.end() - 1) >> abi::kPageShift;
    std::memset(reinterpret_cast<void*>(entries->range().begin + first), 1, last - first + 1);
  }
  const auto table = std::make_shared<PageTable>();
  table->marked_ = std::move(marked);
  table->entries_ = std::move(*entries);
  return context.pageTable = table;
}

}  // namespace lockstep::device
