#include "compiler/source/encoding.h"

#include <algorithm>

#include "compiler/source/tokens.h"
#include "support/encodings.h"

namespace lockstep::compiler {

DecodedSource decodeSource(std::string_view bytes, const std::string& encoding) {
  auto [text, guess] = decodeText(bytes, encoding);
  DecodedSource source = {std::move(text), std::move(guess)};
  if (isAscii(source.text) && !source.text.ends_with('\x1a')) return {std::move(source.text)};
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

bool needsDecoding(std::string_view bytes, const std::string& encoding) {
  const std::string text = decodeSource(bytes, encoding).text;
  constexpr std::string_view kMark = "\ufeff";
  if (bytes.starts_with(kMark)) bytes.remove_prefix(kMark.size());
  return text != bytes &&
         !std::ranges::equal(tokenize(bytes), tokenize(text), {}, &Token::text, &Token::text);
}

}  // namespace lockstep::compiler
