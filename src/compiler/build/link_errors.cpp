#include "compiler/build/link_errors.h"

#include <cctype>
#include <set>

#include "support/language.h"
#include "support/text.h"

namespace lockstep::compiler {
namespace {

struct Library {
  std::string_view prefix;  ///< Of its functions' names, before a capital letter.
  const char* flag;
};

constexpr Library kLibraries[] = {
    {"cublasLt", "-lcublasLt"}, {"cublas", "-lcublas"}, {"cufft", "-lcufft"},
    {"curand", "-lcurand"},     {"nvrtc", "-lnvrtc"},   {"nvml", "-lnvidia-ml"},
    {"cu", "-lcuda"},
};

const char* flagFor(const std::string& symbol) {
  for (const auto& [prefix, flag] : kLibraries) {
    if (symbol.starts_with(prefix) &&
        std::isupper(static_cast<unsigned char>(symbol[prefix.size()])))
      return flag;
  }
  return nullptr;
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
    const char* flag = flagFor(symbol);
    if (flag != nullptr && std::ranges::count(command, flag) == 0) flags.insert(flag);
  }
  if (flags.empty()) return {};
  return tr("the program calls a library that is not linked; add {0}",
            join({flags.begin(), flags.end()}, " "));
}

}  // namespace lockstep::compiler
