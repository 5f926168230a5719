#include "device/memory/workspace.h"

#include <algorithm>
#include <new>

#include "gpus/model.h"

namespace lockstep::device {
namespace {

// No 32-bit offset, signed or not, reaches beyond a full guard. Thousands of suspended blocks would
// exhaust the address space with those, so the later workspaces get less.
constexpr uint64_t kFullGuardBytes = 4 * kGiB;
constexpr uint64_t kSmallGuardBytes = kMiB;
constexpr size_t kFullyGuardedCount = 256;
constexpr size_t kMaxIdle = 1024;

constexpr uint64_t kSharedWindowBytes = Workspace::kMostSharedBytes + 2 * abi::kSharedPadding;
constexpr uint64_t kSharedAlignment = 1024;
constexpr uint64_t kFrameAlignment = 64;
static_assert(gpus::kH100.maxBlockSharedBytes() <= Workspace::kMostSharedBytes);

Reservation orThrow(std::optional<Reservation> reservation) {
  if (!reservation) throw std::bad_alloc();
  return std::move(*reservation);
}

}  // namespace

Workspace::Workspace(uint64_t guardBytes) {
  constexpr uint64_t kWindowsBytes = uint64_t{abi::kMaxClusterBlocks} * abi::kRankStride;
  auto reserved = Reservation::make(2 * guardBytes + kWindowsBytes);
  if (!reserved) {
    guardBytes = kSmallGuardBytes;
    reserved = Reservation::make(2 * guardBytes + kWindowsBytes);
  }
  shared_ = orThrow(std::move(reserved));
  firstWindow_ = shared_.range().begin + guardBytes;
}

void Workspace::furnish(abi::BlockContext& block, uint64_t sharedBytes, uint64_t frameBytes,
                        std::span<const std::byte> arguments) {
  const auto windowOf = [&](uint64_t rank) {
    return Range{firstWindow_ + rank * abi::kRankStride, kSharedWindowBytes};
  };
  for (; openWindows_ <= block.rank; ++openWindows_) {
    if (!openPages(windowOf(openWindows_))) throw std::bad_alloc();
  }
  const uint64_t argumentBytes = roundUp(arguments.size() + 1, kFrameAlignment);
  frameBytes = roundUp(frameBytes, kFrameAlignment);
  const uint64_t needed = roundUp(argumentBytes + block.cluster.volume() * frameBytes, 64 * kKiB);
  if (scratch_.range().bytes < needed + 2 * kSmallGuardBytes) {
    Reservation larger = orThrow(Reservation::make(needed + 2 * kSmallGuardBytes));
    if (!openPages({larger.range().begin + kSmallGuardBytes, needed})) throw std::bad_alloc();
    scratch_ = std::move(larger);
  }
  auto* scratch = reinterpret_cast<std::byte*>(scratch_.range().begin + kSmallGuardBytes);
  std::ranges::copy(arguments, scratch);
  block.parameters = scratch;
  block.frame = scratch + argumentBytes + block.rank * frameBytes;
  // At the end of the window, so that an overrun meets the guard whatever the size.
  block.shared = reinterpret_cast<std::byte*>(windowOf(block.rank).end() - abi::kSharedPadding -
                                              roundUp(sharedBytes, kSharedAlignment));
}

WorkspacePool::Lease WorkspacePool::take() {
  const std::lock_guard lock(mutex_);
  if (idle_.empty()) {
    const bool fullGuard = count_ < kFullyGuardedCount;
    idle_.push_back(std::make_unique<Workspace>(fullGuard ? kFullGuardBytes : kSmallGuardBytes));
    ++count_;
  }
  Lease lease(idle_.back().release(), {this});
  idle_.pop_back();
  return lease;
}

void WorkspacePool::giveBack(Workspace* workspace) {
  std::unique_ptr<Workspace> owned(workspace);
  const std::lock_guard lock(mutex_);
  if (idle_.size() < kMaxIdle) {
    idle_.push_back(std::move(owned));
  } else {
    --count_;
  }
}

}  // namespace lockstep::device
