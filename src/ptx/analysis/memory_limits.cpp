#include "ptx/analysis/memory_limits.h"

#include "gpus/model.h"
#include "ptx/analysis/layout.h"
#include "support/demangle.h"
#include "support/language.h"

namespace lockstep::ptx {

uint64_t constantBytesOf(const Module& module) {
  uint64_t bytes = 0;
  for (const Variable& variable : module.variables) {
    if (variable.space == Space::Const && variable.linkage != Linkage::Extern)
      bytes += variable.bytes;
  }
  return bytes;
}

std::optional<std::string> explainExcessOfShared(const Module& module, const Function& kernel,
                                                 const KernelLayout& layout) {
  const uint64_t most =
      module.isOnlyForHopper() ? gpus::kH100.maxBlockSharedBytes() : gpus::kMaxStaticSharedBytes;
  if (layout.staticSharedBytes <= most) return std::nullopt;
  return tr(
      "kernel {0} declares {1} bytes of shared memory, but a GPU allows {2}; more must be dynamic",
      demangled(kernel.name), layout.staticSharedBytes, most);
}

}  // namespace lockstep::ptx
