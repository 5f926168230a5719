// Advice on the copies between host and device.
#include "support/language.h"
#include "support/platform/pages.h"
#include "tools/profile/advice/rules.h"
#include "tools/profile/show/words.h"

namespace lockstep::profile {
namespace {

constexpr uint64_t kLeastLoopCount = 4;
/// Asynchronous copies of this size are a pipeline, not a mistake.
constexpr uint64_t kPipelinedBytes = 64 * kKiB;
/// Below this, pinning saves some microseconds at most.
constexpr uint64_t kLeastPinnedBytes = 4 * kMiB;

/// The copies over the bus, with those from one chain of callers as one.
std::vector<Call> busCopies(const Timeline& timeline) {
  std::map<std::pair<std::vector<Place>, Action>, Call> copies;
  std::vector<Call> list;
  for (const Call& call : timeline.calls) {
    if (!crossesBus(call.action)) continue;
    if (call.callers.empty()) {
      list.push_back(call);
    } else if (auto [sum, isNew] = copies.try_emplace({call.callers, call.action}, call); !isNew) {
      sum->second.count += call.count;
      sum->second.bytes += call.bytes;
      sum->second.unchangedCount += call.unchangedCount;
      sum->second.unchangedBytes += call.unchangedBytes;
    }
  }
  for (const auto& [key, call] : copies) list.push_back(call);
  return list;
}

void adviseOnCopy(const Call& copy, const gpus::Timing& timing, AdviceList& list) {
  const auto timeOf = [&](double count, double bytes) {
    const double each = timing.leastCopy + copy.blocking * (timing.copyCall + timing.roundTrip);
    return 1e6 *
           (count * each + bytes / (copy.pageable ? timing.pageableBytes : timing.pinnedBytes));
  };
  if (copy.unchangedCount > 0) {
    list.push_back(
        {"unchanged-copy", "", copy.place(),
         tr("The target already held the same bytes in {0} of {1} copies ({2}).",
            grouped(copy.unchangedCount), grouped(copy.count), byteSize(copy.unchangedBytes)),
         tr("Copy this data once, and again only after it has changed."),
         timeOf(copy.unchangedCount, copy.unchangedBytes)});
  }
  const uint64_t count = copy.count - copy.unchangedCount, bytes = copy.bytes - copy.unchangedBytes;
  if (copy.pageable && bytes >= kLeastPinnedBytes && bytes / count >= kPipelinedBytes) {
    list.push_back({"pageable-copy", "", copy.place(),
                    tr("This copy moves {0} of pageable memory, which goes through a buffer while "
                       "the host waits.",
                       byteSize(copy.bytes)),
                    tr("Get the host's array from cudaMallocHost, if it is copied more than once."),
                    1e6 * bytes * (1 / timing.pageableBytes - 1 / timing.pinnedBytes)});
  }
  if (count < kLeastLoopCount || (!copy.blocking && bytes / count >= kPipelinedBytes)) return;
  const char* evidence = copy.action == Action::ToDevice
                             ? N_("This copy to the device runs {0} times and moves {1}.")
                             : N_("This copy to the host runs {0} times and moves {1}.");
  list.push_back({"copy-in-loop", "", copy.place(),
                  tr(evidence, grouped(copy.count), byteSize(copy.bytes)),
                  tr("Keep the data on the device through the loop, or move it all in one copy."),
                  timeOf(count, bytes) * (1 - 1.0 / count)});
}

}  // namespace

void adviseOnCopies(const Timeline& timeline, const Gpu& gpu, AdviceList& list) {
  for (const Call& copy : busCopies(timeline)) adviseOnCopy(copy, gpu.timing(), list);
}

}  // namespace lockstep::profile
