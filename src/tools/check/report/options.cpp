#include "tools/check/report/options.h"

#include <charconv>

#include "support/encodings.h"
#include "support/environment.h"
#include "support/error.h"
#include "support/files.h"
#include "support/language.h"
#include "support/text.h"

namespace lockstep::check {
namespace {

Kinds parseKinds(std::string_view list) {
  Kinds kinds;
  for (const std::string& word : split(list, ',')) {
    const auto* row = std::ranges::find(kKinds, word, &KindRow::word);
    if (row == std::end(kKinds)) {
      Strings known;
      for (const KindRow& other : kKinds) known.emplace_back(other.word);
      throw UserError(tr("'{0}' is no kind of finding; they are {1}", word, join(known, ", ")));
    }
    kinds.set(row - kKinds);
  }
  return kinds;
}

/// "race,leak solver.cu:12"
Suppression parseSuppression(std::string_view text, const std::string& source) {
  const size_t space = text.find_first_of(" \t");
  if (space == std::string_view::npos) {
    throw UserError(tr("{0}: '{1}' is not of the form KINDS FILE[:LINE]", source, text));
  }
  Suppression suppression = {parseKinds(text.substr(0, space))};
  std::string_view place = trim(text.substr(space));
  if (const size_t colon = place.rfind(':'); colon != std::string_view::npos) {
    const auto [end, error] = std::from_chars(&place[colon] + 1, place.end(), suppression.line);
    if (error != std::errc() || end != place.end()) {
      throw UserError(tr("{0}: '{1}' does not end in a line number", source, place));
    }
    place = place.substr(0, colon);
  }
  suppression.file = place;
  return suppression;
}

}  // namespace

Options Options::fromEnvironment() {
  const auto text = [](const char* name) { return environmentText(name).value_or(""); };
  Options options = {text(kJsonVariable), text(kSarifVariable), text(kLogVariable),
                     text(kEncodingVariable)};
  options.isStrict = environmentNumber(kStrictVariable, 0, 1) == 1;
  options.allowsSuppressions = environmentNumber(kNoSuppressionsVariable, 0, 1) != 1;
  if (const auto screens = environmentNumber(kScreenVariable, 0, 1))
    options.screens = *screens == 1;
  options.errorStatus = static_cast<int>(environmentNumber(kStatusVariable, 0, 255).value_or(1));
  options.memoryMebibytes = environmentNumber(kMemoryVariable, 1, INT32_MAX).value_or(0);
  options.kinds = parseKinds(text(kOnlyVariable));
  if (options.kinds.none()) options.kinds.set();
  options.kinds &= ~parseKinds(text(kIgnoreVariable));
  if (const auto file = environmentText(kSuppressionsVariable)) {
    for (const std::string& line : split(plainText(readFile(*file), options.encoding), '\n')) {
      const std::string_view entry = trim(std::string_view(line).substr(0, line.find('#')));
      if (!entry.empty()) options.suppressions.push_back(parseSuppression(entry, *file));
    }
  }
  return options;
}

}  // namespace lockstep::check
