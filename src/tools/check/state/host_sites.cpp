#include "tools/check/state/host_sites.h"

#include <algorithm>
#include "support/text.h"

namespace lockstep::check {
namespace {

constexpr int kMaxFrames = 64;
constexpr size_t kMaxPlaces = 4;

}  // namespace

const CallStack* CallStacks::here() {
  const auto script = scriptLines_.find(std::this_thread::get_id());
  CallStack stack = {lines::currentCallStack(kMaxFrames)};
  if (script != scriptLines_.end()) stack.script = script->second;
  return &*known_.insert(std::move(stack)).first;
}

const CallStack* CallStacks::interrupted() {
  CallStack stack = *here();
  // After our frames and the signal's comes the instruction itself, which is no return address.
  const auto signal = std::ranges::find_if_not(stack.native, lines::isOurs);
  if (stack.native.end() - signal > 1) signal[1] = static_cast<char*>(signal[1]) + 1;
  return &*known_.insert(std::move(stack)).first;
}

Trail trailOf(const CallStack* stack) {
  Trail trail;
  if (stack == nullptr) return trail;
  for (const void* frame : stack->native) {
    for (const auto& [file, line, column] :
         lines::framesBefore(frame, lines::Search::LibrariesToo)) {
      // An interpreter may have lines too, and so do the headers of its packages.
      const bool isGlue =
          file.ends_with(".c") || file.ends_with(".h") || contains(file, "-packages/");
      if (stack->script.empty() || !isGlue) trail.push_back({shortPath(file), line, column});
    }
    if (trail.size() >= kMaxPlaces) break;
  }
  for (const auto& [file, line] : stack->script) trail.push_back({file, line, 0, true});
  return trail;
}

}  // namespace lockstep::check
