// The allocations, live and freed, with their shadows and their histories.
#pragma once

#include <deque>

#include "tools/check/report/wording.h"
#include "tools/check/state/host_sites.h"
#include "tools/check/state/shadow.h"
#include "tools/check/state/stream_order.h"

namespace lockstep::check {

/// The launches of one kernel from one place.
struct Producer {
  /// The allocations of one place that they write.
  struct Output {
    Producer* producer;
    std::string name;
    const CallStack* madeAt;
    bool isRead = false;  ///< Perhaps only by the kernel itself.
  };

  const CallStack* site = nullptr;
  std::string kernel;
  std::deque<Output> outputs;
  bool isUsed = false;     ///< Someone else has read an output.
  bool isExcused = false;  ///< Its results may be used in a way that the checker does not see.

  uint32_t lastLaunch = 0;  ///< That wrote anything. The next three tell of the time since.
  const Output* lastOutput = nullptr;
  bool lastIsUsed = false;
  bool olderIsFetched = false;  ///< The host has read the result of an earlier launch.
};

/// Rows of bytes.
struct Box {
  uint64_t begin = 0, rowBytes = 0, rows = 1, pitch = 0;

  Range row(uint64_t index) const { return {begin + index * pitch, rowBytes}; }
  Range span() const { return {begin, (rows - 1) * pitch + rowBytes}; }
  bool overlaps(Range range) const;
};

/// An access by a copy, a fill, a library or the host.
struct Use {
  Box box;
  Stamp stamp;
  bool writes = false;
  const char* actor = nullptr;  ///< N_("the copy"), or a library's function.
  const CallStack* site = nullptr;

  bool isByHost() const { return stamp.stream == 0; }
  Action action() const;
};

struct Region {
  enum class Kind { Device, Managed, Pinned, Registered, Mapped, Heap, Internal, Host };

  Kind kind = Kind::Device;
  Range range;
  std::byte* storage = nullptr;
  const device::Context* context = nullptr;
  bool isHostVisible = false;
  bool isOwned = true;  ///< The program must free it.
  bool isLive = true;
  bool isExported = false;  ///< To other processes.
  std::string variable;
  std::string description;  ///< From a script.
  const CallStack *madeAt = nullptr, *freedAt = nullptr;
  const void* site = nullptr;  ///< Equal for the allocations of one place.
  Trail madeByKernel, freedByKernel;

  Shadow shadow;
  Reservation shadowPages;
  Reservation stampPages;  ///< The screen's.
  uint32_t stampRound = 0;
  uint64_t writtenBytes = 0;                 ///< From its start, at least.
  const CallStack* unwrittenFrom = nullptr;  ///< A copy of what the host had not written.

  std::vector<Use> uses;           ///< Those that the host may not have waited for.
  std::vector<uint32_t> launches;  ///< The latest of each stream to touch it.
  uint32_t lastReader = 0, lastWriter = 0;
  /// What is stored here, each with its latest launch.
  std::vector<std::pair<Producer::Output*, uint32_t>> outputs;
  std::vector<Producer*> overwrittenProducers;

  /// Throws std::bad_alloc.
  void createShadow(bool isWritten);
  void retire();
  void markWritten(Range part) const;
  bool isAllWritten();

  /// Host code that is not checked, such as fread, may have written here. Fresh memory holds a
  /// pattern, so that it shows.
  void noticeHostWrites(Range part) const;

  void noteOutput(Producer& producer, uint32_t launch);
  /// By a kernel of `reader`, or else by a copy, a library or the host.
  void noteRead(const Producer* reader = nullptr) const;
  /// A copy or a fill has replaced all of it.
  void noteOverwritten();

  std::string name() const;
  Note origin() const;
  Note end() const;
};

/// For what goes with an allocation of `regionBytes`. Throws std::bad_alloc.
Reservation zeroedPages(uint64_t bytes, uint64_t regionBytes);

class Regions {
 public:
  Region& add(Region region);

  /// Live or freed.
  Region* at(uint64_t address) {
    for (Region* recent : recent_) {
      if (recent != nullptr && recent->range.contains(address)) return recent;
    }
    return search(address);
  }

  /// The one that an address was most likely computed from.
  Region* nearest(uint64_t address);

  std::map<uint64_t, Region>& all() { return regions_; }

  bool hasForgotten = false;  ///< A freed allocation, whose addresses a new one has.

 private:
  Region* search(uint64_t address);

  std::map<uint64_t, Region> regions_;
  std::array<Region*, 4> recent_ = {};
  size_t nextRecent_ = 0;
};

/// Nothing if `function`, which is for memory of that `kind`, may free the address. The finding has
/// no trail yet.
std::optional<Finding> describeBadFree(const Region* region, uint64_t address, Region::Kind kind,
                                       const std::string& function);

}  // namespace lockstep::check
