// Messages in the user's language. A message is a whole English sentence with numbered places,
//
//     tr("element {0} of {1}", index, name)
//
// which xgettext collects for the catalogues in po/. A translation may reorder the places. Other
// braces, and whatever the arguments hold, stay as they are.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>

#include "support/catalogue.h"

namespace lockstep {

namespace detail {

std::string filled(std::string_view message, std::initializer_list<std::string> arguments);

template <typename T>
std::string argumentText(const T& value) {
  static_assert(!std::is_floating_point_v<T>, "choose the digits to show, and pass them as text");
  if constexpr (std::is_same_v<T, char>)
    return std::string(1, value);
  else if constexpr (std::is_integral_v<T>)
    return std::to_string(value);
  else
    return std::string(value);
}

}  // namespace detail

/// The message in the user's language, in UTF-8. Arguments are text, paths or whole numbers.
template <typename... Arguments>
std::string tr(const char* message, const Arguments&... arguments) {
  return detail::filled(translated(message), {detail::argumentText(arguments)...});
}

/// Like tr, for a message that depends on `count`. That is place {0}, and the rest follow it.
template <typename... Arguments>
std::string trn(const char* singular, const char* plural, uint64_t count,
                const Arguments&... arguments) {
  return detail::filled(translated(singular, plural, count),
                        {std::to_string(count), detail::argumentText(arguments)...});
}

/// UTF-8 text in the locale's encoding, such as GBK. Bytes that are not UTF-8 stay as they are.
/// It is the last step before standard output or standard error. `report` takes it by itself.
std::string forTerminal(std::string_view text);

/// The columns that UTF-8 text fills on a terminal, where a Chinese character takes two.
size_t columnsOf(std::string_view text);

}  // namespace lockstep
