// What one warp's access costs a GPU. tests/tools/profile/recorded holds the evidence.
#pragma once

#include <array>
#include <cstdint>

#include "abi/kernel.h"
#include "tools/profile/report.h"

namespace lockstep::profile {

constexpr uint32_t kSectorBytes = 32, kLineBytes = 128;
constexpr uint32_t kAllLanes = UINT32_MAX;

enum class Operation : uint8_t {
  Load,
  LoadRows,  ///< ldmatrix
  Store,
  AsyncStore,  ///< The shared end of cp.async.
  // The rest are atomic.
  Count,  ///< Adds the integer 1, and ignores the result.
  Add,    ///< Of integers.
  FloatAtomic,
  Swap,  ///< Compare and swap.
  Atomic,
};

/// It passes through compiled code as one word.
struct RequestKind {
  Memory memory = Memory::Global;
  Operation operation = Operation::Load;
  uint16_t bytes = 0;  ///< For each lane: 1, 2, 4, 8 or 16, and aligned.

  uint32_t words() const { return (bytes + 3) / 4; }
  Use use() const {
    if (operation >= Operation::Count) return Use::Atomic;
    return operation >= Operation::Store ? Use::Store : Use::Load;
  }
};

struct Request {
  RequestKind kind;
  uint32_t lanes = 0;  ///< The active ones; at least one.
  std::array<uint64_t, abi::kWarpSize> addresses{};
  bool isUniform = false;  ///< A compiler can tell that all lanes have one address.
};

struct Price {
  /// Sectors; or wavefronts of shared memory, or steps of constant memory. At least 1.
  uint16_t cost = 0;
  uint16_t leastCost = 0;   ///< Had the addresses been adjacent.
  uint16_t addresses = 0;   ///< Of global memory: the distinct ones.
  uint16_t collisions = 0;  ///< Of an atomic: lanes whose address an earlier lane has.
  uint16_t loadCost = 0;    ///< Of an atomic that retries: the wavefronts of its loads.
};

/// It stays the same when all addresses move by whole sectors.
Price priceOf(const Request& request);

}  // namespace lockstep::profile
