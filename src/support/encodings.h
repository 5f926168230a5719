// Text files in whatever encoding their editor chose.
#pragma once

#include <string>
#include <string_view>

namespace lockstep {

bool isAscii(std::string_view text);

bool isUtf8(std::string_view text);

/// UTF-8 without a byte order mark. `encoding` is iconv's name for that of files which are not
/// Unicode; if it is empty, their bytes stay as they are. Throws UserError if they do not fit it.
std::string decodeText(std::string_view bytes, const std::string& encoding);

/// For quoting a source: UTF-8, with a line feed at the end of each line. Bytes that cannot be
/// decoded stay as they are.
std::string plainText(std::string_view bytes, const std::string& encoding = {});

}  // namespace lockstep
