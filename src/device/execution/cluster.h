// The blocks that run together on one worker under the general schedule, and their bulk copies.
// A launch without clusters has one block in each.
//
// A copy is made as late as the rules allow: when a thread waits for it, or its block ends. So a
// missing wait gives a wrong result, as it may on a GPU.
#pragma once

#include <list>

#include "abi/memory_barrier.h"
#include "device/execution/general_block.h"
#include "device/execution/grid.h"
#include "device/units/bulk_copy.h"

namespace lockstep::device {

class Cluster {
 public:
  struct Block {
    abi::BlockContext context;
    BlockOwner owner;
    std::optional<GeneralBlock> state;  ///< Until it ends.
    jit::Digest fingerprint = {};
  };

  /// Within some block's shared memory.
  struct Place {
    uint32_t rank, offset;
  };

  WorkspacePool::Lease workspace;
  std::vector<Block> blocks;  ///< By rank.
  /// Whether a copy or a phase has ended since this was last cleared.
  bool hasAdvanced = false;

  std::optional<Place> find(const std::byte* storage) const;
  abi::MemoryBarrier& barrierAt(Place place) const {
    return *reinterpret_cast<abi::MemoryBarrier*>(blocks[place.rank].context.shared + place.offset);
  }

  /// Opens barrier.cluster if all threads have come, and says so.
  bool openBarrier();

  // All of these may raise a trap.
  const BulkCopy& begin(const BulkCopy& copy) { return copies_.emplace_back(copy); }
  /// Makes the copies that are all that the barrier's phase still needs.
  void endPhase(Place barrier);
  void commitStores(uint32_t rank, uint32_t thread);
  void awaitStores(uint32_t rank, uint32_t thread, uint32_t remainingGroups);
  void endCopiesOf(uint32_t rank);

  void noteWait(Place barrier);
  void forgetWaits() { awaited_.clear(); }
  /// What the mbarriers lack that threads have lately waited for. Empty if there are none.
  std::string describeWaits() const;
  void dropCopies() { copies_.clear(); }

 private:
  void performIf(llvm::function_ref<bool(const BulkCopy&)> isDue);
  void perform(const BulkCopy& copy);

  std::list<BulkCopy> copies_;  ///< The oldest first.
  std::vector<std::pair<uint32_t, uint32_t>> awaited_;
};

/// "byte 8 of 'full'"
std::string nameInShared(const Function& kernel, uint32_t offset);

}  // namespace lockstep::device
