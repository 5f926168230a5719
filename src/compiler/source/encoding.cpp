#include "compiler/source/encoding.h"

#include <iconv.h>

#include <algorithm>
#include <optional>

#include "compiler/source/tokens.h"
#include "support/error.h"
#include "support/language.h"

namespace lockstep::compiler {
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

bool isAscii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
}

/// Known by the byte order mark, or by the zero byte in the first character, which is ASCII.
const char* wideEncodingOf(std::string_view bytes) {
  if (bytes.starts_with("\xff\xfe\0\0"sv) || bytes.starts_with("\0\0\xfe\xff"sv)) return "UTF-32";
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) return "UTF-16";
  if (bytes.size() < 2 || (bytes[0] == 0) == (bytes[1] == 0)) return nullptr;
  return bytes[0] == 0 ? "UTF-16BE" : "UTF-16LE";
}

DecodedSource decode(std::string_view bytes, const std::string& encoding) {
  const char* wide = wideEncodingOf(bytes);
  if (wide == nullptr) {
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

DecodedSource decodeSource(std::string_view bytes, const std::string& encoding) {
  if (isAscii(bytes) && wideEncodingOf(bytes) == nullptr && !bytes.ends_with('\x1a')) {
    return {std::string(bytes)};
  }
  DecodedSource source = decode(bytes, encoding);
  if (source.text.starts_with("\ufeff")) source.text.erase(0, "\ufeff"sv.size());
  bool guessMatters = false;
  for (const Token& token : tokenize(source.text)) {
    guessMatters |= token.kind == Token::Kind::Literal && !isAscii(token.text);
    if (token.kind != Token::Kind::Space) continue;
    // As many spaces as it has bytes, which is how columns are counted.
    std::fill_n(&source.text[token.text.data() - source.text.data()], token.text.size(), ' ');
  }
  if (!guessMatters) source.guess.clear();
  return source;
}

}  // namespace lockstep::compiler
