#include "cli/grading/grader.h"

#include <format>
#include <nlohmann/json.hpp>

#include "support/error.h"
#include "support/language.h"
#include "tools/check/report/options.h"

namespace lockstep::cli {
namespace {

using Json = nlohmann::json;

/// As the command `timeout` has it.
constexpr int kStatusAtLimit = 124;

std::string escaped(std::string_view text) {
  std::string xml;
  for (const char c : text) {
    if (contains("<>&\"", {&c, 1})) {
      xml += std::format("&#{};", static_cast<int>(c));
    } else {
      xml +=
          static_cast<unsigned char>(c) < ' ' ? ' ' : c;  // XML has no way to write most of these.
    }
  }
  return xml;
}

/// The run is one test, and each error another.
std::string toJunit(const Json& report) {
  const std::string outcome = report.value("outcome", "not-run");
  const int status = report.value("status", 0);
  std::string cases, warnings;
  int failures = 0;
  for (const Json& finding : report.value("findings", Json::array())) {
    const std::string kind = escaped(finding.value("kind", "")),
                      message = escaped(finding.value("message", ""));
    const std::string file = escaped(finding.value("file", "")),
                      place = std::format("{}:{}", file, finding.value("line", 0));
    if (finding.value("severity", "") != "error") {
      warnings += std::format("{}: {}: {}\n", place, kind, message);
      continue;
    }
    ++failures;
    cases +=
        std::format(
            R"(<testcase classname="{0}" name="{1} at {2}"><failure type="{1}" message="{3}"/></testcase>)",
            file, kind, place, message) +
        "\n";
  }
  const bool hasFailed = outcome != "complete" || (status != 0 && failures == 0);
  const std::string error =
      std::format(R"(<error type="{0}" message="{0}, status {1}"/>)", escaped(outcome), status);
  return std::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites><testsuite name="lockstep" tests="{}" failures="{}" errors="{:d}">
<testcase classname="program" name="run">{}<system-out>{}</system-out></testcase>
{}</testsuite></testsuites>
)",
                     failures + 1, failures, hasFailed, hasFailed ? error : "", warnings, cases);
}

std::filesystem::path reportFile(const Arguments& given, const std::string& flag) {
  const auto file = given[flag];
  if (file) checkReportFile(flag, *file);
  return file ? std::filesystem::absolute(*file) : "";
}

}  // namespace

Grader::Grader(const Arguments& given, bool checks)
    : limits_(given),
      checks_(checks),
      json_(reportFile(given, "--json")),
      junit_(reportFile(given, "--junit")) {
  if (!junit_.empty()) writeFile(junit_, toJunit(Json::object()));
  if (json_.empty() && !junit_.empty()) json_ = folder_.emplace().path() / "report.json";
  if (json_.empty()) return;
  writeFile(json_, checks ? "{\"outcome\": \"not-run\", \"findings\": []}\n"
                          : "{\"outcome\": \"not-run\"}\n");
  if (checks) setenv(check::kJsonVariable, json_.c_str(), true);
}

std::optional<int> Grader::start() const {
  if (!limits_.any() && junit_.empty() && (checks_ || json_.empty())) return std::nullopt;
  const std::optional<Ending> ending = supervise(limits_);
  if (!ending) return std::nullopt;
  const int status = ending->limit.empty() ? ending->status : kStatusAtLimit;
  if (!ending->limit.empty())
    report(tr("the program has passed its --{0}, and was stopped", ending->limit));
  if (json_.empty()) return status;

  // The program may have been killed while the checker wrote.
  Json document = Json::parse(readFile(json_), nullptr, false);
  if (!document.is_object()) document = {{"outcome", "stopped"}, {"findings", Json::array()}};
  if (!checks_) document["outcome"] = status > 128 ? "stopped" : "complete";
  if (!ending->limit.empty()) document["outcome"] = ending->limit;
  document["status"] = status;
  writeFile(json_, document.dump(2) + "\n");
  if (!junit_.empty()) writeFile(junit_, toJunit(document));
  return status;
}

}  // namespace lockstep::cli
