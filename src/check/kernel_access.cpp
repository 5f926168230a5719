// The checks of a kernel's loads, stores and atomics: bounds, alignment, races and definedness.
#include <cstring>

#include "abi/checked_build.h"
#include "check/state.h"
#include "cpu/kernel/trap.h"

namespace lockstep::check {
namespace {

/// An address this close to 0 is a null pointer plus an index.
constexpr uint64_t kNullReach = 4 * cpu::kGiB;

const char* verbOf(Touch touch) {
  return touch >= Touch::Atomic ? " updates" : writes(touch) ? " writes" : " reads";
}

/// The operands of a store.
struct Stored {
  const uint64_t *low, *high;
  const uint32_t* unwritten;
};

/// One instruction of one warp.
class WarpAccess {
 public:
  WarpAccess(const abi::BlockContext* context, uint32_t firstThread, uint32_t site, uint32_t bytes,
             Touch touch, const uint64_t* addresses, const uint64_t* origins, const Stored* stored)
      : state_(state()),
        lock_(state_.mutex),
        context_(*context),
        block_(state_.blocks[context]),
        launch_(*block_.launch),
        firstThread_(firstThread),
        site_(site),
        bytes_(bytes),
        touch_(touch),
        addresses_(addresses),
        origins_(origins),
        stored_(stored) {}

  /// Gives each lane's unwritten bytes, if `unwritten` is set. Returns why the kernel must stop.
  CUresult check(uint32_t lanes, uint32_t* unwritten) {
    state_.running = &launch_;
    lanes_ = lanes;
    if (!isPlain(touch_)) block_.waitingSite = site_;
    if (!block_.skippers.empty()) checkSkippedBarrier(block_, site_);
    for (; lanes != 0; lanes &= lanes - 1) {
      lane_ = std::countr_zero(lanes);
      address_ = addresses_[lane_];
      Block::Thread& self = block_.threads[thread()];
      self.lastSite = site_;
      if (self.missedSite != Block::kNoSite) checkAbsence(block_, thread());
      written_ = nullptr;
      cell_ = nullptr;
      if (const CUresult fault = locate(); fault != CUDA_SUCCESS) return fault;
      if (!isAligned(bytes_)) return CUDA_ERROR_MISALIGNED_ADDRESS;
      if (cell_ != nullptr) checkRaces();
      const uint32_t missing = written_ != nullptr ? trackDefinedness() : 0;
      if (unwritten == nullptr) continue;
      unwritten[lane_] = missing;
      if (touch_ == Touch::Read && bytes_ == Cell::kBytes && cell_ != nullptr) {
        lanes &= ~readQuickly(lanes & (lanes - 1), unwritten);
      }
    }
    return CUDA_SUCCESS;
  }

  CUresult checkAlignment(uint32_t lanes) {
    for (; lanes != 0; lanes &= lanes - 1) {
      lane_ = std::countr_zero(lanes);
      address_ = addresses_[lane_];
      if (!isAligned(bytes_)) return CUDA_ERROR_MISALIGNED_ADDRESS;
    }
    return CUDA_SUCCESS;
  }

