#include "device/execution/cluster.h"

#include "support/bits.h"
#include "support/demangle.h"
#include "support/language.h"
#include "support/text.h"

namespace lockstep::device {
namespace {

constexpr size_t kMostWaitsToTell = 3;

}  // namespace

std::string nameInShared(const Function& kernel, uint32_t offset) {
  std::string name;
  uint64_t start = 0;
  for (const auto& [index, place] : kernel.layout.sharedOffsets) {
    if (place > offset || place < start) continue;
    start = place;
    name = demangled(kernel.module->source.sharedVariables[index].name);
  }
  return tr("byte {0} of '{1}'", offset - start, name.substr(name.rfind(':') + 1));
}

std::optional<Cluster::Place> Cluster::find(const std::byte* storage) const {
  const abi::BlockContext& first = blocks[0].context;
  const uint64_t distance = storage - first.shared;
  const auto offset = static_cast<uint32_t>(distance % abi::kRankStride);
  if (distance / abi::kRankStride >= blocks.size() || offset >= first.sharedLimit)
    return std::nullopt;
  return Place{static_cast<uint32_t>(distance / abi::kRankStride), offset};
}

bool Cluster::openBarrier() {
  const auto hasCome = [](const Block& block) {
    return !block.state || block.state->hasComeToClusterBarrier();
  };
  if (!std::ranges::all_of(blocks, hasCome)) return false;
  for (Block& block : blocks) {
    if (block.state) block.state->openBarrier(abi::kClusterBarrier);
  }
  return true;
}

void Cluster::endPhase(Place barrier) {
  const abi::MemoryBarrier& state = barrierAt(barrier);
  performIf([&](const BulkCopy& copy) {
    return state.missing == 0 && !copy.kind.isStore && copy.barrier == barrier.offset &&
           (copy.blocks >> barrier.rank & 1) != 0;
  });
}

void Cluster::commitStores(uint32_t rank, uint32_t thread) {
  for (BulkCopy& copy : copies_)
    copy.laterGroups += copy.kind.isStore && copy.rank == rank && copy.thread == thread;
}

void Cluster::awaitStores(uint32_t rank, uint32_t thread, uint32_t remainingGroups) {
  performIf([&](const BulkCopy& copy) {
    return copy.rank == rank && copy.thread == thread && copy.laterGroups > remainingGroups;
  });
}

void Cluster::endCopiesOf(uint32_t rank) {
  performIf([&](const BulkCopy& copy) { return copy.rank == rank; });
}

void Cluster::performIf(llvm::function_ref<bool(const BulkCopy&)> isDue) {
  for (auto copy = copies_.begin(); copy != copies_.end();) {
    if (!isDue(*copy)) {
      ++copy;
      continue;
    }
    if (auto trap = runGuarded([&] { perform(*copy); })) {
      trap->pc = copy->pc;
      raiseTrap(*trap);
    }
    copy = copies_.erase(copy);
    hasAdvanced = true;
  }
}

void Cluster::perform(const BulkCopy& copy) {
  for (const uint32_t rank : SetBits(copy.blocks)) {
    copy.perform(blocks[rank].context, blocks[rank].context.shared);
    if (!copy.kind.isStore)
      barrierAt({rank, copy.barrier}).signal(0, 0, -static_cast<int32_t>(copy.bytes()));
  }
}

void Cluster::noteWait(Place barrier) {
  const std::pair key(barrier.rank, barrier.offset);
  if (std::ranges::find(awaited_, key) == awaited_.end()) awaited_.push_back(key);
}

std::string Cluster::describeWaits() const {
  auto waits = awaited_;
  // One that lacks only bytes is the cause, and the others follow from it.
  std::ranges::stable_partition(
      waits, [&](auto wait) { return barrierAt({wait.first, wait.second}).missing == 0; });
  waits.resize(std::min(waits.size(), kMostWaitsToTell));
  Strings parts;
  for (const auto& [rank, offset] : waits) {
    const abi::MemoryBarrier state = barrierAt({rank, offset});
    const abi::BlockContext& block = blocks[rank].context;
    parts.push_back(
        tr("block {0} waits for the mbarrier at {1}, whose phase of parity {2} still expects {3} "
           "arrivals and {4} bytes",
           toText(block.blockIndex), nameInShared(*gridOf(block).launch().function, offset),
           uint64_t{state.parity}, uint64_t{state.missing}, int64_t{state.bytes}));
  }
  return join(parts, "; ");
}

}  // namespace lockstep::device
