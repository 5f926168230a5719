// Which array or allocation a lane's address belongs to, and whether it may be used now.
#include <cstring>
#include "support/language.h"
#include "tools/check/kernel/events.h"
#include "tools/check/state/uses.h"

namespace lockstep::check {
namespace {

uint32_t tagOf(const LaneAccess& access) { return access.origin() >> 32; }

uint64_t arrayBytes(const LaneAccess& access) {
  return access.block.kernel().arrayBytes(tagOf(access), access.block.context->dynamicSharedBytes);
}

bool fitsOrigin(const LaneAccess& access) {
  const uint64_t offset = static_cast<uint32_t>(access.address - access.origin());
  return access.origin() == 0 || offset + access.warp.bytes <= arrayBytes(access);
}

void reportOverrun(const LaneAccess& access) {
  access.report(Kind::OutOfBounds, [&] {
    const uint32_t tag = tagOf(access);
    return Finding{{{}, access.action().on(access.element())},
                   tag == 0 || access.block.kernel().isDynamic(tag)
                       ? tr("check the index, and the launch's third argument, which counts bytes")
                       : tr("compare the index with the array's size, and that with the block's")};
  });
}

/// A fault that does no harm here lets the kernel go on, to show its others.
CUresult reportStray(const LaneAccess& access) {
  const Range range = access.range();
  if (Range{access.block.shared.begin - kMiB, 2 * kMiB}.contains(range.begin)) {
    reportOverrun(access);
    return CUDA_ERROR_ILLEGAL_ADDRESS;
  }
  Stray stray(state(), range);
  // An index that is far off leads nearer to another allocation than to its own.
  const Root root = access.block.kernel().roles[access.warp.site].root;
  if (root.kind == Root::Kind::Argument && stray.near != nullptr &&
      !stray.near->range.contains(range.begin)) {
    uint64_t pointer = 0;
    std::memcpy(&pointer, access.block.context->parameters + root.index, sizeof pointer);
    if (const Region* own = state().regions.at(pointer)) stray.near = own;
  }
  access.report(stray.kind(), [&] { return stray.describe(access.action(), range.bytes); });
  const Region* near = stray.near;
  const bool isInLastPage = near != nullptr && near->isLive && range.begin >= near->range.begin &&
                            range.end() <= roundUp(near->range.end(), pageBytes());
  return isInLastPage && !writes(access.warp.touch) ? CUDA_SUCCESS : CUDA_ERROR_ILLEGAL_ADDRESS;
}

void reportOutsideParts(const LaneAccess& access) {
  access.report(Kind::OutOfBounds, [&] {
    const Range part = state().pools.partBefore(access.address);
    const std::string object =
        part.bytes != 0 ? describeElement(static_cast<int64_t>(access.address - part.begin),
                                          access.warp.bytes, tr("a part of a pool"), part.bytes)
                        : tr("a place in a pool that has not been given out");
    return Finding{
        {{}, access.action().on(object)},
        tr("compare the index with the part's size, and see whether the part has been given back"),
        {access.region->origin()}};
  });
}

void reportUse(const LaneAccess& access, const Use& use) {
  access.report(Kind::StreamRace, [&] {
    return Finding{
        {{}, tr("{0}, while other work may be using it", access.action().on(access.element()))},
        streamAdvice(use.isByHost()),
        {{trailOf(use.site), use.action().asConflict()}, access.region->origin()}};
  });
}

/// Checks against the copies and the host's accesses that are not over before the launch, and opens
/// the site's window on the room between them.
void checkUses(const LaneAccess& access, Range room, Kernel::Window& window) {
  const Range range = access.range();
  uint64_t begin = room.begin, end = room.end();
  for (const Use& use : access.region->uses) {
    if (!(use.writes || writes(access.warp.touch)) ||
        access.block.launch->past.includes(use.stamp) ||
        (use.isByHost() && state().hostSynchronisesByHand))
      continue;
    if (use.box.overlaps(range)) return reportUse(access, use);
    const Range span = use.box.span();
    if (span.end() <= range.begin) {
      begin = std::max(begin, span.end());
    } else {
      end = std::min(end, std::max(span.begin, range.end()));
      if (span.begin < range.begin) begin = range.begin;
    }
  }
  window.region = access.region;
  window.range = {begin, end - begin};
  window.generation = state().generation;
}

}  // namespace

std::string LaneAccess::element() const {
  if (origin() != 0) {
    return describeElement(static_cast<int32_t>(address - origin()), warp.bytes,
                           block.kernel().arrayName(tagOf(*this)), arrayBytes(*this));
  }
  if (block.frame.contains(address)) return tr("local memory");
  if (const Block* home = block.homeOf({address, 1}); home != nullptr && home != &block)
    return tr("{0} in the block of rank {1}", home->nameShared(address), home->rank);
  const Range whole = region != nullptr ? region->range : block.shared;
  return describeElement(static_cast<int64_t>(address - whole.begin), warp.bytes,
                         region != nullptr ? region->name() : tr("shared memory"), whole.bytes);
}

CUresult locate(LaneAccess& access) {
  Block& block = access.block;
  const Range range = access.range();
  if (!fitsOrigin(access)) {
    reportOverrun(access);
    return block.shared.contains(range) ? CUDA_SUCCESS : CUDA_ERROR_ILLEGAL_ADDRESS;
  }
  if (block.frame.contains(range)) {
    if (access.warp.isStore() && access.warp.unwritten[access.lane] != 0)
      block.frameFlags.resize(block.frame.bytes, kWritten);
    if (!block.frameFlags.empty())
      access.flags = &block.frameFlags[range.begin - block.frame.begin];
    return CUDA_SUCCESS;
  }
  if (block.parameters.contains(range.begin)) return CUDA_SUCCESS;

  Kernel::Window& window = block.kernel().windows[access.warp.site];
  if (Block* home = block.homeOf(range)) {
    access.shadow = &home->sharedShadow;
  } else if (window.generation == state().generation && window.range.contains(range)) {
    access.region = window.region;
  } else {
    Region* region = state().regions.at(range.begin);
    if (region == nullptr || !region->isLive || !region->range.contains(range))
      return reportStray(access);
    access.region = region;
    enter(state(), *block.launch, *region, !access.warp.isStore(), writes(access.warp.touch));
    const Range room = state().pools.roomAround(range.begin, region->range);
    room.contains(range) ? checkUses(access, room, window) : reportOutsideParts(access);
  }
  if (access.region != nullptr) access.shadow = &access.region->shadow;
  access.flags = access.shadow->flags(range.begin);
  return CUDA_SUCCESS;
}

CUresult checkAlignment(const LaneAccess& access) {
  const uint32_t bytes = access.warp.bytes;
  if ((access.address & (bytes - 1)) == 0) return CUDA_SUCCESS;
  access.report(Kind::Misaligned, [&] {
    return describeMisaligned(access.block.nameThread(access.thread()), access.address, bytes);
  });
  return CUDA_ERROR_MISALIGNED_ADDRESS;
}

}  // namespace lockstep::check
