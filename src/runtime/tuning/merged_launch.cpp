#include "runtime/tuning/merged_launch.h"

#include <algorithm>
#include <array>
#include <climits>
#include <string>

#include "abi/image.h"
#include "runtime/capture.h"
#include "runtime/devices.h"
#include "runtime/kernels.h"
#include "support/bits.h"

namespace lockstep::runtime {
namespace {

/// With fewer, some multiprocessors would stand idle while others finish their last block.
constexpr int kLeastBlocksPerProcessor = 8;

int residentBlocks(CUfunction kernel, unsigned threads, size_t sharedBytes) {
  int blocks = 0;
  initialisedDriver().cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&blocks, kernel, threads,
                                                                           sharedBytes, 0);
  return blocks;
}

/// The smallest merged grid that is worth launching with such blocks.
struct Verdict {
  CUfunction function = nullptr;
  unsigned threads = 0, sharedBytes = 0;
  uint64_t leastBlocks = UINT64_MAX;
};

uint64_t leastBlocks(const MergedForm& merged, const Launch& launch, unsigned threads,
                     size_t mergedSharedBytes) {
  const int before = residentBlocks(launch.kernel, threads, launch.sharedBytes);
  const int after = residentBlocks(merged.function, threads, mergedSharedBytes);
  const bool spills = kernelAttribute(merged.function, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES) >
                      kernelAttribute(launch.kernel, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
  // The gain comes from having more work under way at once.
  const bool holdsMoreWork = 2 * after * merged.factor >= 3U * before;
  if (before == 0 || spills || !holdsMoreWork) return UINT64_MAX;
  return std::max<int>(after * merged.waves, kLeastBlocksPerProcessor) *
         attributeOf(currentDevice(), cudaDevAttrMultiProcessorCount);
}

constinit thread_local std::array<Verdict, 13> verdicts{};

}  // namespace

MergedForm findMergedForm(std::string_view tunedCode, CUmodule module, const char* kernelName) {
  const std::string beginning = std::string(abi::kMergedMark) + kernelName + ' ';
  const std::string_view manifest = abi::manifestOf(tunedCode);
  const size_t at = manifest.find(beginning);
  if (at == std::string_view::npos) return {};
  const std::string line(manifest.substr(at + beginning.size()));
  const std::string name = std::string(kernelName).append(abi::kMergedSuffix);
  MergedForm form;
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): our compiler wrote the line.
  std::sscanf(line.c_str(), "%u %u %u %u", &form.factor, &form.parameters, &form.dynamicCopies,
              &form.waves);
  initialisedDriver().cuModuleGetFunction(&form.function, module, name.c_str());
  return form;
}

bool launchMerged(const MergedForm& merged, const Launch& launch) {
  const auto& [kernel, grid, block, sharedBytes, stream, arguments] = launch;
  if (merged.function == nullptr || grid.x < 4 * merged.factor || grid.x > INT_MAX) return false;
  const unsigned width = grid.x / merged.factor + grid.x % merged.factor;
  const unsigned threads = block.x * block.y * block.z;
  unsigned stride = roundUp(sharedBytes, abi::kDynamicCopyAlignment);
  const uint64_t mergedBytes = uint64_t{stride} * (merged.dynamicCopies - 1) + sharedBytes;

  Verdict& verdict = verdicts[toAddress(merged.function) % verdicts.size()];
  if (verdict.function != merged.function || verdict.threads != threads ||
      verdict.sharedBytes != sharedBytes) {
    verdict = {merged.function, threads, sharedBytes,
               leastBlocks(merged, launch, threads, mergedBytes)};
  }
  if (uint64_t{width} * grid.y * grid.z < verdict.leastBlocks) return false;
  // A program may inspect and change the nodes of its graph.
  if (isCaptured(stream) || (arguments == nullptr && merged.parameters != 0)) return false;

  unsigned askedWidth = grid.x;
  std::array<void*, abi::kMostMergedParameters + 2> extended;
  std::copy_n(arguments, merged.parameters, extended.begin());
  extended[merged.parameters] = &askedWidth;
  extended[merged.parameters + 1] = &stride;
  return initialisedDriver().cuLaunchKernel(merged.function, width, grid.y, grid.z, block.x,
                                            block.y, block.z, mergedBytes, stream, extended.data(),
                                            nullptr) == CUDA_SUCCESS;
}

}  // namespace lockstep::runtime
