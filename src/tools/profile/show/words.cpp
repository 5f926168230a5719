#include "tools/profile/show/words.h"

#include <cmath>

#include "support/language.h"

namespace lockstep::profile {

std::string grouped(uint64_t number) {
  std::string text = std::to_string(number);
  for (size_t at = text.size(); at > 3; at -= 3) text.insert(at - 3, ",");
  return text;
}

std::string decimal(double number) {
  const auto tenths = static_cast<uint64_t>(std::round(std::clamp(number * 10, 0.0, 1e19)));
  return grouped(tenths / 10) + (tenths % 10 != 0 ? "." + std::to_string(tenths % 10) : "");
}

std::string byteSize(uint64_t bytes) {
  if (bytes < 1024) return tr("{0} bytes", grouped(bytes));
  double size = static_cast<double>(bytes) / 1024;
  for (const char* unit : {" KiB", " MiB"}) {
    if (size < 1024) return decimal(size) + unit;
    size /= 1024;
  }
  return decimal(size) + " GiB";
}

std::string duration(double microseconds) {
  if (microseconds < 1e3) return decimal(microseconds) + " us";
  return microseconds < 1e6 ? decimal(microseconds / 1e3) + " ms"
                            : decimal(microseconds / 1e6) + " s";
}

std::string titleOf(Limit limit) {
  constexpr const char* kTitles[] = {
#define LIMIT(name, key, title) title,
#include "tools/profile/limits.def"
#undef LIMIT
  };
  return translated(kTitles[static_cast<size_t>(limit)]);
}

std::string toText(const Place& place) {
  if (place.line == 0) return tr("unknown line");
  return printable(place.file.substr(place.file.rfind('/') + 1), 32) + ":" +
         std::to_string(place.line);
}

std::string titleOf(const Call& call) {
  return call.action == Action::Launch ? call.name : translated(call.name.c_str());
}

std::string printable(std::string_view text, size_t width) {
  std::string shown(text);
  if (columnsOf(text) > width) {
    size_t end = 0;
    while (end < text.size() && columnsOf(text.substr(0, end + 1)) + 3 <= width) ++end;
    shown.replace(end, std::string::npos, "...");
  }
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
  return shown;
}

std::string table(const std::vector<Strings>& rows, size_t textColumns) {
  std::vector<size_t> widths;
  for (const Strings& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], columnsOf(row[i]));
  }
  std::string text;
  for (const Strings& row : rows) {
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string gap(widths[i] - columnsOf(row[i]), ' ');
      text += "  " + (i < textColumns ? row[i] + gap : gap + row[i]);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace lockstep::profile
