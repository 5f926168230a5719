#include "tools/check/screen/global_stamps.h"

#include "tools/check/state/shadow.h"

namespace lockstep::check {
namespace {

using lower::Address;
using lower::Expr;
using lower::Marker;

constexpr uint32_t kFlagBits = kStampStep - 1;

Expr blockNumber(lower::Emitter& e) {
  const auto index = [&](uint32_t axis) { return e.marker(Marker::BlockIndex, {axis}); };
  const auto size = [&](uint32_t axis) { return e.marker(Marker::GridSize, {axis}); };
  return (index(2) * size(1) + index(1)) * size(0) + index(0);
}

uint64_t allWritten(uint32_t bytes) { return kWritten * 0x0101010101010101 >> (64 - 8 * bytes); }

}  // namespace

struct GlobalStamps::Element {
  Address data, flags, saved, write, read;
  const ScreenPlan::Array& array;
};

GlobalStamps::GlobalStamps(const Probe& probe)
    : probe_(probe),
      first_(probe.fromTable(offsetof(ScreenHeader, firstStamp))),
      several_(probe.fromTable(offsetof(ScreenHeader, severalStamp))),
      epochs_(probe.plan.hasBarriers ? probe.fromTable(offsetof(ScreenHeader, epochs))
                                     : probe.e.word(1)),
      block_(first_ + blockNumber(probe.e) * epochs_ * stampsOfStretch_) {}

Expr GlobalStamps::fieldOf(const ScreenPlan::Array& array, size_t offset) const {
  return probe_.fromTable(sizeof(ScreenHeader) + array.number * sizeof(Window) + offset,
                          sizeof(uint64_t));
}

/// Once the numbers have run out, barriers no longer order anything.
void GlobalStamps::passBarrier() const {
  stretch_.set(min(stretch_.get() + stampsOfStretch_, block_ + (epochs_ - 1) * stampsOfStretch_));
}

Expr GlobalStamps::stampAt(const Element& element, const Address& address) const {
  return probe_.load(address, std::max(element.array.elementBytes, 4U)).to(32);
}

void GlobalStamps::setStamp(const Element& element, const Address& address,
                            const Expr& stamp) const {
  probe_.store(address,
               element.array.elementBytes == 8 ? stamp.to(64) << 32 | stamp.to(64) : stamp);
}

void GlobalStamps::count(const lower::Slot& stamps, const Element& element, const Expr& condition) {
  stamps.set(stamps.get() +
             select(condition, stamps.get().like(element.array.elementBytes == 8 ? 2 : 1), 0));
}

Expr GlobalStamps::isOrdered(const Expr& stamp) const {
  const Expr plainly = (stamp < first_) | ((stamp & ~kFlagBits) == own());
  return probe_.plan.hasBarriers ? plainly | (stamp - block_ < stretch_.get() - block_) : plainly;
}

void GlobalStamps::testFlags(const ProbedAccess& access) const {
  const uint32_t step = std::min(access.bytes, kWordBytes);
  const Address flags = {ptx::Space::Global,
                         fieldOf(access.array, offsetof(Window, flags)) + access.offset};
  for (uint32_t byte = 0; byte < access.bytes; byte += step)
    probe_.doubt(probe_.load(flags + byte, step) != allWritten(step));
}

void GlobalStamps::load(const Element& element) const {
  probe_.doubt(~isOrdered(stampAt(element, element.write)));
  const Expr before = stampAt(element, element.read);
  // Several readers within one stretch of one block still come before its next.
  const Expr ofStretch = stretch_.get() + probe_.threads * kStampStep;
  const Expr isNear = before - stretch_.get() < stampsOfStretch_;
  const Expr stamp = select(isOrdered(before), own(), select(isNear, ofStretch, several_));
  probe_.e.when(stamp != before, [&] {
    setStamp(element, element.read, stamp);
    probe_.letOthersIn();
    const Expr after = stampAt(element, element.read);
    count(newReads_, element, (before < first_) & (after == stamp));
    // After a barrier a block renews its stamps, and might wipe out what another core has put
    // there.
    if (probe_.plan.hasBarriers) count(newReads_, element, stamp == several_);
    probe_.e.when(after != stamp, [&] {
      setStamp(element, element.read,
               select(after - stretch_.get() < stampsOfStretch_, ofStretch, several_));
    });
  });
}

void GlobalStamps::ifPartlyWritten(const ScreenPlan::Array& array,
                                   const std::function<void()>& body) const {
  probe_.e.when(fieldOf(array, offsetof(Window, isAllWritten)) == 0, body);
}

std::pair<Expr, Expr> GlobalStamps::beginWrite(const Element& element) const {
  const uint32_t bytes = element.array.elementBytes;
  const lower::Slot history(probe_.e.word(0));
  // In this order, what another core has stored meanwhile is never saved.
  const std::optional<Expr> old =
      element.array.isSaved() ? std::optional(probe_.load(element.data, bytes)) : std::nullopt;
  ifPartlyWritten(element.array, [&] {
    const Expr flags = probe_.load(element.flags, bytes);
    probe_.e.when(flags != allWritten(bytes), [&] {
      // An element that is written in part could not be put back.
      probe_.stop(flags != 0);
      history.set(probe_.e.word(kWasUnwritten));
    });
  });
  probe_.letOthersIn();
  const Expr before = stampAt(element, element.write), isFirst = before < first_;
  if (old) probe_.e.when(isFirst, [&] { probe_.store(element.saved, *old); });
  if (element.array.stampsLoads) probe_.doubt(~isOrdered(stampAt(element, element.read)));
  return {before, select(isFirst, history.get(), before & kWasUnwritten)};
}

void GlobalStamps::update(const Element& element) const {
  const auto [before, history] = beginWrite(element);
  const Expr atomic = several_ + kAtomicAboveSeveral;
  probe_.doubt(((before < first_) & (history != 0)) |
               ~(isOrdered(before) | ((before & ~kFlagBits) == atomic)));
  probe_.e.when(before != (atomic | history),
                [&] { setStamp(element, element.write, atomic | history); });
}

Expr GlobalStamps::store(const Element& element, const std::function<Expr()>& repeatsValue) const {
  const auto [before, history] = beginWrite(element);
  const Expr isFirst = before < first_, isAlone = isOrdered(before);
  if (repeatsValue) {
    probe_.e.when(~isAlone, [&] {
      probe_.doubt(~repeatsValue() | ((before & kRewritten) != 0) |
                   (before >= several_ + kAtomicAboveSeveral));
    });
  } else {
    probe_.doubt(~isAlone);
  }
  const Expr once = probe_.e.word(repeatsValue ? 0 : kRewritten);
  const Expr stamp = select(isAlone, own() | select(isFirst, once, kRewritten), several_) | history;
  setStamp(element, element.write, stamp);
  probe_.letOthersIn();
  ifPartlyWritten(element.array, [&] {
    const uint32_t bytes = element.array.elementBytes;
    probe_.e.when(history != 0, [&] {
      probe_.store(element.flags,
                   probe_.e.constant(ptx::Type::U64, allWritten(bytes)).to(8 * bytes));
    });
  });
  const Expr isShared = stampAt(element, element.write) != stamp;
  if (repeatsValue)
    probe_.e.when(isShared, [&] {
      probe_.doubt(~isFirst & isAlone);
      setStamp(element, element.write, several_ | history);
    });
  // An agreement spoils the count, because only one core can be sure of it.
  count(newWrites_, element, isFirst | ~isAlone);
  return isShared;
}

void GlobalStamps::access(const ProbedAccess& access, const Address& address,
                          const std::optional<Expr>& value) {
  const ScreenPlan::Array& array = access.array;
  const auto at = [&](size_t field, const Expr& offset) {
    return Address{ptx::Space::Global, fieldOf(array, field) + offset};
  };
  std::function<Expr()> repeatsValue;
  if (value) repeatsValue = [&] { return probe_.load(address, access.bytes) == *value; };
  Expr isShared = probe_.e.word(0) != 0;
  if (access.direction == Direction::Load) ifPartlyWritten(array, [&] { testFlags(access); });
  for (uint32_t byte = 0; byte < access.bytes; byte += array.elementBytes) {
    const Expr offset = access.offset + byte, ofStamp = offset * (4 / array.bytesOfStamp());
    const Element element = {address + byte,
                             at(offsetof(Window, flags), offset),
                             at(offsetof(Window, saved), offset),
                             at(offsetof(Window, writes), ofStamp),
                             at(offsetof(Window, reads), ofStamp),
                             array};
    switch (access.direction) {
      case Direction::Load: load(element); break;
      case Direction::Store: isShared = isShared | store(element, repeatsValue); break;
      case Direction::Update: update(element); break;
    }
    probe_.letOthersIn();
  }
  if (!value) return probe_.doubt(isShared);
  afterStore_ = [=, this, bytes = access.bytes] {
    probe_.letOthersIn();
    probe_.e.when(isShared, [&] { probe_.doubt(probe_.load(address, bytes) != *value); });
  };
}

void GlobalStamps::afterInstruction() {
  if (afterStore_) std::exchange(afterStore_, nullptr)();
}

}  // namespace lockstep::check
