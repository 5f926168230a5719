#include "tools/check/report/findings.h"

#include <filesystem>
#include <fstream>
#include <sstream>

#include "support/encodings.h"
#include "support/language.h"
#include "support/text.h"

namespace lockstep::check {
namespace {

constexpr std::string_view kSuppressingComment = "lockstep: ignore ";

/// So that even a program that is killed leaves the first faults behind.
constexpr size_t kSavedAtOnce = 20;

bool namesKind(const std::string& line, Kind kind) {
  const size_t start = line.find(kSuppressingComment);
  if (start == std::string::npos) return false;
  std::string words = line.substr(start + kSuppressingComment.size());
  std::ranges::replace(words, ',', ' ');
  return std::ranges::count(split(trim(words), ' '), rowOf(kind).word) != 0;
}

}  // namespace

Place placeOf(const Note& note) { return note.trail.empty() ? Place() : note.trail.front(); }

std::string shortPath(const std::string& path) {
  std::error_code error;
  const std::string here = std::filesystem::current_path(error).string() + "/";
  const std::string normal = std::filesystem::path(path).lexically_normal();
  return !error && normal.starts_with(here) ? normal.substr(here.size()) : normal;
}

std::string sourceText(const std::string& file, unsigned line, const std::string& encoding) {
  std::ostringstream bytes;
  bytes << std::ifstream(file).rdbuf();
  std::istringstream source(plainText(bytes.str(), encoding));
  std::string text;
  for (; line > 0; --line) {
    if (!std::getline(source, text)) return "";
  }
  return text;
}

bool Findings::isSuppressed(Kind kind, const Place& place) const {
  if (place.line == 0 || !options_.allowsSuppressions) return false;
  const auto matches = [&](const Suppression& entry) {
    return entry.kinds[static_cast<size_t>(kind)] &&
           (place.file == entry.file || place.file.ends_with("/" + entry.file)) &&
           (entry.line == 0 || entry.line == place.line);
  };
  const std::string above = sourceText(place.file, place.line - 1, options_.encoding);
  return std::ranges::any_of(options_.suppressions, matches) ||
         namesKind(sourceText(place.file, place.line, options_.encoding), kind) ||
         (trim(above).starts_with("//") && namesKind(above, kind));
}

Finding* Findings::admit(Kind kind, Finding finding) {
  const Place place = placeOf(finding.fault);
  const auto suppresses = [&](const Note& note) { return isSuppressed(kind, placeOf(note)); };
  if (suppresses(finding.fault) || std::ranges::any_of(finding.related, suppresses)) return nullptr;

  finding.kind = kind;
  std::vector<Note> callers;
  for (size_t i = 1; i < finding.fault.trail.size(); ++i) {
    callers.push_back({{finding.fault.trail[i]}, tr("called from here")});
  }
  for (auto note = finding.related.begin(); note != finding.related.end(); ++note) {
    const auto script = std::ranges::find_if(note->trail, &Place::isOfScript);
    if (script != note->trail.end() && script != note->trail.begin())
      note = finding.related.insert(note + 1, {{*script}, tr("called from here")});
  }
  finding.related.insert(finding.related.end(), callers.begin(), callers.end());
  std::erase_if(finding.related, [](const Note& note) { return note.trail.empty(); });

  // A line such as a[i] += 1 holds several accesses, but one mistake.
  const Place outermost = callers.empty() ? place : placeOf(callers.back());
  const auto [entry, isNew] = byLine_.try_emplace(
      {place.file + ":" + std::to_string(outermost.line), place.line, kind}, std::move(finding));
  if (isNew) found_.push_back(&entry->second);
  if (isNew && found_.size() <= kSavedAtOnce) save(false);
  return &entry->second;
}

void Findings::dropHandled() {
  std::erase_if(found_, [](const Finding* finding) { return finding->handled >= finding->count; });
}

void Findings::dropConsequences() {
  std::set<std::pair<std::string, unsigned>> racing;
  const auto lineOf = [](const Note& note) {
    return std::pair(placeOf(note).file, placeOf(note).line);
  };
  for (const Finding* finding : found_) {
    if (finding->kind != Kind::Race) continue;
    racing.insert(lineOf(finding->fault));
    if (!finding->related.empty()) racing.insert(lineOf(finding->related[0]));
  }
  std::erase_if(found_, [&](const Finding* finding) {
    return finding->kind == Kind::Uninitialized && !finding->related.empty() &&
           racing.contains(lineOf(finding->related[0]));
  });
}

bool Findings::hasErrorAt(const Place& place) const {
  return std::ranges::any_of(found_, [&](const Finding* finding) {
    const Place other = placeOf(finding->fault);
    return !rowOf(finding->kind).isWarning && other.line == place.line && other.file == place.file;
  });
}

bool Findings::hasErrorBesides(Kind kind) const {
  return std::ranges::any_of(found_, [&](const Finding* finding) {
    return finding->kind != kind && !rowOf(finding->kind).isWarning;
  });
}

bool Findings::hasErrors() const {
  return std::ranges::any_of(
      found_, [&](const Finding* finding) { return options_.isError(finding->kind); });
}

}  // namespace lockstep::check
