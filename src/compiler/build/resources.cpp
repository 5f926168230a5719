#include "compiler/build/resources.h"

#include <format>

#include "ptx/analysis/memory_limits.h"
#include "ptx/analysis/register_estimate.h"
#include "support/language.h"

namespace lockstep::compiler {

std::string resourceUsage(const ptx::Module& module) {
  constexpr const char* kHead = "ptxas info    : ";
  std::string text =
      kHead + tr("Lockstep counts the bytes of memory, but only estimates registers and spills") +
      "\n";
  if (const uint64_t bytes = ptx::constantBytesOf(module))
    text += std::format("{}{} bytes cmem[3]\n", kHead, bytes);
  for (const ptx::Function& kernel : module.functions) {
    if (!kernel.isKernel || !kernel.isDefined) continue;
    const ptx::KernelLayout layout = ptx::layOut(module, kernel);
    const uint32_t wanted = ptx::estimateRegisters(module, layout).likely;
    const uint32_t used = std::min(wanted, ptx::registerLimit(kernel)),
                   spilled = 4 * (wanted - used);
    text += std::format(
        "{0}Compiling entry function '{1}' for '{2}'\n"
        "{0}Function properties for {1}\n"
        "    {3} bytes stack frame, {4} bytes spill stores, {4} bytes spill loads\n"
        "{0}Used {5} registers",
        kHead, kernel.name, module.target.substr(0, module.target.find(',')),
        layout.localBytes + spilled, spilled, used);
    if (layout.staticSharedBytes != 0)
      text += std::format(", {} bytes smem", layout.staticSharedBytes);
    text += '\n';
  }
  return text;
}

}  // namespace lockstep::compiler
