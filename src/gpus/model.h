// What differs between GPUs, and the limits that they all share.
#pragma once

#include <cstdint>
#include <string_view>

#include "abi/kernel.h"
#include "gpus/timing.h"

namespace lockstep::gpus {

struct Model {
  const char* name;
  const char* title;
  int architecture;  ///< 90 for compute capability 9.0.
  uint32_t processors;
  double hertz;

  // For each multiprocessor.
  uint32_t maxWarps, maxBlocks;
  uint32_t floatLanes, doubleLanes;
  uint32_t l1Bytes, sharedBytes;  ///< The second is a part of the first.

  // For each block's shared memory.
  uint32_t reservedSharedBytes, sharedGranule;

  uint64_t memoryBytes;
  uint32_t memoryKilohertz, memoryBusBits, l2Bytes;

  // Nominal peaks.
  double busBytesPerSecond;
  double halfOperationsPerSecond;  ///< Of the tensor cores.

  const Timing* measured = nullptr;

  constexpr uint32_t maxThreads() const { return maxWarps * abi::kWarpSize; }
  constexpr uint32_t maxBlockSharedBytes() const { return sharedBytes - reservedSharedBytes; }
  constexpr uint32_t kilohertz() const { return static_cast<uint32_t>(hertz / 1000); }
  constexpr double operationsPerSecond() const { return 2 * hertz * processors * floatLanes; }
  constexpr double memoryBytesPerSecond() const { return 250.0 * memoryKilohertz * memoryBusBits; }

  /// Without measurements, it is an H100's, scaled by the two data sheets.
  Timing timing() const;
};

#include "gpus/models.def"

/// The CPU device reports and enforces its limits, unless it simulates another.
inline constexpr const Model& kH100 = kModels[0];

/// Throws UserError, which lists the names.
const Model& named(std::string_view name);

constexpr const char* kSimulateVariable = "LOCKSTEP_SIMULATE";

/// The GPU that the environment names, or null. Throws UserError.
const Model* simulated();

constexpr abi::Dim3 kMaxBlock = {1024, 1024, 64};
constexpr abi::Dim3 kMaxGrid = {2147483647, 65535, 65535};
constexpr uint32_t kMaxStaticSharedBytes = 49152;
constexpr uint32_t kMaxConstantBytes = 65536;
constexpr uint32_t kMaxLocalBytes = 512 * 1024;
constexpr uint32_t kRegistersPerProcessor = 65536;
constexpr uint32_t kAllocationAlignment = 512;
constexpr uint32_t kPitchAlignment = 32;  ///< Of a texture's rows.
constexpr int kGreatestPriority = -5;

}  // namespace lockstep::gpus
