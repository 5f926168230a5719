#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace lockstep {

using Strings = std::vector<std::string>;

/// The pieces between separators, without the empty ones.
Strings split(std::string_view text, char separator);

std::string join(const Strings& pieces, std::string_view separator);

std::string_view trim(std::string_view text);

inline void append(Strings& list, const Strings& more) {
  list.insert(list.end(), more.begin(), more.end());
}

inline bool isOneOf(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::find(choices.begin(), choices.end(), text) != choices.end();
}

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace lockstep
