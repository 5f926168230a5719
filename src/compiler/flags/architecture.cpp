#include "compiler/flags/architecture.h"

#include <dlfcn.h>

#include <charconv>
#include <optional>
#include <set>

#include "gpus/model.h"
#include "support/error.h"
#include "support/language.h"

namespace lockstep::compiler {
namespace {

std::optional<int> architectureOfGpu() {
  if (const gpus::Model* simulated = gpus::simulated()) return simulated->architecture;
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
  const size_t digits = name.find('_') + 1;
  int number = 0;
  const char* suffix = std::from_chars(&name[digits], name.data() + name.size(), number).ptr;
  if (!isOneOf(name.substr(0, digits), {"sm_", "compute_", "lto_"}) ||
      !isOneOf(suffix, {"", "a", "f"}) || number < 10 || number > 199) {
    throw UserError(tr("'{0}' is no GPU architecture; try sm_75, sm_90, native or all", name));
  }
  return number;
}

std::vector<int> numbersOf(const std::string& name) {
  if (name == "all") return {kArchitectures.begin(), kArchitectures.end()};
  if (name == "all-major") return {kArchitectures.front(), 80, 90};
  return {numberOf(name)};
}

}  // namespace

Architectures chooseArchitectures(const Strings& requested) {
  std::set<std::string, std::greater<>> numbers;
  std::string warning;
  for (const std::string& name : requested) {
    for (const int number : numbersOf(name)) {
      if (number < kArchitectures.front()) {
        warning = tr("nvcc 13 would reject the old architecture {0}; its oldest is sm_{1}", name,
                     kArchitectures.front());
      }
      if (number > kArchitectures.back()) continue;
      const auto* newer =
          std::upper_bound(kArchitectures.begin() + 1, kArchitectures.end(), number);
      numbers.insert(std::to_string(newer[-1]) + (name.ends_with("_90a") ? "a" : ""));
    }
  }
  if (numbers.empty()) {
    numbers = {std::to_string(requested.empty() ? kArchitectures.front() : kArchitectures.back())};
  }
  return {{numbers.begin(), numbers.end()}, warning};
}

}  // namespace lockstep::compiler
