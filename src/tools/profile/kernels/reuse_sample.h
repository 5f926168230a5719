// Follows the global loads of one block, to learn how often it reads the same data again.
#pragma once

#include "tools/profile/kernels/plan.h"
#include "tools/profile/kernels/price_cache.h"

namespace lockstep::profile {

class ReuseSample {
 public:
  void add(uint32_t site, const ShapedRequest& request);
  Reuse result(const Plan& plan, uint64_t threads) const;

 private:
  /// Whether the address is new.
  bool insert(uint64_t address);

  uint64_t reads_ = 0;
  uint64_t addresses_ = 0;
  std::vector<uint64_t> table_;  ///< Open addressing; 0 is free.
  std::map<uint32_t, uint64_t> repeatsBySite_;
};

}  // namespace lockstep::profile
