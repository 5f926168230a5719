// Every allocation that the devices know. All of them come and go through this class.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>

#include <cuda.h>

#include "device/memory/advice.h"
#include "device/memory/heap.h"

namespace lockstep::device {

struct Context;

/// Bytes in use, which allocations are charged to.
struct Budget {
  uint64_t limit = UINT64_MAX;
  uint64_t used = 0;
  uint64_t peak = 0;
  bool shareable = false;  ///< A pool whose allocations may go to other processes.
  bool wasExhausted = false;
  std::map<int, CUmemAccess_flags> access;  ///< As a pool has granted it to other devices.

  uint64_t room() const { return limit - used; }
  /// For the machine's memory, not a pool's. Throws std::bad_alloc, and says why the first time.
  void requireRoom(uint64_t bytes);
};

struct Allocation {
  enum class Kind {
    Device,
    Managed,
    Pinned,
    Registered,  ///< The program's own pages, at their host addresses.
    Mapped,      ///< Pages from cuMemCreate, in addresses from cuMemAddressReserve.
  };

  Kind kind = Kind::Device;
  Range range;
  Context* context = nullptr;
  Budget* budget = nullptr;
  std::shared_ptr<Budget> pool;  ///< A second budget, for stream-ordered memory.
  unsigned flags = 0;            ///< Of the call that made it; CUmemAccess_flags if it is Mapped.
  bool internal = false;         ///< A variable, an array or the like: the program may not free it.
  bool outlivesContext = false;  ///< A library's managed variable.
  bool isKernelHeap = false;     ///< For malloc in kernels. The host can neither copy nor free it.
  bool heldByGraph = false;      ///< Its addresses stay, in use or not, while a graph names them.
  bool inUse = true;             ///< As far as the streams have run.
  bool isLive = true;            ///< As far as the program has issued its work.
  bool isFreedByItsGraph = false;
  bool imported = false;  ///< From another process; `block.extent` is the addresses set aside.
  uint64_t id = 0;
  Heap::Block block;
  AdviceByPage advice;
  std::set<int> grantees;  ///< The devices that may use it, if it is Mapped.

  bool isOnHost() const { return kind == Kind::Pinned || kind == Kind::Registered; }
  bool isHostVisible() const { return isOnHost() || kind == Kind::Managed; }
};

/// As in "0x7f00".
std::string addressText(uint64_t address);

class Memory {
 public:
  explicit Memory(uint64_t physicalBytes);

  AddressSpace& space() { return space_; }
  const AddressSpace& space() const { return space_; }

  /// Finds `request.range.bytes` for a Device, Managed or Pinned request. Throws std::bad_alloc.
  Allocation& allocate(Allocation request, bool zeroed = false);
  /// Records pages that exist already.
  Allocation& adopt(Allocation allocation);
  void free(uint64_t address);
  void freeAllOf(const Context& context);

  /// The allocation that holds `address`, if any.
  Allocation* find(uint64_t address);
  bool overlapsAny(Range range) const;
  const std::map<uint64_t, Allocation>& allocations() const { return allocations_; }

  /// Where kernels find the bytes of a device or generic address.
  std::byte* storageOf(uint64_t address) const {
    return reinterpret_cast<std::byte*>(address + space_.storageOffset());
  }

  /// Where the device's own code finds the bytes of an address in `allocation`.
  std::byte* bytesAt(const Allocation& allocation, uint64_t address) const {
    return allocation.isHostVisible() ? reinterpret_cast<std::byte*>(address) : storageOf(address);
  }

  const std::map<uint64_t, uint64_t>& registeredEnds() const { return registeredEnds_; }
  /// Spans the registered memory. Empty if there is none.
  Range registeredHull() const;
  bool hasHugeAllocations() const { return hugeCount_ > 0; }
  /// Counts a range that kernels may index as one array. `change` is 1 or -1.
  void countIfHuge(Range range, int change);

  /// Says where a device address lies, as in "64 bytes past the end of an allocation of 400 bytes".
  std::string describe(uint64_t address) const;

 private:
  Heap& heapFor(const Allocation& allocation);

  AddressSpace space_;
  Heap deviceHeap_, sharedHeap_;
  std::map<uint64_t, Allocation> allocations_;
  std::map<uint64_t, uint64_t> registeredEnds_;
  std::deque<Range> recentlyFreed_;
  uint64_t lastId_ = 0;
  int hugeCount_ = 0;
};

}  // namespace lockstep::device
