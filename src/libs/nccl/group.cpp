// Runs a group, and explains one that can never end.
//
// NCCL runs a communicator's groups in their order. So a rank that waits for a call which comes
// after its partner's current group waits for that group. After a while of silence it sends a
// probe to that partner, which adds its own wait and passes it on. A probe that comes home has gone
// round a deadlock. This is the method of Chandy, Misra and Haas.
#include "libs/nccl/group.h"

#include <chrono>
#include <cstring>
#include <list>
#include <set>

#include "support/language.h"

namespace lockstep::libs::nccl {
namespace {

using Clock = std::chrono::steady_clock;
constexpr auto kFirstPatience = std::chrono::milliseconds(50);
constexpr uint64_t kQuietStepsUntilStuck = 2000;

/// The waits that it has met follow it, in words.
struct Probe {
  int origin, hops;
  Label first, awaited;
};

[[noreturn]] void disagree(const std::string& what, const std::string& advice) {
  throw abi::Misuse(abi::Misuse::Kind::Disagreement, what, advice);
}

class Run {
 public:
  Run(const Reach& reach, const Group& group) : tickets_(group.tickets) {
    for (const Operation& operation : group.operations)
      exchanges_.emplace_back(reach, operation, group.launches);
  }

  /// Whatever stops it, the sockets must let go of the program's memory.
  ~Run() {
    for (const Exchange& exchange : exchanges_) {
      const std::lock_guard lock(exchange.operation().mesh->mutex);
      exchange.operation().mesh->fail();
    }
  }

  abi::Progress step(bool mustGiveUp) {
    std::set<const Mesh*> inCollective;
    std::map<Mesh*, const Exchange*> firstWaiting;
    bool hasMoved = false;
    for (Exchange& exchange : exchanges_) {
      Mesh& mesh = *exchange.operation().mesh;
      const std::lock_guard lock(mesh.mutex);
      // One collective may use the result of the one before.
      if (mesh.isAborted() ||
          (exchange.operation().isCollective() && !inCollective.insert(&mesh).second))
        continue;
      hasMoved |= exchange.advance();
      const Exchange*& first = firstWaiting[&mesh];
      if (first == nullptr && exchange.awaited()) first = &exchange;
    }

    const bool probes = Clock::now() - lastMove_ > patience_;
    if (probes) patience_ *= 2;
    bool isInOneProcess = true;
    for (const auto [mesh, first] : firstWaiting) {
      if (hasMoved) break;
      const std::lock_guard lock(mesh->mutex);
      if (first != nullptr && !mesh->isAborted()) examine(*first, probes, mustGiveUp);
      hasMoved = mesh->pump();
      isInOneProcess &= mesh->isInOneProcess();
    }
    if (hasMoved || probes) lastMove_ = Clock::now();
    quietSteps_ = hasMoved ? 0 : quietSteps_ + 1;
    std::erase_if(exchanges_, [](const Exchange& it) {
      return it.isDone() || it.operation().mesh->isAborted();
    });
    if (exchanges_.empty()) return abi::Progress::Done;
    return isInOneProcess && quietSteps_ > kQuietStepsUntilStuck ? abi::Progress::Stuck
                                                                 : abi::Progress::Waiting;
  }

 private:
  void examine(const Exchange& exchange, bool probes, bool mustGiveUp) {
    Mesh& mesh = *exchange.operation().mesh;
    const auto [peer, label] = exchange.awaited().value_or(std::pair<int, Label>());
    const auto wait = [&] {
      return tr("rank {0} waits in {1} for rank {2}", mesh.rank(), exchange.operation().describe(),
                peer);
    };
    if (mesh.neverSends(peer, label))
      disagree(tr("{0}, which has left or failed", wait()),
               tr("every rank must make the call, and wait for its stream before it ends"));
    if (mustGiveUp)
      disagree(tr("{0}, which never makes the matching call", wait()),
               tr("make the calls of all ranks before you wait for one"));

    const auto pass = [&](Probe probe, const std::string& story) {
      probe.awaited = label;
      mesh.post(peer, {Channel::Probe},
                std::string(reinterpret_cast<const char*>(&probe), sizeof probe) + story + wait());
    };
    for (int sender = 0; sender < mesh.size(); ++sender) {
      while (const std::optional<Message> message = mesh.take(sender, {Channel::Probe})) {
        Probe probe;
        std::memcpy(&probe, message->note.data(), sizeof probe);
        const std::string story = message->note.substr(sizeof probe);
        if (probe.awaited.ticket < tickets_[&mesh].of(probe.awaited.channel, sender)) continue;
        if (probe.origin == mesh.rank() && probe.first == label) {
          disagree(
              tr("the ranks are deadlocked: {0}", story),
              tr("put calls that must proceed together between ncclGroupStart and ncclGroupEnd"));
        }
        if (++probe.hops < mesh.size()) pass(probe, story + "; ");
      }
    }
    if (probes) pass({mesh.rank(), 0, label}, "");
  }

  std::list<Exchange> exchanges_;
  std::map<const Mesh*, Tickets> tickets_;
  Clock::time_point lastMove_ = Clock::now();
  Clock::duration patience_ = kFirstPatience;
  uint64_t quietSteps_ = 0;
};

}  // namespace

abi::Stage Group::plan(const Reach& reach) {
  const auto run = std::make_shared<Run>(reach, *this);
  ++launches;
  return {.lead = [run](const abi::Crew& crew) { return run->step(crew.mustGiveUp); }};
}

}  // namespace lockstep::libs::nccl
