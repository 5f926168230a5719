#include "cli/terminal_text.h"

#include <algorithm>
#include <cmath>

#include "support/language.h"

namespace lockstep::cli {
namespace {

constexpr size_t kWidth = 100;
/// A longer first column pushes only its own row's text aside.
constexpr size_t kWidestColumn = 24;

/// Up to the next place where a line may break: a space, or the start of a Chinese character.
std::string_view firstWord(std::string_view text) {
  const auto isChinese = [](unsigned char lead) { return lead >= 0xE4 && lead <= 0xE9; };
  size_t end = 1;
  while (end < text.size() && text[end] != ' ' && !isChinese(text[end])) ++end;
  return text.substr(0, end);
}

}  // namespace

std::string paragraph(const std::string& heading, std::string_view text) {
  const size_t indent = columnsOf(heading);
  std::string lines = heading;
  for (size_t column = indent; !text.empty();) {
    std::string_view word = firstWord(text);
    text.remove_prefix(word.size());
    if (column > indent && column + columnsOf(word) > kWidth) {
      lines += '\n' + std::string(indent, ' ');
      column = indent;
      if (word.starts_with(' ')) word.remove_prefix(1);
    }
    lines += word;
    column += columnsOf(word);
  }
  return lines + '\n';
}

std::string twoColumns(const std::vector<std::pair<std::string, std::string>>& rows) {
  size_t width = 0;
  for (const auto& [left, right] : rows) {
    if (columnsOf(left) <= kWidestColumn) width = std::max(width, columnsOf(left));
  }
  std::string text;
  for (const auto& [left, right] : rows) {
    const size_t padding = width - std::min(width, columnsOf(left));
    text += paragraph("  " + left + std::string(padding + 2, ' '), right);
  }
  return text;
}

std::string byteSize(uint64_t bytes) {
  constexpr const char* kUnits[] = {"B", "KiB", "MiB", "GiB", "TiB"};
  double amount = bytes;
  size_t unit = 0;
  for (; amount >= 1024 && unit + 1 < std::size(kUnits); ++unit) amount /= 1024;
  char text[32];
  std::snprintf(text, sizeof text, "%g %s", std::round(amount * 10) / 10, kUnits[unit]);
  return text;
}

void show(std::string_view text, std::FILE* stream) {
  std::fputs(forTerminal(text).c_str(), stream);
  std::fflush(stream);
}

}  // namespace lockstep::cli
