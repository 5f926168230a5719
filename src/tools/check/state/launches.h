// Kernels, their launches, and the blocks that are running.
#pragma once

#include "device/execution/launch.h"
#include "device/execution/module.h"
#include "tools/check/analysis/roles.h"
#include "tools/check/analysis/sites.h"
#include "tools/check/state/cluster_order.h"
#include "tools/check/state/regions.h"
#include "tools/check/state/thread_order.h"

namespace lockstep::check {

constexpr uint32_t kNoSite = ~0U;

class Kernel {
 public:
  /// The part of an allocation in which a site's accesses need no look at anything but the shadow.
  struct Window {
    Region* region = nullptr;
    Range range;
    uint32_t generation = 0;  ///< It holds while State::generation is the same.
    uint32_t label = 0;       ///< 0 until the site has accessed memory.
  };

  explicit Kernel(std::shared_ptr<device::Function> source);

  /// A Record has room for the sites that access memory, but not for all.
  uint32_t labelOf(uint32_t site) {
    return windows[site].label != 0 ? windows[site].label : addLabel(site);
  }
  uint32_t siteOf(const Record& record) const {
    return labelled_[std::min<size_t>(record.label(), labelled_.size() - 1)];
  }

  // The arrays that origins name. See sites.h.
  bool isDynamic(uint32_t tag) const {
    return tag >= kSharedOrigin && sharedVariable(tag).linkage == ptx::Linkage::Extern;
  }
  uint64_t arrayBytes(uint32_t tag, uint32_t dynamicBytes) const {
    if (tag < kSharedOrigin) return localBytes_[tag - kLocalOrigin];
    return isDynamic(tag) ? dynamicBytes : sharedVariable(tag).bytes;
  }
  std::string arrayName(uint32_t tag) const;

  std::shared_ptr<device::Function> function;
  Sites sites;
  std::vector<Role> roles = findRoles(sites);
  std::string name;
  bool mayWait;  ///< For the host, for another stream, or for ever.
  bool isLibrary = false;
  uint64_t judgedAccesses = 0;
  bool usesFlags = false;  ///< It has a fence or a volatile store.
  /// The pointers that no other may alias, with their names: those that are __restrict__, and the
  /// dynamic shared arrays that are written, if there are several.
  std::map<Root, std::string> exclusive;
  std::set<Root> arguments;                              ///< Those that are roots.
  std::vector<Window> windows;                           ///< By site.
  std::map<uint32_t, std::vector<Note>> unwrittenReads;  ///< What each site read first.

 private:
  const ptx::Variable& sharedVariable(uint32_t tag) const {
    return function->module->source.sharedVariables[tag - kSharedOrigin];
  }
  uint32_t addLabel(uint32_t site);

  std::vector<uint32_t> labelled_ = {0};
  std::vector<uint32_t> localBytes_;  ///< By site.
};

uint64_t argumentAt(const device::Launch& request, uint32_t offset);

inline bool needsClusterOrder(const device::Launch& request) {
  return request.function->layout.usesHopperUnits || request.clusterShape().volume() > 1;
}

struct Launch {
  uint32_t number = 0;
  Kernel* kernel = nullptr;
  abi::Dim3 grid, block;
  Producer* producer = nullptr;
  Stamp stamp;
  Past past;
  /// For a kernel's child: what the parent does from that time on is not ordered before it.
  uint32_t parent = 0, launchedAt = UINT32_MAX;
  /// Every kernel's access before this time is ordered before the launch. 0 until it begins.
  uint32_t horizon = 0;
  bool mayAlias = false;                        ///< One of the kernel's exclusive pointers.
  std::unordered_map<uint32_t, BlockLog> logs;  ///< By block.
  uint64_t blocksEnded = 0;

  /// "thread (3, 0, 0) of block (1, 0, 0) of kernel scale"
  std::string nameThread(uint32_t blockNumber, uint32_t thread) const;
  Note origin() const;
};

/// A cp.async that has not been waited for.
struct AsyncCopy {
  uint64_t address;
  uint32_t bytes, site;
  uint32_t laterGroups = 0;  ///< How many have been committed since it began, its own included.
};

/// A block that has begun. Only the thread that runs it uses it, so it needs no lock.
struct Block {
  template <class Value>
  using PerLane = std::array<Value, abi::kWarpSize>;

