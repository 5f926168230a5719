// Which bytes of memory hold a value: those that are written, and that no cp.async is still
// filling.
#include <cstring>
#include <span>

#include "ptx/instructions.h"
#include "support/language.h"
#include "tools/check/kernel/events.h"

namespace lockstep::check {
namespace {

using abi::BlockContext;

uint32_t unwrittenBytes(const LaneAccess& access) {
  uint32_t missing = 0;
  for (uint32_t i = 0; i < access.warp.bytes; ++i) missing |= (~access.flags[i] & kWritten) << i;
  return missing;
}

void checkArrival(const LaneAccess& access) {
  if (std::none_of(access.flags, access.flags + access.warp.bytes,
                   [](uint8_t flags) { return (flags & kInFlight) != 0; }))
    return;
  access.report(Kind::Race, [&] {
    Finding finding = {
        {{},
         tr("{0}, but an asynchronous copy may not have arrived there",
            access.action().on(access.element()))},
        tr("wait for the copy first, with __pipeline_wait_prior or cp.async.wait_group, and then "
           "call __syncthreads() if another thread began it")};
    for (const auto& [thread, copies] : access.block.copies) {
      for (const AsyncCopy& copy : copies) {
        if (!Box{copy.address, copy.bytes}.overlaps(access.range())) continue;
        finding.related = {{access.block.sites().trailOf(copy.site),
                            tr("{0} begins the copy here", access.block.nameThread(thread))}};
      }
    }
    return finding;
  });
}

void localArray(const BlockContext* context, uint32_t, uint32_t lanes, uint32_t bytes,
                const uint64_t* addresses) {
  Block& block = state().blockOf(context);
  block.frameFlags.resize(block.frame.bytes, kWritten);
  for (const uint32_t lane : SetBits(lanes)) {
    if (block.frame.contains(Range{addresses[lane], bytes}))
      std::memset(&block.frameFlags[addresses[lane] - block.frame.begin], 0, bytes);
  }
}

Finding describeUse(const Block& block, uint32_t thread, uint32_t source) {
  if (const auto mark = block.sites()[source].mark(abi::kUnwrittenMark)) {
    return {
        {{}, tr("{0} uses '{1}' before it has a value", block.nameThread(thread), mark->variable)},
        tr("give the variable a value where it is declared")};
  }
  return {{{}, tr("{0} uses a value that was never written", block.nameThread(thread))},
          unwrittenAdvice(),
          block.kernel().unwrittenReads[source]};
}

void usedUnwritten(const BlockContext* context, uint32_t firstThread, uint32_t lanes, uint32_t site,
                   const uint32_t* shadows) {
  const Block& block = state().blockOf(context);
  if (block.sites().isInLibrary(site)) return;
  for (const uint32_t lane : SetBits(lanes)) {
    reportAt(block, site, Kind::Uninitialized,
             [&] { return describeUse(block, firstThread + lane, shadows[lane] >> kShadowBits); });
  }
}

/// After the store of a cp.async, which the device has made at once.
void copyBegins(const BlockContext* context, uint32_t firstThread, uint32_t lanes, uint32_t site,
                uint32_t bytes, const uint64_t* addresses) {
  Block& block = state().blockOf(context);
  for (const uint32_t lane : SetBits(lanes)) {
    if (!block.shared.contains(Range{addresses[lane], bytes})) continue;
    for (uint8_t& flags : std::span(block.sharedShadow.flags(addresses[lane]), bytes))
      flags |= kInFlight;
    block.copies[firstThread + lane].push_back({addresses[lane], bytes, site});
  }
}

void commitCopies(const BlockContext* context, uint32_t firstThread, uint32_t lanes) {
  Block& block = state().blockOf(context);
  for (const uint32_t lane : SetBits(lanes)) {
    const auto own = block.copies.find(firstThread + lane);
    if (own == block.copies.end()) continue;
    for (AsyncCopy& copy : own->second) ++copy.laterGroups;
  }
}

/// The copies count as stores of this moment, so other threads still need a barrier.
void awaitCopies(const BlockContext* context, uint32_t firstThread, uint32_t lanes,
                 uint32_t pendingGroups) {
  Block& block = state().blockOf(context);
  const Shadow& shadow = block.sharedShadow;
  const auto arrives = [&](const AsyncCopy& copy) {
    if (copy.laterGroups <= pendingGroups) return false;
    for (uint64_t address = copy.address; address < copy.address + copy.bytes; ++address) {
      *shadow.flags(address) &= kWritten;
      shadow.times(Slot::Store)[shadow.wordAt(address)] = state().clock.now();
    }
    return true;
  };
  for (const uint32_t lane : SetBits(lanes)) {
    const auto own = block.copies.find(firstThread + lane);
    if (own == block.copies.end()) continue;
    std::erase_if(own->second, arrives);
    if (own->second.empty()) block.copies.erase(own);
  }
}

}  // namespace

uint32_t trackDefinedness(const LaneAccess& access) {
  const WarpAccess& warp = access.warp;
  Block& block = access.block;
  // A partial copy clears its target and then fills it, with stores of its own.
  const bool isCopy = block.sites()[warp.site].instruction->mnemonic->opcode == ptx::Opcode::Cp;
  if (!block.copies.empty() && !isCopy) checkArrival(access);
  if (warp.isStore()) {
    if (access.region != nullptr && warp.unwritten[access.lane] != 0)
      access.region->writtenBytes = 0;
    for (uint32_t i = 0; i < warp.bytes; ++i)
      access.flags[i] = ~warp.unwritten[access.lane] >> i & kWritten;
    return 0;
  }
  if (unwrittenBytes(access) == 0) return 0;
  if (access.region != nullptr) access.region->noticeHostWrites(access.range());
  const uint32_t missing = unwrittenBytes(access);
  if (missing == 0) return 0;
  if (const auto [read, isNew] = block.kernel().unwrittenReads.try_emplace(warp.site); isNew) {
    read->second.push_back(
        {block.sites().trailOf(warp.site),
         tr("it comes from this read of unwritten memory: {0}", access.element())});
    if (const Region* region = access.region) {
      read->second.push_back({trailOf(region->unwrittenFrom),
                              tr("this copy has brought bytes that the host had not written")});
      read->second.push_back(region->origin());
    }
  }
  if (writes(warp.touch)) std::memset(access.flags, kWritten, warp.bytes);
  return missing;
}

void* findDefinednessEvent(std::string_view symbol) {
  return findAmong(symbol, {LOCKSTEP_EVENT(localArray), LOCKSTEP_EVENT(usedUnwritten),
                            LOCKSTEP_EVENT(copyBegins), LOCKSTEP_EVENT(commitCopies),
                            LOCKSTEP_EVENT(awaitCopies)});
}

}  // namespace lockstep::check
