#include "support/demangle.h"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

namespace lockstep {

std::string demangled(const std::string& symbol) {
  // Without the prefix, a plain name such as `f` would be read as the type `float`.
  if (!symbol.starts_with("_Z")) return symbol;
  const std::unique_ptr<char, void (*)(void*)> text(
      __cxxabiv1::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  if (!text) return symbol;
  // ABI tags mean nothing to a reader, and Numba's are longer than the rest of the name.
  std::string name = text.get();
  for (size_t at = 0; (at = name.find("[abi:", at)) != std::string::npos;)
    name.erase(at, name.find(']', at) + 1 - at);
  return name;
}

}  // namespace lockstep