  struct Warp {
    uint32_t existing = 0;
    uint32_t atBarrier = 0, atMeeting = 0, meetingSite = 0;
    uint32_t absent = 0;  ///< The lanes that a mask has named in vain, at their `missedSites`.
    PerLane<uint32_t> missedSites;
    PerLane<uint32_t> masks, metWith, shadows;  ///< Of the last warp-wide operation.

    void noteAccess(uint32_t lanes, uint32_t site) {
      if ((recentLanes_ & ~lanes) != 0) spreadRecent(recentLanes_ & ~lanes);
      recentLanes_ = lanes;
      recentSite_ = site;
    }
    uint32_t lastSite(uint32_t lane) const {
      if ((recentLanes_ >> lane & 1) != 0) return recentSite_;
      return (earlierLanes_ >> lane & 1) != 0 ? earlierSites_[lane] : 0;
    }
    void reset(uint32_t lanes) {
      existing = lanes;
      atBarrier = atMeeting = absent = recentLanes_ = earlierLanes_ = 0;
    }

   private:
    void spreadRecent(uint32_t lanes);

    // The same lanes mostly make one access after the other.
    uint32_t recentLanes_ = 0, recentSite_ = 0, earlierLanes_ = 0;
    PerLane<uint32_t> earlierSites_;
  };

  const abi::BlockContext* context = nullptr;
  Launch* launch = nullptr;
  uint32_t number = 0;
  uint32_t beganAt = 0;
  uint32_t resumedAt = 0;           ///< No other block has run since.
  Range shared, frame, parameters;  ///< Generic addresses.
  Shadow sharedShadow;
  std::vector<uint8_t> frameFlags;  ///< Empty until a local array is declared.
  ThreadOrder order;
  BlockLog* log = nullptr;  ///< Until it has an entry.
  /// When a thread last read each flag, by its address.
  std::unordered_map<uint64_t, uint32_t> flagsRead;

  std::vector<Warp> warps;
  uint32_t barrierSite = kNoSite, barrierThread = 0;
  std::map<uint32_t, std::pair<uint32_t, uint32_t>> skippers;  ///< Site to barrier and thread.
  uint32_t waitingSite = kNoSite;                              ///< The last that could wait.
  std::map<uint32_t, int> partialWaiters;  ///< The threads at each barrier for a part of the block.
  std::map<uint32_t, std::vector<AsyncCopy>> copies;  ///< By thread.

  std::shared_ptr<ClusterOrder> cluster;  ///< Null unless the launch needs one.
  uint32_t rank = 0;
  bool hasEnded = false;

  /// Keeps the memory of the block before.
  void begin(const abi::BlockContext& newContext, Launch& newLaunch, const abi::Kernel& code);

  bool hasPeers() const { return cluster && cluster->members.size() > 1; }
  /// Whether another block has used its shared memory.
  bool isVisited() const { return cluster && !cluster->members[rank].visits.empty(); }
  /// The block of its cluster whose shared memory holds the range, or null.
  Block* homeOf(Range range) {
    if (!cluster) return shared.contains(range) ? this : nullptr;
    const uint64_t home =
        (range.begin - shared.begin + uint64_t{rank} * abi::kRankStride) / abi::kRankStride;
    Block* block = home < cluster->members.size() ? cluster->members[home].block : nullptr;
    return block != nullptr && block->shared.contains(range) ? block : nullptr;
  }
  /// The rank of the block with this number, if that is in the cluster.
  std::optional<uint32_t> rankOf(uint32_t blockNumber) const;
  uint32_t warpInCluster(uint32_t thread) const { return cluster->warpOf(rank, thread); }
  Knowledge& knowledgeOf(uint32_t thread) const {
    return cluster->knowledge(warpInCluster(thread));
  }
  /// "byte 64 of 'tile'"
  std::string nameShared(uint64_t address) const;

  BlockLog& openLog() { return *(log != nullptr ? log : log = &launch->logs[number]); }
  bool hasFenced() const { return log != nullptr && !log->fences.empty(); }
  Warp& warpOf(uint32_t thread) { return warps[thread / abi::kWarpSize]; }
  std::string nameThread(uint32_t thread) const { return launch->nameThread(number, thread); }
  Kernel& kernel() const { return *launch->kernel; }
  const Sites& sites() const { return kernel().sites; }

 private:
  std::vector<uint32_t> sharedFields_;
};

}  // namespace lockstep::check
