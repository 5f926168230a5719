#include "support/language.h"
#include "tools/profile/model/gpu.h"
#include "tools/profile/show/views.h"
#include "tools/profile/show/words.h"

namespace lockstep::profile {
namespace {

constexpr size_t kMostKernels = 6;
constexpr size_t kMostCalls = 4;
constexpr size_t kMostMeasuredCalls = 16;
constexpr size_t kMostAdvice = 4;
constexpr size_t kNameWidth = 28;

std::string each(uint64_t total, uint64_t count) {
  return count == 0 ? "-" : decimal(static_cast<double>(total) / count);
}

/// Keeps the first entries, and returns a line about the others.
template <class Entry>
std::string shorten(std::vector<Entry>& entries, size_t most) {
  if (entries.size() <= most) return "";
  const size_t others = entries.size() - most;
  entries.resize(most);
  return "  " + tr("and {0} more in --html or --json", grouped(others)) + "\n";
}

std::vector<Strings> headRows(const Strings& heads) {
  std::vector<Strings> rows(2);
  for (const std::string& head : heads) {
    const size_t end = head.find('\n');
    rows[0].push_back(end == std::string::npos ? "" : head.substr(0, end));
    rows[1].push_back(head.substr(end + 1));
  }
  return rows;
}

std::string kernelTable(std::vector<Kernel> kernels) {
  using enum Counter;
  if (kernels.empty()) return "";
  std::ranges::stable_sort(kernels, std::greater(), &Kernel::microseconds);
  const std::string rest = shorten(kernels, kMostKernels);
  // TRANSLATORS: the heads of narrow columns, each on one or two lines.
  std::vector<Strings> rows =
      headRows({tr("kernel"), tr("occupancy"), tr("launches"), tr("global\nsectors"),
                tr("sectors\n/request"), tr("bank\nconflicts"), tr("active\nlanes")});
  for (const Kernel& kernel : kernels) {
    const Counts& counts = kernel.counts;
    const Occupancy& occupancy = kernel.occupancy;
    const std::string limit = occupancy.percent < 100 ? ", " + tr(occupancy.limit.c_str()) : "";
    rows.push_back({printable(kernel.name, kNameWidth), decimal(occupancy.percent) + "%" + limit,
                    grouped(kernel.launches()), grouped(counts.globalSectors()),
                    each(counts.globalSectors(), counts.globalRequests()),
                    grouped(counts[BankConflicts]),
                    each(counts[ThreadInstructions], counts[Instructions])});
  }
  return "\n" + table(rows, 2) + rest;
}

std::string launchTable(const std::vector<Kernel>& kernels) {
  std::vector<std::pair<const Kernel*, const Shape*>> shapes;
  for (const Kernel& kernel : kernels) {
    for (const Shape& shape : kernel.shapes) shapes.emplace_back(&kernel, &shape);
  }
  if (shapes.empty()) return "";
  std::ranges::stable_sort(shapes, std::greater(),
                           [](auto each) { return each.second->microseconds; });
  const std::string rest = shorten(shapes, kMostKernels);
  std::vector<Strings> rows = {
      {tr("predicted"), tr("bound by"), tr("blocks x threads"), tr("launches"), tr("each")}};
  for (const auto& [kernel, shape] : shapes) {
    rows.push_back({printable(kernel->name, kNameWidth), titleOf(shape->limits.binding()),
                    grouped(shape->gridSize()) + " x " + grouped(shape->threads),
                    grouped(shape->launches), duration(shape->microseconds / shape->launches)});
  }
  return "\n" + table(rows, 2) + rest;
}

std::string callTable(const Timeline& timeline) {
  const bool measured = !timeline.measuredOn.empty();
  std::map<std::string, Call> byName;
  for (const Call& call : timeline.calls) {
    if (call.action == Action::Wait || (!measured && call.bytes == 0)) continue;
    const std::string title = call.pageable ? tr("{0}, pageable", titleOf(call)) : titleOf(call);
    Call& sum = byName[title];
    sum.name = title;
    sum.count += call.count;
    sum.bytes += call.bytes;
    sum.microseconds += call.time();
  }
  std::vector<Call> calls;
  calls.reserve(byName.size());
  for (const auto& [name, call] : byName) calls.push_back(call);
  std::ranges::sort(calls, std::greater(),
                    [](const Call& call) { return std::pair(call.microseconds, call.bytes); });
  const std::string rest = shorten(calls, measured ? kMostMeasuredCalls : kMostCalls);
  std::vector<Strings> rows;
  rows.reserve(calls.size());
  for (const Call& call : calls) {
    rows.push_back({printable(call.name, kNameWidth), grouped(call.count) + " x",
                    call.bytes != 0 ? byteSize(call.bytes) : "", duration(call.microseconds)});
  }
  return rows.empty() ? "" : "\n" + table(rows) + rest;
}

std::string adviceList(std::vector<Advice> list) {
  if (list.empty()) return "\n" + tr("No advice.") + "\n";
  const std::string rest = shorten(list, kMostAdvice);
  std::string text = "\n" + tr("Advice, by the time that it would save:") + "\n";
  for (size_t i = 0; i < list.size(); ++i) {
    const Advice& advice = list[i];
    // TRANSLATORS: a kind of advice, which stays English, and a kernel's name.
    const std::string title =
        advice.kernel.empty() ? advice.kind
                              : tr("{0} in {1}", advice.kind, printable(advice.kernel, kNameWidth));
    text += "  " + std::to_string(i + 1) + ". " + toText(advice.place) + ": " + title + " (" +
            duration(advice.savedMicroseconds) + ")\n     " + advice.evidence + "\n     " +
            advice.change + "\n";
  }
  return text + rest;
}

}  // namespace

std::string summary(const Report& report) {
  const Gpu gpu = {gpus::named(report.gpu)};
  const std::string& measuredOn = report.timeline.measuredOn;
  const std::string program = printable(report.program, kNameWidth);
  const std::string title =
      measuredOn.empty()
          ? tr(gpu.measured != nullptr
                   ? N_("Profile of {0}, counted on the CPU, for the {1}")
                   : N_("Profile of {0}, counted on the CPU, for the {1} (uncalibrated)"),
               program, gpu.title)
          : tr("Profile of {0}, timed on the {1}; counts need the CPU device", program, measuredOn);
  return "\n" + title + "\n" + kernelTable(report.kernels) + launchTable(report.kernels) +
         callTable(report.timeline) + adviceList(report.advice);
}

}  // namespace lockstep::profile
