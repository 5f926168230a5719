#include "tools/profile/advice/advice.h"

#include <algorithm>

#include "support/demangle.h"
#include "tools/profile/advice/rules.h"

namespace lockstep::profile {
namespace {

void nameKernels(std::vector<Kernel>& kernels) {
  std::map<std::string, int> uses;
  for (Kernel& kernel : kernels) ++uses[kernel.name = kernelName(kernel.symbol)];
  for (Kernel& kernel : kernels) {
    if (uses[kernel.name] == 1) continue;
    // Overloads keep their parameters.
    const std::string whole = demangled(kernel.symbol);
    kernel.name = whole.substr(whole.find(kernel.name));
  }
}

}  // namespace

double savedBy(const std::vector<Relief>& reliefs, const Shape& shape) {
  Limits after = shape.limits;
  for (const auto& [share, limits] : reliefs) {
    for (const Limit limit : limits) after[limit] *= 1 - std::clamp(share, 0.0, 1.0);
  }
  return shape.limits.total() - after.total();
}

double savedBy(const std::vector<Relief>& reliefs, const Kernel& kernel) {
  double saved = 0;
  for (const Shape& shape : kernel.shapes) saved += savedBy(reliefs, shape);
  return saved;
}

void conclude(Report& report) {
  const Gpu gpu = {gpus::named(report.gpu)};
  nameKernels(report.kernels);
  double total = 0;
  for (Kernel& kernel : report.kernels) {
    kernel.occupancy =
        gpu.occupancy(kernel.mainShape(), kernel.estimatedRegisters, kernel.staticSharedBytes);
    total += kernel.microseconds();
    if (kernel.lines.empty()) continue;
    adviseOnLines(kernel, gpu, report.advice);
    adviseOnLaunches(kernel, gpu, report.advice);
  }
  adviseOnCopies(report.timeline, gpu, report.advice);
  for (const Call& call : report.timeline.calls) total += crossesBus(call.action) ? call.time() : 0;
  // The host's time in calls is saved too.
  for (const Advice& advice : report.advice) total = std::max(total, advice.savedMicroseconds);
  for (Advice& advice : report.advice)
    advice.gain = total > 0 ? advice.savedMicroseconds / total : 0;
  std::ranges::stable_sort(report.advice, std::greater(), &Advice::savedMicroseconds);
}

}  // namespace lockstep::profile
