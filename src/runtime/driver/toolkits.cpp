// This file is linked into users' programs, C programs among them, so it uses the C library alone.
#include "runtime/driver/toolkits.h"

#include <dlfcn.h>
#include <unistd.h>

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "support/environment_value.h"
#include "support/terminal.h"

/// From <lockstep/toolkit_mark.h>, or from the toolkit that has linked the program.
extern "C" [[gnu::weak, gnu::visibility("hidden")]] const char __lockstep_mark[];

namespace lockstep::driver {
namespace {

struct Search : ToolkitLibrary {
  const char* name;

  /// `levels` is how far the file at `path` lies below the toolkit's folder.
  void tryAbove(const char* path, int levels, const char* below = "") {
    if (handle != nullptr || path == nullptr) return;
    int length = std::strlen(path);
    while (levels > 0 && length > 0) levels -= path[--length] == '/';
    char file[PATH_MAX];
    const auto has = [&](const char* one) {
      std::snprintf(file, sizeof file, "%.*s%s/lib64/%s", length, path, below, one);
      return access(file, F_OK) == 0;
    };
    // The first tells a toolkit from /usr, whose lib64 may hold NVIDIA's driver.
    if (levels > 0 || !has("lockstep-device.bc") || !has(name)) return;
    handle = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
    if (handle == nullptr && *problem == '\0')
      std::snprintf(problem, sizeof problem, "%s", dlerror());
  }

  void tryBesideThisLibrary() {
    Dl_info self;
    if (dladdr(reinterpret_cast<void*>(openCpuDevice), &self) == 0 || *self.dli_fname != '/' ||
        std::strstr(self.dli_fname, "/lib64/") == nullptr)
      return;
    tryAbove(self.dli_fname, 2);
    tryAbove(self.dli_fname, 3);  // From lib64/clients.
  }

  void tryOnPath() {
    const char* folder = environmentValue("PATH");
    while (handle == nullptr && folder != nullptr && *folder != '\0') {
      const int length = std::strcspn(folder, ":");
      char command[PATH_MAX], real[PATH_MAX];
      std::snprintf(command, sizeof command, "%.*s/lockstep", length, folder);
      tryAbove(realpath(command, real), 2);
      tryAbove(realpath(command, real), 2, "/lib/lockstep");  // From a wheel.
      folder += length + (folder[length] == ':');
    }
  }
};

}  // namespace

ToolkitLibrary openInToolkit(const char* name) {
  Search search{.name = name};
  search.tryAbove(environmentValue("LOCKSTEP_HOME"), 0);
  search.tryBesideThisLibrary();
  // A relative path would load code from wherever the program happens to be started.
  if (__lockstep_mark != nullptr && __lockstep_mark[0] == '/') search.tryAbove(__lockstep_mark, 3);
  search.tryOnPath();
  return search;
}

void* openCpuDevice() {
  const ToolkitLibrary device = openInToolkit("libcuda.so.1");
  if (device.handle != nullptr) return device.handle;

  if (*device.problem != '\0') {
    reportFormatted(N_("the CPU device cannot be loaded (%s); `lockstep doctor` tells more"),
                    device.problem);
  } else {
    reportFormatted(
        N_("the CPU device cannot be found; put Lockstep's bin folder on the PATH, or "
           "set LOCKSTEP_HOME to its toolkit folder"));
  }
  return nullptr;
}

}  // namespace lockstep::driver
