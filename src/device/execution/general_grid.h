// The blocks of a kernel that has the general schedule, which may wait for each other.
//
// A single-pass scan has block n spin until block n - 1 publishes its sum, and a grid-wide barrier
// has every block spin until the last arrives. So blocks start singly and in order, and one that
// waits is put aside with its memory while others run. As many may be aside as the GPU would hold.
#pragma once

#include "device/execution/general_block.h"
#include "device/execution/grid.h"

namespace lockstep::device {

class GeneralGrid final : public Grid {
 public:
  using Grid::Grid;

  uint64_t unclaimed() const override;
  bool isStuck() const override { return stuck_; }
  void giveUp() override;
  void conclude() override {
    suspended_.clear();
    Grid::conclude();
  }

 private:
  struct Block {
    WorkspacePool::Lease workspace;
    BlockOwner owner;
    abi::BlockContext context;
    std::optional<GeneralBlock> state;
    jit::Digest fingerprint = {};
  };
  using BlockPtr = std::unique_ptr<Block>;

  void runBlocks(Seat& seat) override;
  void resumeSuspended(const Seat& seat, uint64_t count);
  void startBlocks(Seat& seat, uint64_t mostToSuspend);
  /// Returns whether the block has ended.
  bool advance(Block& block, const Seat& seat);
  void suspend(BlockPtr block);
  BlockPtr takeSuspended();
  void watchForDeadlock();
  void takeFingerprint(Block& block);

  const uint64_t blockCount_ = launch_.grid.volume();
  const uint64_t residentLimit_ = launch_.cooperative ? blockCount_ : launch_.residentBlocks();
  std::atomic<uint64_t> started_ = 0, suspendedCount_ = 0;
  std::mutex mutex_;
  std::deque<BlockPtr> suspended_;

  std::atomic<bool> progressed_ = true, suspicious_ = false, stuck_ = false;
  std::atomic<Clock::time_point> quietSince_;
  jit::Digest memoryFingerprint_ = {};
};

}  // namespace lockstep::device
