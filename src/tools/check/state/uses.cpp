#include "tools/check/state/uses.h"

#include "support/language.h"

namespace lockstep::check {
namespace {

/// For each allocation. A longer queue of copies forgets its oldest.
constexpr size_t kMaxUses = 256;

/// An address this close to 0 is a null pointer plus an index.
constexpr uint64_t kNullReach = 4 * kGiB;

std::optional<Record> findUnorderedAccess(State& state, const Region& region, Range range,
                                          bool isWrite, const Past& past) {
  uint32_t orderedTime = 0;  // Neighbours mostly share it.
  for (uint64_t at = range.begin / kWordBytes * kWordBytes; at < range.end(); at += kWordBytes) {
    for (const Slot slot : kSlots) {
      const Record record = region.shadow.get(slot, region.shadow.wordAt(at));
      if (record.time == 0 || record.time == orderedTime || !(isWrite || writes(record.touch())))
        continue;
      if (past.includes(state.launch(state.clock.ownerAt(record.time).launch).stamp)) {
        orderedTime = record.time;
        continue;
      }
      for (const uint32_t byte : SetBits(record.bytes())) {
        if (range.contains(at + byte)) return record;
      }
    }
  }
  return std::nullopt;
}

}  // namespace

Kind Stray::kind() const {
  if (near == nullptr) return isMappedOnHost(range.begin) ? Kind::HostPointer : Kind::OutOfBounds;
  return !near->isLive && near->range.contains(range.begin) ? Kind::UseAfterFree
                                                            : Kind::OutOfBounds;
}

Finding Stray::describe(const Action& action, uint64_t elementBytes) const {
  if (kind() == Kind::HostPointer) {
    return {{{}, action.on(tr("host memory"))},
            tr("the device needs a pointer from cudaMalloc or cudaMallocManaged, also within a "
               "struct that is copied to it")};
  }
  if (near == nullptr) {
    return {{{},
             action.on(range.begin < kNullReach ? tr("the target of a null pointer")
                                                : tr("an address that is in no allocation"))},
            tr("was the pointer ever set, and did its allocation succeed?")};
  }
  const auto offset = static_cast<int64_t>(range.begin - near->range.begin);
  const std::string clause = action.on(
      elementBytes != 0 ? describeElement(offset, elementBytes, near->name(), near->range.bytes)
                        : describeBytes(offset, range.bytes, near->name(), near->range.bytes));
  if (kind() == Kind::UseAfterFree) {
    return {{{}, tr("{0}, but has been freed", clause)},
            tr("free it after its last use, and look for copies of the pointer that outlive their "
               "owner"),
            {near->end(), near->origin()}};
  }
  const char* advice = elementBytes == 0 ? N_("compare the size with the allocation's, and mind "
                                              "what counts bytes and what elements")
                       : offset < 0
                           ? N_("the index is negative: does the first element need a guard?")
                           : N_("is a guard such as `if (i < n)` missing, or was the size not "
                                "multiplied by sizeof?");
  return {{{}, clause}, tr(advice), {near->origin()}};
}

Note describeConflict(const Launch& launch, uint32_t block, const Record& record) {
  const Action action = {launch.nameThread(block, record.thread()), verbOf(record.touch())};
  return {launch.kernel->sites.trailOf(launch.kernel->siteOf(record)), action.asConflict()};
}

void checkStreamOrder(State& state, Region& region, const Use& use, const Past& past) {
  const auto report = [&](bool otherIsHost, const auto& describeOther) {
    reportAt(state, use.site != nullptr ? use.site : state.stacks.here(), Kind::StreamRace, [&] {
      Finding finding = {
          {{},
           tr("{0} while other work may be using the same bytes", use.action().on(region.name()))},
          streamAdvice(otherIsHost || use.isByHost()),
          describeOther()};
      finding.related.push_back(region.origin());
      return finding;
    });
  };
  const bool meetsKernels = !(use.isByHost() && state.hostSynchronisesByHand) &&
                            std::ranges::any_of(region.launches, [&](uint32_t launch) {
                              return !past.includes(state.launch(launch).stamp);
                            });
  for (uint64_t row = 0; row < use.box.rows; ++row) {
    const Range range = use.box.row(row);
    for (const Use& other : region.uses) {
      if (!(use.writes || other.writes) || past.includes(other.stamp) || !other.box.overlaps(range))
        continue;
      return report(other.isByHost(), [&] {
        return std::vector<Note>{{trailOf(other.site), other.action().asConflict()}};
      });
    }
    const auto record =
        meetsKernels ? findUnorderedAccess(state, region, range, use.writes, past) : std::nullopt;
    if (!record) continue;
    return report(false, [&] {
      const auto [number, block] = state.clock.ownerAt(record->time);
      const Launch& launch = state.launch(number);
      return std::vector<Note>{describeConflict(launch, block, *record), launch.origin()};
    });
  }
}

void remember(State& state, Region& region, const Use& use) {
  std::erase_if(region.uses, [&](const Use& old) {
    return (!old.isByHost() || state.queuedCommands == 0) &&
           state.streams.host().includes(old.stamp);
  });
  if (region.uses.size() == kMaxUses) region.uses.erase(region.uses.begin());
  region.uses.push_back(use);
  ++state.generation;
}

}  // namespace lockstep::check
