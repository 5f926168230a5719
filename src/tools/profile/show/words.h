// Numbers and tables for people.
#pragma once

#include <cstdint>
#include <string>

#include "support/text.h"
#include "tools/profile/report.h"

namespace lockstep::profile {

std::string grouped(uint64_t number);       ///< 1,234,567
std::string decimal(double number);         ///< 4 or 4.5
std::string byteSize(uint64_t bytes);       ///< 512 bytes or 1.5 MiB
std::string duration(double microseconds);  ///< 4.5 us or 1.2 ms
std::string toText(const Place& place);
std::string titleOf(Limit limit);

/// A report's names are English, so that reports compare. This gives the user's words.
std::string titleOf(const Call& call);

/// At most `width` columns of whole characters, and none that a terminal would obey.
std::string printable(std::string_view text, size_t width);

/// The first `textColumns` are aligned left, and the rest right.
std::string table(const std::vector<Strings>& rows, size_t textColumns = 1);

}  // namespace lockstep::profile
