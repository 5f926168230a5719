#include "support/encodings.h"

#include <algorithm>
#include <optional>

#include "support/error.h"
#include "support/glibc_iconv.h"
#include "support/language.h"

namespace lockstep {
namespace {

using namespace std::string_view_literals;

std::optional<std::string> toUtf8(std::string_view bytes, const std::string& encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (converter == reinterpret_cast<iconv_t>(-1)) {
    throw UserError(tr("unknown encoding '{0}'; `iconv --list` shows the known ones", encoding));
  }
  std::string text(bytes.size() * 3, '\0');
  char* from = const_cast<char*>(bytes.data());
  char* to = text.data();
  size_t fromLeft = bytes.size();
  size_t toLeft = text.size();
  iconv(converter, &from, &fromLeft, &to, &toLeft);
  iconv_close(converter);
  if (fromLeft != 0) return std::nullopt;
  text.resize(text.size() - toLeft);
  return text;
}

/// Known by the byte order mark, or by the zero byte in the first character, which is ASCII.
const char* wideEncodingOf(std::string_view bytes) {
  if (bytes.starts_with("\xff\xfe\0\0"sv) || bytes.starts_with("\0\0\xfe\xff"sv)) return "UTF-32";
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) return "UTF-16";
  if (bytes.size() < 2 || (bytes[0] == 0) == (bytes[1] == 0)) return nullptr;
  return bytes[0] == 0 ? "UTF-16BE" : "UTF-16LE";
}

std::string decode(std::string_view bytes, const std::string& encoding) {
  const char* wide = wideEncodingOf(bytes);
  // After a UTF-8 mark, a stray byte in a comment must not make all the rest another encoding.
  if (wide == nullptr && (encoding.empty() || bytes.starts_with("\ufeff") || isUtf8(bytes))) {
    return std::string(bytes);
  }
  const std::string name = wide != nullptr ? wide : encoding;
  if (auto text = toUtf8(bytes, name)) return std::move(*text);
  throw UserError(tr("the text is not valid {0}", name));
}

}  // namespace

bool isAscii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
}

bool isUtf8(std::string_view text) { return isAscii(text) || toUtf8(text, "UTF-8"); }

std::string decodeText(std::string_view bytes, const std::string& encoding) {
  std::string text = decode(bytes, encoding);
  if (text.starts_with("\ufeff")) text.erase(0, "\ufeff"sv.size());
  return text;
}

std::string plainText(std::string_view bytes, const std::string& encoding) {
  std::string text;
  try {
    text = decodeText(bytes, encoding);
  } catch (const UserError&) {
    text = bytes;
  }
  std::string plain;
  for (size_t at = 0; at < text.size(); ++at) {
    if (text.compare(at, 2, "\r\n") != 0) plain += text[at] == '\r' ? '\n' : text[at];
  }
  return plain;
}

}  // namespace lockstep
