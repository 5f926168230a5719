#pragma once

#include <string>
#include <string_view>

namespace lockstep::compiler {

struct DecodedSource {
  std::string text;  ///< UTF-8 without a byte order mark. Unusual spaces in code are plain ones.
  /// The encoding, if it was a guess and a literal depends on it. Else empty.
  std::string guess;
};

/// `encoding` is iconv's name for that of files which are not Unicode, or empty to guess it.
/// Throws UserError if the bytes do not fit it.
DecodedSource decodeSource(std::string_view bytes, const std::string& encoding);

/// Whether another compiler, which takes the bytes for UTF-8, would see other code or strings.
bool needsDecoding(std::string_view bytes, const std::string& encoding);

}  // namespace lockstep::compiler