 private:
  /// Most accesses are harmless reads of a word near that of the lane at hand. Returns the lanes
  /// that it has dealt with; it stops at the first that needs more.
  uint32_t readQuickly(uint32_t lanes, uint32_t* unwritten) const {
    if (region_ != nullptr && mayMeetUses_) return 0;
    const uint64_t origin = origins_[lane_], here = address_;
    const Range range = origin != 0
                            ? Range{here - static_cast<uint32_t>(here - origin), knownBytes_}
                        : region_ != nullptr ? region_->range
                                             : block_.shared;
    const uint32_t firstId = block_.idOf(firstThread_);
    Record access = {launch_.number, 0, block_.order.now(), site_, 15, Touch::Read};
    uint32_t rest = lanes;
    for (; rest != 0; rest &= rest - 1) {
      const uint32_t lane = std::countr_zero(rest), self = firstThread_ + lane;
      const uint64_t address = addresses_[lane];
      if (origins_[lane] != origin || address % Cell::kBytes != 0 ||
          !range.contains(Range{address, Cell::kBytes}))
        break;
      const auto distance = static_cast<int64_t>(address - here);
      Cell& cell = cell_[distance >> 2];
      if (std::memcmp(written_ + distance, "\1\1\1\1", 4) != 0 || writes(cell.first().touch) ||
          writes(cell.latest().touch) || block_.threads[self].missedSite != Block::kNoSite ||
          !plainlyPrecedes(cell.store(), self)) {
        break;
      }
      access.thread = firstId + lane;
      (plainlyPrecedes(cell.first(), self) ? cell.first() : cell.latest()) = access;
      block_.threads[self].lastSite = site_;
      unwritten[lane] = 0;
    }
    return lanes & ~rest;
  }

  /// Without the help of fences.
  bool plainlyPrecedes(const Record& record, uint32_t self) const {
    if (record.launch == launch_.number)
      return isOfThisBlock(record) && block_.order.precedes(record, self);
    return record.launch == 0 || launch_.past.includes(state_.launch(record.launch).stamp);
  }

  uint32_t thread() const { return firstThread_ + lane_; }
  std::string action() const { return block_.nameThread(thread()) + verbOf(touch_); }
  Trail trail() const { return block_.sites().trailOf(site_); }

  template <class Describe>
  [[gnu::noinline]] void report(Kind kind, const Describe& describe) {
    state_.findings.add(kind, &block_.sites()[site_], [&] {
      Finding finding = describe();
      finding.related.push_back(launch_.origin());
      return finding;
    });
  }

  bool isAligned(uint32_t alignment) {
    if ((address_ & (alignment - 1)) == 0) return true;
    report(Kind::Misaligned, [&] {
      return Finding{
          {trail(), block_.nameThread(thread()) + " accesses a value of " +
                        counted(alignment, "byte") + " at an address that is " +
                        counted(address_ % alignment, "byte") + " past a multiple of that"},
          "a cast does not align a pointer: pad the rows, put the wider type first, or "
          "access the parts one by one"};
    });
    return false;
  }

  struct Array {
    std::string name;
    uint64_t bytes;
  };

  bool isDynamic(uint32_t tag) const { return sharedVariable(tag).linkage == ptx::Linkage::Extern; }
  const ptx::Variable& sharedVariable(uint32_t tag) const {
    return launch_.kernel->function->module->source.sharedVariables[tag - kSharedOrigin];
  }

  Array arrayOf(uint32_t tag) const {
    if (tag < kSharedOrigin) {
      const Mark mark = *block_.sites()[tag - kLocalOrigin].mark(abi::kLocalArrayMark);
      return {"the local variable '" + mark.variable + "'", mark.bytes};
    }
    return {std::string(isDynamic(tag) ? "the dynamic" : "the") + " shared variable '" +
                variableName(sharedVariable(tag).name) + "'",
            isDynamic(tag) ? context_.dynamicSharedBytes : sharedVariable(tag).bytes};
  }

  /// What the lane's address points to.
  std::string element() const {
    if (const uint64_t origin = origins_[lane_]; origin != 0) {
      const Array array = arrayOf(origin >> 32);
      return describeElement(static_cast<int32_t>(address_ - origin), bytes_, array.name,
                             array.bytes);
    }
    if (block_.frame.contains(address_)) return "local memory";
    const Range range = region_ != nullptr ? region_->range : block_.shared;
    return describeElement(static_cast<int64_t>(address_ - range.begin), bytes_,
                           region_ != nullptr ? region_->name() : "shared memory", range.bytes);
  }

  void reportOverrun() {
    region_ = nullptr;
    report(Kind::OutOfBounds, [&] {
      const auto tag = static_cast<uint32_t>(origins_[lane_] >> 32);
      return Finding{{trail(), action() + " " + element()},
                     tag == 0 || (tag >= kSharedOrigin && isDynamic(tag))
                         ? "check the index, and the launch's third argument, which counts bytes"
                         : "compare the index with the array's size, and that with the block's"};
    });
  }

