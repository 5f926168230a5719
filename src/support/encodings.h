// Text files in whatever encoding their editor chose.
#pragma once

#include <string>
#include <string_view>

namespace lockstep {

bool isAscii(std::string_view text);

struct DecodedText {
  std::string text;   ///< UTF-8 without a byte order mark.
  std::string guess;  ///< The encoding, if it was a guess. Else empty.
};

/// `encoding` is iconv's name for that of files which are not Unicode, or empty to guess it.
/// Throws UserError if the bytes do not fit it.
DecodedText decodeText(std::string_view bytes, const std::string& encoding);

/// For quoting a source: UTF-8, with a line feed at the end of each line. Bytes that cannot be
/// decoded stay as they are.
std::string plainText(std::string_view bytes, const std::string& encoding = {});

}  // namespace lockstep
