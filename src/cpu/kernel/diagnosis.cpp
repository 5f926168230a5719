#include "cpu/kernel/diagnosis.h"

#include <array>
#include <charconv>

namespace lockstep::cpu {
namespace {

/// An address this close to 0 is a null pointer plus an index.
constexpr uint64_t kNullReach = 4 * kGiB;

std::string hex(uint64_t value) {
  std::array<char, 16> digits;
  return "0x" +
         std::string(digits.data(), std::to_chars(digits.begin(), digits.end(), value, 16).ptr);
}

std::string describeAccess(const Evidence& evidence, uint64_t hostAddress) {
  if (evidence.workspace.surroundsShared(hostAddress)) {
    const auto offset =
        static_cast<int32_t>(hostAddress - reinterpret_cast<uint64_t>(evidence.block.shared));
    const uint64_t bytes =
        evidence.launch.function->layout.staticSharedBytes + evidence.launch.sharedBytes;
    return "byte " + std::to_string(offset) + " of shared memory, but has only " +
           std::to_string(bytes) + " bytes: check the index and the launch's third argument";
  }
  const uint64_t address = hostAddress - evidence.block.storageOffset;
  const std::string which = hex(address) + ", which is ";
  if (evidence.memory.space().deviceRange().contains(address))
    return which + evidence.memory.describe(address);
  if (isMappedOnHost(address)) {
    return which +
           "host memory: a kernel needs a pointer from cudaMalloc, cudaMallocManaged or "
           "cudaHostAlloc";
  }
  if (address < kNullReach)
    return which + "a null pointer or an element of one: did an allocation fail?";
  return which +
         "neither device nor host memory: is a pointer uninitialised, or an index far out of "
         "range?";
}

}  // namespace

abi::Dim3 threadAt(uint32_t linearIndex, abi::Dim3 block) {
  return {linearIndex % block.x, linearIndex / block.x % block.y, linearIndex / block.x / block.y};
}

std::string diagnose(const Evidence& evidence) {
  const Trap& trap = evidence.trap;
  std::string text;
  if (const auto line = sourceLineAt(evidence.code, trap.pc)) text = *line + ": ";
  if (trap.thread)
    text += "thread " + toText(threadAt(*trap.thread, evidence.launch.block)) + " of ";
  text += "block " + toText(evidence.block.blockIndex) + " of kernel " +
          evidence.launch.function->displayName() + " " + trap.what;
  if (trap.hostAddress) text += " " + describeAccess(evidence, *trap.hostAddress);
  if (trap.address) text += " " + hex(*trap.address);
  return text;
}

}  // namespace lockstep::cpu
