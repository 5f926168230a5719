// Laying text out for a terminal, in either language.
#pragma once

#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace lockstep::cli {

/// `text` after `heading`, folded to the terminal's usual width with further lines indented as far.
std::string paragraph(const std::string& heading, std::string_view text);

/// Indented rows whose second column is aligned.
std::string twoColumns(const std::vector<std::pair<std::string, std::string>>& rows);

/// "48 KiB", "1.5 GiB"
std::string byteSize(uint64_t bytes);

/// Writes UTF-8 text in the locale's encoding.
void show(std::string_view text, std::FILE* stream = stdout);

}  // namespace lockstep::cli
