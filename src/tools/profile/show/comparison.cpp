#include <cmath>

#include "support/language.h"
#include "tools/profile/json.h"
#include "tools/profile/show/views.h"
#include "tools/profile/show/words.h"

namespace lockstep::profile {
namespace {

constexpr size_t kLabelWidth = 60;

using Figures = std::vector<std::pair<std::string, double>>;

/// In English a figure goes by its key in the JSON report.
std::string labelOf(const char* key, const char* title) {
  return tr(title) != title ? tr(title) : key;
}

Figures figuresOf(const Kernel& kernel, const Strings& leftOut) {
  Figures figures = {
      {tr("launches"), kernel.launches()},
      {labelOf("theoretical_occupancy_percent", N_("occupancy")), kernel.occupancy.percent},
      {labelOf("estimated_registers", N_("registers (estimated)")), kernel.estimatedRegisters}};
  if (std::ranges::count(leftOut, kTimeKey) == 0)
    figures.insert(figures.begin(),
                   {labelOf(kTimeKey, N_("predicted microseconds")), kernel.microseconds()});
  const auto add = [&](Counter counter, const char* key, const char* title) {
    if (std::ranges::count(leftOut, key) == 0)
      figures.emplace_back(labelOf(key, title), kernel.counts[counter]);
  };
#define COUNTER(name, key, title) add(Counter::name, key, title);
#include "tools/profile/counters.def"
#undef COUNTER
  return figures;
}

Figures figuresOf(const Timeline& timeline, const Strings& leftOut) {
  const auto total = [&](Action action, auto member) {
    double sum = 0;
    for (const Call& call : timeline.calls) sum += call.action == action ? call.*member : 0;
    return sum;
  };
  return {{tr("copies to the device"), total(Action::ToDevice, &Call::count)},
          {tr("bytes to the device"), total(Action::ToDevice, &Call::bytes)},
          {tr("copies to the host"), total(Action::ToHost, &Call::count)},
          {tr("bytes to the host"), total(Action::ToHost, &Call::bytes)},
          {tr("launches"), total(Action::Launch, &Call::count)},
          {tr("waits"), total(Action::Wait, &Call::count)},
          {tr("measured microseconds in kernels"), total(Action::Launch, &Call::microseconds)},
          {tr("predicted microseconds in copies"),
           std::ranges::count(leftOut, kTimeKey) != 0
               ? 0
               : total(Action::ToDevice, &Call::predictedMicroseconds) +
                     total(Action::ToHost, &Call::predictedMicroseconds)}};
}

std::string section(const std::string& title, const Figures& before, const Figures& after) {
  std::vector<Strings> rows;
  for (size_t i = 0; i < before.size(); ++i) {
    const double was = before[i].second, is = after[i].second;
    if (decimal(was) == decimal(is)) continue;
    const std::string change =
        was == 0 ? "" : (is > was ? "+" : "-") + decimal(std::abs(is - was) / was * 100) + "%";
    rows.push_back({before[i].first, decimal(was), "->", decimal(is), change});
  }
  return rows.empty() ? "" : title + "\n" + table(rows);
}

std::vector<const Kernel*> kernelsOnlyIn(const Report& report, const Report& other) {
  std::vector<const Kernel*> only;
  for (const Kernel& kernel : report.kernels) {
    if (std::ranges::count(other.kernels, kernel.name, &Kernel::name) == 0) only.push_back(&kernel);
  }
  return only;
}

std::string titleOf(const Kernel& kernel) { return printable(kernel.name, kLabelWidth); }

std::string compareKernels(const Report& before, const Report& after, const Strings& unknown) {
  std::string text;
  for (const Kernel& kernel : before.kernels) {
    const auto twin = std::ranges::find(after.kernels, kernel.name, &Kernel::name);
    if (twin == after.kernels.end()) continue;
    text += section(titleOf(kernel), figuresOf(kernel, unknown), figuresOf(*twin, unknown));
  }
  const auto gone = kernelsOnlyIn(before, after), added = kernelsOnlyIn(after, before);
  if (gone.size() == 1 && added.size() == 1) {
    return text + tr("{0} became {1}", titleOf(*gone[0]), titleOf(*added[0])) +
           section("", figuresOf(*gone[0], unknown), figuresOf(*added[0], unknown)) + "\n";
  }
  for (const Kernel* kernel : gone) text += tr("kernel gone: {0}", titleOf(*kernel)) + "\n";
  for (const Kernel* kernel : added) text += tr("new kernel: {0}", titleOf(*kernel)) + "\n";
  return text;
}

/// An edit moves lines, so advice is matched by its kind and kernel.
std::string adviceOnlyIn(const Report& report, const Report& other, const char* message) {
  std::map<std::pair<std::string, std::string>, int> unmatched;
  for (const Advice& advice : other.advice) ++unmatched[{advice.kind, advice.kernel}];
  std::string text;
  for (const Advice& advice : report.advice) {
    if (unmatched[{advice.kind, advice.kernel}]-- > 0) continue;
    text += tr(message, printable(advice.kind, kLabelWidth), toText(advice.place)) + "\n";
  }
  return text;
}

}  // namespace

std::string comparison(const Report& before, const Report& after) {
  Strings unknown = before.missingKeys;
  append(unknown, after.missingKeys);
  const std::string text = compareKernels(before, after, unknown) +
                           section(tr("timeline"), figuresOf(before.timeline, unknown),
                                   figuresOf(after.timeline, unknown)) +
                           adviceOnlyIn(before, after, N_("advice gone: {0} at {1}")) +
                           adviceOnlyIn(after, before, N_("new advice: {0} at {1}"));
  const std::string note =
      before.gpu == after.gpu ? "" : tr("These profiles are for different GPUs.") + "\n";
  return note + (text.empty() ? tr("Nothing changed.") + "\n" : text);
}

}  // namespace lockstep::profile
