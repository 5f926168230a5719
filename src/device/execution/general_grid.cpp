#include "device/execution/general_grid.h"

#include <sched.h>

#include "device/execution/debugger.h"
#include "device/execution/diagnosis.h"
#include "support/language.h"
#include "support/platform/processor.h"

namespace lockstep::device {
namespace {

/// Fingerprints cost time, so they are taken only after this long without other signs of life.
constexpr auto kSuspiciousAfter = std::chrono::milliseconds(100);
constexpr auto kStuckAfter = std::chrono::seconds(1);

jit::Digest fingerprintOf(const std::byte* start, uint64_t bytes) {
  return jit::digestOf({reinterpret_cast<const char*>(start), bytes});
}

jit::Digest fingerprintOf(const Memory& memory) {
  std::string digests;
  for (const auto& [address, allocation] : memory.allocations()) {
    if (allocation.kind == Allocation::Kind::Mapped && allocation.flags == 0) continue;
    digests += jit::hexadecimal(
        fingerprintOf(memory.bytesAt(allocation, address), allocation.range.bytes));
  }
  return jit::digestOf(digests);
}

}  // namespace

uint64_t GeneralGrid::unclaimed() const {
  if (isCancelled()) return 0;
  const uint64_t suspended = suspendedCount_;
  return suspended + blockCount_ - std::min<uint64_t>(started_, blockCount_);
}

/// One round. The number put aside doubles from round to round, so filling a grid-wide barrier
/// resumes each block only a few times.
void GeneralGrid::runBlocks(Seat& seat) {
  const Clock::time_point start = Clock::now();
  const uint64_t suspended = suspendedCount_;
  resumeSuspended(seat, suspended);
  startBlocks(seat, std::max<uint64_t>(suspended, 1));
  if (suspendedCount_ > 0) watchForDeadlock();
  account(Clock::now() - start);
}

void GeneralGrid::resumeSuspended(const Seat& seat, uint64_t count) {
  for (; count > 0 && !isCancelled(); --count) {
    BlockPtr block = takeSuspended();
    if (!block) return;
    if (advance(*block, seat)) {
      progressed_ = true;
      continue;
    }
    if (suspicious_) takeFingerprint(*block);
    suspend(std::move(block));
  }
}

void GeneralGrid::startBlocks(Seat& seat, uint64_t mostToSuspend) {
  BlockPtr block;
  while (mostToSuspend > 0 && suspendedCount_ < residentLimit_ && started_ < blockCount_ &&
         !seat.shouldLeave() && !isCancelled()) {
    const uint64_t index = started_++;
    if (index >= blockCount_) break;
    if (!block) {
      block = std::make_unique<Block>();
      block->workspace = seat.workspace ? std::move(seat.workspace) : hardware_.workspaces.take();
      block->context = describeBlock(seat, *block->workspace);
      block->context.owner = &block->owner;
      progressed_ = true;
    }
    block->owner = {this};
    block->context.blockIndex = blockAt(index);
    block->state.emplace(*code_->kernel, block->context, launch_.block.volume());
    observer().blockBegins(block->context, *code_->kernel);
    if (advance(*block, seat)) continue;
    suspend(std::exchange(block, nullptr));
    --mostToSuspend;
  }
  if (block) seat.workspace = std::move(block->workspace);
}

bool GeneralGrid::advance(Block& block, const Seat& seat) {
  block.owner.seatIndex = seat.index;
  auto status = GeneralBlock::Status::Finished;
  auto trap = runGuarded([&] {
    if (launch_.function->layout.flushesSubnormals) flushSubnormals();
    status = block.state->resume(debugger());
  });
  if (status == GeneralBlock::Status::Deadlocked) {
    trap = {
        .result = CUDA_ERROR_LAUNCH_FAILED, .what = N_("is deadlocked: {0}"), .isDeadlock = true};
  }
  if (trap) fail(*trap, *code_, block.context, *block.workspace);
  if (status == GeneralBlock::Status::Waiting) return false;
  observer().blockEnds(block.context);
  finishedBlocks_.fetch_add(1, std::memory_order_relaxed);
  return true;
}

void GeneralGrid::suspend(BlockPtr block) {
  const std::lock_guard lock(mutex_);
  suspended_.push_back(std::move(block));
  ++suspendedCount_;
}

GeneralGrid::BlockPtr GeneralGrid::takeSuspended() {
  const std::lock_guard lock(mutex_);
  if (suspended_.empty()) return nullptr;
  BlockPtr block = std::move(suspended_.front());
  suspended_.pop_front();
  --suspendedCount_;
  return block;
}

void GeneralGrid::takeFingerprint(Block& block) {
  const uint64_t sharedBytes = launch_.function->layout.dynamicSharedOffset + launch_.sharedBytes;
  const jit::Digest now = jit::digestOf(
      jit::hexadecimal(fingerprintOf(block.context.frame, code_->kernel->frameBytes)) +
      jit::hexadecimal(fingerprintOf(block.context.shared, sharedBytes)));
  if (std::exchange(block.fingerprint, now) != now) progressed_ = true;
}

void GeneralGrid::watchForDeadlock() {
  const auto now = Clock::now();
  if (progressed_.exchange(false) || hasReadClock) quietSince_ = now;
  const auto quiet = now - quietSince_.load();
  suspicious_ = quiet > kSuspiciousAfter;
  stuck_ = quiet > kStuckAfter;
  // Whoever the blocks wait for may need this core. On a busy machine that costs a time slice.
  if (suspicious_) sched_yield();
}

void GeneralGrid::giveUp() {
  if (isCancelled()) return;
  if (isTrial()) return watch()->hasFailed.store(true);
  // A loop that counts in memory, and keeps nothing in registers, is still getting somewhere.
  const jit::Digest now = fingerprintOf(hardware_.memory);
  if (std::exchange(memoryFingerprint_, now) != now) {
    progressed_ = true;
    stuck_ = false;
    return;
  }
  context_.fault = CUDA_ERROR_LAUNCH_FAILED;
  const std::string cause =
      started_ < blockCount_
          ? tr("its first {0} blocks wait for something, but a GPU starts no more until one ends; "
               "is there a grid-wide barrier in too large a grid?",
               uint64_t{started_})
          : tr("its threads wait for memory to change, but nothing that could change it is "
               "running");
  if (observer().faulted({*this, nullptr, cause})) return;
  report(tr("kernel {0} is deadlocked: {1}", launch_.function->displayName(), cause));
}

}  // namespace lockstep::device
