#include "tools/check/state/handovers.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <span>

namespace lockstep::check {
namespace {

using Signal = BlockLog::Signal;

enum class Scope { None, Block, Device };

/// The entries after the first time, and before the second.
template <class Entry>
std::span<const Entry> between(const std::vector<Entry>& entries, uint32_t after, uint32_t before) {
  const auto timeOf = [](const Entry& entry) { return entry.at.time; };
  const auto first = std::ranges::upper_bound(entries, after, {}, timeOf);
  return {first, std::ranges::lower_bound(first, entries.end(), before, {}, timeOf)};
}

Scope scopeOf(const BlockLog::Fence& fence) {
  return fence.leavesBlock ? Scope::Device : Scope::Block;
}

/// Goes back from the later access, through acquires and the releases that they have seen.
class Search {
 public:
  Search(const LoggedAccess& earlier, const LoggedAccess& later, const Flags& flags)
      : earlier_(earlier), later_(later), flags_(flags) {}

  Handover run() {
    if (precedes(later_.log, later_.at, Scope::None)) return Handover::Found;
    return stepsLeft_ > 0 ? Handover::None : Handover::TooFarToTell;
  }

 private:
  /// Whether the earlier access precedes the later one, or a fence of that scope.
  bool precedes(const BlockLog& log, const Point& point, Scope own) {
    const bool isFence = own != Scope::None;
    if (isFence && &log == &earlier_.log && earlier_.at.before(point)) return true;
    for (const Signal& acquire :
         between(log.acquires, earlier_.at.time, point.time) | std::views::reverse) {
      if (!acquire.at.before(point) || --stepsLeft_ < 0) continue;
      Scope scope = std::max(own, fenceBetween(log, acquire.at, point));
      if (const Signal* lock = lockOfEarlier(acquire)) {
        if (!isFence && later_.writes && hasLetGo(acquire)) continue;
        scope = std::min(scope, fenceAfterLocking(*lock));
      } else if (acquire.isTicket || (!isFence && later_.isStrong)) {
        scope = Scope::Device;
      }
      if (scope != Scope::None && tried_.emplace(&acquire, scope).second &&
          hasSeen(log, acquire, scope))
        return true;
    }
    return false;
  }

  bool hasSeen(const BlockLog& log, const Signal& acquire, Scope scope) {
    const auto comesThrough = [&](const BlockLog& other, const Point& release) {
      const Scope needed = &other == &log ? Scope::Block : Scope::Device;
      return scope >= needed && publishes(other, release, needed);
    };
    // Mostly the earlier access's own block has made the release. Only the own can in shared
    // memory.
    for (const BlockLog* other : {&earlier_.log, &log}) {
      for (const Signal& release : between(other->releases, earlier_.at.time, acquire.at.time)) {
        const bool isSame = release.flag == acquire.flag &&
                            (other == &log || flags_.byAddress.contains(acquire.flag));
        if (isSame && comesThrough(*other, release.at)) return true;
      }
    }
    const auto all = flags_.byAddress.find(acquire.flag);
    return all != flags_.byAddress.end() &&
           std::ranges::any_of(between(all->second, earlier_.at.time, acquire.at.time),
                               [&](const Flags::Release& release) {
                                 return release.log != &earlier_.log && --stepsLeft_ > 0 &&
                                        comesThrough(*release.log, release.at);
                               });
  }

  /// The fence need not be the releasing thread's: programs put it on either side of a barrier.
  bool publishes(const BlockLog& log, const Point& release, Scope needed) {
    return std::ranges::any_of(
        between(log.fences, earlier_.at.time, release.time) | std::views::reverse,
        [&](const BlockLog::Fence& fence) {
          const Point part = fence.at.before(release);
          return part && scopeOf(fence) >= needed && precedes(log, part, scopeOf(fence));
        });
  }

  static Scope fenceBetween(const BlockLog& log, const Point& first, const Point& last) {
    Scope widest = Scope::None;
    for (const BlockLog::Fence& fence : between(log.fences, first.time, last.time)) {
      if (const Point part = fence.at.before(last); part && first.before(part))
        widest = std::max(widest, scopeOf(fence));
      if (widest == Scope::Device) break;
    }
    return widest;
  }

  /// If the earlier access was made under the lock that `acquire` tries: the taking of it.
  const Signal* lockOfEarlier(const Signal& acquire) const {
    if (!acquire.guess) return nullptr;
    const uint32_t end = earlier_.at.time + 1;
    for (const Signal& taking : between(earlier_.log.acquires, 0, end) | std::views::reverse) {
      if (!taking.takesLock || taking.flag != acquire.flag) continue;
      const bool isHeld = std::ranges::count(between(earlier_.log.releases, taking.at.time, end),
                                             taking.flag, &Signal::flag) == 0;
      return isHeld && taking.guess == acquire.guess ? &taking : nullptr;
    }
    return nullptr;
  }

  Scope fenceAfterLocking(const Signal& lock) const {
    Scope widest = Scope::None;
    for (const BlockLog::Fence& fence :
         between(earlier_.log.fences, lock.at.time, earlier_.at.time + 1))
      widest = std::max(widest, scopeOf(fence));
    return widest;
  }

  bool hasLetGo(const Signal& acquire) const {
    return std::ranges::any_of(
        between(later_.log.releases, acquire.at.time, later_.at.time), [&](const Signal& release) {
          return release.flag == acquire.flag && release.at.before(later_.at);
        });
  }

  const LoggedAccess &earlier_, &later_;
  const Flags& flags_;
  int stepsLeft_ = 1024;  ///< This also bounds the depth of the calls.
  std::set<std::pair<const Signal*, Scope>> tried_;
};

}  // namespace

Handover findHandover(const LoggedAccess& earlier, const LoggedAccess& later, const Flags& flags) {
  return Search(earlier, later, flags).run();
}

}  // namespace lockstep::check
