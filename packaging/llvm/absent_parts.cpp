// lld and clang start every part that LLVM was built with. We leave most out, and these stand for
// them.

#include <llvm/Plugins/PassPlugin.h>

#define STAND_IN(name) \
  extern "C" [[gnu::weak]] void LLVMInitialize##name() {}

#define LLVM_TARGET(name) STAND_IN(name##Target) STAND_IN(name##TargetInfo) STAND_IN(name##TargetMC)
#include <llvm/Config/Targets.def>
#define LLVM_ASM_PRINTER(name) STAND_IN(name##AsmPrinter)
#include <llvm/Config/AsmPrinters.def>
#define LLVM_ASM_PARSER(name) STAND_IN(name##AsmParser)
#include <llvm/Config/AsmParsers.def>

#define HANDLE_EXTENSION(name)                                              \
  llvm::PassPluginLibraryInfo get##name##PluginInfo() {                     \
    return {LLVM_PLUGIN_API_VERSION, #name, "", [](llvm::PassBuilder&) {}}; \
  }
#include <llvm/Support/Extension.def>

/// Debian's build keeps a function for debuggers that calls the solver Z3. Nothing calls that
/// function.
extern "C" const char* Z3_model_to_string() { return ""; }
