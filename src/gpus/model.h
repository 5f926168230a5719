// What differs between GPUs, and the limits that they all share.
#pragma once

#include <cstdint>

#include "abi/kernel.h"

namespace lockstep::gpus {

struct Model {
  const char* name;
  const char* title;
  uint32_t processors;

  // For each multiprocessor.
  uint32_t maxWarps;
  uint32_t maxBlocks;
  uint32_t sharedBytes;

  // For each block's shared memory.
  uint32_t reservedSharedBytes;
  uint32_t sharedGranule;

  // Nominal peaks.
  double hertz;
  double operationsPerSecond;  ///< In single precision.
  double memoryBytesPerSecond;
  double busBytesPerSecond;

  constexpr uint32_t maxThreads() const { return maxWarps * abi::kWarpSize; }
  constexpr uint32_t maxBlockSharedBytes() const { return sharedBytes - reservedSharedBytes; }
  constexpr uint32_t kilohertz() const { return static_cast<uint32_t>(hertz / 1000); }
};

inline constexpr Model kModels[] = {
#include "gpus/models.def"
};

/// The CPU device reports and enforces its limits.
inline constexpr const Model& kH100 = kModels[0];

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
