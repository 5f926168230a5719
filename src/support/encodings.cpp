#include "support/encodings.h"

#include <algorithm>
#include <optional>

#include "support/error.h"
#include "support/glibc_iconv.h"
#include "support/language.h"

namespace lockstep {
namespace {

using namespace std::string_view_literals;

/// The strictest come first: nearly all Big5 text is valid GB18030 too, and any is valid Latin-1.
constexpr const char* kGuesses[] = {"GB2312", "BIG5", "GB18030", "WINDOWS-1252", "ISO-8859-1"};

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

DecodedText decode(std::string_view bytes, const std::string& encoding) {
  const char* wide = wideEncodingOf(bytes);
  if (wide == nullptr) {
    // After a UTF-8 mark, a stray byte in a comment must not make all the rest another encoding.
    if (isAscii(bytes) || bytes.starts_with("\ufeff")) return {std::string(bytes)};
    if (auto text = toUtf8(bytes, "UTF-8")) return {std::move(*text)};
  }
  if (const std::string known = wide != nullptr ? wide : encoding; !known.empty()) {
    if (auto text = toUtf8(bytes, known)) return {std::move(*text)};
    throw UserError(tr("the text is not valid {0}", known));
  }
  for (const char* guess : kGuesses) {
    if (auto text = toUtf8(bytes, guess)) return {std::move(*text), guess};
  }
  throw InternalError("Latin-1 has rejected a byte");
}

}  // namespace

bool isAscii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
}

DecodedText decodeText(std::string_view bytes, const std::string& encoding) {
  DecodedText decoded = decode(bytes, encoding);
  if (decoded.text.starts_with("\ufeff")) decoded.text.erase(0, "\ufeff"sv.size());
  return decoded;
}

std::string plainText(std::string_view bytes, const std::string& encoding) {
  std::string text;
  try {
    text = decodeText(bytes, encoding).text;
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