  bool fitsOrigin() {
    const uint64_t origin = origins_[lane_];
    if (origin == 0) return true;
    if (const auto tag = static_cast<uint32_t>(origin >> 32); tag != knownTag_) {
      knownTag_ = tag;
      knownBytes_ = tag < kSharedOrigin ? arrayOf(tag).bytes
                    : isDynamic(tag)    ? context_.dynamicSharedBytes
                                        : sharedVariable(tag).bytes;
    }
    return uint64_t{static_cast<uint32_t>(address_ - origin)} + bytes_ <= knownBytes_;
  }

  /// Finds the shadow. A fault that does no harm here lets the kernel go on, to show its others.
  CUresult locate() {
    const Range range = {address_, bytes_};
    if (!fitsOrigin()) {
      reportOverrun();
      return block_.shared.contains(range) ? CUDA_SUCCESS : CUDA_ERROR_ILLEGAL_ADDRESS;
    }
    if (block_.shared.contains(range)) {
      region_ = nullptr;
      written_ = &block_.sharedWritten[address_ - block_.shared.begin];
      cell_ = &block_.sharedCells[(address_ - block_.shared.begin) / Cell::kBytes];
      return CUDA_SUCCESS;
    }
    if (region_ == nullptr || !region_->range.contains(range)) {
      region_ = nullptr;
      if (block_.frame.contains(range)) {
        if (!block_.frameWritten.empty())
          written_ = &block_.frameWritten[address_ - block_.frame.begin];
        return CUDA_SUCCESS;
      }
      if (block_.parameters.contains(address_)) return CUDA_SUCCESS;
      Region* found = state_.regions.at(address_);
      if (found == nullptr || !found->isLive || !found->range.contains(range)) return reportStray();
      enter(*found);
    }
    written_ = region_->written + (address_ - region_->range.begin);
    cell_ = region_->cells + (address_ / Cell::kBytes - region_->range.begin / Cell::kBytes);
    if (mayMeetUses_) checkUses();
    return CUDA_SUCCESS;
  }

  CUresult reportStray() {
    const Range range = {address_, bytes_};
    const Region* near =
        state_.deviceRange.contains(address_) ? state_.regions.nearest(address_) : nullptr;
    if (Range{block_.shared.begin - cpu::kMiB, 2 * cpu::kMiB}.contains(address_)) {
      reportOverrun();
    } else if (near != nullptr) {
      report(kindOfStray(*near, range),
             [&] { return describeStray(*near, range, bytes_, action(), trail()); });
      const bool isInLastPage = near->isLive && address_ >= near->range.begin &&
                                range.end() <= roundUp(near->range.end(), cpu::pageBytes());
      if (isInLastPage && !writes(touch_)) return CUDA_SUCCESS;
    } else if (cpu::isMappedOnHost(address_)) {
      report(Kind::HostPointer, [&] {
        return Finding{{trail(), action() + " host memory"},
                       "a kernel needs a pointer from cudaMalloc or cudaMallocManaged, also within "
                       "a struct that is copied to it"};
      });
    } else {
      report(Kind::OutOfBounds, [&] {
        return Finding{
            {trail(), action() + (address_ < kNullReach ? " through a null pointer"
                                                        : " an address that is in no allocation")},
            "was the pointer ever set, and did its allocation succeed?"};
      });
    }
    return CUDA_ERROR_ILLEGAL_ADDRESS;
  }

