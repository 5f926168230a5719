// The GPU whose limits the CPU device reports and enforces.
#pragma once

#include "gpus/model.h"

namespace lockstep::device {

/// The first call may throw UserError.
inline const gpus::Model* simulatedGpu() {
  static const gpus::Model* const model = gpus::simulated();
  return model;
}

inline const gpus::Model& gpu() {
  return simulatedGpu() != nullptr ? *simulatedGpu() : gpus::kH100;
}

}  // namespace lockstep::device
