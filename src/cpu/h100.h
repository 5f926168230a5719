// The limits of an H100, which the CPU device reports and enforces.
#pragma once

#include <cstdint>

#include "abi/kernel.h"

#include "ptx/memory_limits.h"

namespace lockstep::cpu::h100 {

constexpr abi::Dim3 kMaxBlock = {1024, 1024, 64};
constexpr abi::Dim3 kMaxGrid = {2147483647, 65535, 65535};
constexpr uint32_t kProcessors = 132;
constexpr uint32_t kThreadsPerProcessor = 2048;
constexpr uint32_t kBlocksPerProcessor = 32;
constexpr uint32_t kSharedBytesPerProcessor = 233472;
constexpr uint32_t kReservedSharedBytes = 1024;  ///< For each block.
constexpr uint32_t kSharedGranule = 128;
constexpr uint32_t kDefaultSharedBytes = ptx::kMaxStaticSharedBytes;
constexpr uint32_t kMaxSharedBytes = kSharedBytesPerProcessor - kReservedSharedBytes;
constexpr uint32_t kConstantBytes = ptx::kMaxConstantBytes;
constexpr uint32_t kMaxLocalBytes = 512 * 1024;
constexpr uint32_t kAllocationAlignment = 512;
constexpr uint32_t kPitchAlignment = 32;  ///< Of a texture's rows.
constexpr uint32_t kClockKilohertz = 1980000;
constexpr int kGreatestPriority = -5;

}  // namespace lockstep::cpu::h100
