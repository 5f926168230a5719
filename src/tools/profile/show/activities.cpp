#include "tools/profile/show/activities.h"

#include <format>
#include <numeric>

#include "gpus/model.h"
#include "support/language.h"
#include "tools/profile/show/words.h"

namespace lockstep::profile {
namespace {

constexpr size_t kLongestName = 200;

/// The times or the sizes of one kernel's launches, or of one kind of copy, from least to most.
struct Series {
  std::string name;
  std::vector<double> values;
  double sum = 0;

  double mean() const { return sum / values.size(); }
  double median() const {
    return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
  }
};

std::string nameOf(const Call& call) {
  switch (call.action) {
    case Action::ToDevice: return "[CUDA memcpy HtoD]";
    case Action::ToHost: return "[CUDA memcpy DtoH]";
    case Action::OnDevice: return "[CUDA memcpy DtoD]";
    case Action::OnHost: return "[CUDA memcpy HtoH]";
    case Action::Fill: return "[CUDA memset]";
    case Action::Graph: return "[CUDA graph]";
    default: return printable(call.name, kLongestName);
  }
}

bool isActivity(Action action) { return action != Action::Wait; }
bool isKernel(Action action) { return action == Action::Launch || action == Action::Graph; }
bool isTransfer(Action action) { return isActivity(action) && !isKernel(action); }

/// The largest sum comes first.
template <class Value>
std::vector<Series> seriesOf(const Timeline& timeline, bool (*isWanted)(Action),
                             Value Event::* value) {
  std::map<std::string, std::vector<double>> byName;
  for (const Event& event : timeline.events) {
    const Call& call = timeline.calls[event.call];
    if (isWanted(call.action)) byName[nameOf(call)].push_back(event.*value);
  }
  std::vector<Series> all;
  for (auto& [name, values] : byName) {
    std::ranges::sort(values);
    all.push_back({name, values, std::reduce(values.begin(), values.end())});
  }
  std::ranges::stable_sort(all, std::greater(), &Series::sum);
  return all;
}

double percentOf(const Series& series, const std::vector<Series>& all) {
  double sum = 0;
  for (const Series& each : all) sum += each.sum;
  return sum > 0 ? 100 * series.sum / sum : 0;
}

std::string exactDuration(double microseconds) {
  return microseconds < 1e3   ? std::format("{:#.5g}us", microseconds)
         : microseconds < 1e6 ? std::format("{:#.5g}ms", microseconds / 1e3)
                              : std::format("{:#.5g}s", microseconds / 1e6);
}

/// Each row's last cell is a name, which is aligned left.
std::string tableWithNames(std::vector<Strings> rows) {
  size_t width = 0;
  for (const Strings& row : rows) width = std::max(width, columnsOf(row.back()));
  for (Strings& row : rows) row.back().append(width - columnsOf(row.back()), ' ');
  return table(rows, 0);
}

std::string preface(const Report& report) {
  std::string text = tr("Calls and sizes are counted, and times are predicted for the {0}. The "
                        "host's calls are left out.",
                        gpus::named(report.gpu).title) +
                     "\n";
  if (report.timeline.events.size() == Timeline::kMaxEvents)
    text += tr("Only the first {0} events are shown.", grouped(Timeline::kMaxEvents)) + "\n";
  return text;
}

std::string nsysTimes(const std::vector<Series>& all, const char* count, const char* name) {
  const auto nanoseconds = [](double microseconds) {
    return decimal(std::round(1e3 * microseconds));
  };
  std::vector<Strings> rows = {
      {"Time (%)", "Total Time (ns)", count, "Avg (ns)", "Med (ns)", "Min (ns)", "Max (ns)", name}};
  for (const Series& series : all) {
    rows.push_back({std::format("{:.1f}", percentOf(series, all)), nanoseconds(series.sum),
                    grouped(series.values.size()), nanoseconds(series.mean()),
                    nanoseconds(series.median()), nanoseconds(series.values.front()),
                    nanoseconds(series.values.back()), series.name});
  }
  return tableWithNames(rows);
}

std::string nsysSizes(const std::vector<Series>& all) {
  const auto megabytes = [](double bytes) { return std::format("{:.3f}", bytes / 1e6); };
  std::vector<Strings> rows = {
      {"Total (MB)", "Count", "Avg (MB)", "Med (MB)", "Min (MB)", "Max (MB)", "Operation"}};
  for (const Series& series : all) {
    rows.push_back({megabytes(series.sum), grouped(series.values.size()), megabytes(series.mean()),
                    megabytes(series.median()), megabytes(series.values.front()),
                    megabytes(series.values.back()), series.name});
  }
  return tableWithNames(rows);
}

}  // namespace

std::string nvprofSummary(const Report& report) {
  const std::vector<Series> all = seriesOf(report.timeline, isActivity, &Event::duration);
  std::vector<Strings> rows = {{"Type", "Time(%)", "Time", "Calls", "Avg", "Min", "Max", "Name"}};
  for (const Series& series : all) {
    rows.push_back({rows.size() == 1 ? "GPU activities:" : "",
                    std::format("{:.2f}%", percentOf(series, all)), exactDuration(series.sum),
                    std::to_string(series.values.size()), exactDuration(series.mean()),
                    exactDuration(series.values.front()), exactDuration(series.values.back()),
                    series.name});
  }
  return preface(report) + tableWithNames(rows);
}

std::string nvprofTrace(const Report& report) {
  std::vector<Event> events = report.timeline.events;
  std::ranges::stable_sort(events, {}, &Event::start);
  std::vector<Strings> rows = {{"Start", "Duration", "Size", "Throughput", "Stream", "Name"}};
  for (const Event& event : events) {
    const Call& call = report.timeline.calls[event.call];
    if (!isActivity(call.action)) continue;
    const bool moves = isTransfer(call.action) && event.duration > 0;
    rows.push_back({exactDuration(event.start), exactDuration(event.duration),
                    moves ? byteSize(event.bytes) : "-",
                    moves ? std::format("{:.2f}GB/s", event.bytes / event.duration / 1e3) : "-",
                    std::to_string(call.stream), nameOf(call)});
  }
  return preface(report) + tableWithNames(rows);
}

std::string nsysStatistics(const Report& report) {
  const Timeline& timeline = report.timeline;
  return preface(report) + "\n ** CUDA GPU Kernel Summary (cuda_gpu_kern_sum):\n\n" +
         nsysTimes(seriesOf(timeline, isKernel, &Event::duration), "Instances", "Name") +
         "\n ** CUDA GPU MemOps Summary (by Time) (cuda_gpu_mem_time_sum):\n\n" +
         nsysTimes(seriesOf(timeline, isTransfer, &Event::duration), "Count", "Operation") +
         "\n ** CUDA GPU MemOps Summary (by Size) (cuda_gpu_mem_size_sum):\n\n" +
         nsysSizes(seriesOf(timeline, isTransfer, &Event::bytes));
}

}  // namespace lockstep::profile
