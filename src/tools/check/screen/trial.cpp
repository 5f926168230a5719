#include "tools/check/screen/trial.h"

#include <cstring>
#include <numeric>
#include <span>

#include "tools/check/state/uses.h"

namespace lockstep::check {
namespace {

constexpr uint64_t kMostEpochs = 256, kMostStamps = UINT32_MAX - 4 * kStampStep;

uint64_t stampsOfStretch(const device::Launch& launch) {
  return (launch.block.volume() + 1) * kStampStep;
}

/// Room for a stamp beside each byte. The rest keeps the three fields in different sets of the
/// cache.
uint64_t fieldBytes(const Region& region) { return roundUp(4 * region.range.bytes, 4096) + 1088; }

template <class Value>
void append(std::vector<std::byte>& bytes, const Value& value) {
  std::ranges::copy(std::as_bytes(std::span(&value, 1)), std::back_inserter(bytes));
}

bool areEqual(std::span<const uint32_t> words) {
  uint32_t differences = 0;
  for (const uint32_t word : words) differences |= word ^ words[0];
  return differences == 0;
}

}  // namespace

std::optional<StampRange> StampRange::next(const device::Launch& launch, bool hasBarriers) const {
  if (launch.grid.volume() > kMostStamps / 2 / stampsOfStretch(launch)) return std::nullopt;
  const uint64_t ofEpoch = launch.grid.volume() * stampsOfStretch(launch);
  const auto count = static_cast<uint32_t>(
      hasBarriers ? std::clamp<uint64_t>(kMostStamps / 16 / ofEpoch, 1, kMostEpochs) : 1);
  const bool fits = several + 2 * kStampStep + count * ofEpoch <= kMostStamps;
  const uint32_t start = (fits ? several : 0) + 2 * kStampStep;
  return StampRange{start, count, static_cast<uint32_t>(start + count * ofEpoch), round + !fits};
}

uint32_t* Trial::Stamped::reads() const { return writes() + fieldBytes(region) / kWordBytes; }
std::byte* Trial::Stamped::saved() const {
  return reinterpret_cast<std::byte*>(reads()) + fieldBytes(region);
}

Trial::Trial(const ScreenPlan& plan, Way way, const std::vector<Region*>& regions,
             StampRange stamps, const device::Launch& launch, uint64_t storageOffset)
    : plan_(plan), stamps_(stamps), launch_(launch) {
  hooks = static_cast<uint32_t>(way);
  const uint32_t dynamicOffset = launch.function->layout.dynamicSharedOffset;
  const uint32_t dynamicBytes = plan.dynamic ? launch.sharedBytes : 0;
  const uint32_t start = roundUp(dynamicOffset + dynamicBytes, 64);
  const auto dynamic = plan.arrays.find(plan.dynamic.value_or(Root()));
  const uint32_t dynamicStamps =
      dynamic != plan.arrays.end()
          ? (1 + dynamic->second.stampsLoads) * dynamic->second.stampBytes(dynamicBytes)
          : 0;
  header_ = {stamps.first,   stamps.epochs,
             stamps.several, dynamicBytes,
             start,          start + static_cast<uint32_t>(roundUp(dynamicStamps, 64))};
  // The compiled code knows the size only as a power of two.
  launch_.sharedBytes =
      std::bit_ceil(header_.scratch + plan.stampBytes +
                    static_cast<uint32_t>(Outcome::Count) * threads_ * 4 - dynamicOffset);
  launch_.arguments.resize(plan.tableOffset);
  append(launch_.arguments, header_);
  for (size_t i = 0; i < regions.size(); ++i)
    append(launch_.arguments, windowOn(regions[i], plan.arrays.at(plan.globals[i]), storageOffset));
}

Window Trial::windowOn(Region* region, const ScreenPlan::Array& array, uint64_t storageOffset) {
  if (region == nullptr) return {};
  const auto forKernel = [&](const void* pointer) {
    return reinterpret_cast<uint64_t>(pointer) - storageOffset;
  };
  Window window = {region->range.begin, region->range.bytes,
                   forKernel(region->shadow.flags(region->range.begin))};
  if (!array.isWritten() && !array.stampsLoads) return window;
  if (std::exchange(region->stampRound, stamps_.round) != stamps_.round ||
      region->stampPages.range().bytes == 0)
    region->stampPages =
        zeroedPages(2 * fieldBytes(*region) + region->range.bytes, region->range.bytes);
  const Stamped stamped = {*region, array};
  if (std::ranges::none_of(stamped_, [&](const Stamped& other) { return &other.region == region; }))
    stamped_.push_back(stamped);
  window.writes = forKernel(stamped.writes());
  window.reads = forKernel(stamped.reads());
  window.saved = forKernel(stamped.saved());
  window.isAllWritten = region->isAllWritten();
  return window;
}

void Trial::blockBegins(const abi::BlockContext& block) const {
  std::fill_n(reinterpret_cast<uint32_t*>(block.shared), header_.dynamicScratch / 4,
              abi::kUnwrittenWord);
  std::memset(block.shared + header_.dynamicScratch, 0,
              header_.scratch + plan_.stampBytes - header_.dynamicScratch);
}

void Trial::blockEnds(const abi::BlockContext& block) {
  const auto* words =
      reinterpret_cast<const uint32_t*>(block.shared + header_.scratch + plan_.stampBytes);
  const auto row = [&](Outcome outcome) {
    return std::span(words + static_cast<size_t>(outcome) * threads_, threads_);
  };
  const auto marks = row(Outcome::Marks), barriers = row(Outcome::Barriers),
             meetings = row(Outcome::Meetings);
  const uint32_t all = std::reduce(marks.begin(), marks.end(), 0U, std::bit_or());
  bool isFine = (all & kDoubt) == 0;
  if (plan_.hasBarriers && !areEqual(barriers)) {
    // A thread may return before the first barrier.
    const uint32_t way = std::ranges::max(barriers);
    for (uint32_t i = 0; i < threads_; ++i)
      isFine &= barriers[i] == way || (barriers[i] == 0 && (marks[i] & kWentPastWait) == 0);
  }
  for (uint32_t first = 0; plan_.hasMeetings && first < threads_; first += abi::kWarpSize)
    isFine &= areEqual(meetings.subspan(first, std::min(abi::kWarpSize, threads_ - first)));
  if (!isFine) hasFailed = true;
  if ((all & ~marks_.load(std::memory_order_relaxed)) != 0) marks_ |= all;
  const auto sum = [&](Outcome outcome) {
    return std::reduce(row(outcome).begin(), row(outcome).end());
  };
  newWrites_.fetch_add(sum(Outcome::NewWrites), std::memory_order_relaxed);
  if (const uint32_t reads = sum(Outcome::NewReads))
    newReads_.fetch_add(reads, std::memory_order_relaxed);
}

bool Trial::isUnsure() const {
  if (isInOrder) return false;
  const uint32_t first = stamps_.first, ofBlock = stampsOfStretch(launch_) * stamps_.epochs;
  uint32_t written = 0, read = 0, both = 0;
  for (const Stamped& stamped : stamped_) {
    const uint32_t *writes = stamped.writes(), *reads = stamped.reads();
    const uint64_t elements = stamped.array.isOnlyUpdated() ? 0 : stamped.elements();
    for (uint64_t i = 0; i < elements; ++i) written += writes[i] >= first;
    uint32_t apart = 0;
    for (uint64_t i = 0; stamped.array.stampsLoads && i < elements; ++i) {
      const bool hasBoth = std::min(reads[i], writes[i]) >= first;
      read += reads[i] >= first;
      both |= hasBoth;
      apart |= hasBoth ? reads[i] ^ writes[i] : 0;
    }
    // Within a block, the threads' own tests are sure.
    for (uint64_t i = 0; apart >= kStampStep && i < elements; ++i) {
      if (std::min(reads[i], writes[i]) >= first &&
          (reads[i] - first) / ofBlock != (writes[i] - first) / ofBlock)
        return true;
    }
  }
  // Readers that have missed each other only matter where someone writes.
  return written != static_cast<uint32_t>(newWrites_) ||
         (both != 0 && read != static_cast<uint32_t>(newReads_));
}

/// Visits each run of elements that have stamps of one kind, with the first of those stamps.
template <class Visit>
void Trial::forEachTouched(const Visit& visit) const {
  const auto isOurs = [&](uint32_t stamp) { return stamp >= stamps_.first; };
  for (const Stamped& stamped : stamped_) {
    for (const bool isWrite : {true, false}) {
      const uint32_t *start = isWrite ? stamped.writes() : stamped.reads(),
                     *end = start + stamped.elements();
      for (const uint32_t* run = start; (run = std::find_if(run, end, isOurs)) != end;) {
        const uint32_t* after = std::find_if_not(run, end, isOurs);
        visit(stamped, isWrite, static_cast<uint64_t>(run - start), std::span(run, after));
        run = after;
      }
    }
  }
}

bool Trial::meetsOtherWork(State& state, const Issue& issue) const {
  bool meets = false;
  forEachTouched([&](const Stamped& stamped, bool isWrite, uint64_t first,
                     std::span<const uint32_t> run) {
    const Box box = {stamped.rangeOf(first).begin, run.size() * stamped.array.bytesOfStamp()};
    meets =
        meets ||
        findConflict(state, stamped.region, {box, issue.stamp, isWrite}, issue.past).has_value();
  });
  return meets;
}

void Trial::undo() const {
  forEachTouched(
      [](const Stamped& stamped, bool isWrite, uint64_t first, std::span<const uint32_t> run) {
        if (!isWrite) return;
        const uint32_t size = stamped.array.bytesOfStamp();
        if (stamped.array.isSaved())
          std::memcpy(stamped.region.storage + first * size, stamped.saved() + first * size,
                      run.size() * size);
        for (size_t i = 0; i < run.size(); ++i) {
          if ((run[i] & kWasUnwritten) != 0)
            std::memset(stamped.region.shadow.flags(stamped.rangeOf(first + i).begin), 0, size);
        }
      });
}

void Trial::record(Kernel& kernel, uint32_t start) const {
  const uint32_t ofStretch = stampsOfStretch(launch_), ofBlock = ofStretch * stamps_.epochs;
  forEachTouched([&](const Stamped& stamped, bool isWrite, uint64_t first,
                     std::span<const uint32_t> run) {
    const Shadow& shadow = stamped.region.shadow;
    const ScreenPlan::Array& array = stamped.array;
    const uint32_t label = kernel.labelOf(
        (isWrite && array.isWritten()) || !array.isLoaded ? array.storeSite : array.loadSite);
    const Slot slot = isWrite ? Slot::Store : Slot::Latest;
    for (size_t i = 0; i < run.size(); ++i) {
      const uint32_t number = run[i] < stamps_.several ? run[i] - stamps_.first : 0;
      const uint64_t address = stamped.rangeOf(first + i).begin, word = shadow.wordAt(address);
      uint32_t bytes = Record::bytesAt(address, array.bytesOfStamp());
      if (shadow.times(slot)[word] >= start) bytes |= shadow.get(slot, word).bytes();
      const Touch touch = !isWrite                                          ? Touch::Read
                          : run[i] >= stamps_.several + kAtomicAboveSeveral ? Touch::Atomic
                                                                            : Touch::Write;
      shadow.set(slot, word,
                 {start + number / ofBlock,
                  Record::pack(label, touch, bytes, number % ofStretch / kStampStep % threads_)});
    }
  });
}

}  // namespace lockstep::check
