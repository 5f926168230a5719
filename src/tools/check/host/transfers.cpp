#include "tools/check/host/transfers.h"

#include <cstring>

#include "support/language.h"
#include "tools/check/host/host_events.h"
#include "tools/check/host/unwritten.h"
#include "tools/check/state/uses.h"

namespace lockstep::check {
namespace {

constexpr const char *kCopy = N_("the copy"), *kMemset = N_("the memset");

bool isWithin(const Region* region, Range range) {
  return region != nullptr && region->isLive && region->range.contains(range);
}

void checkBounds(State& state, Range range, const char* actor, Verb verb) {
  const Stray stray(state, range);
  if (range.bytes == 0 || stray.near == nullptr || stray.near->kind == Region::Kind::Mapped ||
      isWithin(stray.near, range))
    return;
  noteRefusal(reportAt(state, state.stacks.here(), stray.kind(),
                       [&] { return stray.describe({tr(actor), verb}, 0); }));
}

void checkUse(State& state, Region& region, const Use& use, const Past& past) {
  checkStreamOrder(state, region, use, past);
  remember(state, region, use);
  if (!use.writes) region.noteRead();
  if (use.writes && use.box.rowBytes == region.range.bytes) region.noteOverwritten();
}

/// One side of a transfer. Pageable memory has no region.
struct Side {
  Region* region = nullptr;
  Box box;

