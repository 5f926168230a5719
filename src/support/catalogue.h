// The choice of language, and the search of its catalogue. These need no C++ library, allocate
// nothing and take no lock, so the driver's loader and signal handlers may call them.
#pragma once

#include <cstdint>

/// Marks a message that stands in a table, for xgettext. `tr` translates it when it is shown.
#define N_(message) message

namespace lockstep {

/// The language of messages, as a web page names it: "en" or "zh-CN".
const char* messageLanguage();

/// The message in that language, in UTF-8 and with its places unfilled. Else `message` itself.
const char* translated(const char* message);
const char* translated(const char* singular, const char* plural, uint64_t count);

}  // namespace lockstep
