#include "libs/forward.h"

#include <dlfcn.h>

#include <climits>
#include <cstdio>
#include <cstring>

#include "runtime/driver/driver.h"
#include "support/environment_value.h"
#include "support/terminal.h"

namespace lockstep::libs {
namespace {

void* open(const char* path) { return dlopen(path, RTLD_LAZY | RTLD_LOCAL); }

void* openNvidias(const Library& library) {
  const char* const toolkits[] = {environmentValue("CUDA_HOME"), environmentValue("CUDA_PATH"),
                                  "/usr/local/cuda", "/opt/cuda"};
  for (const char* name : library.nvidias) {
    if (name == nullptr) break;
    if (void* handle = open(name)) return handle;
    for (const char* toolkit : toolkits) {
      if (toolkit == nullptr) continue;
      char path[PATH_MAX];
      std::snprintf(path, sizeof path, "%s/lib64/%s", toolkit, name);
      if (void* handle = open(path)) return handle;
    }
  }
  reportFormatted(
      N_("on a GPU this program needs NVIDIA's %s, but %s is not installed: install it, "
         "add its folder to LD_LIBRARY_PATH, or set LOCKSTEP_DEVICE=cpu"),
      library.title, library.nvidias[0]);
  return nullptr;
}

void* openOurs(const Library& library, const driver::Driver& device) {
  Dl_info file;
  dladdr(reinterpret_cast<void*>(device.cuInit), &file);
  const char* slash = std::strrchr(file.dli_fname, '/');
  const int folderLength = slash != nullptr ? slash + 1 - file.dli_fname : 0;
  char path[PATH_MAX];
  std::snprintf(path, sizeof path, "%.*s%s", folderLength, file.dli_fname, library.ours);
  void* handle = open(path);
  if (handle == nullptr)
    reportFormatted(N_("%s cannot be loaded for the CPU device (%s)"), library.title, dlerror());
  return handle;
}

void* openChosen(const Library& library) {
  const driver::Driver& device = driver::load();
  switch (device.kind) {
    case driver::Kind::Gpu: return openNvidias(library);
    case driver::Kind::Cpu: return openOurs(library, device);
    default: return nullptr;  // The loader has said why.
  }
}

}  // namespace

void* findCall(Library& library, const char* symbol) {
  pthread_mutex_lock(&library.mutex);
  if (!library.wasSought) library.handle = openChosen(library);
  library.wasSought = true;
  pthread_mutex_unlock(&library.mutex);
  if (library.handle == nullptr) return nullptr;
  void* entry = dlsym(library.handle, symbol);
  if (entry == nullptr)
    reportFormatted(N_("the installed %s is too old to have %s"), library.title, symbol);
  return entry;
}

}  // namespace lockstep::libs
