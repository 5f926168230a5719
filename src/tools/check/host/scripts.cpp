#include "tools/check/host/scripts.h"

#include "support/language.h"
#include "tools/check/kernel/events.h"

namespace lockstep::check {
namespace {

std::atomic<void (*)(bool)> ask = nullptr;

void followScript(void (*question)(bool)) {
  const std::lock_guard lock(state().mutex);
  state().isScript = true;
  ask = question;
}

void addScriptLine(const char* file, int line) {
  const std::lock_guard lock(state().mutex);
  state().stacks.addScriptLine({shortPath(file), static_cast<unsigned>(line)});
}

void describeArray(uint64_t address, uint64_t bytes, const char* name, const char* shape) {
  const std::lock_guard lock(state().mutex);
  Region* region = state().regions.at(address);
  if (region == nullptr || region->range != Range{address, bytes}) return;
  region->description = *name != '\0' ? tr("the array '{0}' of shape {1}", name, shape)
                                      : tr("an array of shape {0}", shape);
}

const char* takeErrors() {
  static std::string text;
  const std::lock_guard deviceLock(state().hardware.scheduler.mutex());
  const std::lock_guard lock(state().mutex);
  text = state().findings.takeErrors();
  for (const device::Device& device : state().hardware.devices) {
    if (!text.empty()) device.primary->fault = CUDA_SUCCESS;
  }
  return text.c_str();
}

}  // namespace

void* findScriptService(std::string_view name) {
#define X(function) Event(#function, reinterpret_cast<void*>(function))
  return findAmong(name, {X(followScript), X(addScriptLine), X(describeArray), X(takeErrors)});
#undef X
}

void askScript(bool isLaunch) {
  void (*question)(bool) = ask;
  if (question == nullptr) return;
  {
    const std::lock_guard lock(state().mutex);
    state().stacks.forgetScriptLines();
  }
  question(isLaunch);
}

}  // namespace lockstep::check
