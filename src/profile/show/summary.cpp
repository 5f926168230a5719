#include "profile/model/gpu.h"
#include "profile/show/views.h"
#include "profile/show/words.h"

namespace lockstep::profile {
namespace {

constexpr size_t kMostKernels = 10;
constexpr size_t kMostCalls = 6;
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
  return "  and " + grouped(others) + " more in --html or --json\n";
}

std::string kernelTable(std::vector<Kernel> kernels, const Gpu& gpu) {
  using enum Counter;
  if (kernels.empty()) return "";
  std::ranges::sort(kernels, std::greater(),
                    [&](const Kernel& kernel) { return gpu.costOf(kernel.counts); });
  const std::string rest = shorten(kernels, kMostKernels);
  std::vector<Strings> rows = {
      {"", "", "", "global", "sectors", "bank", "active"},
      {"kernel", "occupancy", "launches", "sectors", "/request", "conflicts", "lanes"}};
  for (const Kernel& kernel : kernels) {
    const Counts& counts = kernel.counts;
    const Occupancy& occupancy = kernel.occupancy;
    const std::string limit = occupancy.percent < 100 ? ", " + occupancy.limit : "";
    rows.push_back({printable(kernel.name, kNameWidth), decimal(occupancy.percent) + "%" + limit,
                    grouped(kernel.launches()), grouped(counts.globalSectors()),
                    each(counts.globalSectors(), counts.globalRequests()),
                    grouped(counts[BankConflicts]),
                    each(counts[ThreadInstructions], counts[Instructions])});
  }
  return "\n" + table(rows, 2) + rest;
}

std::string callTable(const Timeline& timeline) {
  const bool measured = !timeline.measuredOn.empty();
  std::map<std::string, Call> byName;
  for (const Call& call : timeline.calls) {
    if (call.action == Action::Wait || (!measured && call.bytes == 0)) continue;
    Call& sum = byName[call.name];
    sum.name = call.name;
    sum.count += call.count;
    sum.bytes += call.bytes;
    sum.microseconds += call.microseconds;
  }
  std::vector<Call> calls;
  calls.reserve(byName.size());
  for (const auto& [name, call] : byName) calls.push_back(call);
  std::ranges::sort(calls, std::greater(),
                    [](const Call& call) { return std::pair(call.microseconds, call.bytes); });
  const std::string rest = shorten(calls, measured ? kMostKernels + kMostCalls : kMostCalls);
  std::vector<Strings> rows;
  rows.reserve(calls.size());
  for (const Call& call : calls) {
    rows.push_back({printable(call.name, kNameWidth), grouped(call.count) + " x",
                    call.bytes != 0 ? byteSize(call.bytes) : "",
                    measured ? decimal(call.microseconds) + " us" : ""});
  }
  return rows.empty() ? "" : "\n" + table(rows) + rest;
}

std::string adviceList(std::vector<Advice> list) {
  if (list.empty()) return "\nNo advice.\n";
  const std::string rest = shorten(list, kMostAdvice);
  std::string text = "\nAdvice, by likely gain:\n";
  for (size_t i = 0; i < list.size(); ++i) {
    const Advice& advice = list[i];
    text += "  " + std::to_string(i + 1) + ". " + toText(advice.place) + ": " + advice.kind +
            (advice.kernel.empty() ? "" : " in " + printable(advice.kernel, kNameWidth)) +
            "\n     " + advice.evidence + "\n     " + advice.change + "\n";
  }
  return text + rest;
}

}  // namespace

std::string summary(const Report& report) {
  const Gpu& gpu = gpuNamed(report.gpu);
  const std::string& measuredOn = report.timeline.measuredOn;
  const std::string source = measuredOn.empty()
                                 ? std::string("counted on the CPU, for the ") + gpu.title
                                 : "timed on the " + measuredOn + "; counts need the CPU device";
  return "\nProfile of " + printable(report.program, kNameWidth) + ", " + source + "\n" +
         kernelTable(report.kernels, gpu) + callTable(report.timeline) + adviceList(report.advice);
}

}  // namespace lockstep::profile
