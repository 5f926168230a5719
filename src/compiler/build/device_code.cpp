#include "compiler/build/device_code.h"

#include "compiler/build/resources.h"
#include "gpus/model.h"
#include "ptx/analysis/layout.h"
#include "ptx/analysis/memory_limits.h"
#include "ptx/analysis/unsupported.h"
#include "ptx/instructions.h"
#include "ptx/link.h"
#include "ptx/syntax/parser.h"
#include "support/demangle.h"
#include "support/language.h"

namespace lockstep::compiler {
namespace {

constexpr uint32_t kMaxParameterBytesOfPtx80 = 4352;

/// clang writes PTX 8.0, which more drivers accept than any later version.
uint32_t lowestVersionFor(const ptx::Module& module) {
  uint32_t version = module.version;
  for (const ptx::Function& function : module.functions) {
    if (function.isKernel && function.parameterBytes > kMaxParameterBytesOfPtx80)
      version = std::max(version, 81U);
    forEachInstruction(function, [&](const ptx::Instruction& instruction) {
      version = std::max(version, instruction.mnemonic->firstVersion);
    });
  }
  return version;
}

void raiseVersion(std::string& text) try {
  const uint32_t version = lowestVersionFor(ptx::parse(text));
  constexpr std::string_view kDirective = ".version ";
  text.replace(text.find(kDirective) + kDirective.size(), 3,
               std::to_string(version / 10) + "." + std::to_string(version % 10));
} catch (const ptx::Error&) {  // NOLINT(bugprone-empty-catch): checkDeviceCode tells of it.
}

void checkMemoryLimits(const ptx::Module& module) {
  if (const uint64_t bytes = ptx::constantBytesOf(module); bytes > gpus::kMaxConstantBytes) {
    throw UserError(
        tr("the __constant__ variables take {0} bytes, but a GPU allows {1}; declare the large "
           "ones __device__",
           bytes, gpus::kMaxConstantBytes));
  }
  for (const ptx::Function& kernel : module.functions) {
    if (!kernel.isKernel || !kernel.isDefined) continue;
    if (const auto excess = ptx::explainExcessOfShared(module, kernel, ptx::layOut(module, kernel)))
      throw UserError(*excess);
  }
}

std::string placeOf(const ptx::Unsupported& use) {
  return use.file.empty() ? "" : use.file + ":" + std::to_string(use.line) + ": ";
}

/// Empty if the text cannot be read, of which checkDeviceCode tells.
std::vector<ptx::Unsupported> findBeyondPlainHopper(const std::string& text) try {
  if (text.empty()) return {};
  ptx::Module module = ptx::parse(text);
  module.target = "sm_90";
  return ptx::findTooNew(module);
} catch (const ptx::Error&) {
  return {};
}

}  // namespace

bool needsHopperTarget(const std::string& text) { return !findBeyondPlainHopper(text).empty(); }

void checkAsPlainHopper(const std::string& text) {
  for (const ptx::Unsupported& use : findBeyondPlainHopper(text))
    throw UserError(placeOf(use) +
                    tr("with -arch=sm_90a, nvcc also compiles for sm_90: {0}", use.message));
}

std::string finishPtx(std::string ptx) {
  // A texture reference is a variable that holds a texture object.
  constexpr std::string_view kReference = ".global .texref ";
  for (size_t at = 0; (at = ptx.find(kReference, at)) != std::string::npos;) {
    ptx.replace(at, kReference.size(), ".global .u64    ");
  }
  raiseVersion(ptx);
  return ptx;
}

void checkDeviceCode(const Session& session, const std::string& text,
                     const std::filesystem::path& source) {
  if (session.options.dryRun) return;
  ptx::Module module;
  try {
    module = ptx::parse(text);
  } catch (const ptx::BeyondGpus&) {
    throw;
  } catch (const ptx::Error& error) {
    return session.warn(
        tr("the CPU device cannot load this device code (-ptx shows it): {0}", error.what()));
  }
  if (const Strings names = ptx::undefinedNames(module); !names.empty()) {
    const std::string name = demangled(names.front());
    throw UserError(source.empty()
                        ? tr("device code uses '{0}', but no file that is linked defines it", name)
                        : tr("device code uses '{0}', but {1} does not define it; if another file "
                             "does, compile both with -rdc=true",
                             name, source));
  }
  checkMemoryLimits(module);
  if (session.options.showsResources)
    std::fputs(forTerminal(resourceUsage(module)).c_str(), stderr);
  if (const auto tooNew = ptx::findTooNew(module); !tooNew.empty()) {
    throw UserError(placeOf(tooNew.front()) + tooNew.front().message);
  }
  for (const ptx::Unsupported& use : ptx::findUnsupported(module))
    session.warn(placeOf(use) + use.message);
}

}  // namespace lockstep::compiler
