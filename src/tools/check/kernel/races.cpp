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
        role_(block_.kernel().roles[access.warp.site]),
        horizon_(access.region != nullptr ? launch_.horizon : block_.beganAt) {}

  void checkWord(uint64_t word) const {
    const uint32_t bytes = Record::bytesAt(access_.address, access_.warp.bytes);
    const Record store = shadow_.get(Slot::Store, word);
    const bool isStore = touch_ == Touch::Write || touch_ == Touch::VolatileWrite;
    if (launch_.mayAlias && !writes(touch_) && (store.bytes() & bytes) != 0) checkAliasing(store);
    if (isStore && !role_.setsAfterTest && (store.bytes() & bytes) != 0 && !precedes(store) &&
        repeatsValue(store))
      return record(Slot::Store, word, Touch::AgreedWrite, bytes);

    for (const Slot slot : kSlots) {
      const Record earlier = shadow_.get(slot, word);
      if (earlier.time < horizon_ || (earlier.bytes() & bytes) == 0 ||
          !clash(earlier.touch(), touch_, false) || precedes(earlier) ||
          !clash(earlier.touch(), touch_, isOfThisBlock(earlier)) || isSignalAndPoll(earlier))
        continue;
      report(earlier);
      break;
    }

    if (!isStore) {
      if (writes(touch_)) shadow_.updatedAt = state().clock.now();
      const Record first = shadow_.get(Slot::First, word);
      const bool replacesFirst = plainlyPrecedes(first);
      // A read cannot stand for the atomic that it follows.
      if (replacesFirst && !writes(touch_) && writes(first.touch()) &&
          first.time >= std::max(horizon_, store.time))
        shadow_.set(Slot::Store, word, first);
      return record(replacesFirst ? Slot::First : Slot::Latest, word, touch_, bytes);
    }
    // The store to another byte of the word is still the last one there.
    if ((store.bytes() & ~bytes) != 0 && !plainlyPrecedes(store)) {
      const bool replacesFirst = plainlyPrecedes(shadow_.get(Slot::First, word));
      shadow_.set(replacesFirst ? Slot::First : Slot::Latest, word, store);
      shadow_.updatedAt = state().clock.now();
    }
    // A volatile store by a block that has read the flag is its turn, as when it gives a lock back.
    const bool isInTurn =
        touch_ == Touch::VolatileWrite && block_.flagsRead.contains(access_.address);
    record(Slot::Store, word, isInTurn ? Touch::Atomic : touch_, bytes);
  }

 private:
  void record(Slot slot, uint64_t word, Touch touch, uint32_t bytes) const {
    const uint32_t label = block_.kernel().labelOf(access_.warp.site);
    shadow_.set(slot, word, {state().clock.now(), Record::pack(label, touch, bytes, thread_)});
  }

  Clock::Owner ownerOf(const Record& record) const {
    if (record.time >= block_.resumedAt || (access_.region == nullptr && !block_.hasPeers()))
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
    if (isThisBlock(owner)) return block_.order.precedes(record, thread_);
    if (owner.launch == launch_.number) {
      const auto rank = block_.rankOf(owner.block);
      return rank && record.time < block_.knowledgeOf(thread_).of(
                                       block_.cluster->warpOf(*rank, record.thread()));
    }
    if (owner.launch == launch_.parent) return record.time < launch_.launchedAt;
    return launch_.past.includes(state().launch(owner.launch).stamp);
  }

  bool precedes(const Record& record) const {
    if (plainlyPrecedes(record)) return true;
    if (record.touch() >= Touch::VolatileWrite && writes(touch_) && !role_.setsAfterTest) {
      const auto read = block_.flagsRead.find(access_.address);
      if (read != block_.flagsRead.end() && read->second >= record.time && touch_ < Touch::Atomic)
        return true;
    }
    if (block_.log == nullptr) return false;
    const Clock::Owner owner = ownerOf(record);
    const auto& logs = state().launch(owner.launch).logs;
    const auto log = logs.find(owner.block);
    if (log == logs.end()) return false;
    const Point then = {record.time, record.thread() / abi::kWarpSize,
                        1U << record.thread() % abi::kWarpSize};
    const Point now = block_.order.pointOf(thread_, state().clock.now() + 1);
    const Handover handover = findHandover(
        {log->second, then}, {*block_.log, now, writes(touch_), !isPlain(touch_)}, state().flags);
    if (handover == Handover::TooFarToTell)
      state().findings.noteLimit(
          N_("some accesses count as ordered because the chain of flags and locks between them is "
             "too long to follow"));
    return handover != Handover::None;
  }

  const Role& roleOf(const Record& record) const {
    const Kernel& kernel = *state().launch(ownerOf(record).launch).kernel;
    return kernel.roles[kernel.siteOf(record)];
  }

  /// A volatile store may set a flag that atomics look at.
  bool isSignalAndPoll(const Record& earlier) const {
    return (touch_ == Touch::VolatileWrite && roleOf(earlier).isPoll) ||
           (role_.isPoll &&
            (earlier.touch() == Touch::VolatileWrite || earlier.touch() == Touch::AgreedWrite));
  }

  /// For a read of what `store` has written.
  void checkAliasing(const Record& store) const {
    if (store.time < horizon_ || ownerOf(store).launch != launch_.number) return;
    const Root own = role_.root, other = roleOf(store).root;
    const auto& names = block_.kernel().exclusive;
    const bool isShared = own.kind == Root::Kind::Shared;
    if (own == other || own.kind != other.kind ||
        names.count(own) + names.count(other) < (isShared ? 2 : 1))
      return;
    access_.report(Kind::Aliasing, [&] {
      const std::string thread = block_.nameThread(thread_);
      const Note note = {block_.sites().trailOf(block_.kernel().siteOf(store)),
                         tr("it was written here")};
      if (isShared) {
        return Finding{{{},
                        tr("{0} reads through '{1}' what was written through '{2}'", thread,
                           names.at(own), names.at(other))},
                       tr("all extern __shared__ arrays start at one address: declare one, and "
                          "point into it at different offsets"),
                       {note}};
      }
      return Finding{
          {{},
           tr("{0} reads through one pointer what was written through another, but '{1}' is "
              "__restrict__",
              thread, names.at(names.contains(own) ? own : other))},
          tr("a GPU may read the old value: pass separate arrays, or leave out __restrict__"),
          {note}};
    });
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
    return warp.bytes <= sizeof value && std::memcmp(value, access_.storage(), warp.bytes) == 0;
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
    if (role_.setsAfterTest || roleOf(earlier).setsAfterTest)
      return tr(
          "another thread may come between the test and the store: do both in one step, with "
          "atomicCAS, atomicExch or atomicMax");
    if (block_.log != nullptr && !block_.log->acquires.empty()) {
      return tr(
          "a lock or flag needs a __threadfence() after it is taken or seen, and one before it is "
          "given back or set, and the access must stand between them; "
          "__threadfence_block() only serves within a block");
    }
    if (touch_ == Touch::VolatileWrite || earlier.touch() == Touch::VolatileWrite) {
      if (writes(touch_) && writes(earlier.touch()))
        return tr(
            "volatile does not make threads take turns: use an atomic, or let one thread write "
            "while the others wait");
    }
    if (!isOfThisBlock(earlier) && block_.rankOf(ownerOf(earlier).block))
      return tr(
          "put cluster.sync() between the two accesses: __syncthreads() serves only one block");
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
  const Role& role_;
  const uint32_t horizon_;  ///< Earlier records do not matter.
};

