#include "device/base/observer.h"

#include <dlfcn.h>

#include <filesystem>

#include "device/base/gpu.h"
#include "support/environment.h"
#include "support/error.h"
#include "support/language.h"

namespace lockstep::device {
namespace {

// Like the hardware that it watches, it is never destroyed. Signal handlers need it too.
constinit Observer* theObserver = nullptr;
void* creator = nullptr;

}  // namespace

void startObserver(Hardware& hardware) {
  auto name = environmentText("LOCKSTEP_OBSERVER");
  if (simulatedGpu() != nullptr && !name) name = "profile";  // The simulator is a part of it.
  if (!name) return;
  Dl_info self;
  dladdr(reinterpret_cast<void*>(startObserver), &self);
  const auto file =
      std::filesystem::path(self.dli_fname).replace_filename("liblockstep-" + *name + ".so");
  void* module = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  creator = module != nullptr ? dlsym(module, "lockstepCreateObserver") : nullptr;
  if (creator == nullptr)
    throw UserError(tr("there is no observer called '{0}'", *name) + " (" + dlerror() + ")");
  theObserver = reinterpret_cast<decltype(&lockstepCreateObserver)>(creator)(hardware);
}

Observer& observer() {
  static auto* const nobody = new Observer;
  return theObserver != nullptr ? *theObserver : *nobody;
}

const void* toolModule() { return creator; }

}  // namespace lockstep::device
