#include "support/demangle.h"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>

namespace lockstep {

std::string_view withoutUnitSuffix(std::string_view symbol) {
  return symbol.substr(0, std::min(symbol.rfind("__intern__"), symbol.rfind("__static__")));
}

std::string demangled(const std::string& symbol) {
  // Without the prefix, a plain name such as `f` would be read as the type `float`.
  if (!symbol.starts_with("_Z")) return symbol;
  const std::unique_ptr<char, void (*)(void*)> text(
      __cxxabiv1::__cxa_demangle(std::string(withoutUnitSuffix(symbol)).c_str(), nullptr, nullptr,
                                 nullptr),
      std::free);
  if (!text) return symbol;
  // ABI tags mean nothing to a reader, and Numba's are longer than the rest of the name.
  std::string name = text.get();
  for (size_t at = 0; (at = name.find("[abi:", at)) != std::string::npos;)
    name.erase(at, name.find(']', at) + 1 - at);
  return name;
}

std::string shortened(const std::string& symbol, const std::string& name) {
  constexpr size_t kLongest = 400;
  if (name.size() <= kLongest || !symbol.starts_with("_Z")) return name;
  // The C++ library gives up on the longest symbols, so this reads their leading names itself.
  std::string start;
  const char* next = symbol.c_str() + (symbol[2] == 'N' ? 3 : 2);
  while (*next != 'I') {
    char* word = nullptr;
    const size_t length = std::strtoul(next + (*next == 'L'), &word, 10);
    if (length == 0 || length > std::strlen(word)) return name;
    start += (start.empty() ? "" : "::") + std::string(word, length);
    next = word + length;
  }
  return start + "<...>";
}

std::string kernelName(const std::string& symbol) {
  std::string name = demangled(symbol);
  if (name == symbol) return name;
  if (constexpr std::string_view kResult = "void "; name.starts_with(kResult))
    name.erase(0, kResult.size());
  for (int depth = 0; !name.empty() && (depth > 0 || name.back() == ')'); name.pop_back())
    depth += (name.back() == ')') - (name.back() == '(');
  return name;
}

}  // namespace lockstep
