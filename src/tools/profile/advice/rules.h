// Each rule names a change, and predicts the time that it would save.
#pragma once

#include "tools/profile/model/gpu.h"

namespace lockstep::profile {

using AdviceList = std::vector<Advice>;

/// A saving that is smaller than this, beside its own kernel, is not worth a reader's time.
constexpr double kLeastSaving = 0.05;

inline double ratio(uint64_t a, uint64_t b) { return b == 0 ? 0 : static_cast<double>(a) / b; }

/// These limits fall by this share.
struct Relief {
  double share;
  std::vector<Limit> limits;
};

double savedBy(const std::vector<Relief>& reliefs, const Shape& shape);
double savedBy(const std::vector<Relief>& reliefs, const Kernel& kernel);

void adviseOnLines(const Kernel& kernel, const Gpu& gpu, AdviceList& list);
void adviseOnLaunches(const Kernel& kernel, const Gpu& gpu, AdviceList& list);
void adviseOnCopies(const Timeline& timeline, const Gpu& gpu, AdviceList& list);

}  // namespace lockstep::profile
