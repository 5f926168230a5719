#include "check/call_stack.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <llvm/DebugInfo/Symbolize/Symbolize.h>

#include "support/library_files.h"

namespace lockstep::check {
namespace {

constexpr int kMaxFrames = 64;
constexpr size_t kMaxPlaces = 4;

llvm::symbolize::LLVMSymbolizer& symbolizer() {
  // Findings are made while the process ends, so this is never destroyed.
  static auto* const made = new llvm::symbolize::LLVMSymbolizer;
  return *made;
}

bool isOurs(const void* instruction) {
  Dl_info symbol, self;
  return dladdr(reinterpret_cast<void*>(isOurs), &self) != 0 && dladdr(instruction, &symbol) != 0 &&
         symbol.dli_fbase == self.dli_fbase;
}

void addPlaces(Trail& trail, const void* instruction) {
  Dl_info symbol;
  link_map* object = nullptr;
  if (dladdr1(instruction, &symbol, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) == 0)
    return;
  const std::string file = *object->l_name != '\0' ? object->l_name : "/proc/self/exe";
  if (isOurs(instruction) || file.starts_with("/lib") || file.starts_with("/usr/lib")) {
    return;
  }
  const auto frames = llvm::expectedToOptional(symbolizer().symbolizeInlinedCode(
      file, {reinterpret_cast<uint64_t>(instruction) - object->l_addr}));
  for (uint32_t i = 0; frames && i < frames->getNumberOfFrames(); ++i) {
    const llvm::DILineInfo& frame = frames->getFrame(i);
    // The stub that makes a launch has the line of the kernel's definition.
    if (frame.Line == 0 || isLibraryFile(frame.FileName) ||
        llvm::StringRef(frame.FunctionName).contains("__device_stub__")) {
      continue;
    }
    trail.push_back({shortPath(frame.FileName), frame.Line, frame.Column});
  }
}

}  // namespace

const CallStack* CallStacks::here() {
  void* frames[kMaxFrames];
  const int depth = backtrace(frames, kMaxFrames);
  return &*known_.emplace(frames, frames + depth).first;
}

const CallStack* CallStacks::interrupted() {
  CallStack stack = *here();
  // After our frames and the signal's comes the instruction itself, which is no return address.
  const auto signal = std::ranges::find_if_not(stack, isOurs);
  if (stack.end() - signal > 1) signal[1] = static_cast<char*>(signal[1]) + 1;
  return &*known_.insert(std::move(stack)).first;
}

Trail trailOf(const CallStack* stack) {
  Trail trail;
  if (stack == nullptr) return trail;
  for (const void* frame : *stack) {
    // A return address follows its call.
    addPlaces(trail, static_cast<const char*>(frame) - 1);
    if (trail.size() >= kMaxPlaces) break;
  }
  return trail;
}

}  // namespace lockstep::check
