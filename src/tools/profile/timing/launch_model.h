// Predicts a launch's time from a sample of its blocks: about the square root of their number, one
// from each stretch of the grid. The sample depends on the grid alone, and its blocks are summed in
// order, so the prediction is the same whichever threads have run them.
#pragma once

#include "device/execution/launch.h"
#include "tools/profile/model/gpu.h"
#include "tools/profile/timing/memories.h"

namespace lockstep::profile {

struct Prediction {
  Limits limits;
  double share = 1;  ///< Of the GPU, that other kernels cannot use meanwhile.
  Estimates estimates;
};

class LaunchModel {
 public:
  /// `homeOf` is called while blocks run.
  LaunchModel(const Gpu& gpu, const gpus::Timing& timing, const Assembly& assembly,
              const device::Launch& launch, std::function<Surroundings::Home(uint64_t)> homeOf);

  const std::vector<uint64_t>& sample() const { return sample_; }

  /// Null for a block that need not be followed. Needs no lock, like `end`.
  std::unique_ptr<BlockTrace> begin(uint64_t block) const;
  void end(uint64_t block, BlockTrace& trace);

  Prediction predict(Memories& memories, int device) const;

 private:
  void chooseSample();
  double secondsOfHottestSpot() const;

  const Gpu& gpu_;
  const uint64_t blocks_;
  const uint64_t processors_;  ///< Those that get a block.
  const double queue_;         ///< The most blocks that one of them gets.
  const uint32_t room_;        ///< For blocks, on each.
  const double resident_ = std::min<double>(queue_, room_);
  const Surroundings surroundings_;
  std::vector<uint64_t> sample_;
  std::vector<double> weights_;  ///< How many blocks each stands for.
  std::vector<BlockCost> costs_;
};

}  // namespace lockstep::profile
