#include "tools/check/host/unwritten.h"

#include <cstring>

#include "support/language.h"
#include "tools/check/state/uses.h"

namespace lockstep::check {
namespace {

/// In more data than this, one word may match by chance. Then it takes two in a row.
constexpr uint64_t kFewBytes = 256 * kKiB;

}  // namespace

std::vector<Range> findUnwritten(const std::byte* start, uint64_t bytes) {
  const uint64_t lead = -reinterpret_cast<uint64_t>(start) % kWordBytes;
  const auto* first = reinterpret_cast<const uint32_t*>(start + lead);
  const auto* end = first + (std::max(bytes, lead) - lead) / kWordBytes;
  std::vector<Range> runs;
  for (const uint32_t* word = first; (word = std::find(word, end, abi::kUnwrittenWord)) != end;) {
    const uint32_t* after =
        std::find_if(word, end, [](uint32_t each) { return each != abi::kUnwrittenWord; });
    if (bytes <= kFewBytes || after - word > 1)
      runs.push_back(
          {lead + (word - first) * kWordBytes, static_cast<uint64_t>(after - word) * kWordBytes});
    word = after;
  }
  return runs;
}

void exportUnwritten(State& state, const Region& region, Range source, uint64_t target,
                     const CallStack* site) {
  const uint8_t* flags = region.shadow.flags(source.begin);
  const auto* first = static_cast<const uint8_t*>(std::memchr(flags, 0, source.bytes));
  if (first == nullptr || !state.isCheckedBuild) return;
  std::byte* storage = region.storage + (source.begin - region.range.begin);
  for (uint64_t i = first - flags; i < source.bytes; ++i) {
    if (flags[i] == 0)
      storage[i] = static_cast<std::byte>(abi::kUnwrittenWord >> (target + i) % kWordBytes * 8);
  }
  auto& copies = state.unwrittenCopies;
  copies.erase(copies.lower_bound(target), copies.lower_bound(target + source.bytes));
  copies[target] = {{target, source.bytes}, site, region.madeAt, region.lastWriter};
  state.hostChecks.unwrittenBegin = copies.begin()->first;
  state.hostChecks.unwrittenBytes = copies.rbegin()->second.target.end() - copies.begin()->first;
}

void checkUseOnHost(State& state, uint64_t address, const Region* region) {
  const auto after = state.unwrittenCopies.upper_bound(address);
  const UnwrittenCopy* copy =
      after != state.unwrittenCopies.begin() ? &std::prev(after)->second : nullptr;
  if (copy != nullptr && !copy->target.contains(address)) copy = nullptr;
  // After a fault or a refused call, it is no news that results are missing.
  if ((copy == nullptr && region == nullptr) || state.wasStopped || !state.ignoredErrors.empty() ||
      state.findings.hasErrorBesides(Kind::Uninitialized))
    return;
  const uint32_t writer = copy != nullptr ? copy->lastWriter : region->lastWriter;
  const uint64_t offset = address - (copy != nullptr ? copy->target.begin : region->range.begin);
  reportAt(state, state.stacks.here(), Kind::Uninitialized, [&] {
    Finding finding = {
        {{},
         copy != nullptr ? tr("host code uses byte {0} of a copy from the device, which nothing "
                              "had written there",
                              offset)
                         : tr("host code uses byte {0} of {1}, which nothing has written", offset,
                              region->name())},
        writer != 0 ? tr("does the grid cover all elements? Round its size up, as in (n + block - "
                         "1) / block, and use blockIdx in the index")
                    : unwrittenAdvice()};
    if (writer != 0) {
      const Launch& launch = state.launch(writer);
      finding.related.push_back(
          {launch.origin().trail,
           tr("kernel {0}, launched here, has written only other parts", launch.kernel->name)});
    }
    if (copy != nullptr)
      finding.related.push_back({trailOf(copy->site), tr("the copy was made here")});
    finding.related.push_back({trailOf(copy != nullptr ? copy->madeAt : region->madeAt),
                               tr("the allocation was made here")});
    return finding;
  });
}

}  // namespace lockstep::check
