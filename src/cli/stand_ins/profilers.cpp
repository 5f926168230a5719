// nvprof, nsys and ncu: views of the report of `lockstep profile`.
#include <charconv>
#include <regex>

#include "cli/clients.h"
#include "cli/recording.h"
#include "cli/stand_ins/stand_ins.h"
#include "cli/terminal_text.h"
#include "gpus/model.h"
#include "support/error.h"
#include "support/files.h"
#include "support/language.h"
#include "tools/profile/json.h"
#include "tools/profile/show/activities.h"
#include "tools/profile/show/metrics.h"

namespace lockstep::cli {
namespace {

using profile::Report;

std::vector<Option> withValues(std::vector<Option> options, const Strings& names) {
  for (const std::string& name : names) options.push_back({name, "X"});
  return options;
}

/// The items of all the lists that these flags give.
Strings listOf(const Arguments& given, const Strings& flags) {
  Strings items;
  for (const auto& [flag, value] : given.values) {
    if (std::ranges::count(flags, flag) != 0) append(items, split(value, ','));
  }
  return items;
}

uint64_t numberOf(const Arguments& given, const Strings& flags, uint64_t byDefault) {
  for (const std::string& text : listOf(given, flags)) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), byDefault);
    if (error != std::errc() || end != text.data() + text.size())
      throw UserError(tr("{0} needs a number, not '{1}'", flags[0], text));
  }
  return byDefault;
}

/// Runs the program as on the simulated GPU, and shows a view of its profile.
int showProfile(const Arguments& given, std::FILE* stream,
                const std::function<std::string(Report&)>& view) {
  const auto log = given["--log-file"];
  if (log) checkReportFile("--log-file", *log);
  Strings command = given.tail;
  if (!command.empty() && command[0] == "--") command.erase(command.begin());
  if (command.empty()) throw UserError(tr("name the program to profile"));
  if (std::filesystem::is_regular_file(command[0]) && !contains(command[0], "/"))
    command[0].insert(0, "./");
  command.insert(command.begin(), "--");

  const gpus::Model& gpu = gpus::simulated() != nullptr ? *gpus::simulated() : gpus::kH100;
  setenv(gpus::kSimulateVariable, gpu.name, true);
  setenv("LOCKSTEP_DEVICE", "cpu", true);
  Recording recording = record(command, gpu);
  if (recording.report) {
    const std::string text = view(*recording.report);
    log ? writeFile(*log, text) : show(text, stream);
  }
  return recording.status;
}

/// Keeps the kernels of a report that --kernel-name asks for.
std::function<void(Report&)> kernelFilter(const Strings& names) {
  constexpr std::string_view kPattern = "regex:";
  const std::string name = join(names, ",");
  std::optional<std::regex> pattern;
  try {
    if (name.starts_with(kPattern)) pattern.emplace(name.substr(kPattern.size()));
  } catch (const std::regex_error&) {
    throw UserError(tr("'{0}' is no regular expression", name.substr(kPattern.size())));
  }
  return [=](Report& report) {
    std::erase_if(report.kernels, [&](const profile::Kernel& kernel) {
      if (pattern) return !std::regex_search(kernel.name, *pattern);
      return !isOneOf(name,
                      {"", kernel.name, kernel.name.substr(0, kernel.name.find_first_of("<("))});
    });
  };
}

int listMetrics(profile::Naming naming) {
  show(profile::metricList(naming));
  return EXIT_SUCCESS;
}

}  // namespace

int nvprof(const Strings& arguments) {
  if (usesGpu()) deferToNvidia("nvprof", arguments);
  const Arguments given = parseAs(
      "nvprof", arguments,
      withValues({{"--print-gpu-trace"},
                  {"--print-gpu-summary"},
                  {"--print-summary"},
                  {"-s"},
                  {"--query-metrics"},
                  {"--profile-child-processes"}},
                 {"--metrics", "-m", "--kernels", "--log-file", "--unified-memory-profiling"}));
  if (given["--query-metrics"]) return listMetrics(profile::Naming::Nvprof);
  const auto metrics =
      profile::findMetrics(listOf(given, {"--metrics", "-m"}), profile::Naming::Nvprof);
  const auto filter = kernelFilter(listOf(given, {"--kernels"}));
  return showProfile(given, stderr, [&](Report& report) {
    filter(report);
    return !metrics.empty()             ? metricsByKernel(report, metrics)
           : given["--print-gpu-trace"] ? nvprofTrace(report)
                                        : nvprofSummary(report);
  });
}

int nsys(const Strings& arguments) {
  if (usesGpu()) deferToNvidia("nsys", arguments);
  const std::string verb = arguments.empty() ? "--help" : arguments[0];
  const Strings rest(arguments.begin() + !verb.starts_with('-') * !arguments.empty(),
                     arguments.end());
  if (verb == "nvprof") return nvprof(rest);
  if (verb != "profile" && !verb.starts_with('-'))
    throw UserError(tr("`nsys {0}` is not supported; use `nsys profile --stats=true`", verb));
  const Arguments given =
      parseAs("nsys", arguments.empty() ? Strings{verb} : rest,
              withValues({}, {"--stats", "--output", "-o", "--force-overwrite", "-f", "--trace",
                              "-t", "--sample", "-s", "--cpuctxsw"}));
  auto output = given["--output"] ? given["--output"] : given["-o"];
  if (output) {
    checkReportFile("--output", *output += ".json");
    if (std::filesystem::exists(*output) &&
        listOf(given, {"--force-overwrite", "-f"}) != Strings{"true"})
      throw UserError(
          tr("'{0}' exists already; add --force-overwrite=true to replace it", *output));
  }
  return showProfile(given, stdout, [&](const Report& report) {
    if (!output) return nsysStatistics(report);
    writeFile(*output, toChromeTrace(report));
    return nsysStatistics(report) + "\n" +
           tr("The timeline is in {0}, which Perfetto opens.", *output) + "\n";
  });
}

int ncu(const Strings& arguments) {
  if (usesGpu()) deferToNvidia("ncu", arguments);
  const Arguments given = parseAs(
      "ncu", arguments,
      withValues({{"--csv"}, {"--query-metrics"}, {"--list-sections"}},
                 {"--metrics", "--section", "--set", "--kernel-name", "-k", "--launch-skip", "-s",
                  "--launch-count", "-c", "--log-file", "--target-processes", "--clock-control"}));
  if (given["--query-metrics"] || given["--list-sections"])
    return listMetrics(profile::Naming::Ncu);
  const auto sections = profile::findSections(listOf(given, {"--section"}), given["--set"],
                                              listOf(given, {"--metrics"}));
  const uint64_t skip = numberOf(given, {"--launch-skip", "-s"}, 0),
                 count = numberOf(given, {"--launch-count", "-c"}, UINT64_MAX);
  const auto filter = kernelFilter(listOf(given, {"--kernel-name", "-k"}));
  return showProfile(given, stdout, [&](Report& report) {
    filter(report);
    return metricsByLaunch(report, sections, {skip, count, given["--csv"].has_value()});
  });
}

}  // namespace lockstep::cli
