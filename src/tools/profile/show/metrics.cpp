#include "tools/profile/show/metrics.h"

#include <cmath>
#include <format>
#include <iomanip>
#include <numeric>
#include <sstream>

#include "support/error.h"
#include "support/language.h"
#include "tools/profile/model/gpu.h"
#include "tools/profile/model/requests.h"
#include "tools/profile/show/words.h"

namespace lockstep::profile {
namespace {

double each(double total, double count) { return count > 0 ? total / count : 0; }
double percent(double part, double whole) { return 100 * each(part, whole); }

struct Launched {
  const Gpu& gpu;
  const Kernel& kernel;
  const Launch& launch;
  const Estimates& model = launch.estimates;

  double operator[](Counter counter) const { return launch.counts[counter]; }
  double microseconds() const { return launch.limits.total(); }
  /// In thousands of millions for each second.
  double rate(double amount) const { return each(amount, 1e3 * microseconds()); }
  double blocks() const {
    return std::reduce(launch.grid.begin(), launch.grid.end(), 1.0, std::multiplies());
  }
  Shape shape() const {
    return {std::reduce(launch.block.begin(), launch.block.end(), 1U, std::multiplies()),
            launch.dynamicSharedBytes};
  }
  Occupancy occupancy() const {
    return gpu.occupancy(shape(), kernel.estimatedRegisters, kernel.staticSharedBytes);
  }
  double busy(std::initializer_list<Limit> units) const {
    double most = 0;
    for (const Limit unit : units) most = std::max(most, launch.limits[unit]);
    return percent(most, microseconds());
  }
};

}  // namespace

struct Metric {
  std::string_view names[2];  ///< By Naming.
  const char* unit;
  bool isCounted;
  double (*of)(const Launched&);

