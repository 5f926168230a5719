// The contract between compiled kernels and the CPU device that runs them. Plain data, no LLVM.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace lockstep::abi {

constexpr uint32_t kWarpSize = 32;
constexpr uint32_t kMaxBlockThreads = 1024;

struct Dim3 {
  uint32_t x = 1, y = 1, z = 1;

  constexpr uint32_t operator[](unsigned axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
  constexpr uint64_t volume() const { return uint64_t{x} * y * z; }
  friend auto operator<=>(const Dim3&, const Dim3&) = default;
};

/// Shared memory has this many readable and writable bytes on each side, so that a vector access
/// may cover the addresses of lanes that are off.
constexpr size_t kSharedPadding = 4096;

/// The shared memories of a cluster's blocks lie this far apart, in the order of their ranks. A
/// .shared::cluster address is the signed distance from the block's own.
constexpr unsigned kRankShift = 19;
constexpr uint32_t kRankStride = 1U << kRankShift, kMaxClusterBlocks = 16;

constexpr unsigned kPageShift = 12;
constexpr uint64_t kPageCount = uint64_t{1} << (48 - kPageShift);

/// All that a running block knows. Nothing in it changes while the block runs.
///
/// A global or generic address A is stored at host address A + storageOffset. That holds for
/// generic addresses of shared, local and parameter memory too.
struct BlockContext {
  const std::byte* parameters;  ///< The kernel's arguments, in PTX's layout; 64-byte aligned.
  const uint64_t* variables;    ///< The device address of each .global and .const variable.
  std::byte* shared;            ///< 1024-byte aligned.
  std::byte* frame;             ///< Kernel::frameBytes of private scratch; 64-byte aligned.
  uint64_t storageOffset;
  /// With Variant::hasPageTable: 1 for each page whose addresses are used as they stand. That
  /// reaches registered host memory, and faults in another device's memory.
  const uint8_t* pageTable;
  uint64_t registeredBegin;  ///< Spans the registered host memory, for the services.
  uint64_t registeredBytes;
  uint64_t launchId;
  Dim3 grid;
  Dim3 blockIndex;
  Dim3 cluster;
  uint32_t rank;  ///< Within the cluster.
  uint32_t isInCluster;
  uint32_t dynamicSharedBytes;
  uint32_t sharedLimit;  ///< An access from this offset on faults.
  uint32_t isCooperative;
  uint32_t processor;  ///< The worker's index, which kernels see as %smid.
  uint32_t processorCount;
  const void* textures;  ///< See abi/texture.h.
  void* owner;           ///< For the services; compiled code ignores it.
};

/// An integer among a kernel's arguments.
struct KnownArgument {
  uint32_t offset, bytes;
  uint64_t value;

  friend auto operator<=>(const KnownArgument&, const KnownArgument&) = default;
};

/// A tool gives higher numbers their meaning.
constexpr uint32_t kUsualHooks = 0, kNoHooks = 1;

/// What a compiled kernel assumes about its launch.
struct Variant {
  Dim3 block;
  uint32_t stackBytes = 1024;      ///< cudaLimitStackSize, which bounds recursion.
  uint32_t leastSharedBytes = 0;   ///< Of the dynamic ones. An access below them needs no test.
  bool hugeAllocations = false;    ///< Some allocation reaches kHugeAllocationBytes.
  bool hasPageTable = false;       ///< See BlockContext.
  bool hasClusters = false;        ///< Of several blocks.
  bool unalignedPointers = false;  ///< An argument breaks Kernel::alignedArguments.

  uint32_t textureKinds = 0;     ///< Those worth code of their own. Any other works too.
  uint32_t lanes = 0;            ///< For every region, if not 0.
  bool isHot = false;            ///< Worth optimising however long that takes.
  uint32_t hooks = kUsualHooks;  ///< Which of a tool's.
  std::vector<KnownArgument> knownArguments;

  friend auto operator<=>(const Variant&, const Variant&) = default;
};

/// In smaller allocations a 32-bit index cannot wrap around and stay in bounds.
constexpr uint64_t kHugeAllocationBytes = (uint64_t{1} << 31) - (uint64_t{1} << 24);

/// A 64-bit argument that the code assumes to be a multiple of `alignment`.
struct AlignedArgument {
  uint32_t offset;
  uint32_t alignment;
};

struct Region;

/// The one symbol that a compiled kernel exports, as kKernelSymbol.
struct Kernel {
  /// The vector schedule: runs one whole block. Null under the general schedule.
  void (*runBlock)(const BlockContext*);
  /// The general schedule: pieces of the kernel that a GeneralBlock runs warp by warp.
  const Region* regions;
  const AlignedArgument* alignedArguments;
  const char* explanation;  ///< The lines that `lockstep run --explain` prints.
  uint64_t frameBytes;
  uint32_t regionCount;
  uint32_t alignedArgumentCount;
  uint32_t isQuick;  ///< Variant::isHot would give better code.
};

constexpr const char* kKernelSymbol = "lockstep_kernel";

}  // namespace lockstep::abi
