// Nearly every access is harmless for plain reasons: all lanes stay in one array, the data is
// written, and whoever touched it before did so in an earlier launch, before a barrier, or in the
// same thread. This file proves that for a whole warp and records the access. It reports nothing:
// at the first doubt it leaves the access to the checks of single lanes.
//
// It takes eight lanes at a time. In `sum += a[ty][k] * b[k][tx]`, those of the first load have one
// address, for which two of them are recorded. Those of the second are neighbours, and one vector.
#include <cstring>

#include "tools/check/kernel/events.h"

// No vector crosses a call: everything here is inlined into the functions at the end.
#pragma clang diagnostic ignored "-Wpsabi"
#define LOCKSTEP_INLINE [[gnu::always_inline]] inline

namespace lockstep::check {
namespace {

using abi::kWarpSize;

template <class Element, unsigned kCount>
using Vector [[clang::ext_vector_type(kCount)]] = Element;

constexpr uint32_t kGroupLanes = 8, kWholeGroup = (1U << kGroupLanes) - 1;
using Group = Vector<uint32_t, kGroupLanes>;
using Addresses = Vector<uint64_t, kGroupLanes>;

constexpr uint64_t kCachedBytes = 256 * kKiB, kWordsAhead = 128;

constexpr uint32_t kWrittenWord = kWritten * 0x01010101U;

template <class Value>
LOCKSTEP_INLINE Value get(const void* from) {
  Value value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class Value>
LOCKSTEP_INLINE void put(void* to, const Value& value) {
  std::memcpy(to, &value, sizeof value);
}

template <class Truths>
LOCKSTEP_INLINE bool all(const Truths& truths) {
  if constexpr (std::is_integral_v<Truths>)
    return truths != 0;
  else
    return __builtin_reduce_and(__builtin_convertvector(truths, Vector<bool, kGroupLanes>));
}

template <class Values>
LOCKSTEP_INLINE bool areZero(const Values& values) {
  return __builtin_reduce_or(values) == 0;
}

/// Whether the element of each of `lanes` is `wanted`.
template <class Element>
LOCKSTEP_INLINE bool allAre(const Element* elements, uint32_t lanes, Element wanted) {
  if (areZero(get<Vector<Element, kWarpSize>>(elements) ^ wanted)) return true;
  Element differences = 0;
  for (const uint32_t lane : SetBits(lanes)) differences |= elements[lane] ^ wanted;
  return differences == 0;
}

/// Checks and records one kind of access by one warp. `Value` is a word or a Group of them.
template <Touch kTouch>
struct Recorder {
  Shadow shadow;
  Range range;  ///< That all lanes must stay in.
  uint32_t now, horizon, resumedAt, barrierAt, warpMetAt;
  bool mayMeetUpdates = shadow.updatedAt >= horizon;

  /// A part of what ThreadOrder::precedes knows.
  template <class Value>
  LOCKSTEP_INLINE auto isOrdered(Slot slot, uint64_t word, const Value& who) const {
    const auto time = get<Value>(shadow.times(slot) + word);
    const Value apart = (get<Value>(shadow.whos(slot) + word) ^ who) & Record::kThreadMask;
    // NOLINTBEGIN(readability-implicit-bool-conversion): vectors have no short circuits.
    const auto isOld = time < horizon, isOurs = time >= resumedAt, isFenced = time < barrierAt,
               isOwn = apart == 0U, hasMet = time < warpMetAt, isNear = apart < kWarpSize;
    return isOld | (isOurs & (isFenced | isOwn | (hasMet & isNear)));
    // NOLINTEND(readability-implicit-bool-conversion)
  }

  template <class Value>
  LOCKSTEP_INLINE bool areOrdered(Slot slot, uint64_t word, const Value& who) const {
    return all(get<Value>(shadow.times(slot) + word) < horizon) || all(isOrdered(slot, word, who));
  }

  /// Reads do not clash with reads, nor atomics with atomics.
  template <class Value>
  LOCKSTEP_INLINE bool areHarmless(Slot slot, uint64_t word, const Value& who) const {
    const Value touch = get<Value>(shadow.whos(slot) + word) >> Record::kTouchShift & 7U;
    const auto isAlike = kTouch == Touch::Read ? touch < static_cast<uint32_t>(Touch::Write)
                                               : touch == static_cast<uint32_t>(kTouch);
    if (kTouch == Touch::Read && slot == Slot::First)
      return all(isAlike | (get<Value>(shadow.times(slot) + word) < horizon));
    return all(isAlike) || areOrdered(slot, word, who);
  }

  template <class Value>
  LOCKSTEP_INLINE void record(Slot slot, uint64_t word, const Value& who) const {
    put(shadow.times(slot) + word, Value(now));
    put(shadow.whos(slot) + word, who);
  }

  template <class Value>
  LOCKSTEP_INLINE void recordFirstOrLatest(uint64_t word, const Value& who) const {
    if (all(get<Value>(shadow.times(Slot::First) + word) < horizon))
      return record(Slot::First, word, who);
    const auto replacesFirst = isOrdered(Slot::First, word, who);
    if (all(replacesFirst == 0)) return record(Slot::Latest, word, who);
    if (all(replacesFirst)) return record(Slot::First, word, who);
    if constexpr (!std::is_integral_v<Value>) {
      for (uint32_t i = 0; i < kGroupLanes; ++i)
        record<uint32_t>(replacesFirst[i] != 0 ? Slot::First : Slot::Latest, word + i, who[i]);
    }
  }

  /// `flags` is kWritten in the bytes of each word that the access covers.
  template <class Value>
  LOCKSTEP_INLINE bool access(uint64_t word, const Value& who, uint32_t flags) const {
    if (!areOrdered(Slot::Store, word, who)) return false;
    const auto present = get<Value>(shadow.flagsOfWords() + word);
    if constexpr (kTouch == Touch::Write) {
      if (!areOrdered(Slot::First, word, who) || !areOrdered(Slot::Latest, word, who)) return false;
      put(shadow.flagsOfWords() + word, present | flags);
      record(Slot::Store, word, who);
    } else {
      if (!all((present & flags * UINT8_MAX) == flags)) return false;
      if ((kTouch == Touch::Atomic || mayMeetUpdates) &&
          !(areHarmless(Slot::First, word, who) && areHarmless(Slot::Latest, word, who)))
        return false;
      recordFirstOrLatest(word, who);
    }
    return true;
  }

  LOCKSTEP_INLINE bool fits(uint64_t address, uint32_t bytes, uint32_t alignment) const {
    return range.contains(Range{address, bytes}) && (address & (alignment - 1)) == 0;
  }

  /// `who` has no bytes yet.
  LOCKSTEP_INLINE bool accessLane(uint64_t address, uint32_t bytes, uint32_t who) const {
    if (!fits(address, bytes, bytes)) return false;
    const uint64_t first = shadow.wordAt(address);
    who |= Record::bytesAt(address, bytes) << Record::kBytesShift;
    if (bytes < kWordBytes) {
      const uint32_t flags = kWrittenWord >> 8 * (kWordBytes - bytes);
      return access(first, who, flags << 8 * (address % kWordBytes));
    }
    for (uint32_t word = 0; word < bytes / kWordBytes; ++word) {
      if (!access(first + word, who, kWrittenWord)) return false;
    }
    return true;
  }

  LOCKSTEP_INLINE bool accessNeighbours(uint64_t address, uint32_t bytes, uint32_t who) const {
    if (!fits(address, kGroupLanes * bytes, bytes)) return false;
    who |= Record::kAllBytes << Record::kBytesShift;
    const uint32_t words = bytes / kWordBytes;
    // There are more streams than the processor follows by itself.
    if (range.bytes > kCachedBytes) {
      const uint64_t ahead = shadow.wordAt(address) + kWordsAhead;
      for (const uint32_t* field :
           {shadow.flagsOfWords(), shadow.times(Slot::Store), shadow.times(Slot::First),
            shadow.whos(kTouch == Touch::Write ? Slot::Store : Slot::First)})
        __builtin_prefetch(field + ahead);
    }
    for (uint32_t word = 0; word < words * kGroupLanes; word += kGroupLanes) {
      const Group lanes = (Group{0, 1, 2, 3, 4, 5, 6, 7} + word) >> std::countr_zero(words);
      if (!access(shadow.wordAt(address) + word, lanes + who, kWrittenWord)) return false;
    }
    return true;
  }

  /// Scattered lanes would miss the cache one after the other.
  LOCKSTEP_INLINE void prefetch(const WarpAccess& warp) const {
    for (const uint32_t lane : SetBits(warp.lanes)) {
      const uint64_t word = shadow.wordAt(warp.addresses[lane]);
      __builtin_prefetch(shadow.flagsOfWords() + word);
      for (const Slot slot : kSlots)
        __builtin_prefetch(shadow.times(slot) + word), __builtin_prefetch(shadow.whos(slot) + word);
    }
  }

  /// What is ordered before two lanes is so for a reason that holds for their whole warp.
  LOCKSTEP_INLINE bool accessAll(WarpAccess& warp, uint32_t bytes, uint32_t label) const {
    const Addresses steps = Addresses{0, 1, 2, 3, 4, 5, 6, 7} * bytes;
    const uint32_t who = Record::pack(label, kTouch, 0, warp.firstThread), allLanes = warp.lanes;
    const uint64_t* const addresses = warp.addresses;
    uint32_t doubtful =
        0;  // The order of reads does not matter, so the others need no second look.
    bool hasPrefetched = false;
    std::optional<uint64_t> common;  // The address of the last group that had only one.
    for (uint32_t first = 0; first < kWarpSize; first += kGroupLanes) {
      uint32_t lanes = allLanes >> first & kWholeGroup;
      if (lanes == kWholeGroup) {
        const uint64_t address = addresses[first];
        const Addresses distances = get<Addresses>(addresses + first) - address;
        if (bytes >= kWordBytes && areZero(distances ^ steps) &&
            accessNeighbours(address, bytes, who | first))
          continue;
        if (kTouch != Touch::Write && areZero(distances))
          lanes = std::exchange(common, address) == address ? 0 : 1U | 1U << (kGroupLanes - 1);
      }
      if (range.bytes > kCachedBytes && !std::exchange(hasPrefetched, true)) prefetch(warp);
      for (const uint32_t lane : SetBits(lanes << first)) {
        if (accessLane(addresses[lane], bytes, who | lane)) continue;
        if (kTouch != Touch::Read || common) return false;
        doubtful |= 1U << lane;
      }
    }
    warp.lanes = doubtful;
    return doubtful == 0;
  }
};

/// No other thread sees local memory, so only its bounds and its flags matter. `tag` may be 0.
bool checkLocal(Block& block, const WarpAccess& warp, uint32_t tag) {
  const uint64_t arrayBytes = tag != 0 ? block.kernel().arrayBytes(tag, 0) : UINT64_MAX;
  if (warp.bytes != kWordBytes || !isPlain(warp.touch)) return false;
  for (const uint32_t lane : SetBits(warp.lanes)) {
    const uint64_t address = warp.addresses[lane];
    const uint64_t origin = warp.origins != nullptr ? warp.origins[lane] : 0;
    if (origin >> 32 != tag || address % kWordBytes != 0 ||
        uint64_t{static_cast<uint32_t>(address - origin)} + kWordBytes > arrayBytes ||
        !block.frame.contains(Range{address, kWordBytes}))
      return false;
    if (block.frameFlags.empty()) continue;
    uint8_t* flags = &block.frameFlags[address - block.frame.begin];
    if (warp.isStore()) put(flags, kWrittenWord);
    if (get<uint32_t>(flags) != kWrittenWord) return false;
  }
  return true;
}

LOCKSTEP_INLINE bool checkWarp(State& state, Block& block, WarpAccess& warp) {
  if (warp.isStore() && !allAre(warp.unwritten, warp.lanes, 0U)) return false;
  Kernel& kernel = block.kernel();
  const uint32_t leader = std::countr_zero(warp.lanes);
  const uint64_t origin = warp.origins != nullptr ? warp.origins[leader] : 0;
  const auto tag = static_cast<uint32_t>(origin >> 32);
  if (tag < kSharedOrigin && block.frame.contains(warp.addresses[leader]))
    return checkLocal(block, warp, tag);
  if (warp.origins != nullptr && !allAre(warp.origins, warp.lanes, origin)) return false;

  const Kernel::Window& window = kernel.windows[warp.site];
  Range range = block.shared;
  Shadow* shadow = &block.sharedShadow;
  uint32_t horizon = std::max(block.beganAt, block.isVisited() ? 0 : block.order.barrierAt());
  if (range.contains(warp.addresses[leader])) {
    if ((warp.isStore() && !block.copies.empty()) || (tag != 0 && tag < kSharedOrigin))
      return false;
    if (tag != 0) {
      range = {range.begin + static_cast<uint32_t>(origin - range.begin),
               kernel.arrayBytes(tag, block.context->dynamicSharedBytes)};
    }
  } else {
    if (tag != 0 || window.generation != state.generation.load(std::memory_order_relaxed))
      return false;
    range = window.range;
    shadow = &window.region->shadow;
    horizon = block.launch->horizon;
  }
  if (window.label == 0) return false;

  const uint32_t now = state.clock.now();
  const auto as = [&]<Touch kTouch>() __attribute__((always_inline)) {
    const Recorder<kTouch> recorder = {*shadow,
                                       range,
                                       now,
                                       horizon,
                                       block.resumedAt,
                                       block.order.barrierAt(),
                                       block.order.warpMetAt(warp.firstThread)};
    // The usual size gets code of its own.
    return warp.bytes == kWordBytes ? recorder.accessAll(warp, kWordBytes, window.label)
                                    : recorder.accessAll(warp, warp.bytes, window.label);
  };
  if (warp.touch == Touch::Read) return !block.launch->mayAlias && as.operator()<Touch::Read>();
  if (warp.touch == Touch::Write) return as.operator()<Touch::Write>();
  // Without fences, an atomic neither releases nor acquires.
  if (warp.touch != Touch::Atomic || warp.isStore() || kernel.usesFlags ||
      state.flags.releasedAt >= block.launch->horizon)
    return false;
  shadow->updatedAt = now;
  return as.operator()<Touch::Atomic>();
}

#ifdef __x86_64__
[[gnu::target("avx2,bmi,bmi2")]] bool checkWithAvx2(State& state, Block& block, WarpAccess& warp) {
  return checkWarp(state, block, warp);
}
#endif

[[gnu::noinline]] bool checkWithAnyCpu(State& state, Block& block, WarpAccess& warp) {
  return checkWarp(state, block, warp);
}

}  // namespace

bool checkQuickly(State& state, Block& block, WarpAccess& access) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
    return checkWithAvx2(state, block, access);
#endif
  return checkWithAnyCpu(state, block, access);
}

}  // namespace lockstep::check
