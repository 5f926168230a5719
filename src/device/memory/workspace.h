// The memory of one running cluster: a copy of the arguments, and each block's shared memory and
// frame.
#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "abi/kernel.h"
#include "support/platform/pages.h"

namespace lockstep::device {

class Workspace {
 public:
  static constexpr uint64_t kMostSharedBytes = 256 * kKiB - 2 * abi::kSharedPadding;

  /// Shared memory gets up to `guardBytes` on each side that fault. Throws std::bad_alloc.
  explicit Workspace(uint64_t guardBytes);

  /// Points `block` at the part for its rank. All must have the same sizes. Throws std::bad_alloc.
  void furnish(abi::BlockContext& block, uint64_t sharedBytes, uint64_t frameBytes,
               std::span<const std::byte> arguments);

  /// Whether a host address is in or around the shared memory.
  bool surroundsShared(uint64_t address) const { return shared_.range().contains(address); }

 private:
  Reservation shared_, scratch_;
  uint64_t firstWindow_ = 0;
  uint32_t openWindows_ = 0;
};

/// Any thread may use it.
class WorkspacePool {
 public:
  struct GiveBack {
    WorkspacePool* pool;
    void operator()(Workspace* workspace) const { pool->giveBack(workspace); }
  };
  using Lease = std::unique_ptr<Workspace, GiveBack>;

  Lease take();

 private:
  void giveBack(Workspace* workspace);

  std::mutex mutex_;
  std::vector<std::unique_ptr<Workspace>> idle_;
  size_t count_ = 0;
};

}  // namespace lockstep::device