  uint8_t* flags(uint64_t row) const { return region->shadow.flags(box.row(row).begin); }
};

Side checkSide(State& state, const device::Transfer& transfer, uint64_t slice, bool isTarget,
               const Issue& issue) {
  const device::Placement& placement = isTarget ? transfer.to : transfer.from;
  if (placement.start == nullptr) return {};
  const auto [region, address] =
      state.regionStoredAt(placement.start + slice * placement.slicePitch);
  const Box box = {address, transfer.extent.rowBytes, transfer.extent.rows, placement.rowPitch};
  if (!isWithin(region, box.span())) return {};
  const char* actor = transfer.from.start != nullptr ? kCopy : kMemset;
  checkUse(state, *region, {box, issue.stamp, isTarget, actor, issue.site}, issue.past);
  return {region, box};
}

/// A library computes with all that it reads.
void checkDefinedness(State& state, const Region& region, const Use& use, const char* operand) {
  for (uint64_t row = 0; row < use.box.rows; ++row) {
    const Range range = use.box.row(row);
    region.noticeHostWrites(range);
    if (std::memchr(region.shadow.flags(range.begin), 0, range.bytes) == nullptr) continue;
    reportAt(state, use.site, Kind::Uninitialized, [&] {
      return Finding{
          {{}, tr("{0} uses values in `{1}` that were never written", use.actor, operand)},
          unwrittenAdvice(),
          {region.origin()}};
    });
    return;
  }
}

}  // namespace

void checkRequest(State& state, const device::Command& command) {
  noteRefusal(nullptr);
  if (const auto* fill = std::get_if<CUDA_MEMSET_NODE_PARAMS>(&command);
      fill != nullptr && fill->height != 0) {
    checkBounds(state,
                {fill->dst, (fill->height - 1) * fill->pitch + fill->width * fill->elementSize},
                kMemset, Verb::Writes);
  }
  const auto* copy = std::get_if<CUDA_MEMCPY3D>(&command);
  if (copy == nullptr || copy->WidthInBytes == 0 || copy->Height == 0 || copy->Depth == 0) return;
  const auto check = [&](CUmemorytype type, const void* host, uint64_t device, uint64_t x,
                         uint64_t y, uint64_t z, uint64_t pitch, uint64_t height, Verb verb) {
    if (type == CU_MEMORYTYPE_ARRAY) return;
    const uint64_t base = type == CU_MEMORYTYPE_HOST ? reinterpret_cast<uint64_t>(host) : device;
    checkBounds(state,
                {base + (z * height + y) * pitch + x,
                 ((copy->Depth - 1) * height + copy->Height - 1) * pitch + copy->WidthInBytes},
                kCopy, verb);
  };
  check(copy->srcMemoryType, copy->srcHost, copy->srcDevice, copy->srcXInBytes, copy->srcY,
        copy->srcZ, copy->srcPitch, copy->srcHeight, Verb::Reads);
  check(copy->dstMemoryType, copy->dstHost, copy->dstDevice, copy->dstXInBytes, copy->dstY,
        copy->dstZ, copy->dstPitch, copy->dstHeight, Verb::Writes);
}

std::vector<Range> checkHostMemory(State& state, const device::CopyPlan& plan, const Issue& issue) {
  if (state.isFreedOnHost == nullptr) return {};
  const auto& [extent, to, from, pattern] = plan.transfer;
  const auto check = [&](const std::byte* start, Verb verb) {
    if (!state.isFreedOnHost(reinterpret_cast<uint64_t>(start))) return;
    reportAt(state, issue.site, Kind::UseAfterFree, [&] {
      Finding finding = {{{}, Action{tr(kCopy), verb}.on(tr("host memory that has been freed"))},
                         tr("keep the buffer until the copy is done; a graph remembers its "
                            "address, and not its contents")};
      if (const CallStack* now = state.stacks.here(); now != issue.site)
        finding.related = {{trailOf(now), tr("the graph is launched here")}};
      return finding;
    });
  };
  if (extent.bytes() == 0) return {};
  if (plan.toPageable) check(to.start, Verb::Writes);
  if (!plan.fromPageable) return {};
  check(from.start, Verb::Reads);
  const auto start = reinterpret_cast<uint64_t>(from.start);
  const uint64_t bytes =
      (extent.slices - 1) * from.slicePitch + (extent.rows - 1) * from.rowPitch + extent.rowBytes;
  return isMappedOnHost(start) && isMappedOnHost(start + bytes - 1)
             ? findUnwritten(from.start, bytes)
             : std::vector<Range>();
}

void checkTransfer(State& state, const device::Transfer& transfer,
                   const std::vector<Range>& unwritten, const Issue& issue) {
  const auto [rowBytes, rows, slices] = transfer.extent;
  for (uint64_t slice = 0; slice < slices && rowBytes * rows != 0; ++slice) {
    const Side from = checkSide(state, transfer, slice, false, issue),
               to = checkSide(state, transfer, slice, true, issue);
    for (uint64_t row = 0; row < rows; ++row) {
      const auto offsetIn = [&](const device::Placement& side) {
        return slice * side.slicePitch + row * side.rowPitch;
      };
      if (from.region != nullptr) {
        from.region->noticeHostWrites(from.box.row(row));
        const uint64_t target =
            to.region != nullptr
                ? to.box.row(row).begin
                : reinterpret_cast<uint64_t>(transfer.to.start) + offsetIn(transfer.to);
        if (to.region == nullptr || to.region->isHostVisible)
          exportUnwritten(state, *from.region, from.box.row(row), target, issue.site);
      }
      if (to.region == nullptr) continue;
      to.region->writtenBytes = 0;
      if (from.region != nullptr) {
        std::memmove(to.flags(row), from.flags(row), rowBytes);
        continue;
      }
      to.region->markWritten(to.box.row(row));
      const Range source = {offsetIn(transfer.from), rowBytes};
      for (auto run = std::ranges::upper_bound(unwritten, source.begin, {}, &Range::end);
           run != unwritten.end() && run->begin < source.end(); ++run) {
        const uint64_t begin = std::max(run->begin, source.begin);
        std::memset(to.flags(row) + (begin - source.begin), 0,
                    std::min(run->end(), source.end()) - begin);
        to.region->unwrittenFrom = issue.site;
      }
    }
  }
}

void checkQueuedFree(State& state, uint64_t address, const Issue& issue) {
  const Region* region = state.regions.at(address);
  if (region == nullptr) return;
  const auto report = [&](const auto& describeUse) {
    reportAt(state, issue.site, Kind::UseAfterFree, [&] {
      return Finding{
          {{}, tr("this frees {0} that another stream may still be using", region->name())},
          streamAdvice(false),
          describeUse()};
    });
  };
  for (const uint32_t number : region->launches) {
    const Launch& launch = state.launch(number);
    if (issue.past.includes(launch.stamp)) continue;
    report([&] { return std::vector<Note>{launch.origin(), region->origin()}; });
  }
  for (const Use& use : region->uses) {
    if (issue.past.includes(use.stamp)) continue;
    report([&] {
      return std::vector<Note>{{trailOf(use.site), use.action().asConflict()}, region->origin()};
    });
  }
}

void noteWordSteps(State& state, const device::WordSteps& words) {
  for (const CUstreamBatchMemOpParams& step : words.steps) {
    const Range word = {step.writeValue.address, device::wordBytes(step)};
    if (device::isWait(step)) {
      state.streams.wordHasCome();
      state.findings.noteLimit(
          N_("a stream has waited for a word, so its later work counts as ordered after all other "
             "streams' earlier work"));
    } else if (Region* region = word.bytes != 0 ? state.regions.at(word.begin) : nullptr) {
      region->markWritten(word);
    }
  }
}

bool checkOperand(State& state, const char* call, const abi::Operand& operand, const Issue& issue) {
  const Box box = {operand.address, operand.rowBytes, operand.rows, operand.pitch};
  Region* region = state.regions.at(box.begin);
  if (!isWithin(region, box.span())) {
    if (region != nullptr && region->kind == Region::Kind::Mapped) return false;
    const Stray stray(state, box.span());
    state.wasStopped = true;
    return reportAt(state, issue.site, stray.kind(), [&] {
             const std::string actor = tr("for its argument `{0}`, {1}", operand.name, call);
             return stray.describe({actor, operand.isWritten ? Verb::Writes : Verb::Reads}, 0);
           }) != nullptr;
  }
  if (box.begin % operand.alignment != 0) {
    state.wasStopped = true;
    return reportAt(state, issue.site, Kind::Misaligned, [&] {
             return describeMisaligned(call, box.begin, operand.alignment);
           }) != nullptr;
  }
  Use use = {box, issue.stamp, false, call, issue.site};
  if (operand.isRead) {
    checkDefinedness(state, *region, use, operand.name);
    checkUse(state, *region, use, issue.past);
  }
  if (operand.isWritten) {
    use.writes = true;
    checkUse(state, *region, use, issue.past);
    for (uint64_t row = 0; row < box.rows; ++row) region->markWritten(box.row(row));
  }
  return false;
}

}  // namespace lockstep::check
