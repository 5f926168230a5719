// Findings as text, as JSON and as SARIF 2.1.0.
#include <llvm/Support/JSON.h>
#include <unistd.h>

#include <cstdio>

#include "check/findings.h"
#include "support/environment.h"
#include "support/error.h"
#include "support/files.h"
#include "support/language.h"

namespace lockstep::check {
namespace {

using llvm::json::Array;
using llvm::json::Object;
using llvm::json::Value;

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
    const auto [file, line, column] = placeOf(note);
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

Value textValue(const std::string& text) {
  return llvm::json::isUTF8(text) ? text : llvm::json::fixUTF8(text);
}

std::string fullMessage(const Finding& finding) {
  return tr("{0}; {1}", finding.fault.message, finding.advice);
}

Object jsonOf(const Note& note, const std::string& message) {
  const Place place = placeOf(note);
  return Object{
      {"file", textValue(place.file)}, {"line", place.line}, {"message", textValue(message)}};
}

std::string uriOf(const std::string& path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const unsigned char c : path) {
    char escaped[4];
    const bool isPlain = c < 128 && (std::isalnum(c) != 0 ||
                                     llvm::StringRef("/._-~").contains(static_cast<char>(c)));
    std::snprintf(escaped, sizeof escaped, isPlain ? "%c" : "%%%02X", c);
    uri += escaped;
  }
  return uri;
}

Object sarifOf(const Note& note) {
  const Place place = placeOf(note);
  Object location{{"message", Object{{"text", textValue(note.message)}}}};
  if (place.line == 0) return location;
  location["physicalLocation"] = Object{{"artifactLocation", Object{{"uri", uriOf(place.file)}}},
                                        {"region", Object{{"startLine", place.line}}}};
  return location;
}

void write(const std::string& file, std::string_view text) {
  try {
    if (!file.empty()) writeFile(file, text);
  } catch (const UserError& error) {
    report(error.what());
  }
}

void write(const std::string& file, Object document) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  llvm::json::OStream(stream, 2).value(std::move(document));
  write(file, text + "\n");
}

}  // namespace

void Findings::save(bool isComplete) const {
  Array plain, results;
  for (const Finding* finding : found_) {
    const std::string kind(rowOf(finding->kind).word);
    const char* severity = options_.isError(finding->kind) ? "error" : "warning";
    Array related, relatedLocations;
    for (const Note& note : finding->related) {
      related.push_back(jsonOf(note, note.message));
      Object location = sarifOf(note);
      location["id"] = relatedLocations.size();
      relatedLocations.push_back(std::move(location));
    }
    Object entry = jsonOf(finding->fault, fullMessage(*finding));
    entry["kind"] = kind;
    entry["severity"] = severity;
    entry["count"] = std::max<uint64_t>(finding->count, 1);
    entry["related"] = std::move(related);
    plain.push_back(std::move(entry));
    results.push_back(Object{{"ruleId", kind},
                             {"level", severity},
                             {"message", Object{{"text", textValue(fullMessage(*finding))}}},
                             {"locations", Array{sarifOf(finding->fault)}},
                             {"relatedLocations", std::move(relatedLocations)}});
  }
  write(options_.json,
        Object{{"outcome", isComplete ? "complete" : "stopped"}, {"findings", std::move(plain)}});
  Object run{{"tool", Object{{"driver", Object{{"name", "Lockstep"}}}}},
             {"invocations", Array{Object{{"executionSuccessful", isComplete}}}},
             {"results", std::move(results)}};
  write(options_.sarif, Object{{"version", "2.1.0"}, {"runs", Array{std::move(run)}}});
}

void Findings::show(bool isComplete, std::string_view lastWords) const {
  const Text style(options_);
  std::string text;
  uint64_t errors = 0;
  for (const Finding* finding : found_) {
    const bool isError = options_.isError(finding->kind);
    errors += isError ? 1 : 0;
    const std::string label = (isError ? tr("error:") : tr("warning:")) + " " +
                              std::string(rowOf(finding->kind).word) + ":";
    Note fault = finding->fault;
    if (finding->count > 1)
      fault.message = tr("{0} ({1} times in all)", fault.message, finding->count);
    text += "\n" + style.note(fault, style.paint(isError ? kRed : kMagenta, label));
    for (const Note& note : finding->related)
      text += style.note(note, style.paint(kCyan, tr("note:")));
    text += style.paint(kGreen, tr("help:")) + " " + finding->advice + "\n";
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
  if (!lastWords.empty()) text += "lockstep check: " + std::string(lastWords) + "\n";
  if (options_.log.empty()) std::fputs(forTerminal(text).c_str(), stderr);
  write(options_.log, text);
}

}  // namespace lockstep::check
