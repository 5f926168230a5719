#include "compiler/frontend/gcc_flags.h"

#include <clang/Options/Options.h>
#include <llvm/Option/ArgList.h>

#include "support/error.h"
#include "support/language.h"
#include "support/process.h"

namespace lockstep::compiler {
namespace {

bool changesResults(std::string_view flag) {
  return isOneOf(flag.substr(0, flag.find('=')),
                 {"-fsingle-precision-constant", "-fsso-struct", "-fwide-exec-charset"});
}

bool gccAccepts(const char* flag) {
  return findOnPath("g++") &&
         Process({"g++", flag, "-fsyntax-only", "-x", "c++", "/dev/null"}, {-1, "/dev/null"})
                 .wait() == 0;
}

}  // namespace

void dropGccFlags(std::vector<const char*>& arguments) {
  namespace options = clang::options;
  unsigned missingIndex = 0, missingCount = 0;
  const llvm::opt::InputArgList parsed = clang::getDriverOptTable().ParseArgs(
      arguments, missingIndex, missingCount, llvm::opt::Visibility(options::ClangOption));
  for (const llvm::opt::Arg* argument : parsed) {
    const char* flag = parsed.getArgString(argument->getIndex());
    if (changesResults(flag)) throw UserError(tr("gcc's flag '{0}' is not supported", flag));
    const llvm::opt::Option& option = argument->getOption();
    const bool isUnknown =
        option.matches(options::OPT_UNKNOWN) || option.hasFlag(options::Unsupported);
    if (isUnknown && gccAccepts(flag)) std::erase(arguments, flag);
  }
}

}  // namespace lockstep::compiler