/// Whether an atomicCAS finds what it expects.
bool swaps(const LaneAccess& access, uint64_t guess) {
  return std::memcmp(access.storage(), &guess, std::min<size_t>(access.warp.bytes, sizeof guess)) ==
         0;
}

void noteAcquire(const LaneAccess& access, BlockLog::Signal signal) {
  Block& block = access.block;
  const uint32_t now = state().clock.now();
  if (block.kernel().usesFlags && access.warp.touch != Touch::VolatileRead)
    block.flagsRead[access.address] = now;
  uint32_t releasedAt = 0;
  if (access.region == nullptr && !block.hasPeers()) {
    if (block.log != nullptr && !block.log->releases.empty())
      releasedAt = block.log->releases.back().at.time;
  } else if (const auto found = state().flags.byAddress.find(access.address);
             found != state().flags.byAddress.end()) {
    releasedAt = found->second.back().at.time;
  }
  if (releasedAt < block.launch->horizon && !(signal.takesLock && block.kernel().usesFlags)) return;
  // A thread that spins learns nothing new.
  std::vector<BlockLog::Signal>& acquires = block.openLog().acquires;
  signal.at = block.order.pointOf(access.thread(), now + 1);
  for (auto last = acquires.rbegin();
       !signal.takesLock && last != acquires.rend() && last->at.time > releasedAt; ++last) {
    if (last->flag == signal.flag && last->at.warp == signal.at.warp &&
        last->at.lanes == signal.at.lanes)
      return;
  }
  state().clock.tick();
  acquires.push_back(signal);
}

void noteRelease(const LaneAccess& access) {
  BlockLog& log = *access.block.log;
  const Point point = access.block.order.pointOf(access.thread(), state().clock.tick());
  log.releases.push_back({point, access.address});
  state().flags.releasedAt = point.time;
  if (access.region != nullptr || access.block.hasPeers())
    state().flags.byAddress[access.address].push_back({&log, point});
}

}  // namespace

void checkRaces(const LaneAccess& access) {
  Block& block = access.block;
  const WarpAccess& warp = access.warp;
  const Role& role = block.kernel().roles[warp.site];
  BlockLog::Signal signal = {.flag = access.address,
                             .isTicket = role.isTicket && block.hasFenced()};
  bool changes = writes(warp.touch) && !role.changesNothing;
  if (warp.guesses != nullptr) {
    signal.guess = warp.guesses[access.lane];
    changes = swaps(access, warp.guesses[access.lane]);
    signal.takesLock = changes && role.isTested;
  }
  if (!isPlain(warp.touch) && role.isRead) noteAcquire(access, signal);

  const RaceCheck check(access);
  const uint64_t first = access.shadow->wordAt(access.address);
  for (uint64_t word = 0; word * kWordBytes < warp.bytes; ++word) check.checkWord(first + word);

  if (changes && !isPlain(warp.touch) && block.hasFenced()) {
    noteRelease(access);
    // The taking of a lock is not its end.
    if (signal.takesLock && !block.log->acquires.empty())
      block.log->acquires.back().at.time = state().clock.now();
  }
}

}  // namespace lockstep::check
