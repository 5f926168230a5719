// libexec/ld: LLVM's linker, under the name that g++ looks for.

#include <lld/Common/Driver.h>
#include <lld/Common/ErrorHandler.h>

#include <cstdlib>
#include <vector>

LLD_HAS_DRIVER(elf)

int main(int count, char** words) {
  std::vector<const char*> arguments(words, words + count);
  arguments[0] = "ld.lld";
  const bool exitsEarly = true;  // Without freeing its memory.
  const bool hasLinked = lld::elf::link(arguments, llvm::outs(), llvm::errs(), exitsEarly, false);
  lld::exitLld(hasLinked ? EXIT_SUCCESS : EXIT_FAILURE);
}
