// What the fuzzers feed their bytes to. Each target returns if the input is handled or refused with
// a UserError, and throws anything else if a property that must always hold does not.
#pragma once

#include <map>
#include <stdexcept>
#include <string>
#include <string_view>

namespace lockstep::fuzz {

/// PTX modules, with a form feed between those that are linked.
void modules(std::string_view input);
/// The text of an options file. After each form feed follows that of the file "1", "2" and so on.
void flags(std::string_view input);
/// A source file as it was saved.
void source(std::string_view input);

/// By the name of their folder of seeds.
inline std::map<std::string, void (*)(std::string_view)> allTargets() {
  return {{"ptx", modules}, {"flags", flags}, {"source", source}};
}

inline void require(bool holds, const char* property) {
  if (!holds) throw std::logic_error(property);
}

}  // namespace lockstep::fuzz
