// Advice on what a kernel's lines do. It is given by the work that it would spare, so that a small
// test of a kernel gets the same as a large run.
#include <algorithm>
#include <optional>

#include "support/language.h"
#include "tools/profile/advice/rules.h"
#include "tools/profile/show/words.h"

namespace lockstep::profile {
namespace {

struct Finding {
  const char* kind;
  Place place;
  std::string evidence, change;
  double work;  ///< That it would spare, as a cost of Gpu.
  std::vector<Relief> reliefs;
};

using Findings = std::vector<Finding>;

Line lineWithMost(const Kernel& kernel, Counter counter) {
  return std::ranges::max(kernel.lines, {}, [&](const Line& line) { return line.counts[counter]; });
}

/// The share of what the first launch moves from memory that no thread asks for.
double unusedShare(const Kernel& kernel) {
  if (kernel.firstLaunches.empty()) return 0;
  const Launch& first = kernel.firstLaunches.front();
  return 1 - ratio(first.counts[Counter::GlobalLoadBytes] + first.counts[Counter::GlobalStoreBytes],
                   first.estimates.readBytes + first.estimates.writtenBytes + 1);
}

/// The distance between neighbouring lanes, if most of them agree on one.
std::optional<int64_t> strideOf(const Access& access) {
  std::map<int64_t, int> pairs;
  for (size_t lane = 1; lane < access.example.size(); ++lane) {
    const int64_t before = access.example[lane - 1], here = access.example[lane];
    if (before >= 0 && here >= 0 && ++pairs[here - before] == 16) return std::abs(here - before);
  }
  return std::nullopt;
}

/// For each line, its accesses to `memory` that cost at least twice what they might, as one.
std::vector<Access> wastefulAccesses(const Kernel& kernel, Memory memory, uint64_t tolerated) {
  std::vector<Access> found;
  for (const Access& access : kernel.accesses) {
    if (access.memory != memory || access.use == Use::Atomic ||
        access.cost < 2 * access.leastCost ||
        access.cost - access.leastCost <= tolerated * access.requests) {
      continue;
    }
    if (found.empty() || found.back().place != access.place) {
      found.push_back(access);
      continue;
    }
    found.back().requests += access.requests;
    found.back().cost += access.cost;
    found.back().leastCost += access.leastCost;
  }
  return found;
}

std::string eachRequest(const Access& access, uint64_t total) {
  return decimal(ratio(total, access.requests));
}

/// Why lanes are far apart, and what to change.
std::pair<std::string, std::string> explainStride(const Access& access) {
  const auto stride = strideOf(access);
  if (!stride) {
    return {tr("lanes are scattered"),
            tr("Lay the data out so that the threads of a warp use adjacent elements.")};
  }
  if (*stride <= access.bytes) {
    return {
        tr("the warp spans several short rows"),
        tr("Make the block 32 threads wide in x, and start each row on a multiple of 32 bytes.")};
  }
  return {tr("neighbouring lanes are {0} bytes apart", grouped(*stride)),
          tr("Let threadIdx.x walk adjacent elements, or reorder through shared memory.")};
}

void stridedAccess(const Kernel& kernel, const Gpu& gpu, Findings& list) {
  for (const Access& access : wastefulAccesses(kernel, Memory::Global, 1)) {
    const auto [cause, change] = explainStride(access);
    // TRANSLATORS: {2} is a clause such as "lanes are scattered".
    const char* evidence = access.use == Use::Load
                               ? N_("Each warp's load takes {0} sectors where {1} would do: {2}.")
                               : N_("Each warp's store takes {0} sectors where {1} would do: {2}.");
    list.push_back({"strided-access",
                    access.place,
                    tr(evidence, eachRequest(access, access.cost),
                       eachRequest(access, access.leastCost), cause),
                    change,
                    gpu.costOfSectors(access.cost - access.leastCost),
                    {{ratio(access.cost - access.leastCost, kernel.counts.globalSectors()),
                      {Limit::L1, Limit::L2, Limit::Bus}},
                     {unusedShare(kernel) * ratio(access.cost, kernel.counts.globalSectors()),
                      {Limit::Memory}}}});
  }
}

void bankConflict(const Kernel& kernel, const Gpu& gpu, Findings& list) {
  for (const Access& access : wastefulAccesses(kernel, Memory::Shared, 0)) {
    const char* evidence = access.use == Use::Load
                               ? N_("Each warp's load takes {0} wavefronts where {1} would do: its "
                                    "lanes queue at the same banks.")
                               : N_("Each warp's store takes {0} wavefronts where {1} would do: "
                                    "its lanes queue at the same banks.");
    list.push_back(
        {"bank-conflict",
         access.place,
         tr(evidence, eachRequest(access, access.cost), eachRequest(access, access.leastCost)),
         tr("Pad each row by one element, or let neighbouring lanes use neighbouring words."),
         gpu.costOfWavefronts(access.cost - access.leastCost),
         {{ratio(access.cost - access.leastCost,
                 kernel.counts.sharedWavefronts() + kernel.counts.globalRequests()),
           {Limit::L1}}}});
  }
}

void scatteredConstant(const Kernel& kernel, const Gpu& gpu, Findings& list) {
  for (const auto& [place, counts] : kernel.lines) {
    const uint64_t requests = counts[Counter::ConstantRequests];
    const uint64_t steps = counts[Counter::ConstantSteps];
    if (requests == 0 || steps < 4 * requests) continue;
    list.push_back(
        {"scattered-constant",
         place,
         tr("Each warp reads {0} addresses of constant memory, which serves one at a time.",
            decimal(ratio(steps, requests))),
         tr("Keep a table that lanes index differently in shared or global memory."),
         gpu.costOfWavefronts(steps - requests),
         {{ratio(steps - requests, kernel.counts[Counter::ConstantSteps]), {Limit::Barriers}}}});
  }
}

void divergentBranch(const Kernel& kernel, const Gpu& gpu, Findings& list) {
  const Counts& counts = kernel.counts;
  if (counts[Counter::DivergentBranches] * 4 < kernel.warps()) return;
  const Shape shape = kernel.mainShape();
  const double possible = ratio(shape.threads, shape.warpsPerBlock());
  const double active = ratio(counts[Counter::ThreadInstructions], counts[Counter::Instructions]);
  const auto [place, worst] = lineWithMost(kernel, Counter::DivergentBranches);
  // A tree that keeps its working threads together splits only its last warp.
  const bool splitsAgain = worst[Counter::DivergentBranches] >= 2 * kernel.warps();
  if (active > (splitsAgain ? 0.9 : 0.75) * possible) return;
  list.push_back(
      {"divergent-branch",
       place,
       tr("Warps split here {0} times, and on average only {1} of 32 lanes are active.",
          grouped(worst[Counter::DivergentBranches]), decimal(active)),
       splitsAgain && counts[Counter::Barriers] >= kernel.warps()
           ? tr("Let neighbouring threads do the work: choose them with t < n, not with t % n == "
                "0.")
           : tr("Arrange the work so that all 32 threads of a warp take the same path."),
       gpu.costOf(counts) * (1 - active / possible),
       {{1 - active / possible, {Limit::Instructions, Limit::Double, Limit::Special, Limit::L1}}}});
}

void localArray(const Kernel& kernel, const Gpu& gpu, Findings& list) {
  // Stores alone are printf's arguments.
  if (kernel.counts[Counter::LocalLoadRequests] == 0) return;
  const uint64_t local = kernel.counts.localSectors();
  list.push_back(
      {"local-array",
       lineWithMost(kernel, Counter::LocalLoadSectors).place,
       tr("{0} bytes of each thread live in local memory, not registers, and move {1} sectors.",
          grouped(kernel.localBytes), grouped(local)),
       tr("Index the array only with constants (unroll its loops), or make it shared."),
       gpu.costOfSectors(local),
       {{ratio(local, local + kernel.counts.globalSectors()), {Limit::L1, Limit::L2}}}});
}

void registerSpill(const Kernel& kernel, const Gpu& gpu, Findings& list) {
  // The estimate is rough, so it must exceed the limit by a good margin.
  if (kernel.spilledRegisters * 2 < kernel.estimatedRegisters) return;
  const uint32_t wanted = kernel.estimatedRegisters + kernel.spilledRegisters;
  list.push_back(
      {"register-spill",
       kernel.place,
       tr("An estimated {0} values are live at once, but a thread has {1} registers.",
          grouped(wanted), grouped(kernel.estimatedRegisters)),
       tr("Keep fewer values in each thread, or use smaller blocks or looser launch bounds."),
       gpu.costOfSectors(8.0 * kernel.spilledRegisters * kernel.warps()),
       {}});
}

void repeatedReads(const Kernel& kernel, const Gpu& gpu, Findings& list) {
  const auto& [place, threads, reads, addresses] = kernel.reuse;
  // A few coefficients stay in the cache, and a few reads would not repay a barrier.
  if (addresses < 64 || reads < 6 * addresses || reads < 8 * threads) return;
  list.push_back(
      {"repeated-reads",
       place,
       tr("One block reads each of {0} global values {1} times.", grouped(addresses),
          decimal(ratio(reads, addresses))),
       tr("Load a tile into shared memory once, and let the block's threads read it there."),
       gpu.costOfSectors(kernel.counts[Counter::GlobalLoadSectors]) * (1 - ratio(addresses, reads)),
       // Shared memory is the same hardware, but serves wider loads and needs no tags.
       {{0.5, {Limit::L1}}, {1 - ratio(addresses, reads), {Limit::Latency}}}});
}

void contendedAtomic(const Kernel& kernel, const Gpu& gpu, Findings& list) {
  const auto [place, counts] = lineWithMost(kernel, Counter::AtomicSectors);
  const std::vector<Relief> spread = {{1, {Limit::Atomics}}};
  if (savedBy(spread, kernel) >= 4 * kLeastSaving * kernel.microseconds()) {
    list.push_back({"contended-atomic", place,
                    tr("{0} atomic updates queue at a few addresses, which serve one at a time.",
                       grouped(counts[Counter::AtomicSectors])),
                    tr("Combine the values of a warp or a block first, and let one thread make the "
                       "atomic update."),
                    gpu.costOf(kernel.counts), spread});
  }
  const auto [sharedPlace, shared] = lineWithMost(kernel, Counter::AtomicWavefronts);
  const uint64_t requests = shared[Counter::AtomicRequests],
                 steps = shared[Counter::AtomicWavefronts];
  if (shared[Counter::AtomicCollisions] < 16 * requests || steps <= 8 * requests) return;
  list.push_back({"contended-atomic",
                  sharedPlace,
                  tr("Each warp's atomic update of shared memory takes {0} wavefronts: its lanes "
                     "have the same addresses.",
                     decimal(ratio(steps, requests))),
                  tr("Combine the values of a warp first, with __shfl_down_sync."),
                  gpu.costOfWavefronts(steps - requests),
                  {{ratio(steps - requests, kernel.counts[Counter::AtomicWavefronts]),
                    {Limit::L1, Limit::Latency}}}});
}

void doubleInFloat(const Kernel& kernel, const Gpu& gpu, Findings& list) {
  const Counts& counts = kernel.counts;
  const auto hasDoubles = [](const Access& access) {
    return access.bytes == 8 && access.memory != Memory::Local;
  };
  if (counts[Counter::Narrowings] == 0 || std::ranges::any_of(kernel.accesses, hasDoubles)) return;
  const double share = ratio(counts[Counter::DoubleOperations], counts.operations());
  list.push_back({"double-arithmetic",
                  lineWithMost(kernel, Counter::DoubleOperations).place,
                  tr("The data are floats, but {0}% of the arithmetic is in double precision.",
                     decimal(100 * share)),
                  tr("Write 0.5f for 0.5, and call powf or sqrtf, unless you need the precision."),
                  share * gpu.costOf(counts),
                  {{1, {Limit::Double}},
                   {ratio(2 * counts[Counter::Narrowings],
                          2 * counts[Counter::Narrowings] + counts[Counter::SpecialInstructions]),
                    {Limit::Special}}}});
}

}  // namespace

void adviseOnLines(const Kernel& kernel, const Gpu& gpu, AdviceList& list) {
  Findings findings;
  for (const auto rule : {stridedAccess, bankConflict, divergentBranch, localArray, registerSpill,
                          repeatedReads, scatteredConstant, contendedAtomic, doubleInFloat}) {
    rule(kernel, gpu, findings);
  }
  for (const auto& [kind, place, evidence, change, work, reliefs] : findings) {
    if (work >= kLeastSaving * gpu.costOf(kernel.counts))
      list.push_back({kind, kernel.name, place, evidence, change, savedBy(reliefs, kernel)});
  }
}

}  // namespace lockstep::profile
