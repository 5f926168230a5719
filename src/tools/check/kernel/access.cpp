// A kernel's loads, stores and atomics, and the order of their checks.
#include "device/execution/trap.h"
#include "support/language.h"
#include "tools/check/kernel/events.h"

namespace lockstep::check {
namespace {

using abi::BlockContext;

CUresult checkEachLane(Block& block, const WarpAccess& warp, uint32_t* unwritten) {
  const std::lock_guard lock(state().mutex);
  for (const uint32_t lane : SetBits(warp.lanes)) {
    LaneAccess access = {block, warp, lane};
    if (const CUresult fault = locate(access); fault != CUDA_SUCCESS) return fault;
    if (const CUresult fault = checkAlignment(access); fault != CUDA_SUCCESS) return fault;
    if (access.shadow != nullptr) checkRaces(access);
    const uint32_t missing = access.flags != nullptr ? trackDefinedness(access) : 0;
    if (unwritten != nullptr) unwritten[lane] = missing;
  }
  return CUDA_SUCCESS;
}

/// The jump skips destructors, so the lock must be free.
void stopFor(CUresult fault) {
  if (fault != CUDA_SUCCESS) device::raiseTrap({fault});
}

void load(const BlockContext* context, uint32_t firstThread, uint32_t lanes, uint32_t* unwritten,
          uint32_t site, uint32_t bytes, Touch touch, const uint64_t* addresses) {
  checkAccess(context, {firstThread, lanes, site, bytes, touch, addresses}, unwritten);
}

void loadFromArray(const BlockContext* context, uint32_t firstThread, uint32_t lanes,
                   uint32_t* unwritten, uint32_t site, uint32_t bytes, Touch touch,
                   const uint64_t* addresses, const uint64_t* origins) {
  checkAccess(context, {firstThread, lanes, site, bytes, touch, addresses, origins}, unwritten);
}

void compareAndSwap(const BlockContext* context, uint32_t firstThread, uint32_t lanes,
                    uint32_t* unwritten, uint32_t site, uint32_t bytes, Touch touch,
                    const uint64_t* addresses, const uint64_t* origins, const uint64_t* guesses) {
  WarpAccess access = {firstThread, lanes, site, bytes, touch, addresses, origins};
  access.guesses = guesses;
  checkAccess(context, WarpAccess(access), unwritten);
}

/// A branch shows which way a thread has gone, as an access does.
void branches(const BlockContext* context, uint32_t firstThread, uint32_t lanes, uint32_t site) {
  if (lanes == 0) return;
  Block& block = state().blockOf(context);
  if (block.skippers.contains(site)) checkStragglers(block, firstThread, 0, site);
  block.warpOf(firstThread).noteAccess(lanes, site);
}

void storeToArray(const BlockContext* context, uint32_t firstThread, uint32_t lanes, uint32_t site,
                  uint32_t bytes, Touch touch, const uint64_t* addresses, const uint64_t* low,
                  const uint64_t* high, const uint32_t* unwritten, const uint64_t* origins) {
  checkAccess(context,
              {firstThread, lanes, site, bytes, touch, addresses, origins, low, high, unwritten},
              nullptr);
}

void store(const BlockContext* context, uint32_t firstThread, uint32_t lanes, uint32_t site,
           uint32_t bytes, Touch touch, const uint64_t* addresses, const uint64_t* low,
           const uint64_t* high, const uint32_t* unwritten) {
  storeToArray(context, firstThread, lanes, site, bytes, touch, addresses, low, high, unwritten,
               nullptr);
}

/// For the addresses that abi::kAlignedMark marks and that are not aligned.
void misaligned(const BlockContext* context, uint32_t firstThread, uint32_t lanes, uint32_t site,
                uint32_t bytes, const uint64_t* addresses) {
  const WarpAccess warp = {firstThread, lanes, site, bytes, Touch::Read, addresses};
  for (const uint32_t lane : SetBits(lanes))
    stopFor(checkAlignment({state().blockOf(context), warp, lane}));
}

/// For the indices that abi::kIndexMark marks and that are too large.
void badIndex(const BlockContext* context, uint32_t firstThread, uint32_t lanes, uint32_t site,
              const int64_t* indices) {
  const Block& block = state().blockOf(context);
  for (const uint32_t lane : SetBits(lanes)) {
    reportAt(block, site, Kind::OutOfBounds, [&] {
      const auto [count, member] = block.sites()[site].mark(abi::kIndexMark).value_or(Mark());
      const std::string thread = block.nameThread(firstThread + lane);
      return Finding{
          {{},
           member.empty()
               ? trn("{1} uses index {2} in a row of {0} element",
                     "{1} uses index {2} in a row of {0} elements", count, thread, indices[lane])
               : trn("{1} uses index {2} in the member '{3}', which has {0} element",
                     "{1} uses index {2} in the member '{3}', which has {0} elements", count,
                     thread, indices[lane], member)},
          tr("compare the index with the array's size: it reaches into the neighbouring data")};
    });
  }
}

void reportArithmetic(const BlockContext* context, uint32_t firstThread, uint32_t lanes,
                      uint32_t site, const char* fault, const char* advice) {
  const Block& block = state().blockOf(context);
  for (const uint32_t lane : SetBits(lanes)) {
    reportAt(block, site, Kind::Arithmetic, [&] {
      return Finding{{{}, tr(fault, block.nameThread(firstThread + lane))}, tr(advice)};
    });
  }
}

void overflows(const BlockContext* context, uint32_t firstThread, uint32_t lanes, uint32_t site) {
  reportArithmetic(context, firstThread, lanes, site,
                   N_("{0} computes a signed integer that does not fit its type"),
                   N_("convert an operand to long long first, or use an unsigned type if it is "
                      "meant to wrap round"));
}

void dividesByZero(const BlockContext* context, uint32_t firstThread, uint32_t lanes,
                   uint32_t site) {
  reportArithmetic(context, firstThread, lanes, site, N_("{0} divides an integer by zero"),
                   N_("test the divisor first: a GPU gives a meaningless number, and no error"));
}

}  // namespace

void checkAccess(const BlockContext* context, WarpAccess&& access, uint32_t* unwritten) {
  if (access.lanes == 0) return;
  State& checker = state();
  Block& block = checker.blockOf(context);
  Block::Warp& warp = block.warpOf(access.firstThread);
  if (!isPlain(access.touch)) block.waitingSite = access.site;
  if (warp.absent != 0 || !block.skippers.empty())
    checkStragglers(block, access.firstThread, access.lanes, access.site);
  warp.noteAccess(access.lanes, access.site);
  ++block.kernel().judgedAccesses;
  if (block.cluster) checkAgainstAsync(block, access);
  if (!checkQuickly(checker, block, access)) stopFor(checkEachLane(block, access, unwritten));
}

void* findAccessEvent(std::string_view symbol) {
  return findAmong(
      symbol, {LOCKSTEP_EVENT(load), LOCKSTEP_EVENT(loadFromArray), LOCKSTEP_EVENT(store),
               LOCKSTEP_EVENT(storeToArray), LOCKSTEP_EVENT(misaligned), LOCKSTEP_EVENT(badIndex),
               LOCKSTEP_EVENT(compareAndSwap), LOCKSTEP_EVENT(branches), LOCKSTEP_EVENT(overflows),
               LOCKSTEP_EVENT(dividesByZero)});
}

}  // namespace lockstep::check
