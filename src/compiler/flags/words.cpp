#include "compiler/flags/words.h"

#include <cctype>
#include <numeric>
#include <utility>

#include "support/error.h"
#include "support/language.h"

namespace lockstep::compiler {
namespace {

size_t editDistance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char c : from) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t best = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (c != to[j - 1])});
      diagonal = std::exchange(row[j], best);
    }
  }
  return row.back();
}

}  // namespace

Strings shellWords(std::string_view text) {
  Strings words;
  bool inWord = false;
  char quote = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (quote == 0 && std::isspace(static_cast<unsigned char>(c))) {
      inWord = false;
      continue;
    }
    if (!std::exchange(inWord, true)) words.emplace_back();
    const bool escapes =
        c == '\\' && i + 1 < text.size() &&
        (quote == 0 || (quote == '"' && contains("\"\\$`", text.substr(i + 1, 1))));
    if (escapes) {
      words.back() += text[++i];
    } else if (quote == 0 && (c == '"' || c == '\'')) {
      quote = c;
    } else if (quote != 0 && c == quote) {
      quote = 0;
    } else {
      words.back() += c;
    }
  }
  if (quote != 0) throw UserError(tr("a quote is never closed in: {0}", words.back()));
  return words;
}

Strings listItems(std::string_view text) {
  Strings items(1);
  int depth = 0;
  bool quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') quoted = !quoted;
    if (!quoted) depth += (c == '(' || c == '[') - (c == ')' || c == ']');
    if (text.substr(i, 2) == "\\,") {
      items.back() += text[++i];
    } else if (c == ',' && depth <= 0 && !quoted) {
      items.emplace_back();
    } else {
      items.back() += c;
    }
  }
  std::erase(items, "");
  return items;
}

std::string nearest(std::string_view word, const Strings& candidates) {
  return std::ranges::min(candidates, {},
                          [&](const std::string& other) { return editDistance(word, other); });
}

}  // namespace lockstep::compiler