  /// The bookkeeping that is needed once for an allocation, not for each lane.
  void enter(Region& region) {
    region_ = &region;
    mayMeetUses_ = std::ranges::any_of(
        region.uses, [&](const Use& use) { return !launch_.past.includes(use.stamp); });
    const bool isNewReader =
        stored_ == nullptr && std::exchange(region.lastReader, launch_.number) != launch_.number;
    const bool isNewWriter =
        writes(touch_) && std::exchange(region.lastWriter, launch_.number) != launch_.number;
    if (!isNewReader && !isNewWriter) return;
    std::erase_if(region.launches, [&](uint32_t other) {
      return launch_.past.includes(state_.launch(other).stamp);
    });
    region.launches.push_back(launch_.number);
    Producer* producer = launch_.producer;
    if (isNewReader) region.markProducersUsed(producer);
    if (!isNewWriter || std::ranges::count(region.producers, producer) != 0) return;
    region.producers.push_back(producer);
    // The earlier launch was a warm-up.
    for (Producer* earlier : region.overwrittenProducers)
      earlier->isUsed |= earlier->kernel == producer->kernel;
    producer->isUsed |=
        region.kind == Region::Kind::Mapped || (region.isHostVisible && !state_.isCheckedBuild);
    if (!producer->output) producer->output = {region.name(), region.madeAt};
  }

  void checkUses() {
    for (const Use& use : region_->uses) {
      if (!(use.writes || writes(touch_)) || launch_.past.includes(use.stamp) ||
          !use.box.overlaps({address_, bytes_}) ||
          (use.stamp.stream == 0 && state_.hostSynchronisesByHand)) {
        continue;
      }
      return report(Kind::StreamRace, [&] {
        return Finding{{trail(), action() + " " + element() + ", while other work may be using it"},
                       streamAdvice(use.stamp.stream == 0),
                       {{trailOf(use.site), use.action() + " it, and nothing orders the two"},
                        region_->origin()}};
      });
    }
  }

  bool isOfThisBlock(const Record& record) const {
    return record.launch == launch_.number &&
           record.block() == block_.idOf(0) >> Record::kThreadBits;
  }

  bool precedes(const Record& record) const {
    const bool sameBlock = isOfThisBlock(record);
    if (sameBlock && block_.order.precedes(record, thread())) return true;
    if (record.launch == launch_.number)
      return block_.order.hasAcquired(record, launch_.releases, sameBlock, thread());
    const Launch& other = state_.launch(record.launch);
    return launch_.past.includes(other.stamp) ||
           block_.order.hasAcquired(record, other.releases, false, thread());
  }

  /// Whether this lane stores what the word has, or will have once the lanes before it are done.
  bool repeatsValue(const Record& earlier) const {
    const uint32_t other = earlier.threadInBlock() - firstThread_;
    if (isOfThisBlock(earlier) && earlier.site == site_ && other < lane_ &&
        (lanes_ >> other & 1) != 0 && addresses_[other] == address_) {
      return stored_->low[other] == stored_->low[lane_] &&
             stored_->high[other] == stored_->high[lane_];
    }
    const uint64_t value[] = {stored_->low[lane_], stored_->high[lane_]};
    const void* present = region_ != nullptr ? region_->storage + (address_ - region_->range.begin)
                                             : context_.shared + (address_ - block_.shared.begin);
    return bytes_ <= sizeof value && std::memcmp(value, present, bytes_) == 0;
  }

  void checkRaces() {
    if (!isPlain(touch_) && touch_ != Touch::VolatileWrite)
      block_.order.acquire(thread(), address_, state_.flags);
    const uint32_t part =
        bytes_ >= Cell::kBytes ? 15 : ((1U << bytes_) - 1) << address_ % Cell::kBytes;
    const Record access = {launch_.number, block_.idOf(thread()), block_.order.now(), site_, part,
                           touch_};
    for (uint32_t word = 0; word * Cell::kBytes < bytes_; ++word) checkCell(cell_[word], access);
    if (touch_ >= Touch::VolatileWrite) {
      block_.order.release(thread(), address_, state_.flags, launch_.releases, access.block());
    }
  }

