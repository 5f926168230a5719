// Races of a lane's access with the earlier ones that the shadow remembers.
#include <cstring>

#include "support/language.h"
#include "tools/check/kernel/events.h"
#include "tools/check/state/uses.h"

namespace lockstep::check {
namespace {

class RaceCheck {
 public:
  explicit RaceCheck(const LaneAccess& access)
      : access_(access),
        block_(access.block),
        launch_(*block_.launch),
        shadow_(*access.shadow),
        thread_(access.thread()),
        touch_(access.warp.touch),
        horizon_(access.region != nullptr ? launch_.horizon : block_.beganAt) {}

  void checkWord(uint64_t word) const {
    const uint32_t bytes = Record::bytesAt(access_.address, access_.warp.bytes);
    const Record store = shadow_.get(Slot::Store, word);
    const bool isStore = touch_ == Touch::Write || touch_ == Touch::VolatileWrite;
    if (isStore && (store.bytes() & bytes) != 0 && !precedes(store) && repeatsValue(store))
      return record(Slot::Store, word, Touch::AgreedWrite, bytes);

    for (const Slot slot : kSlots) {
      const Record earlier = shadow_.get(slot, word);
      if (earlier.time < horizon_ || (earlier.bytes() & bytes) == 0 ||
          !clash(earlier.touch(), touch_, false) || precedes(earlier) ||
          !clash(earlier.touch(), touch_, isOfThisBlock(earlier)))
        continue;
      report(earlier);
      break;
    }

    if (!isStore) {
      if (writes(touch_)) shadow_.updatedAt = state().clock.now();
      const bool replacesFirst = plainlyPrecedes(shadow_.get(Slot::First, word));
      return record(replacesFirst ? Slot::First : Slot::Latest, word, touch_, bytes);
    }
    // The store to another byte of the word is still the last one there.
    if ((store.bytes() & ~bytes) != 0 && !plainlyPrecedes(store)) {
      const bool replacesFirst = plainlyPrecedes(shadow_.get(Slot::First, word));
      shadow_.set(replacesFirst ? Slot::First : Slot::Latest, word, store);
      shadow_.updatedAt = state().clock.now();
    }
    record(Slot::Store, word, touch_, bytes);
  }

 private:
  void record(Slot slot, uint64_t word, Touch touch, uint32_t bytes) const {
    const uint32_t label = block_.kernel().labelOf(access_.warp.site);
    shadow_.set(slot, word, {state().clock.now(), Record::pack(label, touch, bytes, thread_)});
  }

  Clock::Owner ownerOf(const Record& record) const {
    if (record.time >= block_.resumedAt || access_.region == nullptr)
      return {launch_.number, block_.number};
    return state().clock.ownerAt(record.time);
  }

  bool isThisBlock(Clock::Owner owner) const {
    return owner.launch == launch_.number && owner.block == block_.number;
  }
  bool isOfThisBlock(const Record& record) const { return isThisBlock(ownerOf(record)); }

  /// Without the help of fences.
  bool plainlyPrecedes(const Record& record) const {
    if (record.time < horizon_) return true;
    const Clock::Owner owner = ownerOf(record);
    if (owner.launch == launch_.number)
      return isThisBlock(owner) && block_.order.precedes(record, thread_);
    if (owner.launch == launch_.parent) return record.time < launch_.launchedAt;
    return launch_.past.includes(state().launch(owner.launch).stamp);
  }

  bool precedes(const Record& record) const {
    if (plainlyPrecedes(record)) return true;
    const Clock::Owner owner = ownerOf(record);
    const Releases& releases = state().launch(owner.launch).releases;
    const auto found = releases.find(owner.block);
    return found != releases.end() &&
           block_.order.hasAcquired(record, found->second, isThisBlock(owner), thread_);
  }

  /// Whether this lane stores what the word has, or will have once the lanes before it are done.
  bool repeatsValue(const Record& earlier) const {
    const WarpAccess& warp = access_.warp;
    const uint32_t lane = access_.lane, other = earlier.thread() - warp.firstThread;
    if (other < lane && (warp.lanes >> other & 1) != 0 && isOfThisBlock(earlier) &&
        warp.addresses[other] == access_.address) {
      return warp.low[other] == warp.low[lane] && warp.high[other] == warp.high[lane];
    }
    const uint64_t value[] = {warp.low[lane], warp.high[lane]};
    const Region* region = access_.region;
    const void* present = region != nullptr
                              ? region->storage + (access_.address - region->range.begin)
                              : block_.context->shared + (access_.address - block_.shared.begin);
    return warp.bytes <= sizeof value && std::memcmp(value, present, warp.bytes) == 0;
  }

  [[gnu::noinline]] void report(const Record& earlier) const {
    const Launch& other = state().launch(ownerOf(earlier).launch);
    if (block_.sites().isInLibrary(access_.warp.site) &&
        other.kernel->sites.isInLibrary(other.kernel->siteOf(earlier)))
      return;
    const bool isOfOneKernel = &other == &launch_ || other.number == launch_.parent;
    access_.report(isOfOneKernel ? Kind::Race : Kind::StreamRace, [&] {
      Finding finding = {{{},
                          tr("{0}, but another thread may use it at the same time",
                             access_.action().on(access_.element()))},
                         isOfOneKernel ? advice(earlier) : streamAdvice(false),
                         {describeConflict(other, ownerOf(earlier).block, earlier)}};
      if (!isOfOneKernel) finding.related.push_back(other.origin());
      if (access_.region != nullptr) finding.related.push_back(access_.region->origin());
      return finding;
    });
  }

  std::string advice(const Record& earlier) const {
    if (ownerOf(earlier).launch != launch_.number) {
      return tr(
          "a child kernel may start at any time after its launch: make the parent's access "
          "first, or launch the child into cudaStreamTailLaunch");
    }
    if (!isOfThisBlock(earlier)) {
      return tr(
          "blocks cannot wait for each other: use an atomic such as atomicAdd, write to a second "
          "array, or split the kernel in two; a lock or flag needs a __threadfence() before it is "
          "released");
    }
    if (earlier.thread() - access_.warp.firstThread >= abi::kWarpSize)
      return tr("put __syncthreads() between the two accesses, or use an atomic such as atomicAdd");
    return tr(
        "put __syncthreads() between the two accesses, or use an atomic such as atomicAdd; even "
        "the lanes of a warp need a __syncwarp()");
  }

  const LaneAccess& access_;
  Block& block_;
  const Launch& launch_;
  Shadow& shadow_;
  const uint32_t thread_;
  const Touch touch_;
  const uint32_t horizon_;  ///< Earlier records do not matter.
};

}  // namespace

void checkRaces(const LaneAccess& access) {
  Block& block = access.block;
  const Touch touch = access.warp.touch;
  if (!isPlain(touch) && touch != Touch::VolatileWrite)
    block.order.acquire(access.thread(), access.address, state().flags);

  const RaceCheck check(access);
  const uint64_t first = access.shadow->wordAt(access.address);
  for (uint64_t word = 0; word * kWordBytes < access.warp.bytes; ++word)
    check.checkWord(first + word);

  if (touch >= Touch::VolatileWrite && block.order.hasFenced()) {
    block.order.release(access.thread(), access.address, state().flags,
                        block.launch->releases[block.number], state().clock.now());
  }
}

}  // namespace lockstep::check
