#include "tools/check/state/host_sites.h"

#include <algorithm>

namespace lockstep::check {
namespace {

constexpr int kMaxFrames = 64;
constexpr size_t kMaxPlaces = 4;

}  // namespace

const CallStack* CallStacks::here() {
  return &*known_.insert(lines::currentCallStack(kMaxFrames)).first;
}

const CallStack* CallStacks::interrupted() {
  CallStack stack = *here();
  // After our frames and the signal's comes the instruction itself, which is no return address.
  const auto signal = std::ranges::find_if_not(stack, lines::isOurs);
  if (stack.end() - signal > 1) signal[1] = static_cast<char*>(signal[1]) + 1;
  return &*known_.insert(std::move(stack)).first;
}

Trail trailOf(const CallStack* stack) {
  Trail trail;
  if (stack == nullptr) return trail;
  for (const void* frame : *stack) {
    for (const auto& [file, line, column] : lines::framesBefore(frame, lines::Search::LibrariesToo))
      trail.push_back({shortPath(file), line, column});
    if (trail.size() >= kMaxPlaces) break;
  }
  return trail;
}

}  // namespace lockstep::check
