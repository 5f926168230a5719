// The faults that have been found, each once however often it happens.
#pragma once

#include <cstdint>
#include <map>
#include <tuple>

#include <set>
#include "tools/check/report/options.h"

namespace lockstep::check {

struct Place {
  std::string file;
  unsigned line = 0, column = 0;
  bool isOfScript = false;
};

/// A line of the user's code, and then the calls that led there.
using Trail = std::vector<Place>;

struct Note {
  Trail trail;
  std::string message;
};

struct Finding {
  Note fault;
  std::string advice;
  std::vector<Note> related;
  Kind kind = Kind::ApiError;
  uint64_t count = 0;
  uint64_t handled = 0;  ///< How often it only made a call fail, whose error the program read.
};

/// The note's first place, or an empty one.
Place placeOf(const Note& note);

/// The path as the user would give it.
std::string shortPath(const std::string& path);

/// A line of a source file, if that can still be read.
std::string sourceText(const std::string& file, unsigned line, const std::string& encoding);

class Findings {
 public:
  explicit Findings(Options options) : options_(std::move(options)) {}

  const Options& options() const { return options_; }

  /// `describe` makes the Finding. It is called only the first time that `site` has this fault.
  /// Returns null if the user does not want it.
  template <class Describe>
  Finding* add(Kind kind, const void* site, const Describe& describe) {
    if (!options_.wants(kind)) return nullptr;
    const auto [entry, isNew] = bySite_.try_emplace({kind, site});
    if (isNew) entry->second = admit(kind, describe());
    if (entry->second != nullptr) ++entry->second->count;
    return entry->second;
  }

  /// The checker has to see less. `text` is marked with N_.
  void noteLimit(const char* text) { limits_.insert(text); }

  /// Of a race and the unwritten value that it has let a thread read, only the race stays.
  void dropConsequences();

  /// For a program that has dealt with the errors that it read.
  void dropHandled();

  bool hasErrorAt(const Place& place) const;
  bool hasErrors() const;
  bool hasErrorBesides(Kind kind) const;

  uint64_t launches = 0, screenedLaunches = 0;

  /// For people: the errors that have happened since the last call.
  std::string takeErrors();

  /// Writes the reports for programs to read.
  void save(bool isComplete) const;
  /// Writes the report for people.
  void show(bool isComplete) const;

 private:
  /// Null if it is suppressed.
  Finding* admit(Kind kind, Finding finding);
  std::string textOf(const Finding& finding) const;
  bool isSuppressed(Kind kind, const Place& place) const;

  Options options_;
  std::map<std::pair<Kind, const void*>, Finding*> bySite_;
  std::map<std::tuple<std::string, unsigned, Kind>, Finding> byLine_;
  std::vector<const Finding*> found_;
  std::set<std::string_view> limits_;
  std::map<const Finding*, uint64_t> takenCounts_;
};

}  // namespace lockstep::check
