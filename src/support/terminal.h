// Text on its way to the terminal, for code that goes into users' programs: it needs no C++
// library.
#pragma once

#include <cstddef>

#include "support/catalogue.h"

namespace lockstep {

/// If the locale is GBK or one of its kin, converts the Chinese in UTF-8 `text` in place. Gives the
/// new length, which is never greater.
size_t encodeForTerminal(char* text, size_t length);

/// As `report`, for a printf format that is marked with N_.
[[gnu::format(printf, 1, 2)]] void reportFormatted(const char* format, ...);

}  // namespace lockstep
