// Accesses by copies, fills and the host, and their races with the work of other streams.
#include "check/state.h"

namespace lockstep::check {
namespace {

/// For each allocation. A longer queue of copies forgets its oldest.
constexpr size_t kMaxUses = 256;

const Record* findUnorderedAccess(State& state, const Region& region, Range range, bool isWrite,
                                  const Past& past) {
  const uint64_t firstWord = region.range.begin / Cell::kBytes;
  for (uint64_t word = range.begin / Cell::kBytes; word * Cell::kBytes < range.end(); ++word) {
    uint32_t bytes = 0;
    for (uint32_t i = 0; i < Cell::kBytes; ++i)
      bytes |= uint32_t{range.contains(word * Cell::kBytes + i)} << i;
    for (const Record& record : region.cells[word - firstWord].records) {
      if ((record.bytes & bytes) != 0 && (isWrite || writes(record.touch)) &&
          !past.includes(state.launch(record.launch).stamp)) {
        return &record;
      }
    }
  }
  return nullptr;
}

}  // namespace

std::string streamAdvice(bool involvesHost) {
  return involvesHost
             ? "queued work runs later, so wait for it first, with cudaStreamSynchronize or "
               "cudaDeviceSynchronize"
             : "use one stream, or record an event after the first and make the second "
               "stream wait for it with cudaStreamWaitEvent";
}

Finding describeStray(const Region& region, Range range, uint64_t elementBytes,
                      const std::string& action, Trail trail) {
  const auto offset = static_cast<int64_t>(range.begin - region.range.begin);
  const std::string part =
      elementBytes != 0
          ? describeElement(offset, elementBytes, region.name(), region.range.bytes)
          : counted(range.bytes, "byte") + " at offset " + std::to_string(offset) + " of " +
                region.name() + ", which has " + counted(region.range.bytes, "byte");
  if (kindOfStray(region, range) == Kind::UseAfterFree) {
    return {
        {std::move(trail), action + " " + part + ", but has been freed"},
        "free it after its last use, and look for copies of the pointer that outlive their owner",
        {region.end(), region.origin()}};
  }
  const char* advice =
      elementBytes == 0 ? "compare the size with the allocation's: both count bytes, not elements"
      : offset < 0
          ? "the index is negative: does the first element need a guard?"
          : "is a guard such as `if (i < n)` missing, or was the size not multiplied by sizeof?";
  return {{std::move(trail), action + " " + part}, advice, {region.origin()}};
}

void checkStreamOrder(State& state, Region& region, const Use& use, const Past& past) {
  const auto report = [&](bool otherIsHost, const auto& describeOther) {
    const CallStack* site = use.site != nullptr ? use.site : state.stacks.here();
    state.findings.add(Kind::StreamRace, site, [&] {
      Finding finding = {{trailOf(site), use.action() + " " + region.name() +
                                             " while other work may be using the same bytes"},
                         streamAdvice(otherIsHost || use.stamp.stream == 0),
                         describeOther()};
      finding.related.push_back(region.origin());
      return finding;
    });
  };
  const bool meetsKernels = !(use.stamp.stream == 0 && state.hostSynchronisesByHand) &&
                            std::ranges::any_of(region.launches, [&](uint32_t launch) {
                              return !past.includes(state.launch(launch).stamp);
                            });
  for (uint64_t row = 0; row < use.box.rows; ++row) {
    const Range range = use.box.row(row);
    for (const Use& other : region.uses) {
      if (!(use.writes || other.writes) || past.includes(other.stamp) || !other.box.overlaps(range))
        continue;
      return report(other.stamp.stream == 0, [&] {
        return std::vector<Note>{
            {trailOf(other.site), other.action() + " them, and nothing orders the two"}};
      });
    }
    const Record* record =
        meetsKernels ? findUnorderedAccess(state, region, range, use.writes, past) : nullptr;
    if (record == nullptr) continue;
    return report(false, [&] {
      const Launch& launch = state.launch(record->launch);
      return std::vector<Note>{
          {launch.kernel->sites.trailOf(record->site),
           launch.nameThread(record->thread) + (writes(record->touch) ? " writes" : " reads") +
               " them, and nothing orders the two"},
          launch.origin()};
    });
  }
}

void remember(State& state, Region& region, const Use& use) {
  std::erase_if(region.uses, [&](const Use& old) {
    return old.stamp.stream != 0 && state.streams.host().includes(old.stamp);
  });
  if (region.uses.size() == kMaxUses) region.uses.erase(region.uses.begin());
  region.uses.push_back(use);
}

}  // namespace lockstep::check
