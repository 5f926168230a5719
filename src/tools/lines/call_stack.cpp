#include "tools/lines/call_stack.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <llvm/DebugInfo/Symbolize/Symbolize.h>

#include "support/library_files.h"
#include "support/platform/modules.h"
#include "support/text.h"

namespace lockstep::lines {
namespace {

llvm::StringRef folderOf(const void* instruction) {
  Dl_info symbol;
  return dladdr(instruction, &symbol) != 0 ? llvm::StringRef(symbol.dli_fname).rsplit('/').first
                                           : "";
}

}  // namespace

CallStack currentCallStack(int mostFrames) {
  CallStack stack(mostFrames);
  stack.resize(backtrace(stack.data(), mostFrames));
  return stack;
}

bool isOurs(const void* instruction) {
  return folderOf(instruction) == folderOf(reinterpret_cast<void*>(isOurs));
}

std::vector<Frame> framesBefore(const void* returnAddress, Search search) {
  // Reports are made while the process ends, so this is never destroyed.
  static auto* const symbolizer = new llvm::symbolize::LLVMSymbolizer;
  const char* call = static_cast<const char*>(returnAddress) - 1;
  const auto file = loadedFileAt(call);
  if (!file) return {};
  const std::string& library = file->library;
  if (!library.empty() && (search == Search::Executable || isOurs(call) ||
                           library.starts_with("/lib") || library.starts_with("/usr/lib"))) {
    return {};
  }
  const auto inlined = llvm::expectedToOptional(symbolizer->symbolizeInlinedCode(
      library.empty() ? kOwnExecutable : library, {reinterpret_cast<uint64_t>(call) - file->bias}));
  std::vector<Frame> frames;
  for (uint32_t i = 0; inlined && i < inlined->getNumberOfFrames(); ++i) {
    const llvm::DILineInfo& frame = inlined->getFrame(i);
    // The stub that makes a launch has the line of the kernel's definition.
    if (frame.Line != 0 && !isLibraryFile(frame.FileName) &&
        !contains(frame.FunctionName, "__device_stub__")) {
      frames.push_back({frame.FileName, frame.Line, frame.Column});
    }
  }
  return frames;
}

}  // namespace lockstep::lines
