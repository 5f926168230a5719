#include "device/execution/kernel_loader.h"

#include <dlfcn.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdio>
#include <cstring>

#include "device/base/failure.h"
#include "device/base/observer.h"
#include "device/execution/background.h"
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

/// In the cache, the object is followed by the numbers that the kernel's lines had, and by the
/// contest's next round.
std::vector<char> entryFor(std::vector<char> object, const ptx::KernelText& kernel,
                           unsigned round) {
  for (const auto& [file, line] : kernel.lines) {
    const auto bytes = std::bit_cast<std::array<char, sizeof line>>(line);
    object.insert(object.end(), bytes.begin(), bytes.end());
  }
  object.push_back(static_cast<char>(round));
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

void explain(const jit::LinkedKernel& code) {
  std::fputs(forTerminal(code.kernel->explanation).c_str(), stderr);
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

std::shared_ptr<Contest> KernelLoader::codeFor(Function& function, const abi::Variant& variant,
                                               Scheduler& scheduler) {
  allowBackgroundJobs();
  auto& variants = function.variants;
  const auto findVariant = [&] { return std::ranges::find(variants, variant, &Contest::variant); };
  if (findVariant() == variants.end()) {
    std::shared_ptr<Contest> contest;
    try {
      const Scheduler::Compiling unlocked(scheduler);
      contest = load(function, variant);
    } catch (const UserError& error) {
      fail(CUDA_ERROR_INVALID_PTX, tr("kernel {0}: {1}", function.displayName(), error.what()));
    }
    if (findVariant() == variants.end()) {  // Another thread may have been quicker.
      if (explains_) explain(contest->best());
      if (variants.size() == kMaxVariants) variants.pop_back();
      variants.push_back(std::move(contest));
    }
  }
  const auto found = findVariant();
  std::rotate(variants.begin(), found, found + 1);
  return variants.front();
}

void KernelLoader::challenge(const std::shared_ptr<Function>& function,
                             const std::shared_ptr<Contest>& contest) {
  if (!contest->isDue()) return;
  tryInBackground([this, function, contest] {
    if (!contest->isDue()) return;  // The job before may have been for the same round.
    std::shared_ptr<const jit::LinkedKernel> challenger;
    try {
      challenger = compile(*function, contest->beginRound());
    } catch (const std::exception& error) {
      if (explains_) report(tr("kernel {0}: {1}", function->displayName(), error.what()));
    }
    if (const auto verdict = contest->enter(challenger)) settle(*function, *contest, *verdict);
  });
}

void KernelLoader::settle(const Function& function, const Contest& contest,
                          const Contest::Verdict& verdict) const {
  if (explains_ && verdict.speedUp != 0) {
    report(
        tr("kernel {0}: in a trial, code with a lane count of {1} ran at {2}% of the speed so far",
           function.displayName(), verdict.lanes, std::lround(100 * verdict.speedUp)));
  }
  if (verdict.challengerWon) {
    if (explains_) explain(contest.best());
    const ptx::KernelText text = ptx::textOf(function.module->source, function.layout);
    cache_.store(contest.key, entryFor(contest.best().object, text, contest.round()));
  } else if (auto entry = cache_.load(contest.key)) {
    entry->back() = static_cast<char>(contest.round());
    cache_.store(contest.key, *entry);
  }
}

std::shared_ptr<Contest> KernelLoader::load(const Function& function, const abi::Variant& variant) {
  std::call_once(prepared_, [this] {
    // A kernel holds its own explanation, hence the language.
    compilerKey_ = buildIdAt(reinterpret_cast<void*>(resolveSymbol)) + buildIdAt(toolModule()) +
                   settings_.cacheKey() + messageLanguage();
    linker_.emplace(resolveSymbol);
  });
  if (debugger() != nullptr) {
    return std::make_shared<Contest>(variant, jit::Digest(),
                                     debugger()->load(function, variant, *linker_), 0, 0);
  }
  const ptx::KernelText text = ptx::textOf(function.module->source, function.layout);
  const jit::Digest key = keyOf(function, text, variant);
  std::shared_ptr<const jit::LinkedKernel> code;
  unsigned round = 0;
  if (auto entry = settings_.dump.empty() ? cache_.load(key) : std::nullopt) {
    round = static_cast<uint8_t>(entry->back());
    entry->pop_back();
    jit::MovedLines moved = takeLines(*entry, text);
    code = linker_->link(std::move(*entry), std::move(moved));
  } else {
    code = compile(function, variant);
    round = code->kernel->isQuick != 0 ? 0 : 1;
    cache_.store(key, entryFor(code->object, text, round));
  }
  const bool triesLanes = code->kernel->runBlock != nullptr && !function.dependsOnOrder &&
                          settings_.lanes == 0 && settings_.allows(simd::Optimisation::Trials);
  const unsigned end = toolModule() != nullptr ? 0 : triesLanes ? Contest::kRounds : 1;
  return std::make_shared<Contest>(variant, key, std::move(code), round, end);
}

std::shared_ptr<const jit::LinkedKernel> KernelLoader::compile(const Function& function,
                                                               const abi::Variant& variant) {
  simd::Settings settings = settings_;
  settings.forceGeneral |=
      observer().settings.forcesGeneralSchedule && variant.hooks == abi::kUsualHooks;
  settings.runsWholeWarps = observer().settings.runsWholeWarps;
  const auto hooks =
      variant.hooks == abi::kNoHooks ? nullptr : observer().hooksFor(function, variant.hooks);
  const auto lowerKernel = [&](llvm::Module& target) {
    return lower::lowerKernel(function.module->source, function.source->name, target, variant,
                              hooks.get());
  };
  std::vector<char> object;
  containOwnFaults([&] { object = simd::compileKernel(lowerKernel, variant, settings); });
  return linker_->link(std::move(object));
}

jit::Digest KernelLoader::keyOf(const Function& function, const ptx::KernelText& kernel,
                                const abi::Variant& variant) const {
  // A new field breaks this binding, and so cannot be left out of the key.
  const auto& [block, stackBytes, sharedBytes, huge, paged, clusters, unaligned, textures, lanes,
               hot, hooks, known] = variant;
  std::string text = compilerKey_ + kernel.text;
  // Explanations name lines, and a tool's hooks may know anything of the module.
  if (explains_ || toolModule() != nullptr) text += jit::hexadecimal(function.module->code->digest);
  for (const auto& [offset, bytes, value] : known)
    text +=
        " " + std::to_string(offset) + ":" + std::to_string(bytes) + "=" + std::to_string(value);
  for (const uint32_t number :
       std::initializer_list<uint32_t>{block.x, block.y, block.z, stackBytes, sharedBytes, huge,
                                       paged, clusters, unaligned, textures, lanes, hot, hooks}) {
    text += " " + std::to_string(number);
  }
  return jit::digestOf(text);
}

}  // namespace lockstep::device
