#include "compiler/architecture.h"

#include <dlfcn.h>

#include <charconv>
#include <optional>

#include "support/error.h"
#include "support/language.h"

namespace lockstep::compiler {
namespace {

std::optional<int> architectureOfGpu() {
  constexpr int kMajorAttribute = 75;
  constexpr int kMinorAttribute = 76;
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY);
  if (driver == nullptr) return std::nullopt;
  const auto initialise = reinterpret_cast<int (*)(unsigned)>(dlsym(driver, "cuInit"));
  const auto query =
      reinterpret_cast<int (*)(int*, int, int)>(dlsym(driver, "cuDeviceGetAttribute"));
  int major = 0;
  int minor = 0;
  if (initialise == nullptr || query == nullptr || initialise(0) != 0 ||
      query(&major, kMajorAttribute, 0) != 0 || query(&minor, kMinorAttribute, 0) != 0) {
    return std::nullopt;
  }
  return major * 10 + minor;
}

int numberOf(const std::string& name) {
  if (name == "native") return architectureOfGpu().value_or(kArchitectures.back());
  if (name == "all" || name == "all-major") return kArchitectures.front();
  const size_t digits = name.find('_') + 1;
  int number = 0;
  const char* suffix = std::from_chars(&name[digits], name.data() + name.size(), number).ptr;
  if (!isOneOf(name.substr(0, digits), {"sm_", "compute_", "lto_"}) ||
      !isOneOf(suffix, {"", "a", "f"}) || number < 10 || number > 199) {
    throw UserError(tr("'{0}' is no GPU architecture; try sm_75, sm_90, native or all", name));
  }
  return number;
}

}  // namespace

Architecture chooseArchitecture(const Strings& requested) {
  Architecture chosen;
  std::optional<int> best;
  bool hopperOnly = false;
  for (const std::string& name : requested) {
    const int number = numberOf(name);
    if (number < kArchitectures.front()) {
      chosen.warning = tr("nvcc 13 would reject the old architecture {0}; its oldest is sm_{1}",
                          name, kArchitectures.front());
    }
    if (number <= kArchitectures.back()) best = std::max(best.value_or(0), number);
    hopperOnly |= name.ends_with("_90a");
  }
  const int wanted = best.value_or(requested.empty() ? 0 : kArchitectures.back());
  int number = kArchitectures.front();
  for (const int known : kArchitectures) {
    if (known <= wanted) number = known;
  }
  chosen.number = std::to_string(number) + (hopperOnly ? "a" : "");
  return chosen;
}

}  // namespace lockstep::compiler
