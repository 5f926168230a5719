#include "tools/check/screen/shared_stamps.h"

namespace lockstep::check {
namespace {

using lower::Address;
using lower::Expr;

constexpr uint32_t kMeeting = 1 << 10, kBarrier = 1 << 16;
constexpr uint32_t kThreadBits = kMeeting - 1, kWithinStretch = kBarrier - 1;
// These two have a count of meetings that no thread reaches.
constexpr uint32_t kSeveral = kWithinStretch, kAtomic = kWithinStretch - 1;
constexpr uint32_t kLastMeeting = kBarrier - 2 * kMeeting;

}  // namespace

void SharedStamps::passBarrier() const {
  now_.set((now_.get() | kWithinStretch) + 1);
  probe_.doubt(now_.get() == 0);
}

void SharedStamps::meet() const {
  now_.set(now_.get() +
           select((now_.get() & kWithinStretch) < kLastMeeting, probe_.e.word(kMeeting), 0));
}

Expr SharedStamps::isOrdered(const Expr& stamp) const {
  const Expr now = now_.get(), apart = stamp ^ own();
  const Expr plainly = (stamp < (now & ~kWithinStretch)) | (apart == 0);
  if (!probe_.plan.hasMeetings) return plainly;
  return plainly | ((stamp < now) & ((apart & kThreadBits) < abi::kWarpSize));
}

Expr SharedStamps::scratch() const {
  if (probe_.plan.dynamic) return probe_.fromTable(offsetof(ScreenHeader, scratch));
  return probe_.e.word(roundUp(probe_.e.program().layout.dynamicSharedOffset, 64));
}

Expr SharedStamps::bytesOf(const ScreenPlan::Array& array, Root root) const {
  return probe_.plan.isDynamic(root) ? probe_.fromTable(offsetof(ScreenHeader, dynamicBytes))
                                     : probe_.e.word(array.bytes);
}

void SharedStamps::load(const Address& write, const Address& read) const {
  const Expr written = probe_.load(write), several = now_.get() | kSeveral;
  probe_.doubt((written == 0) | ~isOrdered(written));
  const Expr stamp = select(isOrdered(probe_.load(read)), own(), several);
  probe_.store(read, stamp);
  probe_.letOthersIn();
  probe_.e.when(probe_.load(read) != stamp, [&] { probe_.store(read, several); });
}

void SharedStamps::access(const ProbedAccess& access, Root root, bool isQuiet) const {
  const ScreenPlan::Array& array = access.array;
  const uint32_t scale = 4 / array.elementBytes;
  const Expr start = probe_.plan.isDynamic(root)
                         ? probe_.fromTable(offsetof(ScreenHeader, dynamicScratch))
                         : scratch() + array.scratch;
  const Expr toReads = (bytesOf(array, root) + 3 & ~3U) * scale;
  for (uint32_t byte = 0; byte < access.bytes; byte += array.elementBytes) {
    const Address write = {ptx::Space::Shared, start + (access.offset + byte) * scale},
                  read = write + toReads;
    if (isQuiet) {
      probe_.doubt(probe_.load(write) == 0);
      continue;
    }
    if (access.direction == Direction::Load) {
      load(write, read);
    } else {
      const bool updates = access.direction == Direction::Update;
      const Expr before = probe_.load(write),
                 stamp = updates ? (now_.get() & ~kWithinStretch) | kAtomic : own();
      probe_.doubt(updates ? (before == 0) | ~(isOrdered(before) | (before == stamp))
                           : ~isOrdered(before));
      if (array.stampsLoads) probe_.doubt(~isOrdered(probe_.load(read)));
      probe_.e.when(before != stamp, [&] { probe_.store(write, stamp); });
      probe_.letOthersIn();
      if (!updates) probe_.doubt(probe_.load(write) != stamp);
    }
    probe_.letOthersIn();
  }
}

}  // namespace lockstep::check