  void checkCell(Cell& cell, Record access) {
    const bool isStore = touch_ == Touch::Write || touch_ == Touch::VolatileWrite;
    Record& store = cell.store();
    if (isStore && (store.bytes & access.bytes) != 0 && !precedes(store) && repeatsValue(store)) {
      access.touch = Touch::AgreedWrite;
      store = access;
      return;
    }
    for (const Record& earlier : cell.records) {
      if ((earlier.bytes & access.bytes) != 0 && writes(std::max(earlier.touch, touch_)) &&
          clash(earlier.touch, touch_, isOfThisBlock(earlier)) && !precedes(earlier)) {
        reportRace(earlier);
        break;
      }
    }
    if (!isStore) {
      (cell.first().touch == Touch::None || precedes(cell.first()) ? cell.first() : cell.latest()) =
          access;
      return;
    }
    // The store to another byte of the word is still the last one there.
    if ((store.bytes & ~access.bytes) != 0 && !precedes(store)) cell.latest() = store;
    store = access;
  }

  [[gnu::noinline]] void reportRace(const Record& earlier) {
    const Launch& other = state_.launch(earlier.launch);
    if (block_.sites().isInLibrary(site_) && other.kernel->sites.isInLibrary(earlier.site)) return;
    const bool sameLaunch = &other == &launch_;
    report(sameLaunch ? Kind::Race : Kind::StreamRace, [&] {
      Finding finding = {{trail(), action() + " " + element() +
                                       ", but another thread may use it at the same time"},
                         sameLaunch ? raceAdvice(earlier) : streamAdvice(false),
                         {{other.kernel->sites.trailOf(earlier.site),
                           other.nameThread(earlier.thread) + verbOf(earlier.touch) +
                               " it, and nothing orders the two"}}};
      if (!sameLaunch) finding.related.push_back(other.origin());
      if (region_ != nullptr) finding.related.push_back(region_->origin());
      return finding;
    });
  }

  std::string raceAdvice(const Record& earlier) const {
    if (!isOfThisBlock(earlier)) {
      return "blocks cannot wait for each other: use an atomic such as atomicAdd, write to a "
             "second "
             "array, or split the kernel in two";
    }
    const bool sameWarp = earlier.threadInBlock() - firstThread_ < abi::kWarpSize;
    return std::string(
               "put __syncthreads() between the two accesses, or use an atomic such as atomicAdd") +
           (sameWarp ? "; even the lanes of a warp need a __syncwarp()" : "");
  }

  /// Returns the bytes that a load finds unwritten.
  uint32_t trackDefinedness() {
    if (stored_ != nullptr) {
      const uint32_t missing = stored_->unwritten[lane_];
      for (uint32_t i = 0; i < bytes_; ++i) written_[i] = ~missing >> i & 1;
      return 0;
    }
    if (unwrittenBytes() == 0) return 0;
    if (region_ != nullptr) region_->noticeHostWrites({address_, bytes_});
    const uint32_t missing = unwrittenBytes();
    if (missing == 0) return 0;
    if (const auto [read, isNew] = launch_.kernel->unwrittenReads.try_emplace(site_); isNew) {
      read->second.push_back(
          {trail(), "it comes from this read of unwritten memory: " + element()});
      if (region_ != nullptr) read->second.push_back(region_->origin());
    }
    if (writes(touch_)) std::memset(written_, 1, bytes_);
    return missing;
  }

  uint32_t unwrittenBytes() const {
    if (bytes_ == 4 && std::memcmp(written_, "\1\1\1\1", 4) == 0) return 0;
    uint32_t missing = 0;
    for (uint32_t i = 0; i < bytes_; ++i) missing |= (written_[i] ^ 1U) << i;
    return missing;
  }

  State& state_;
  const std::lock_guard<std::recursive_mutex> lock_;
  const abi::BlockContext& context_;
  Block& block_;
  Launch& launch_;
  const uint32_t firstThread_, site_, bytes_;
  const Touch touch_;
  const uint64_t *const addresses_, *const origins_;
  const Stored* const stored_;
  uint32_t lanes_ = 0;

