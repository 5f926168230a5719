#include "tools/profile/timing/block_trace.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "support/bits.h"
#include "tools/profile/limits.h"

namespace lockstep::profile {
namespace {

constexpr size_t kMostLines = 1 << 18, kMostHotSpots = 32;
constexpr uint64_t kLocalLines = uint64_t{1} << 60;
/// A part of the L2 cache with this many lines serves one atomic at a time.
constexpr uint64_t kLinesOfSlice = 4;
constexpr double kTurnsOfLoneStore = 3;

constexpr double kBarrierCycles = 13, kBarrierCyclesOfWarp = 1.5;
/// The last of many misses comes later than the mean one, by this share for each doubling.
constexpr double kSpreadOfMisses = 0.07;
constexpr double kCyclesOfConflict = 2, kCyclesOfConstant = 2;
/// Warps that retry an atomic on shared memory spoil each other's rounds.
constexpr double kRetries = 3, kCyclesOfRetry = 60;
// A multiprocessor asks for a line in each cycle, receives two sectors, and sends one.
constexpr double kCyclesOfReadSector = 0.5, kCyclesOfWrittenLine = 2;

/// Memory is read two sectors at a time.
uint32_t inPairs(uint32_t sectors) {
  return sectors | (sectors & 0b0101) << 1 | (sectors & 0b1010) >> 1;
}

}  // namespace

void Traffic::add(const Traffic& other, double times) {
  lowestLine = std::min(lowestLine, other.lowestLine);
  highestLine = std::max(highestLine, other.highestLine);
  isWritten |= other.isWritten;
  isAtomic |= other.isAtomic;
  for (const auto member :
       {&Traffic::lines, &Traffic::sectors, &Traffic::newLines, &Traffic::newBytes,
        &Traffic::lostLines, &Traffic::scatteredLines, &Traffic::storedBytes, &Traffic::waits}) {
    this->*member += times * other.*member;
  }
}

BlockTrace::BlockTrace(const Surroundings& surroundings, bool isFirstOnProcessor)
    : surroundings_(surroundings),
      isFirstOnProcessor_(isFirstOnProcessor),
      warps_(surroundings.warps),
      cost_{.traffic = std::vector<Traffic>(surroundings.assembly.sites.size())},
      homes_(cost_.traffic.size()) {}

BlockTrace::Warp& BlockTrace::enter(uint32_t thread) {
  current_ = &warps_[thread / abi::kWarpSize];
  // No warp leaves a barrier before all have come to it.
  if (current_->isAtBarrier) meet();
  return *current_;
}

void BlockTrace::meet() {
  Path slowest =
      std::ranges::max(warps_, {}, [](const Warp& warp) { return warp.path.cycles; }).path;
  const double alone = slowest.cycles - barrierCycles_;
  const double busiest = std::ranges::max(sinceBarrier_.cycles);
  // One warp's own use of the units is in its clock already.
  slowest.cycles = barrierCycles_ + kBarrierCycles +
                   overlapped(alone, withoutOverlapped(busiest, busiest / warps_.size()));
  if (slowest.waits > cost_.slowest.waits)
    slowest.waits += kSpreadOfMisses * std::log2(warps_.size());
  for (const Warp& warp : warps_) slowest.cycles += warp.isAtBarrier * kBarrierCyclesOfWarp;
  for (Warp& warp : warps_) {
    if (std::exchange(warp.isAtBarrier, false)) warp.path = slowest;
  }
  barrierCycles_ = slowest.cycles;
  cost_.slowest = slowest;
  cost_.busy.add(std::exchange(sinceBarrier_, {}));
}

void BlockTrace::wait(Warp& warp, Miss miss, double cycles) {
  if (cycles <= 0) return;
  const double share = cycles / miss.cycles;
  warp.path = {warp.path.cycles + cycles, warp.path.waits + share,
               warp.path.guessedCycles + cycles};
  cost_.traffic[miss.site].waits += share;
}

void BlockTrace::endRun(uint32_t thread, uint32_t index) {
  Warp& warp = enter(thread);
  const Assembly::Run& run = surroundings_.assembly.runs[index];
  double overlap = 0;
  for (const Miss miss : warp.levels) overlap += miss.cycles;
  if (run.awaitsEarlierLoads)
    wait(warp, warp.late, std::exchange(warp.lateUntil, 0) - warp.path.cycles - overlap);
  if (++warp.turns >= run.overlappingTurns) {
    for (const Miss miss : warp.levels) wait(warp, miss, miss.cycles);
    warp.levels.clear();
    warp.turns = 0;
  }
  if (warp.next.cycles != 0) {
    warp.late = std::exchange(warp.next, {});
    warp.lateUntil = std::max(warp.lateUntil, warp.path.cycles + warp.late.cycles);
  }
  warp.path.cycles += run.cycles;
  sinceBarrier_.add(run.busy);
  warp.isAtBarrier = run.endsAtBarrier;
  if (run.endsAtClock) spin(warp, run);
}

/// A loop that only waits for the clock takes ever longer strides.
void BlockTrace::spin(Warp& warp, const Assembly::Run& run) {
  constexpr double kStride = 1.0 / 256;
  if (std::exchange(warp.lastClock, &run) != &run) warp.spinningSince = warp.path.cycles;
  warp.path.cycles += kStride * (warp.path.cycles - warp.spinningSince);
}

void BlockTrace::access(uint32_t thread, uint32_t site, const ShapedRequest& request) {
  Warp& warp = enter(thread);
  warp.lastClock = nullptr;
  const RequestKind kind = request.kind;
  if (kind.memory == Memory::Shared || kind.memory == Memory::Constant)
    return accessOnChip(warp, request);

  ShapedRequest combined = request;
  if (surroundings_.assembly.sites[site].isCombined) combined.kind.operation = Operation::Add;
  const Footprint& footprint = footprintOf(combined);
  uint64_t origin = Footprint::origin(request);
  const bool isLocal = kind.memory == Memory::Local;
  Surroundings::Home& home = homes_[site];
  if (home.missCycles == 0) {
    home = isLocal ? Surroundings::Home{surroundings_.timing.l2Cycles}
                   : surroundings_.homeOf((origin + footprint.lines[0].distance) * kLineBytes);
  }
  if (isLocal) origin += kLocalLines + uint64_t{thread} * gpus::kMaxLocalBytes;
  bool misses = false;
  for (uint32_t word = 0; word < (isLocal ? kind.words() : 1); ++word)
    misses |= accessLines(warp, site, kind, origin + word, footprint);
  if (kind.use() == Use::Atomic)
    countTurns(kind, origin, footprint, 1.0 * footprint.turns / footprint.sectorCount);
  if (kind.use() == Use::Store) {
    if (footprint.isScattered && !isLocal) countTurns(kind, origin, footprint, kTurnsOfLoneStore);
    return;
  }

  warp.path.cycles += footprint.steps - 1;
  if (!misses) return;
  const Assembly::Site& load = surroundings_.assembly.sites[site];
  if (load.isAwaited && warp.levels.size() <= load.level) warp.levels.resize(load.level + 1);
  Miss& slowest = load.isAwaited ? warp.levels[load.level] : warp.next;
  const double cycles = home.missCycles - surroundings_.timing.l1Cycles;
  if (cycles > slowest.cycles) slowest = {cycles, site};
}

void BlockTrace::accessOnChip(Warp& warp, const ShapedRequest& request) {
  const Price& price = cachedPriceOf(request, request.key<abi::kWarpSize>());
  if (request.kind.memory == Memory::Constant) {
    sinceBarrier_[Unit::Control] += kCyclesOfConstant * price.cost;
    warp.path.cycles += kCyclesOfConstant * (price.cost - 1);
  } else if (price.loadCost != 0) {
    const double rounds = 1.0 * price.cost / price.leastCost;
    sinceBarrier_[Unit::L1] += (price.cost + price.loadCost) * std::min(rounds, kRetries);
    warp.path.cycles += kCyclesOfRetry * rounds;
  } else {
    sinceBarrier_[Unit::L1] += price.cost;
    if (request.kind.use() != Use::Store) warp.path.cycles += kCyclesOfConflict * (price.cost - 1);
  }
}

bool BlockTrace::accessLines(Warp& warp, uint32_t site, RequestKind kind, uint64_t origin,
                             const Footprint& footprint) {
  if (lines_.size() > kMostLines) lines_.clear();
  Traffic& traffic = cost_.traffic[site];
  const bool isLoad = kind.use() == Use::Load;
  const bool usesL1 = isLoad && !surroundings_.assembly.sites[site].bypassesL1;
  const bool isKept = usesL1 && homes_[site].isSmall && !isFirstOnProcessor_;
  const double fillsOfRequest = fills_ / requests_++;
  const uint32_t request = ++warp.requests;
  // Warps that share their lines cannot push more out than there are.
  const double oldest =
      kind.memory == Memory::Local ? INFINITY : 1.0 * lines_.size() / warps_.size();
  uint32_t lines = 0, sectors = 0;
  for (const auto& [distance, wanted] : std::span(footprint.lines).first(footprint.lineCount)) {
    const uint64_t number = origin + distance;
    const auto [entry, isNew] = lines_.try_emplace(number, Line{request});
    Line& line = entry->second;
    const double age = std::min(
        std::abs(1.0 * request - std::exchange(line.request, request)) * fillsOfRequest, oldest);
    if (age > surroundings_.l1Lines) line.cached = 0;
    fills_ += line.cached == 0;
    if (kind.memory == Memory::Local) {
      traffic.newLines += isNew;
    } else {
      traffic.lostLines += age > surroundings_.l2Lines;
      traffic.lowestLine = std::min(traffic.lowestLine, number);
      traffic.highestLine = std::max(traffic.highestLine, number);
      uint8_t& seen = isLoad ? line.fetched : line.written;
      const uint32_t fresh = (isLoad ? inPairs(wanted) & ~line.written : wanted) & ~seen;
      traffic.newLines += seen == 0 && fresh != 0;
      traffic.newBytes += std::popcount(fresh) * kSectorBytes;
      seen |= fresh;
    }
    const uint32_t missing = isKept ? 0 : usesL1 ? wanted & ~line.cached : wanted;
    line.cached |= wanted;
    lines += missing != 0;
    sectors += std::popcount(missing);
  }
  if (kind.use() == Use::Atomic) lines = sectors = footprint.turns;
  if (kind.memory == Memory::Local && !isLoad && footprint.lineCount > 1) lines = sectors;
  traffic.isWritten |= !isLoad;
  traffic.isAtomic |= kind.use() == Use::Atomic;
  traffic.lines += lines;
  traffic.sectors += sectors;
  traffic.scatteredLines +=
      (footprint.isScattered || (kind.memory == Memory::Local && footprint.lineCount > 1)) * lines;
  traffic.storedBytes += isLoad ? 0 : footprint.bytes;
  sinceBarrier_[Unit::L1] += footprint.steps;
  sinceBarrier_[Unit::Port] += isLoad ? std::max<double>(lines, kCyclesOfReadSector * sectors)
                                      : std::max<double>(kCyclesOfWrittenLine * lines, sectors);
  return lines != 0;
}

void BlockTrace::countTurns(RequestKind kind, uint64_t origin, const Footprint& footprint,
                            double turns) {
  if (places_.size() > kMostLines) return;
  // A slice has an even key, and a sector an odd one.
  for (const auto& [distance, sectors] : std::span(footprint.lines).first(footprint.lineCount)) {
    const uint64_t line = origin + distance;
    places_[line / kLinesOfSlice * 2] +=
        turns * std::popcount(sectors) / surroundings_.timing.integerAtomics;
    if (kind.operation != Operation::FloatAtomic && kind.operation != Operation::Swap) continue;
    for (const uint32_t sector : SetBits(sectors))
      places_[(line * 4 + sector) * 2 + 1] += turns / surroundings_.timing.floatAtomics;
  }
}

BlockCost BlockTrace::finish() {
  for (Warp& warp : warps_) warp.isAtBarrier = false;
  meet();
  auto& spots = cost_.hotSpots = {places_.begin(), places_.end()};
  std::ranges::sort(spots, {}, [](auto spot) { return std::pair(-spot.second, spot.first); });
  spots.resize(std::min(spots.size(), kMostHotSpots));
  spots.shrink_to_fit();
  return std::move(cost_);
}

}  // namespace lockstep::profile
