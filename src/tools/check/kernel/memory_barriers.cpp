// What a ClusterOrder learns from mbarriers and from the barriers for a part of a block, and
// whether an mbarrier expects as many bytes as it gets.
#include "abi/memory_barrier.h"
#include "support/language.h"
#include "tools/check/kernel/events.h"

namespace lockstep::check {
namespace {

using abi::BlockContext;
using Barrier = ClusterOrder::MemoryBarrier;

Block* homeOfBarrier(Block& block, uint64_t address) {
  return block.homeOf({address, sizeof(abi::MemoryBarrier)});
}

const abi::MemoryBarrier& wordAt(const Block& block, uint64_t address) {
  return *reinterpret_cast<const abi::MemoryBarrier*>(block.context->shared +
                                                      (address - block.shared.begin));
}

void reportWrongCount(const Block& block, const Barrier& barrier, const std::string& outcome) {
  const Deed& culprit = barrier.announcedBytes != 0 ? barrier.announcement : barrier.copy;
  reportAt(block, culprit.site, Kind::Barrier, [&] {
    Finding finding = {
        {{},
         tr("phase {0} of an mbarrier expects {1} bytes, but its copies bring {2}, so {3}",
            barrier.endedPhases, barrier.announcedBytes, barrier.copiedBytes, outcome)},
        tr("give expect_tx the bytes of all the copies that this barrier counts; a tile counts in "
           "full, even past the tensor's edge")};
    if (barrier.copiedBytes != 0 && barrier.announcedBytes != 0)
      finding.related.push_back(
          {block.sites().trailOf(barrier.copy.site), tr("the last of the copies begins here")});
    return finding;
  });
}

/// A phase ends within the device. It cannot end twice without an event in between.
Barrier& catchUp(const Block& block, uint64_t address) {
  Barrier& barrier = block.cluster->barrierAt(address);
  if (wordAt(block, address).parity == barrier.parity) return barrier;
  if (barrier.copiedBytes > barrier.announcedBytes)
    reportWrongCount(block, barrier, tr("it ends before they do"));
  barrier.parity ^= 1;
  barrier.gathered.learn(barrier.agent, ++barrier.endedPhases);
  barrier.released = barrier.gathered;
  barrier.announcedBytes = barrier.copiedBytes = 0;
  return barrier;
}

void barrierMade(const BlockContext* context, uint32_t, uint32_t lanes, const uint64_t* addresses) {
  Block& block = state().blockOf(context);
  for (const uint32_t lane : SetBits(block.cluster ? lanes : 0)) {
    if (homeOfBarrier(block, addresses[lane]) == nullptr) continue;
    const bool isNew = !block.cluster->barriers.contains(addresses[lane]);
    Barrier& barrier =
        isNew ? block.cluster->barrierAt(addresses[lane]) : catchUp(block, addresses[lane]);
    barrier.parity = 0;
    barrier.announcedBytes = barrier.copiedBytes = 0;
  }
}

void arrives(const BlockContext* context, uint32_t firstThread, uint32_t lanes, uint32_t site,
             const uint64_t* objects, const int32_t* bytes) {
  Block& block = state().blockOf(context);
  if (!block.cluster || lanes == 0) return;
  ClusterOrder& order = *block.cluster;
  const uint32_t warp = block.warpInCluster(firstThread), now = state().clock.tick();
  if (objects[std::countr_zero(lanes)] == abi::kClusterBarrier)
    return order.arriveAtCluster(warp, lanes, now);
  std::optional<uint64_t> last;
  for (const uint32_t lane : SetBits(lanes)) {
    const uint64_t object = objects[lane];
    if (std::exchange(last, object) == object && bytes[lane] == 0) continue;
    if (object < abi::kClusterBarrier)
      order.release(warp, order.members[block.rank].barriers[object], now);
    const Block* home = homeOfBarrier(block, object);
    if (home == nullptr) continue;
    checkHasNotEnded(block, firstThread + lane, site, *home);
    Barrier& barrier = catchUp(block, object);
    order.release(warp, barrier.gathered, now);
    if (bytes[lane] == 0) continue;
    (bytes[lane] > 0 ? barrier.announcedBytes : barrier.copiedBytes) += std::abs(bytes[lane]);
    (bytes[lane] > 0 ? barrier.announcement : barrier.copy).site = site;
  }
}

void hasWaited(const BlockContext* context, uint32_t firstThread, uint32_t lanes,
               const uint64_t* objects) {
  Block& block = state().blockOf(context);
  std::optional<uint64_t> last;
  for (const uint32_t lane : SetBits(block.cluster ? lanes : 0)) {
    const uint64_t object = objects[lane];
    if (std::exchange(last, object) == object) continue;
    Knowledge& own = block.knowledgeOf(firstThread);
    if (object == abi::kClusterBarrier)
      block.cluster->leaveClusterBarrier(block.warpInCluster(firstThread), lanes);
    if (object < abi::kClusterBarrier)
      own.learn(block.cluster->members[block.rank].barriers[object]);
    if (homeOfBarrier(block, object) != nullptr) own.learn(catchUp(block, object).released);
  }
}

}  // namespace

Deed countCopy(Block& block, uint64_t barrier, Deed copy, uint64_t bytes) {
  Barrier& counter = catchUp(block, barrier);
  block.cluster->release(block.warpInCluster(copy.thread), counter.gathered, state().clock.tick());
  counter.copiedBytes += static_cast<int64_t>(bytes);
  copy.agent = counter.agent;
  copy.count = counter.endedPhases + 1;
  return counter.copy = copy;
}

bool reportStarvedBarrier(const Block& block, const std::string& cause) {
  for (const auto& [address, barrier] : block.cluster->barriers) {
    const abi::MemoryBarrier& word = wordAt(block, address);
    if (word.parity != barrier.parity || word.missing != 0 ||
        barrier.announcedBytes == barrier.copiedBytes)
      continue;
    reportWrongCount(block, barrier,
                     tr("kernel {0} is deadlocked: {1}", block.kernel().name, cause));
    return true;
  }
  return false;
}

void* findBarrierEvent(std::string_view symbol) {
  return findAmong(
      symbol, {LOCKSTEP_EVENT(barrierMade), LOCKSTEP_EVENT(arrives), LOCKSTEP_EVENT(hasWaited)});
}

}  // namespace lockstep::check
