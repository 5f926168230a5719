#include "device/execution/kernel_loader.h"

#include <dlfcn.h>

#include <algorithm>
#include <bit>
#include <cstdio>
#include <cstring>

#include "device/base/failure.h"
#include "device/base/observer.h"
#include "device/execution/debugger.h"
#include "device/execution/own_faults.h"
#include "device/execution/services.h"
#include "jit/lower/lower.h"
#include "support/caches.h"
#include "support/environment.h"
#include "support/language.h"
#include "support/platform/modules.h"

#if defined(__x86_64__)
#define HALF_FLOAT_FUNCTIONS(X) X(__extendhfdf2) X(__extendhfsf2) X(__truncdfhf2) X(__truncsfhf2)
#else
#define HALF_FLOAT_FUNCTIONS(X)
#endif

// LLVM calls these where the CPU has no instruction. An old machine's libgcc lacks them, so we
// bring ours.
#define X(function) extern "C" void function();
HALF_FLOAT_FUNCTIONS(X)
#undef X

namespace lockstep::device {
namespace {

/// For each kernel. One that is dropped comes back from the disk.
constexpr size_t kMaxVariants = 64;

/// An entry of the cache ends with the numbers that the kernel's lines had.
std::vector<char> withLines(std::vector<char> object, const ptx::KernelText& kernel) {
  for (const auto& [file, line] : kernel.lines) {
    const auto bytes = std::bit_cast<std::array<char, sizeof line>>(line);
    object.insert(object.end(), bytes.begin(), bytes.end());
  }
  return object;
}

jit::MovedLines takeLines(std::vector<char>& entry, const ptx::KernelText& kernel) {
  jit::MovedLines moved;
  for (size_t i = kernel.lines.size(); i-- > 0;) {
    const auto& [file, now] = kernel.lines[i];
    uint32_t before = 0;
    std::memcpy(&before, &*(entry.end() - sizeof before), sizeof before);
    entry.resize(entry.size() - sizeof before);
    if (before != now) moved[{file, before}] = now;
  }
  return moved;
}

void* resolveSymbol(const std::string& name) {
#define X(function) \
  if (name == #function) return reinterpret_cast<void*>(function);
  HALF_FLOAT_FUNCTIONS(X)
#undef X
  void* service = observer().findSymbol(name);
  if (service == nullptr) service = findService(name);
  return service != nullptr ? service : dlsym(RTLD_DEFAULT, name.c_str());
}

}  // namespace

KernelLoader::KernelLoader()
    : settings_(simd::Settings::fromEnvironment()),
      explains_(environmentText("LOCKSTEP_EXPLAIN").value_or("0") != "0"),
      cache_(cacheFolder() / kKernelCache.folder, kKernelCache.byteLimit) {}

std::shared_ptr<const jit::LinkedKernel> KernelLoader::codeFor(Function& function,
                                                               const abi::Variant& variant,
                                                               Scheduler& scheduler) {
  auto& variants = function.variants;
  const auto findVariant = [&] {
    return std::ranges::find(variants, variant, [](const auto& entry) { return entry.first; });
  };
  if (findVariant() == variants.end()) {
    std::shared_ptr<const jit::LinkedKernel> code;
    try {
      const Scheduler::Compiling unlocked(scheduler);
      code = load(function, variant);
    } catch (const UserError& error) {
      fail(CUDA_ERROR_INVALID_PTX, tr("kernel {0}: {1}", function.displayName(), error.what()));
    }
    if (findVariant() == variants.end()) {  // Another thread may have been quicker.
      if (explains_) std::fputs(forTerminal(code->kernel->explanation).c_str(), stderr);
      if (variants.size() == kMaxVariants) variants.pop_back();
      variants.emplace_back(variant, std::move(code));
    }
  }
  const auto found = findVariant();
  std::rotate(variants.begin(), found, found + 1);
  return variants.front().second;
}

std::shared_ptr<const jit::LinkedKernel> KernelLoader::load(const Function& function,
                                                            const abi::Variant& variant) {
  std::call_once(prepared_, [this] {
    // A kernel holds its own explanation, hence the language.
    compilerKey_ = buildIdAt(reinterpret_cast<void*>(resolveSymbol)) + buildIdAt(toolModule()) +
                   settings_.cacheKey() + messageLanguage();
    linker_.emplace(resolveSymbol);
  });
  if (debugger() != nullptr) return debugger()->load(function, variant, *linker_);
  const ptx::KernelText text = ptx::textOf(function.module->source, function.layout);
  const jit::Digest key = keyOf(function, text, variant);
  if (settings_.dump.empty()) {
    if (auto cached = cache_.load(key)) {
      jit::MovedLines moved = takeLines(*cached, text);
      return linker_->link(std::move(*cached), std::move(moved));
    }
  }

  simd::Settings settings = settings_;
  settings.forceGeneral |= observer().settings.forcesGeneralSchedule;
  const std::shared_ptr<lower::Hooks> hooks = observer().hooksFor(function);
  const auto lowerKernel = [&](llvm::Module& target) {
    return lower::lowerKernel(function.module->source, function.source->name, target, variant,
                              hooks.get());
  };
  std::vector<char> object;
  containOwnFaults([&] { object = simd::compileKernel(lowerKernel, variant, settings); });
  auto code = linker_->link(std::move(object));
  cache_.store(key, withLines(code->object, text));
  return code;
}

jit::Digest KernelLoader::keyOf(const Function& function, const ptx::KernelText& kernel,
                                const abi::Variant& variant) const {
  // A new field breaks this binding, and so cannot be left out of the key.
  const auto& [block, stackBytes, sharedBytes, huge, paged, unaligned, textures, known] = variant;
  std::string text = compilerKey_ + kernel.text;
  // Explanations name lines, and a tool's hooks may know anything of the module.
  if (explains_ || toolModule() != nullptr) text += jit::hexadecimal(function.module->code->digest);
  for (const auto& [offset, bytes, value] : known)
    text +=
        " " + std::to_string(offset) + ":" + std::to_string(bytes) + "=" + std::to_string(value);
  for (const uint32_t number : std::initializer_list<uint32_t>{
           block.x, block.y, block.z, stackBytes, sharedBytes, huge, paged, unaligned, textures}) {
    text += " " + std::to_string(number);
  }
  return jit::digestOf(text);
}

}  // namespace lockstep::device
