// The allocations, live and freed, with their shadows and their histories.
#pragma once

#include "check/call_stack.h"
#include "check/shadow.h"
#include "check/stream_order.h"

namespace lockstep::check {

using cpu::Range;

/// The launches of one kernel from one place.
struct Producer {
  const CallStack* site = nullptr;
  std::string kernel;
  /// The first memory that it wrote, and where that was allocated.
  std::optional<std::pair<std::string, const CallStack*>> output;
  bool isUsed = false;
};

/// Rows of bytes.
struct Box {
  uint64_t begin = 0, rowBytes = 0, rows = 1, pitch = 0;

  Range row(uint64_t index) const { return {begin + index * pitch, rowBytes}; }
  bool overlaps(Range range) const;
};

/// An access by a copy, a fill or the host.
struct Use {
  Box box;
  Stamp stamp;
  bool writes = false;
  const char* actor = nullptr;  ///< "the copy"
  const CallStack* site = nullptr;

  std::string action() const { return std::string(actor) + (writes ? " writes" : " reads"); }
};

struct Region {
  enum class Kind { Device, Managed, Pinned, Registered, Mapped, Heap, Internal, Host };

  Kind kind = Kind::Device;
  Range range;
  std::byte* storage = nullptr;
  const cpu::Context* context = nullptr;
  bool isHostVisible = false;
  bool isOwned = true;  ///< The program must free it.
  bool isLive = true;
  std::string variable;
  const CallStack *madeAt = nullptr, *freedAt = nullptr;
  const void* site = nullptr;  ///< Equal for the allocations of one place.
  Trail madeByKernel, freedByKernel;

  uint8_t* written = nullptr;  ///< 1 or 0 for each byte.
  Cell* cells = nullptr;
  cpu::Reservation shadow;

  std::vector<Use> uses;           ///< Those that the host may not have waited for.
  std::vector<uint32_t> launches;  ///< The latest of each stream to touch it.
  uint32_t lastReader = 0, lastWriter = 0;
  std::vector<Producer*> producers, overwrittenProducers;

  /// Throws std::bad_alloc.
  void createShadow(bool isWritten);
  void retire();

  /// Host code that is not checked, such as fread, may have written here. Fresh memory holds a
  /// pattern, so that it shows.
  void noticeHostWrites(Range part) const;

  /// Someone other than `reader` has produced what is now read.
  void markProducersUsed(const Producer* reader = nullptr) const;

  std::string name() const;
  Note origin() const;
  Note end() const;
};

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

/// "element 8 of `array`, which has 8 elements of 4 bytes"
std::string describeElement(int64_t offset, uint64_t elementBytes, const std::string& array,
                            uint64_t arrayBytes);

}  // namespace lockstep::check
