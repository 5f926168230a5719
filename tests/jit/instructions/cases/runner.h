// Runs cases through the driver API, on whichever device LOCKSTEP_DEVICE chooses.
#pragma once

#include <cuda.h>

#include <array>

#include "cases.h"
#include "programs.h"

namespace lockstep::test {

class Runner {
 public:
  Runner();

  /// The planes of each case of one batch. Throws std::runtime_error if a call fails.
  std::vector<std::vector<uint8_t>> run(std::span<const Case> batch);
  /// The data, the shared memory of both blocks, and the results.
  static std::vector<uint8_t> run(const Program& program);

 private:
  void createObjects();

  CUdeviceptr inputs_ = 0, scratch_ = 0;
  std::array<CUtexObject, 3 * std::size(kGeometries)> objects_{};
};

}  // namespace lockstep::test
