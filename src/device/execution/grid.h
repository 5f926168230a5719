// A launch as a task. Its pieces are the blocks.
#pragma once

#include <deque>

#include "device/base/observer.h"
#include "device/execution/hardware.h"
#include "device/execution/launch.h"
#include "device/execution/trap.h"
#include "device/units/page_table.h"

namespace lockstep::device {

class Cluster;

class Grid : public Task {
 public:
  /// Compiles the kernel if need be, and lets go of the lock meanwhile. Throws Failure.
  /// The tool hears of a `trial` only through its blocks.
  static std::shared_ptr<Grid> create(Hardware& hardware, Launch launch,
                                      const Grid* parent = nullptr,
                                      const std::shared_ptr<Watch>& trial = nullptr);

  Grid(Hardware& hardware, Launch launch, std::shared_ptr<Contest> contest,
       std::shared_ptr<const PageTable> pages, const Grid* launcher, std::shared_ptr<Watch> trial);

  Hardware& hardware() const { return hardware_; }
  Context& context() const { return context_; }
  const Launch& launch() const { return launch_; }
  Module& module() const { return *launch_.function->module; }

  uint64_t frameBytes() const {
    return std::max(code_->kernel->frameBytes,
                    unhooked_ ? unhooked_->best().kernel->frameBytes : 0);
  }

  Watch* watch() const { return watch_.get(); }
  bool isTrial() const { return watch_ && watch_->hooks != abi::kUsualHooks; }

  const Grid* const parent;  ///< The kernel that has launched it, if any.
  /// How many running kernels launched it, one within the other.
  const uint32_t depth = parent != nullptr ? parent->depth + 1 : 0;
  /// A kernel that has read a clock may be waiting for time to pass.
  std::atomic<bool> hasReadClock = false;

  /// Adds a launch from this kernel that runs after its last block. Needs the lock.
  void addSequel(TaskPtr child, bool isTail);
  TaskPtr nextSequel() override;

  bool isCancelled() const {
    return context_.fault.load(std::memory_order_relaxed) != CUDA_SUCCESS ||
           hardware_.scheduler.isStopped() ||
           (watch_ && watch_->hasFailed.load(std::memory_order_relaxed));
  }

  bool isSerial() const final { return watch_ && watch_->isInOrder; }
  void run(Seat& seat) final;
  void conclude() override;
  void reportProgress(uint32_t seconds) const final;

 protected:
  /// May throw std::bad_alloc.
  virtual void runBlocks(Seat& seat) = 0;

  /// All but the block's index and owner.
  abi::BlockContext describeBlock(const Seat& seat, Workspace& workspace, uint32_t rank = 0) const;

  /// Counts time in which blocks have run, which may earn the kernel better code.
  void account(Clock::duration time);

  /// Fails the context, and tells the user if this is its first fault. Takes the lock.
  void fail(const Trap& trap, const jit::LinkedKernel& code, const abi::BlockContext& block,
            const Workspace& workspace);

  Hardware& hardware_;
  Context& context_;
  const Launch launch_;
  const std::shared_ptr<Contest> contest_;
  const jit::LinkedKernel* const code_ = &contest_->best();
  std::shared_ptr<Contest> unhooked_;  ///< For the blocks outside a tool's sample.
  std::atomic<uint64_t> finishedBlocks_ = 0;

 private:
  struct Sequels {
    std::deque<TaskPtr> early, tail;
  };

  const std::shared_ptr<const PageTable> pages_;
  const Range registered_ = hardware_.memory.registeredHull();
  const void* const textures_ = hardware_.textures.views();
  std::shared_ptr<Nanoseconds> meter_;
  const uint64_t id_;
  std::unique_ptr<Sequels> sequels_;
  std::shared_ptr<Watch> watch_;
};

/// The element of a box whose first axis runs fastest.
abi::Dim3 indexWithin(abi::Dim3 shape, uint64_t linearIndex);

/// What BlockContext::owner points to.
struct BlockOwner {
  Grid* grid = nullptr;
  uint32_t seatIndex = 0;
  uint32_t lastLaunchError = 0;
  void* ofTool = nullptr;
  Cluster* cluster = nullptr;  ///< Under the general schedule.
};

inline BlockOwner& ownerOf(const abi::BlockContext& block) {
  return *static_cast<BlockOwner*>(block.owner);
}
inline Grid& gridOf(const abi::BlockContext& block) { return *ownerOf(block).grid; }

}  // namespace lockstep::device
