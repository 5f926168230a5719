#pragma once

#include <memory>
#include <vector>

#include "device/execution/module.h"

namespace lockstep::device {

struct Launch {
  std::shared_ptr<Function> function;
  abi::Dim3 grid, block;
  uint32_t sharedBytes = 0;  ///< The dynamic ones.
  bool cooperative = false;
  std::vector<std::byte> arguments;
  std::optional<abi::Dim3> cluster = function ? function->cluster() : std::nullopt;

  abi::Dim3 clusterShape() const { return cluster.value_or(abi::Dim3()); }

  /// Copies the arguments from either of cuLaunchKernel's two forms.
  void packArguments(void** pointers, void** extra);

  /// Throws Failure for a launch that the GPU refuses.
  void validate(uint32_t processors) const;

  /// How many blocks the GPU would run at once.
  uint64_t residentBlocks() const;
  uint64_t residentClusters() const { return residentBlocks() / clusterShape().volume(); }

  /// Why the GPU refuses the shape of its clusters. Else empty.
  std::string explainBadCluster() const;
};

std::string toText(abi::Dim3 value);

}  // namespace lockstep::device
