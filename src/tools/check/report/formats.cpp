// Findings as text, as JSON and as SARIF 2.1.0.
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "support/environment.h"
#include "support/error.h"
#include "support/files.h"
#include "support/language.h"
#include "tools/check/report/findings.h"

namespace lockstep::check {
namespace {

using Json = nlohmann::json;

constexpr const char *kBold = "1", *kRed = "1;31", *kGreen = "1;32", *kMagenta = "1;35",
                     *kCyan = "1;36";

class Text {
 public:
  explicit Text(const Options& options)
      : encoding_(options.encoding),
        isColoured_(options.log.empty() && isatty(STDERR_FILENO) != 0 &&
                    !environmentText("NO_COLOR")) {}

  std::string paint(const char* colour, const std::string& words) const {
    return isColoured_ ? std::string("\033[") + colour + "m" + words + "\033[0m" : words;
  }

  std::string note(const Note& note, const std::string& label) const {
    const auto [file, line, column, isOfScript] = placeOf(note);
    const std::string number = std::to_string(line);
    std::string text = paint(kBold, line == 0 ? "lockstep:" : file + ":" + number + ":") + " " +
                       label + " " + note.message + "\n";
    std::string source = sourceText(file, line, encoding_);
    if (source.empty()) return text;
    // The source must not be able to steer the terminal.
    std::ranges::replace_if(source, [](unsigned char c) { return c < ' ' || c == 127; }, ' ');
    const size_t caret =
        columnsOf(source.substr(0, column > 0 ? column - 1 : source.find_first_not_of(' ')));
    return text + "  " + number + " | " + source + "\n" + std::string(number.size() + 2, ' ') +
           " | " + std::string(caret, ' ') + paint(kGreen, "^") + "\n";
  }

 private:
  std::string encoding_;
  bool isColoured_;
};

std::string fullMessage(const Finding& finding) {
  return tr("{0}; {1}", finding.fault.message, finding.advice);
}

Json jsonOf(const Note& note, const std::string& message) {
  const Place place = placeOf(note);
  return {{"file", place.file}, {"line", place.line}, {"message", message}};
}

std::string uriOf(const std::string& path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const unsigned char c : path) {
    char escaped[4];
    const bool isPlain = c < 128 && (std::isalnum(c) != 0 ||
                                     std::string_view("/._-~").find(c) != std::string_view::npos);
    std::snprintf(escaped, sizeof escaped, isPlain ? "%c" : "%%%02X", c);
    uri += escaped;
  }
  return uri;
}

Json sarifOf(const Note& note) {
  const Place place = placeOf(note);
  Json location = {{"message", {{"text", note.message}}}};
  if (place.line == 0) return location;
  location["physicalLocation"] = {{"artifactLocation", {{"uri", uriOf(place.file)}}},
                                  {"region", {{"startLine", place.line}}}};
  return location;
}

void write(const std::string& file, std::string_view text) {
  try {
    if (!file.empty()) writeFile(file, text);
  } catch (const UserError& error) {
    report(error.what());
  }
}

/// Names and messages need not be valid UTF-8.
std::string toText(const Json& document) {
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace

void Findings::save(bool isComplete) const {
  Json plain = Json::array(), results = Json::array();
  for (const Finding* finding : found_) {
    const std::string kind(rowOf(finding->kind).word);
    const char* severity = options_.isError(finding->kind) ? "error" : "warning";
    Json related = Json::array(), relatedLocations = Json::array();
    for (const Note& note : finding->related) {
      related.push_back(jsonOf(note, note.message));
      Json location = sarifOf(note);
      location["id"] = relatedLocations.size();
      relatedLocations.push_back(std::move(location));
    }
    Json entry = jsonOf(finding->fault, fullMessage(*finding));
    entry["kind"] = kind;
    entry["severity"] = severity;
    entry["count"] = std::max<uint64_t>(finding->count, 1);
    entry["related"] = std::move(related);
    plain.push_back(std::move(entry));
    results.push_back({{"ruleId", kind},
                       {"level", severity},
                       {"message", {{"text", fullMessage(*finding)}}},
                       {"locations", Json::array({sarifOf(finding->fault)})},
                       {"relatedLocations", std::move(relatedLocations)}});
  }
  write(options_.json, toText({{"outcome", isComplete ? "complete" : "stopped"},
                               {"findings", plain},
                               {"launches", launches},
                               {"screened_launches", screenedLaunches},
                               {"limits", limits_}}));
  Json run = {{"tool", {{"driver", {{"name", "Lockstep"}}}}},
              {"invocations", Json::array({{{"executionSuccessful", isComplete}}})},
              {"results", std::move(results)}};
  write(options_.sarif, toText({{"version", "2.1.0"}, {"runs", Json::array({run})}}));
}

std::string Findings::textOf(const Finding& finding) const {
  const Text style(options_);
  const bool isError = options_.isError(finding.kind);
  const std::string label =
      (isError ? tr("error:") : tr("warning:")) + " " + std::string(rowOf(finding.kind).word) + ":";
  Note fault = finding.fault;
  if (finding.count > 1) fault.message = tr("{0} ({1} times in all)", fault.message, finding.count);
  std::string text = "\n" + style.note(fault, style.paint(isError ? kRed : kMagenta, label));
  for (const Note& note : finding.related)
    text += style.note(note, style.paint(kCyan, tr("note:")));
  return text + style.paint(kGreen, tr("help:")) + " " + finding.advice + "\n";
}

std::string Findings::takeErrors() {
  dropConsequences();
  std::string text;
  for (const Finding* finding : found_) {
    if (options_.isError(finding->kind) &&
        std::exchange(takenCounts_[finding], finding->count) != finding->count)
      text += textOf(*finding);
  }
  return text;
}

void Findings::show(bool isComplete) const {
  std::string text;
  uint64_t errors = 0;
  for (const Finding* finding : found_) {
    errors += options_.isError(finding->kind) ? 1 : 0;
    text += textOf(*finding);
  }
  if (!found_.empty()) text += "\n";
  std::string summary = tr("{0}, {1}", trn("{0} error", "{0} errors", errors),
                           trn("{0} warning", "{0} warnings", found_.size() - errors));
  if (!isComplete) {
    const std::string caveat = tr("the run was incomplete, so the rest is not checked");
    summary =
        errors == 0 ? tr("{0}; {1}", summary, caveat) : caveat + "\nlockstep check: " + summary;
  }
  text += "lockstep check: " + summary + "\n";
  for (const std::string_view limit : limits_)
    text += "lockstep check: " + tr(std::string(limit).c_str()) + "\n";
  if (options_.log.empty()) std::fputs(forTerminal(text).c_str(), stderr);
  write(options_.log, text);
}

}  // namespace lockstep::check
