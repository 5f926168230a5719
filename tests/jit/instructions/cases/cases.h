// A case is a piece of PTX that kThreads threads run, and the planes of results that it writes.
//
// It can use these registers, which kernelFor sets up:
//   %thread           the thread's index in the grid; a block has 128 threads
//   %in, %out         the inputs, and the case's first plane
//   %at4, %at8        %thread times 4 and times 8
//   %global, %shared, %local    16 bytes of the thread's own in each space
//   %neighbour        the %shared of the same lane in the next or the previous warp
#pragma once

#include <span>
#include <string>
#include <vector>

#include "inputs.h"
#include "ptx/instructions.h"
#include "support/text.h"

namespace lockstep::test {

constexpr uint32_t kBlockThreads = 128;
/// The kernel's parameter `objects` has three handles for each: a texture, a surface that holds
/// the same, and a surface to write.
constexpr std::string_view kGeometries[] = {"1d", "2d", "3d", "a1d", "a2d", "cube", "acube"};

inline bool names(const ptx::Mnemonic& mnemonic, std::string_view modifier) {
  return contains(mnemonic.text + ".", "." + std::string(modifier) + ".");
}

struct Case {
  std::string name;
  std::string body;
  std::vector<ptx::Type> planes;
  /// Cases of one group may share a kernel. Empty: it needs its own.
  std::string group;
};

/// Nothing if a mnemonic needs more around it than a recipe gives: see written.ptx.
std::optional<Case> generateCase(const ptx::Mnemonic& mnemonic);

/// The generated cases, then the written ones. With `everyMnemonic`, a far larger set.
std::vector<Case> allCases(bool everyMnemonic = false);

/// A module with the kernel `run`, which runs the cases in turn.
std::string kernelFor(std::span<const Case> cases);

/// Divides the cases into those that share a kernel.
std::vector<std::span<const Case>> batchesOf(const std::vector<Case>& cases);

/// Of a case's planes. PTX does not say which NaN an instruction gives, so all count as one.
std::string digestOf(const Case& testCase, std::span<const uint8_t> results);

}  // namespace lockstep::test