  // The lane at hand. Its neighbours mostly share the array or the region.
  uint32_t lane_ = 0;
  uint64_t address_ = 0;
  uint8_t* written_ = nullptr;
  Cell* cell_ = nullptr;
  Region* region_ = nullptr;
  bool mayMeetUses_ = false;
  uint32_t knownTag_ = 0;
  uint64_t knownBytes_ = 0;
};

/// The jump skips destructors, so no WarpAccess may be alive.
void stopFor(CUresult fault) {
  if (fault != CUDA_SUCCESS) cpu::raiseTrap({fault});
}

void load(const abi::BlockContext* context, uint32_t firstThread, uint32_t lanes,
          uint32_t* unwritten, uint32_t site, uint32_t bytes, Touch touch,
          const uint64_t* addresses, const uint64_t* origins) {
  const CUresult fault =
      WarpAccess(context, firstThread, site, bytes, touch, addresses, origins, nullptr)
          .check(lanes, unwritten);
  stopFor(fault);
}

void store(const abi::BlockContext* context, uint32_t firstThread, uint32_t lanes, uint32_t site,
           uint32_t bytes, Touch touch, const uint64_t* addresses, const uint64_t* origins,
           const uint64_t* low, const uint64_t* high, const uint32_t* unwritten) {
  const Stored stored = {low, high, unwritten};
  const CUresult fault =
      WarpAccess(context, firstThread, site, bytes, touch, addresses, origins, &stored)
          .check(lanes, nullptr);
  stopFor(fault);
}

void aligned(const abi::BlockContext* context, uint32_t firstThread, uint32_t lanes, uint32_t site,
             uint32_t bytes, const uint64_t* addresses) {
  const CUresult fault =
      WarpAccess(context, firstThread, site, bytes, Touch::Read, addresses, nullptr, nullptr)
          .checkAlignment(lanes);
  stopFor(fault);
}

void localArray(const abi::BlockContext* context, uint32_t, uint32_t lanes, uint32_t bytes,
                const uint64_t* addresses) {
  const std::lock_guard lock(state().mutex);
  Block& block = state().blocks[context];
  block.frameWritten.resize(block.frame.bytes, 1);
  for (const uint32_t lane : SetBits(lanes)) {
    if (!block.frame.contains(Range{addresses[lane], bytes})) continue;
    std::memset(&block.frameWritten[addresses[lane] - block.frame.begin], 0, bytes);
  }
}

void usedUnwritten(const abi::BlockContext* context, uint32_t firstThread, uint32_t lanes,
                   uint32_t site, const uint32_t* shadows) {
  const std::lock_guard lock(state().mutex);
  const Block& block = state().blocks[context];
  const Sites& sites = block.sites();
  if (sites.isInLibrary(site)) return;
  for (const uint32_t lane : SetBits(lanes)) {
    state().findings.add(Kind::Uninitialized, &sites[site], [&] {
      const uint32_t source = shadows[lane] >> kShadowBits;
      const std::string action = block.nameThread(firstThread + lane) + " uses ";
      if (const auto mark = sites[source].mark(abi::kUnwrittenMark)) {
        return Finding{
            {sites.trailOf(site), action + "'" + mark->variable + "' before it has a value"},
            "give the variable a value where it is declared"};
      }
      std::vector<Note> notes = block.launch->kernel->unwrittenReads[source];
      notes.push_back(block.launch->origin());
      return Finding{
          {sites.trailOf(site), action + "a value that was never written"},
          "new memory holds anything: fill all of it first, and mind that cudaMemset and "
          "cudaMemcpy count bytes",
          notes};
    });
  }
}

}  // namespace

void* findAccessEvent(std::string_view symbol) {
  return findAmong(symbol, {LOCKSTEP_EVENT(load), LOCKSTEP_EVENT(store), LOCKSTEP_EVENT(aligned),
                            LOCKSTEP_EVENT(localArray), LOCKSTEP_EVENT(usedUnwritten)});
}

}  // namespace lockstep::check
