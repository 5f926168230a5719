// Each rule names a saving in the cost model of Gpu. A saving that is small beside its own kernel's
// cost is not worth a reader's time, and is dropped.
#include "tools/profile/advice.h"

#include <algorithm>
#include <optional>

#include "support/demangle.h"
#include "support/language.h"
#include "tools/profile/model/gpu.h"
#include "tools/profile/show/words.h"

namespace lockstep::profile {
namespace {

constexpr double kLeastSaving = 0.05;
/// A grid whose warps do less than this is small because its problem is.
constexpr double kInstructionsWorthSpreading = 500;
constexpr uint64_t kLeastLoopCount = 4;
/// Asynchronous copies of this size are a pipeline, not a mistake.
constexpr uint64_t kPipelinedBytes = 64 * 1024;

using AdviceList = std::vector<Advice>;

double ratio(uint64_t a, uint64_t b) { return b == 0 ? 0 : static_cast<double>(a) / b; }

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

void stridedAccess(const Kernel& kernel, const Gpu& gpu, AdviceList& list) {
  for (const Access& access : wastefulAccesses(kernel, Memory::Global, 1)) {
    const auto [cause, change] = explainStride(access);
    // TRANSLATORS: {2} is a clause such as "lanes are scattered".
    const char* evidence = access.use == Use::Load
                               ? N_("Each warp's load takes {0} sectors where {1} would do: {2}.")
                               : N_("Each warp's store takes {0} sectors where {1} would do: {2}.");
    list.push_back({"strided-access", kernel.name, access.place,
                    tr(evidence, eachRequest(access, access.cost),
                       eachRequest(access, access.leastCost), cause),
                    change, gpu.costOfSectors(access.cost - access.leastCost)});
  }
}

void bankConflict(const Kernel& kernel, const Gpu& gpu, AdviceList& list) {
  for (const Access& access : wastefulAccesses(kernel, Memory::Shared, 0)) {
    const char* evidence = access.use == Use::Load
                               ? N_("Each warp's load takes {0} wavefronts where {1} would do: its "
                                    "lanes queue at the same banks.")
                               : N_("Each warp's store takes {0} wavefronts where {1} would do: "
                                    "its lanes queue at the same banks.");
    list.push_back(
        {"bank-conflict", kernel.name, access.place,
         tr(evidence, eachRequest(access, access.cost), eachRequest(access, access.leastCost)),
         tr("Pad each row by one element, or let neighbouring lanes use neighbouring words."),
         gpu.costOfWavefronts(access.cost - access.leastCost)});
  }
}

void scatteredConstant(const Kernel& kernel, const Gpu& gpu, AdviceList& list) {
  for (const auto& [place, counts] : kernel.lines) {
    const uint64_t requests = counts[Counter::ConstantRequests];
    const uint64_t steps = counts[Counter::ConstantSteps];
    if (requests == 0 || steps < 4 * requests) continue;
    list.push_back(
        {"scattered-constant", kernel.name, place,
         tr("Each warp reads {0} addresses of constant memory, which serves one at a time.",
            decimal(ratio(steps, requests))),
         tr("Keep a table that lanes index differently in shared or global memory."),
         gpu.costOfWavefronts(steps - requests)});
  }
}

void partialWarp(const Kernel& kernel, const Gpu& gpu, AdviceList& list) {
  const Shape shape = kernel.mainShape();
  const uint32_t lanes = shape.warpsPerBlock() * 32;
  // One small block is how a program does a little serial work.
  if (shape.threads == lanes || (lanes == 32 && shape.blocks == shape.launches)) return;
  list.push_back({"partial-warp", kernel.name, kernel.place,
                  tr("A block of {0} threads occupies {1} lanes, so {2} never work.",
                     grouped(shape.threads), grouped(lanes), grouped(lanes - shape.threads)),
                  tr("Make the block a multiple of 32, such as {0} threads.", grouped(lanes)),
                  gpu.costOf(kernel.counts) * (1 - ratio(shape.threads, lanes))});
}

void divergentBranch(const Kernel& kernel, const Gpu& gpu, AdviceList& list) {
  const Counts& counts = kernel.counts;
  if (counts[Counter::DivergentBranches] * 4 < kernel.warps()) return;
  const Shape shape = kernel.mainShape();
  const double possible = ratio(shape.threads, shape.warpsPerBlock());
  const double active = ratio(counts[Counter::ThreadInstructions], counts[Counter::Instructions]);
  if (active > 0.75 * possible) return;
  const Line worst = std::ranges::max(
      kernel.lines, {}, [](const Line& line) { return line.counts[Counter::DivergentBranches]; });
  list.push_back({"divergent-branch", kernel.name, worst.place,
                  tr("Warps split here {0} times, and on average only {1} of 32 lanes are active.",
                     grouped(worst.counts[Counter::DivergentBranches]), decimal(active)),
                  tr("Arrange the work so that all 32 threads of a warp take the same path."),
                  gpu.costOfInstructions(counts[Counter::Instructions]) * (1 - active / possible)});
}

void smallGrid(const Kernel& kernel, const Gpu& gpu, AdviceList& list) {
  const Shape shape = kernel.mainShape();
  const double blocks = ratio(shape.blocks, shape.launches);
  const double work = ratio(kernel.counts[Counter::Instructions], kernel.warps());
  if (blocks * 2 > gpu.processors || work < kInstructionsWorthSpreading) return;
  list.push_back(
      {"small-grid", kernel.name, kernel.place,
       tr("The grid keeps only {0} of the {1}'s {2} multiprocessors busy.", decimal(blocks),
          gpu.title, grouped(gpu.processors)),
       tr("Give each thread less work, and launch several blocks for each multiprocessor."),
       gpu.costOf(kernel.counts) * (gpu.processors / blocks - 1)});
}

void localArray(const Kernel& kernel, const Gpu& gpu, AdviceList& list) {
  // Stores alone are printf's arguments.
  if (kernel.counts[Counter::LocalLoadRequests] == 0) return;
  const Line worst = std::ranges::max(
      kernel.lines, {}, [](const Line& line) { return line.counts[Counter::LocalLoadSectors]; });
  list.push_back(
      {"local-array", kernel.name, worst.place,
       tr("{0} bytes of each thread live in local memory, not registers, and move {1} sectors.",
          grouped(kernel.localBytes), grouped(kernel.counts.localSectors())),
       tr("Index the array only with constants (unroll its loops), or make it shared."),
       gpu.costOfSectors(kernel.counts.localSectors())});
}

void registerSpill(const Kernel& kernel, const Gpu& gpu, AdviceList& list) {
  // The estimate is rough, so it must exceed the limit by a good margin.
  if (kernel.spilledRegisters * 2 < kernel.estimatedRegisters) return;
  const uint32_t wanted = kernel.estimatedRegisters + kernel.spilledRegisters;
  list.push_back(
      {"register-spill", kernel.name, kernel.place,
       tr("An estimated {0} values are live at once, but a thread has {1} registers.",
          grouped(wanted), grouped(kernel.estimatedRegisters)),
       tr("Keep fewer values in each thread, or use smaller blocks or looser launch bounds."),
       gpu.costOfSectors(8.0 * kernel.spilledRegisters * kernel.warps())});
}

void repeatedReads(const Kernel& kernel, const Gpu& gpu, AdviceList& list) {
  const auto& [place, threads, reads, addresses] = kernel.reuse;
  // A few coefficients stay in the cache, and a few reads would not repay a barrier.
  if (addresses < 64 || reads < 6 * addresses || reads < 8 * threads) return;
  list.push_back(
      {"repeated-reads", kernel.name, place,
       tr("One block reads each of {0} global values {1} times.", grouped(addresses),
          decimal(ratio(reads, addresses))),
       tr("Load a tile into shared memory once, and let the block's threads read it there."),
       gpu.costOfSectors(kernel.counts[Counter::GlobalLoadSectors]) *
           (1 - ratio(addresses, reads))});
}

constexpr void (*kKernelRules[])(const Kernel&, const Gpu&, AdviceList&) = {
    stridedAccess, bankConflict,  partialWarp,   divergentBranch,   smallGrid,
    localArray,    registerSpill, repeatedReads, scatteredConstant,
};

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

void adviseOnCopy(const Call& copy, const Gpu& gpu, AdviceList& list) {
  if (copy.unchangedCount > 0) {
    list.push_back(
        {"unchanged-copy", "", copy.place(),
         tr("The target already held the same bytes in {0} of {1} copies ({2}).",
            grouped(copy.unchangedCount), grouped(copy.count), byteSize(copy.unchangedBytes)),
         tr("Copy this data once, and again only after it has changed."),
         gpu.costOfCopies(copy.unchangedCount, copy.unchangedBytes)});
  }
  const uint64_t count = copy.count - copy.unchangedCount, bytes = copy.bytes - copy.unchangedBytes;
  if (count < kLeastLoopCount || (!copy.blocking && bytes / count >= kPipelinedBytes)) return;
  const char* evidence = copy.action == Action::ToDevice
                             ? N_("This copy to the device runs {0} times and moves {1}.")
                             : N_("This copy to the host runs {0} times and moves {1}.");
  list.push_back({"copy-in-loop", "", copy.place(),
                  tr(evidence, grouped(copy.count), byteSize(copy.bytes)),
                  tr("Keep the data on the device through the loop, or move it all in one copy."),
                  gpu.costOfCopies(count, bytes) * (1 - 1.0 / count)});
}

void nameKernels(std::vector<Kernel>& kernels) {
  std::map<std::string, int> uses;
  for (Kernel& kernel : kernels) ++uses[kernel.name = kernelName(kernel.symbol)];
  for (Kernel& kernel : kernels) {
    if (uses[kernel.name] == 1) continue;
    // Overloads keep their parameters.
    const std::string whole = demangled(kernel.symbol);
    kernel.name = whole.substr(whole.find(kernel.name));
  }
}

}  // namespace

void conclude(Report& report) {
  const Gpu gpu = gpuNamed(report.gpu);
  nameKernels(report.kernels);
  double total = 0;
  for (Kernel& kernel : report.kernels) {
    kernel.occupancy =
        gpu.occupancy(kernel.mainShape(), kernel.estimatedRegisters, kernel.staticSharedBytes);
    if (kernel.lines.empty()) continue;
    AdviceList list;
    for (const auto rule : kKernelRules) rule(kernel, gpu, list);
    const double cost = gpu.costOf(kernel.counts);
    double mostSaved = 0;
    for (const Advice& advice : list) {
      if (advice.gain >= kLeastSaving * cost) report.advice.push_back(advice);
      mostSaved = std::max(mostSaved, advice.gain);
    }
    // The cost leaves out idle processors and spills, so their savings can exceed it.
    total += mostSaved > cost ? cost + mostSaved : cost;
  }
  for (const Call& copy : busCopies(report.timeline)) {
    total += gpu.costOfCopies(copy.count, copy.bytes);
    adviseOnCopy(copy, gpu, report.advice);
  }
  for (Advice& advice : report.advice) advice.gain /= total;
  std::ranges::sort(report.advice, std::greater(), &Advice::gain);
}

}  // namespace lockstep::profile
