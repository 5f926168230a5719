#include "jit/simd/target.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <mutex>

#include "support/error.h"
#include "support/language.h"

namespace lockstep::simd {
namespace {

using namespace llvm;

/// A value of LOCKSTEP_CPU.
struct Level {
  StringLiteral word, cpu, hostFeature;
};
constexpr Level kLevels[] = {{"sse4", "x86-64-v2", "sse4.2"},
                             {"avx2", "x86-64-v3", "avx2"},
                             {"avx512", "x86-64-v4", "avx512vl"}};

const Level& levelNamed(const std::string& word) {
  for (const Level& level : kLevels) {
    if (level.word == word) return level;
  }
  throw UserError(tr("LOCKSTEP_CPU is '{0}', but must be 'sse4', 'avx2' or 'avx512'", word));
}

std::string hostFeatures() {
  std::vector<std::string> features;
  for (const auto& [name, present] : sys::getHostCPUFeatures()) {
    features.push_back((present ? "+" : "-") + name.str());
  }
  sort(features);
  return join(features, ",");
}

/// LLVM has no other way to set these than its command line's options.
constexpr std::pair<StringLiteral, StringLiteral> kOptions[] = {
    // The instruction schedulers take quadratic time, and out-of-order CPUs hardly need them.
    {"enable-misched", "false"},
    {"enable-post-misched", "false"},
    {"disable-post-ra", "true"},
    // Following variables for a debugger is slow even where there are none.
    {"experimental-debug-variable-locations", "false"},
    // CodeGenPrepare starts over after each change, unless it takes the function for huge.
    {"cgpp-huge-func", "0"},
};

void registerBackEnds() {
  static std::once_flag once;
  std::call_once(once, [] {
#define REGISTER(name)                \
  LLVMInitialize##name##TargetInfo(); \
  LLVMInitialize##name##Target();     \
  LLVMInitialize##name##TargetMC();   \
  LLVMInitialize##name##AsmPrinter();
    REGISTER(X86)
    REGISTER(AArch64)
#undef REGISTER
    for (const auto& [name, value] : kOptions) {
      if (cl::Option* option = cl::getRegisteredOptions().lookup(name))
        option->addOccurrence(0, name, value);
    }
  });
}

SmallVector<char, 0> emit(TargetMachine& machine, Module& module, CodeGenFileType type) {
  SmallVector<char, 0> bytes;
  raw_svector_ostream stream(bytes);
  legacy::PassManager passes;
  if (machine.addPassesToEmitFile(passes, stream, nullptr, type)) {
    throw InternalError("the back end cannot write this kind of file");
  }
  passes.run(module);
  return bytes;
}

}  // namespace

Target::Target(const Settings& settings) {
  registerBackEnds();
  const Triple triple(settings.triple.empty() ? sys::getProcessTriple() : settings.triple);
  std::string cpu, features;
  if (!settings.cpu.empty()) {
    cpu = levelNamed(settings.cpu).cpu;
  } else if (settings.triple.empty()) {
    cpu = sys::getHostCPUName();
    features = hostFeatures();
  }
  // Where gathers are no faster than scalar loads, they are still far quicker to compile.
  if (triple.isX86()) features += features.empty() ? "+fast-gather" : ",+fast-gather";

  std::string problem;
  const llvm::Target* backEnd = TargetRegistry::lookupTarget(triple, problem);
  if (backEnd == nullptr) throw UserError(tr("cannot generate code for this CPU: {0}", problem));
  machine_.reset(backEnd->createTargetMachine(triple, cpu, features, {}, Reloc::PIC_,
                                              CodeModel::Small, CodeGenOptLevel::Default));
  if (!triple.isX86()) return;

  const auto has = [&](StringRef list) {
    return machine_->getMCSubtargetInfo()->checkFeatures(list);
  };
  if (has("+avx512vl,+avx512bw,+avx512dq")) {
    vectorBytes_ = 64;
    smallestMasked_ = 1;
    hasMaskRegisters_ = true;
    return;
  }
  vectorRegisters_ = 16;
  if (has("+avx2")) {
    vectorBytes_ = 32;
    smallestMasked_ = 4;
  }
}

Target::~Target() = default;

bool Target::reordersLoads() const { return !machine_->getTargetTriple().isX86(); }

void Target::adopt(Module& module) const {
  module.setTargetTriple(machine_->getTargetTriple());
  module.setDataLayout(machine_->createDataLayout());
}

void Target::tune(Function& function) const {
  const std::string bits = utostr(vectorBytes_ * 8);
  function.addFnAttr("prefer-vector-width", bits);
  function.addFnAttr("min-legal-vector-width", bits);
  function.addFnAttr("no-builtins");
  function.setDoesNotThrow();
}

std::vector<char> Target::emitObject(Module& module) const {
  const auto bytes = emit(*machine_, module, CodeGenFileType::ObjectFile);
  return {bytes.begin(), bytes.end()};
}

std::string Target::emitAssembly(const Module& module) const {
  const auto text = emit(*machine_, *CloneModule(module), CodeGenFileType::AssemblyFile);
  return {text.begin(), text.end()};
}

std::string describeHost() { return sys::getHostCPUName().str() + " " + hostFeatures(); }

void requireHostRuns(const std::string& cpu) {
  if (!cpu.empty() && !sys::getHostCPUFeatures().lookup(levelNamed(cpu).hostFeature)) {
    throw UserError(tr("LOCKSTEP_CPU is '{0}', which this machine cannot run", cpu));
  }
}

}  // namespace lockstep::simd
