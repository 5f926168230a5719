#include "compiler/text/encoding.h"

#include <algorithm>

#include "compiler/text/tokens.h"
#include "support/encodings.h"
#include "support/error.h"
#include "support/language.h"

namespace lockstep::compiler {
namespace {

std::vector<size_t> tokenOffsets(std::string_view text) {
  std::vector<size_t> offsets;
  for (const Token& token : tokenize(text)) offsets.push_back(token.text.data() - text.data());
  return offsets;
}

/// In GBK, Big5 and Shift-JIS a character's second byte may be that of a backslash. At the end of a
/// comment, it would join the next line to the comment.
void refuseSwallowedCode(const std::string& text) {
  std::string joined = text, apart = text;
  for (size_t at = 1; (at = text.find('\\', at)) != std::string::npos; ++at) {
    const size_t end = text.find_first_not_of(" \t", at + 1);
    if (isAscii({&text[at - 1], 1}) || end == std::string::npos) continue;
    if (text[end] != '\n' && text[end] != '\r') continue;
    apart[at] = joined[at] = ' ';
    joined[end - 1] = '\\';
  }
  const std::vector<size_t> meant = tokenOffsets(apart), seen = tokenOffsets(joined);
  const auto lost = std::ranges::mismatch(meant, seen).in1;
  if (lost == meant.end()) return;
  throw UserError(
      tr("this file is not UTF-8, and line {0} ends in a byte that reads as a backslash, which "
         "would swallow the next line. Save the file as UTF-8, or name its encoding, as in "
         "--source-encoding=GBK",
         std::ranges::count(std::string_view(text).substr(0, *lost), '\n')));
}

}  // namespace

std::string decodeSource(std::string_view bytes, const std::string& encoding) {
  std::string text = decodeText(bytes, encoding);
  if (isAscii(text) && !text.ends_with('\x1a')) return text;
  if (!isUtf8(text)) refuseSwallowedCode(text);
  for (const Token& token : tokenize(text)) {
    if (token.kind != Token::Kind::Space) continue;
    // As many spaces as it has bytes, which is how columns are counted.
    std::fill_n(&text[token.text.data() - text.data()], token.text.size(), ' ');
  }
  return text;
}

bool needsDecoding(std::string_view bytes, const std::string& encoding) {
  const std::string text = decodeSource(bytes, encoding);
  constexpr std::string_view kMark = "\ufeff";
  if (bytes.starts_with(kMark)) bytes.remove_prefix(kMark.size());
  return text != bytes &&
         !std::ranges::equal(tokenize(bytes), tokenize(text), {}, &Token::text, &Token::text);
}

}  // namespace lockstep::compiler
