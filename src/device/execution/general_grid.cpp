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

/// A cluster is put aside after so many rounds of its blocks: in vain, and in all.
constexpr int kMostIdleRounds = 16, kMostRounds = 1 << 14;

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
  return suspended + clusterCount_ - std::min<uint64_t>(started_, clusterCount_);
}

/// One round. The number put aside doubles from round to round, so filling a grid-wide barrier
/// resumes each block only a few times.
void GeneralGrid::runBlocks(Seat& seat) {
  const Clock::time_point start = Clock::now();
  const uint64_t suspended = suspendedCount_;
  resumeSuspended(seat, suspended);
  startClusters(seat, std::max<uint64_t>(suspended, 1));
  if (suspendedCount_ > 0) watchForDeadlock();
  account(Clock::now() - start);
}

void GeneralGrid::resumeSuspended(const Seat& seat, uint64_t count) {
  for (; count > 0 && !isCancelled(); --count) {
    ClusterPtr cluster = takeSuspended();
    if (!cluster) return;
    if (advance(*cluster, seat)) {
      progressed_ = true;
      continue;
    }
    if (suspicious_) {
      for (Cluster::Block& block : cluster->blocks) takeFingerprint(block);
    }
    suspend(std::move(cluster));
  }
}

void GeneralGrid::startClusters(Seat& seat, uint64_t mostToSuspend) {
  ClusterPtr cluster;
  while (mostToSuspend > 0 && suspendedCount_ < residentLimit_ && started_ < clusterCount_ &&
         !seat.shouldLeave() && !isCancelled()) {
    const uint64_t number = started_++;
    if (number >= clusterCount_) break;
    if (!cluster) cluster = makeCluster(seat);
    begin(*cluster, number);
    if (advance(*cluster, seat)) continue;
    suspend(std::exchange(cluster, nullptr));
    --mostToSuspend;
  }
  if (cluster) seat.workspace = std::move(cluster->workspace);
}

GeneralGrid::ClusterPtr GeneralGrid::makeCluster(Seat& seat) {
  auto cluster = std::make_unique<Cluster>();
  cluster->workspace = seat.workspace ? std::move(seat.workspace) : hardware_.workspaces.take();
  for (uint32_t rank = 0; rank < shape_.volume(); ++rank)
    cluster->blocks.push_back({describeBlock(seat, *cluster->workspace, rank)});
  progressed_ = true;
  return cluster;
}

void GeneralGrid::begin(Cluster& cluster, uint64_t number) {
  const abi::Dim3 grid = launch_.grid;
  const abi::Dim3 index =
      indexWithin({grid.x / shape_.x, grid.y / shape_.y, grid.z / shape_.z}, number);
  for (Cluster::Block& block : cluster.blocks) {
    const abi::Dim3 within = indexWithin(shape_, block.context.rank);
    block.owner = {.grid = this, .cluster = &cluster};
    block.context.owner = &block.owner;
    block.context.blockIndex = {index.x * shape_.x + within.x, index.y * shape_.y + within.y,
                                index.z * shape_.z + within.z};
    block.state.emplace(*code_->kernel, block.context, launch_.block.volume());
    observer().blockBegins(block.context, *code_->kernel);
  }
}

bool GeneralGrid::advance(Cluster& cluster, const Seat& seat) {
  for (int round = 0, idle = 0; round < kMostRounds && idle < kMostIdleRounds; ++round) {
    cluster.forgetWaits();
    Cluster::Block* unfinished = nullptr;
    bool polls = false;
    for (Cluster::Block& block : cluster.blocks) {
      if (!block.state) continue;
      block.owner.seatIndex = seat.index;
      polls |= resume(cluster, block) == GeneralBlock::Status::Waiting;
      if (unfinished == nullptr && block.state) unfinished = &block;
    }
    if (unfinished == nullptr) return true;
    const bool opens = cluster.openBarrier();
    idle = std::exchange(cluster.hasAdvanced, false) || opens ? 0 : idle + 1;
    if (idle != 0 && !polls) {
      fail({.result = CUDA_ERROR_LAUNCH_FAILED,
            .what = N_("is deadlocked: {0}"),
            .isDeadlock = true},
           *code_, unfinished->context, *cluster.workspace);
    }
    if (!isCancelled()) continue;
    for (Cluster::Block& block : cluster.blocks) {
      if (block.state) end(block);
    }
    return true;
  }
  return false;
}

GeneralBlock::Status GeneralGrid::resume(Cluster& cluster, Cluster::Block& block) {
  auto status = GeneralBlock::Status::Finished;
  const auto trap = runGuarded([&] {
    if (launch_.function->layout.flushesSubnormals) flushSubnormals();
    status = block.state->resume(debugger());
    if (status == GeneralBlock::Status::Finished) cluster.endCopiesOf(block.context.rank);
  });
  if (trap) {
    fail(*trap, *code_, block.context, *cluster.workspace);
    cluster.dropCopies();
  }
  if (status == GeneralBlock::Status::Finished) end(block);
  return status;
}

void GeneralGrid::end(Cluster::Block& block) {
  block.state.reset();
  observer().blockEnds(block.context);
  finishedBlocks_.fetch_add(1, std::memory_order_relaxed);
}

void GeneralGrid::suspend(ClusterPtr cluster) {
  const std::lock_guard lock(mutex_);
  suspended_.push_back(std::move(cluster));
  ++suspendedCount_;
}

GeneralGrid::ClusterPtr GeneralGrid::takeSuspended() {
  const std::lock_guard lock(mutex_);
  if (suspended_.empty()) return nullptr;
  ClusterPtr cluster = std::move(suspended_.front());
  suspended_.pop_front();
  --suspendedCount_;
  return cluster;
}

void GeneralGrid::takeFingerprint(Cluster::Block& block) {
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
  const ClusterPtr first = takeSuspended();
  const std::string waits = first ? first->describeWaits() : "";
  const std::string cause =
      !waits.empty() ? waits
      : started_ < clusterCount_
          ? tr("its first {0} blocks wait for something, but a GPU starts no more until one ends; "
               "is there a grid-wide barrier in too large a grid?",
               started_ * shape_.volume())
          : tr("its threads wait for memory to change, but nothing that could change it is "
               "running");
  if (observer().faulted({*this, nullptr, cause})) return;
  report(tr("kernel {0} is deadlocked: {1}", launch_.function->displayName(), cause));
}

}  // namespace lockstep::device
