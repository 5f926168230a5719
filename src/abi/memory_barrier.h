// An mbarrier: a barrier that lives in a 64-bit word of shared memory. PTX leaves its layout open.
#pragma once

#include <cstdint>

namespace lockstep::abi {

struct MemoryBarrier {
  static constexpr unsigned kCountBits = 20, kParityShift = 63;

  uint64_t missing : kCountBits;                  ///< The arrivals that this phase still waits for.
  uint64_t expected : kCountBits;                 ///< Those of each later phase.
  int64_t bytes : kParityShift - 2 * kCountBits;  ///< Announced, but not yet copied.
  uint64_t parity : 1;

  void signal(uint32_t arrivals, uint32_t dropped, int32_t announcedBytes) {
    bytes += announcedBytes;
    missing -= arrivals;
    expected -= dropped;
    if (missing != 0 || bytes != 0) return;
    missing = expected;
    parity ^= 1;
  }
};
static_assert(sizeof(MemoryBarrier) == sizeof(uint64_t));

}  // namespace lockstep::abi
