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

std::optional<std::variant<const Use*, Record>> findConflict(State& state, const Region& region,
                                                             const Use& use, const Past& past) {
  const bool meetsKernels = !(use.isByHost() && state.hostSynchronisesByHand) &&
                            std::ranges::any_of(region.launches, [&](uint32_t launch) {
                              return !past.includes(state.launch(launch).stamp);
                            });
  for (uint64_t row = 0; row < use.box.rows; ++row) {
    const Range range = use.box.row(row);
    for (const Use& other : region.uses) {
      if ((use.writes || other.writes) && !past.includes(other.stamp) && other.box.overlaps(range))
        return &other;
    }
    if (!meetsKernels) continue;
    if (const auto record = findUnorderedAccess(state, region, range, use.writes, past))
      return *record;
  }
  return std::nullopt;
}

void checkStreamOrder(State& state, Region& region, const Use& use, const Past& past) {
  const auto conflict = findConflict(state, region, use, past);
  if (!conflict) return;
  reportAt(state, use.site != nullptr ? use.site : state.stacks.here(), Kind::StreamRace, [&] {
    const auto* other = std::get_if<const Use*>(&*conflict);
    Finding finding = {
        {{},
         tr("{0} while other work may be using the same bytes", use.action().on(region.name()))},
        streamAdvice(use.isByHost() || (other != nullptr && (*other)->isByHost()))};
    if (other != nullptr) {
      finding.related = {{trailOf((*other)->site), (*other)->action().asConflict()}};
    } else {
      const Record record = std::get<Record>(*conflict);
      const auto [number, block] = state.clock.ownerAt(record.time);
      finding.related = {describeConflict(state.launch(number), block, record),
                         state.launch(number).origin()};
    }
    finding.related.push_back(region.origin());
    return finding;
  });
}

void enter(State& state, Launch& launch, Region& region, bool reads, bool writes) {
  const bool isNewReader =
      reads && std::exchange(region.lastReader, launch.number) != launch.number;
  const bool isNewWriter =
      writes && std::exchange(region.lastWriter, launch.number) != launch.number;
  if (!isNewReader && !isNewWriter) return;
  std::erase_if(region.launches,
                [&](uint32_t other) { return launch.past.includes(state.launch(other).stamp); });
  region.launches.push_back(launch.number);
  if (isNewReader) region.noteRead(launch.producer);
  if (!isNewWriter) return;
  region.noteOutput(*launch.producer, launch.number);
  launch.producer->isExcused |= region.kind == Region::Kind::Mapped || region.isExported ||
                                (region.isHostVisible && !state.isCheckedBuild);
}

void remember(State& state, Region& region, const Use& use) {
  std::erase_if(region.uses, [&](const Use& old) {
    return (!old.isByHost() || state.queuedCommands == 0) &&
           state.streams.host().includes(old.stamp);
  });
  if (region.uses.size() == kMaxUses) {
    region.uses.erase(region.uses.begin());
    state.findings.noteLimit(
        N_("an allocation had over 256 copies that the host had not waited for, and races with the "
           "oldest are not found"));
  }
  region.uses.push_back(use);
  ++state.generation;
}

}  // namespace lockstep::check