  std::string source() const { return isCounted ? tr("counted") : tr("predicted"); }
};

namespace {

using enum Counter;

constexpr Metric kMetrics[] = {
#define METRIC(isCounted, ncu, nvprof, unit, ...) \
  {{ncu, nvprof}, unit, isCounted, [](const Launched& l) -> double { return __VA_ARGS__; }},
#define COUNTED(...) METRIC(true, __VA_ARGS__)
#define PREDICTED(...) METRIC(false, __VA_ARGS__)
#include "tools/profile/show/metrics.def"
#undef PREDICTED
#undef COUNTED
#undef METRIC
};

struct NamedSection {
  const char *name, *title;
  bool isBasic;
  std::vector<std::pair<const char*, const char*>> rows;  ///< A label, and ncu's name.
};

const std::vector<NamedSection>& allSections() {
  static const std::vector<NamedSection> sections = {
      {"SpeedOfLight",
       "GPU Speed Of Light Throughput",
       true,
       {{"Elapsed Cycles", "sm__cycles_elapsed.max"},
        {"Memory Throughput", "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed"},
        {"DRAM Throughput", "dram__throughput.avg.pct_of_peak_sustained_elapsed"},
        {"Duration", "gpu__time_duration.sum"},
        {"L1/TEX Cache Throughput", "l1tex__throughput.avg.pct_of_peak_sustained_elapsed"},
        {"L2 Cache Throughput", "lts__throughput.avg.pct_of_peak_sustained_elapsed"},
        {"Compute (SM) Throughput", "sm__throughput.avg.pct_of_peak_sustained_elapsed"}}},
      {"MemoryWorkloadAnalysis",
       "Memory Workload Analysis",
       false,
       {{"Memory Throughput", "dram__bytes.sum.per_second"},
        {"Max Bandwidth", "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed"},
        {"L1/TEX Hit Rate", "l1tex__t_sector_hit_rate.pct"},
        {"L2 Hit Rate", "lts__t_sector_hit_rate.pct"},
        {"Global Load Sectors/Request",
         "l1tex__average_t_sectors_per_request_pipe_lsu_mem_global_op_ld.ratio"},
        {"Global Store Sectors/Request",
         "l1tex__average_t_sectors_per_request_pipe_lsu_mem_global_op_st.ratio"},
        {"Shared Bank Conflicts", "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum"}}},
      {"LaunchStats",
       "Launch Statistics",
       true,
       {{"Block Size", "launch__block_size"},
        {"Grid Size", "launch__grid_size"},
        {"Registers Per Thread", "launch__registers_per_thread"},
        {"Dynamic Shared Memory Per Block", "launch__shared_mem_per_block_dynamic"},
        {"Static Shared Memory Per Block", "launch__shared_mem_per_block_static"},
        {"Threads", "launch__thread_count"},
        {"Waves Per SM", "launch__waves_per_multiprocessor"}}},
      {"Occupancy",
       "Occupancy",
       true,
       {{"Theoretical Occupancy", "sm__maximum_warps_per_active_cycle_pct"},
        {"Achieved Occupancy", "sm__warps_active.avg.pct_of_peak_sustained_active"}}}};
  return sections;
}

const Metric* findMetric(const std::string& name, Naming naming) {
  // A sum over the quarters of all multiprocessors is the sum over the multiprocessors.
  const std::string alias =
      name.starts_with("sm__") && name.ends_with(".sum") ? "smsp" + name.substr(2) : name;
  for (const Metric& metric : kMetrics) {
    if (isOneOf(metric.names[static_cast<int>(naming)], {name, alias})) return &metric;
  }
  throw UserError(
      tr("the metric '{0}' is not supported; --query-metrics lists those that are", name));
}

std::string valueText(double value) {
  return value == std::floor(value) ? std::format("{:.0f}", value) : std::format("{:.2f}", value);
}

std::string extentText(const std::vector<uint32_t>& extent) {
  Strings parts;
  for (const uint32_t part : extent) parts.push_back(std::to_string(part));
  return "(" + join(parts, ", ") + ")";
}

std::string csvLine(const Strings& cells) {
  std::ostringstream line;
  for (const std::string& cell : cells)
    line << std::quoted(cell, '"', '"') << (&cell != &cells.back() ? ',' : '\n');
  return line.str();
}

std::string remarksOn(const Report& report) {
  if (report.kernels.empty()) return tr("No kernels were profiled.") + "\n";
  const bool isCut = std::ranges::any_of(report.kernels, [](const Kernel& kernel) {
    return kernel.launches() > kernel.firstLaunches.size();
  });
  return isCut ? tr("Only the first {0} launches of each kernel are shown.",
                    grouped(Kernel::kMaxLaunches)) +
                     "\n"
               : "";
}

}  // namespace

Section findMetrics(const Strings& names, Naming naming) {
  Section section = {"Command line profiler metrics"};
  for (const std::string& name : names) {
    if (name != "all") {
      section.rows.emplace_back(name, findMetric(name, naming));
      continue;
    }
    for (const Metric& metric : kMetrics) {
      if (const auto own = metric.names[static_cast<int>(naming)]; !own.empty())
        section.rows.emplace_back(own, &metric);
    }
  }
  return section;
}

std::vector<Section> findSections(Strings names, std::optional<std::string> set,
                                  const Strings& metrics) {
  if (!set && names.empty() && metrics.empty()) set = "basic";
  if (set && !isOneOf(*set, {"basic", "default", "detailed", "full"}))
    throw UserError(tr("the set '{0}' is not supported; use basic or full", *set));
  std::vector<Section> sections;
  for (const NamedSection& known : allSections()) {
    const bool isInSet = set && (known.isBasic || isOneOf(*set, {"detailed", "full"}));
    if (std::erase(names, known.name) == 0 && !isInSet) continue;
    Section& section = sections.emplace_back(Section{known.title});
    for (const auto& [label, name] : known.rows)
      section.rows.emplace_back(label, findMetric(name, Naming::Ncu));
  }
  if (!names.empty())
    throw UserError(
        tr("the section '{0}' is not supported; --list-sections lists those that are", names[0]));
  if (!metrics.empty()) sections.push_back(findMetrics(metrics, Naming::Ncu));
  return sections;
}

std::string metricList(Naming naming) {
  std::vector<Strings> rows;
  for (const auto& [name, metric] : findMetrics({"all"}, naming).rows)
    rows.push_back({name, metric->unit, metric->source()});
  if (naming == Naming::Ncu) {
    for (const NamedSection& section : allSections())
      rows.push_back({std::string("--section ") + section.name});
  }
  return table(rows, 3);
}

std::string metricsByLaunch(const Report& report, const std::vector<Section>& sections,
                            LaunchView view) {
  const Gpu gpu = {gpus::named(report.gpu)};
  std::vector<std::pair<const Kernel*, const Launch*>> launches;
  for (const Kernel& kernel : report.kernels) {
    for (const Launch& launch : kernel.firstLaunches) launches.emplace_back(&kernel, &launch);
  }
  std::ranges::stable_sort(launches, {}, [](auto each) { return each.second->number; });
  std::string text = view.isCsv
                         ? csvLine({"ID", "Kernel Name", "Block Size", "Grid Size", "Section Name",
                                    "Metric Name", "Metric Unit", "Source", "Metric Value"})
                         : "";
  for (uint64_t i = view.skip; i < launches.size() && i - view.skip < view.count; ++i) {
    const Launched launched = {gpu, *launches[i].first, *launches[i].second};
    const std::string &name = launched.kernel.name, grid = extentText(launched.launch.grid),
                      block = extentText(launched.launch.block);
    if (!view.isCsv) text += std::format("\n{} {}x{}, {}\n", name, grid, block, gpu.title);
    for (const Section& section : sections) {
      std::vector<Strings> rows = {{"Metric Name", "Metric Unit", "Source", "Metric Value"}};
      for (const auto& [label, metric] : section.rows) {
        rows.push_back({label, metric->unit, metric->source(), valueText(metric->of(launched))});
        Strings cells = {std::to_string(i - view.skip), name, block, grid, section.title};
        append(cells, rows.back());
        if (view.isCsv) text += csvLine(cells);
      }
      if (!view.isCsv) text += "\n  Section: " + section.title + "\n" + table(rows, 3);
    }
  }
  return text + (view.isCsv ? "" : remarksOn(report));
}

std::string metricsByKernel(const Report& report, const Section& metrics) {
  const Gpu gpu = {gpus::named(report.gpu)};
  std::string text;
  for (const Kernel& kernel : report.kernels) {
    std::vector<Strings> rows = {
        {"Invocations", "Metric Name", "Unit", "Source", "Min", "Max", "Avg"}};
    for (const auto& [label, metric] : metrics.rows) {
      std::vector<double> values;
      values.reserve(kernel.firstLaunches.size());
      for (const Launch& launch : kernel.firstLaunches)
        values.push_back(metric->of({gpu, kernel, launch}));
      if (values.empty()) continue;
      rows.push_back({std::to_string(values.size()), label, metric->unit, metric->source(),
                      valueText(std::ranges::min(values)), valueText(std::ranges::max(values)),
                      valueText(std::reduce(values.begin(), values.end()) / values.size())});
    }
    text += "Kernel: " + kernel.name + "\n" + table(rows, 4);
  }
  return text + remarksOn(report);
}

}  // namespace lockstep::profile
