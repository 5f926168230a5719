#include "compiler/build/link_errors.h"

#include <cctype>
#include <set>

#include "abi/libraries.h"
#include "compiler/flags/sdk.h"
#include "support/language.h"
#include "support/text.h"

namespace lockstep::compiler {
namespace {

struct Library {
  std::string_view prefix;  ///< Of its functions' names, before a capital letter.
  const char* flag;
};

constexpr Library kLibraries[] = {{"nvrtc", "-lnvrtc"}, {"nvml", "-lnvidia-ml"}, {"cu", "-lcuda"}};

std::string flagFor(const std::string& symbol) {
  if (const auto* library = abi::libraryOf(symbol)) return "-l" + std::string(library->prefix);
  for (const auto& [prefix, flag] : kLibraries) {
    if (symbol.starts_with(prefix) &&
        std::isupper(static_cast<unsigned char>(symbol[prefix.size()])))
      return flag;
  }
  return "";
}

}  // namespace

std::string explainLinkErrors(std::string_view messages, const Strings& command) {
  constexpr std::string_view kUndefined = "undefined symbol: ";
  std::set<std::string> flags;
  for (const std::string& line : split(messages, '\n')) {
    const size_t at = line.find(kUndefined);
    if (at == std::string::npos) continue;
    const std::string symbol = line.substr(at + kUndefined.size());
    if (symbol == "main") {
      return tr(
          "a program needs an int main() that launches its kernels; to compile only this part of "
          "one, use `lockstep cc -c`");
    }
    const std::string flag = flagFor(symbol);
    if (!flag.empty() && std::ranges::count(command, flag) == 0)
      flags.insert(flag);
    else if (const auto missing = explainMissingCall(symbol))
      return *missing;
  }
  if (flags.empty()) return {};
  return tr("the program calls a library that is not linked; add {0}",
            join({flags.begin(), flags.end()}, " "));
}

}  // namespace lockstep::compiler
