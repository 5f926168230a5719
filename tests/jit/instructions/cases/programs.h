// A program is a case that needs a launch of its own: Hopper's bulk copies, wgmma and clusters.
//
// It runs as one cluster of two blocks of 128 threads. Each first copies its half of the data to
// shared memory, and at the end copies that out again. In between, the body can use:
//   %thread, %rank    its place in the block, and the block's in the cluster
//   %first            whether it is thread 0
//   %data, %own       the data, and this block's half of it
//   %tiles, %barrier  the shared memory, and an mbarrier that expects one arrival
//   %map              the tensor map
//   %result           where the thread may store words, 1024 bytes apart
#pragma once

#include <cuda.h>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace lockstep::test {

constexpr uint32_t kTileBytes = 40 << 10, kProgramThreads = 256, kResultWords = 128;

struct Program {
  std::string name, body;
  std::vector<uint8_t> data;  ///< Two times kTileBytes.
  std::function<CUresult(CUtensorMap*, void* data)> encode;

  std::string kernel() const;
};

/// `variants` programs with different operands for each mnemonic that is tried.
std::vector<Program> allPrograms(unsigned variants);
constexpr unsigned kProgramVariants = 2;

std::string digestOf(const std::vector<uint8_t>& memory);

}  // namespace lockstep::test
