// A report's launches, under the names that ncu and nvprof give their metrics.
#pragma once

#include <optional>

#include "support/text.h"
#include "tools/profile/report.h"

namespace lockstep::profile {

enum class Naming { Ncu, Nvprof };

struct Metric;

struct Section {
  std::string title;
  std::vector<std::pair<std::string, const Metric*>> rows;  ///< Each with its label.

  bool empty() const { return rows.empty(); }
};

// These throw UserError for a name that Lockstep lacks.
Section findMetrics(const Strings& names, Naming naming);
/// For ncu's --section, --set and --metrics.
std::vector<Section> findSections(Strings names, std::optional<std::string> set,
                                  const Strings& metrics);

std::string metricList(Naming naming);

struct LaunchView {
  uint64_t skip, count;
  bool isCsv;
};

std::string metricsByLaunch(const Report& report, const std::vector<Section>& sections,
                            LaunchView view);
/// The least, the most and the mean over each kernel's launches.
std::string metricsByKernel(const Report& report, const Section& metrics);

}  // namespace lockstep::profile
