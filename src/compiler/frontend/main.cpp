// lockstep-clang: one compilation by clang's libraries, in nvcc's dialect. See protocol.h.
#include <clang/Basic/DiagnosticIDs.h>
#include <clang/Driver/Compilation.h>
#include <clang/Driver/Driver.h>
#include <clang/Frontend/CompilerInstance.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/TargetSelect.h>

#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/FrontendActions.h>
#include <llvm/Support/CommandLine.h>
#include <cstdlib>

#include "compiler/flags/sdk.h"
#include "compiler/frontend/gcc_flags.h"
#include "compiler/frontend/host_steps.h"
#include "compiler/frontend/ir/passes.h"
#include "compiler/frontend/ir/tuned_build.h"
#include "compiler/frontend/syntax/messages.h"
#include "compiler/frontend/text/source_files.h"
#include "compiler/protocol.h"
#include "compiler/toolkit.h"
#include "support/error.h"
#include "support/files.h"
#include "support/language.h"

namespace lockstep::compiler {
namespace {

using Arguments = std::vector<const char*>;

/// Repairs can uncover further errors, which an invalid declaration had hidden.
constexpr int kMaxAttempts = 16;

std::string takeFlag(Arguments& arguments, std::string_view flag) {
  const auto found = std::ranges::find_if(
      arguments, [&](std::string_view word) { return word.starts_with(flag); });
  if (found == arguments.end()) return {};
  std::string value = *found + flag.size();
  arguments.erase(found);
  return value;
}

void initialiseTargets() {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  llvm::InitializeNativeTargetAsmParser();
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
}

/// Asks clang's driver for the front end's settings. Null after an error.
std::shared_ptr<clang::CompilerInvocation> invocationFor(const Arguments& arguments) {
  clang::DiagnosticOptions options;
  Messages messages(options);
  clang::DiagnosticsEngine engine(clang::DiagnosticIDs::create(), options, &messages, false);
  engine.setIgnoreAllWarnings(true);
  clang::driver::Driver driver(arguments[0], hostTriple(), engine);
  const std::unique_ptr<clang::driver::Compilation> plan(driver.BuildCompilation(arguments));
  auto invocation = std::make_shared<clang::CompilerInvocation>();
  if (plan && !engine.hasErrorOccurred() && !plan->getJobs().empty()) {
    const llvm::ArrayRef<const char*> settings = plan->getJobs().begin()->getArguments();
    clang::CompilerInvocation::CreateFromArgs(*invocation, settings.drop_front(), engine);
  }
  // NVIDIA's folders also come by way of CPATH and -Xcompiler.
  std::erase_if(invocation->getHeaderSearchOpts().UserEntries,
                [](const auto& entry) { return isSdkFolder(entry.Path); });
  messages.show();
  return engine.hasErrorOccurred() ? nullptr : invocation;
}

/// clang's own choice would bring its static analyser into the wheel. Never freed, as the compiler.
clang::FrontendAction& actionFor(const clang::CompilerInvocation& settings) {
  using namespace clang;
  switch (settings.getFrontendOpts().ProgramAction) {
    case frontend::EmitAssembly: return *new EmitAssemblyAction;
    case frontend::EmitBC: return *new EmitBCAction;
    case frontend::EmitLLVM: return *new EmitLLVMAction;
    case frontend::EmitObj: return *new EmitObjAction;
    case frontend::GeneratePCH: return *new GeneratePCHAction;
    case frontend::ParseSyntaxOnly: return *new SyntaxOnlyAction;
    case frontend::PrintPreprocessedInput: return *new PrintPreprocessedAction;
    case frontend::RunPreprocessorOnly: return *new PreprocessOnlyAction;
    default: throw UserError(tr("these flags ask for a kind of output that Lockstep cannot make"));
  }
}

void giveLlvmItsFlags(const clang::CompilerInvocation& settings) {
  Arguments flags = {"lockstep-clang"};
  for (const std::string& flag : settings.getFrontendOpts().LLVMArgs) flags.push_back(flag.c_str());
  llvm::cl::ParseCommandLineOptions(flags.size(), flags.data());
}

bool compile(clang::CompilerInvocation& settings,
             const llvm::IntrusiveRefCntPtr<SourceFiles>& files, const std::string& tunedFile) {
  for (int attempt = 1;; ++attempt) {
    // Never freed: tearing a compiler down only takes time.
    auto& compiler =
        *new clang::CompilerInstance(std::make_shared<clang::CompilerInvocation>(settings));
    auto& messages = *new Messages(compiler.getDiagnosticOpts(), &compiler);
    compiler.setVirtualFileSystem(files);
    compiler.createDiagnostics(&messages);
    compiler.setVerboseOutputStream(llvm::nulls());
    addPasses(compiler.getInvocation(), tunedFile);
    const bool succeeded = compiler.ExecuteAction(actionFor(settings));
    if (succeeded || messages.repairs().empty() || attempt == kMaxAttempts) {
      messages.show();
      return succeeded;
    }
    for (const auto& [path, edits] : messages.repairs().edits) files->edit(path, edits);
    settings.getLangOpts().DelayedTemplateParsing |= messages.repairs().parsesTemplatesLate;
  }
}

bool run(Arguments arguments) {
  const std::string_view work = arguments.size() > 2 ? arguments[1] : "";
  if (work == kArchiveFlag)
    return writeArchive(arguments[2], llvm::ArrayRef(arguments).drop_front(3));
  const std::string resources =
      "-resource-dir=" + (Toolkit::ours().sysroot() / "usr/lib/clang").string();
  arguments.insert(arguments.begin() + 1, resources.c_str());
  if (work == kLinkFlag) {
    takeFlag(arguments, kLinkFlag);
    return runLinker(arguments);
  }
  const std::string stampsFile = takeFlag(arguments, kStampsFlag);
  const std::string tunedFile = takeFlag(arguments, kTunedFlag);
  const std::string encoding = takeFlag(arguments, kEncodingFlag);
  dropGccFlags(arguments);
  initialiseTargets();
  const auto settings = invocationFor(arguments);
  if (!settings) return false;
  giveLlvmItsFlags(*settings);
  const auto files =
      llvm::makeIntrusiveRefCnt<SourceFiles>(encoding, settings->getLangOpts().CUDAIsDevice != 0);
  const bool hasCompiled = compile(*settings, files, tunedFile);
  finishTuning(tunedFile, hasCompiled);
  if (!hasCompiled) return false;
  if (!stampsFile.empty()) writeFile(stampsFile, files->stamps());
  return true;
}

}  // namespace
}  // namespace lockstep::compiler

int main(int count, char** words) {
  llvm::install_fatal_error_handler([](void*, const char* reason, bool) {
    llvm::errs() << lockstep::compiler::kMessageSeparator
                 << "lockstep: " << lockstep::ourFault(reason) << "\n";
    std::_Exit(EXIT_FAILURE);
  });
  bool succeeded = false;
  try {
    succeeded = lockstep::compiler::run({words, words + count});
  } catch (const std::exception& error) {
    lockstep::report(error.what());
  }
  llvm::outs().flush();
  std::_Exit(succeeded ? EXIT_SUCCESS : EXIT_FAILURE);
}
