// Which pages a context's kernels address differently: see abi::BlockContext::pageTable.
#pragma once

#include <memory>
#include <vector>

#include "support/platform/pages.h"

namespace lockstep::device {

struct Allocation;
struct Context;
class Memory;

/// Another device's memory needs the program's permission.
bool mayReach(const Context& context, const Allocation& allocation);

/// It never changes, since running kernels read it.
class PageTable {
 public:
  /// The context's last table if that is still right. Null if no page is special. Throws
  /// std::bad_alloc.
  static std::shared_ptr<const PageTable> of(Context& context, const Memory& memory, bool hasPeers);

  const uint8_t* entries() const {
    return reinterpret_cast<const uint8_t*>(entries_.range().begin);
  }

 private:
  std::vector<Range> marked_;
  Reservation entries_;
};

}  // namespace lockstep::device
