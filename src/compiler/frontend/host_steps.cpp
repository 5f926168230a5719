#include "compiler/frontend/host_steps.h"

#include <clang/Driver/Compilation.h>
#include <clang/Driver/Driver.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <llvm/Object/ArchiveWriter.h>
#include <llvm/Support/Path.h>
#include <llvm/TargetParser/Host.h>

namespace lockstep::compiler {

std::string hostTriple() {
  return llvm::Triple(llvm::sys::getProcessTriple()).getArchName().str() + "-linux-gnu";
}

bool runLinker(llvm::ArrayRef<const char*> arguments) {
  clang::DiagnosticOptions options;
  clang::TextDiagnosticPrinter printer(llvm::errs(), options);
  clang::DiagnosticsEngine engine(clang::DiagnosticIDs::create(), options, &printer, false);
  engine.setIgnoreAllWarnings(true);
  clang::driver::Driver driver(arguments[0], hostTriple(), engine);
  const std::unique_ptr<clang::driver::Compilation> plan(driver.BuildCompilation(arguments));
  if (!plan || engine.hasErrorOccurred()) return false;
  llvm::SmallVector<std::pair<int, const clang::driver::Command*>> failures;
  plan->ExecuteJobs(plan->getJobs(), failures);
  return failures.empty();
}

bool writeArchive(const char* archive, llvm::ArrayRef<const char*> objects) {
  const llvm::ExitOnError orExit("lockstep: ");
  std::vector<llvm::NewArchiveMember> members;
  for (const char* object : objects) {
    members.push_back(orExit(llvm::NewArchiveMember::getFile(object, true)));
    members.back().MemberName = llvm::sys::path::filename(object);
  }
  orExit(llvm::writeArchive(archive, members, llvm::SymtabWritingMode::NormalSymtab,
                            llvm::object::Archive::K_GNU, true, false));
  return true;
}

}  // namespace lockstep::compiler
