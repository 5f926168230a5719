// The pools that a program's own allocators have announced through NVTX.
#pragma once

#include <map>

#include "abi/checked_build.h"
#include "support/platform/pages.h"

namespace lockstep::check {

class Pools {
 public:
  void apply(abi::PoolChange change, Range range);

  /// As much of `whole` as a kernel may use around the address. Empty if that is in a pool, but in
  /// none of its parts.
  Range roomAround(uint64_t address, Range whole) const;
  /// The last part that begins at or before it, in the same pool.
  Range partBefore(uint64_t address) const;

 private:
  using Ranges = std::map<uint64_t, Range>;

  static Range lastFrom(const Ranges& ranges, uint64_t address);

  Ranges pools_, parts_;
};

}  // namespace lockstep::check
