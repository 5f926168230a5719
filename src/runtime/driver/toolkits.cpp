// This file is linked into users' programs, C programs among them, so it uses the C library alone.
#include "runtime/driver/toolkits.h"

#include <dlfcn.h>
#include <lockstep/toolkit_mark.h>
#include <unistd.h>

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "support/environment_value.h"
#include "support/terminal.h"

namespace lockstep::driver {
namespace {

class Search {
 public:
  void* library = nullptr;
  char problem[1024] = "";  ///< With the first device that is there, but does not load.

  /// `levels` is how far the file at `path` lies below the toolkit's folder.
  void tryAbove(const char* path, int levels) {
    if (library != nullptr || path == nullptr) return;
    int length = std::strlen(path);
    while (levels > 0 && length > 0) levels -= path[--length] == '/';
    char device[PATH_MAX];
    std::snprintf(device, sizeof device, "%.*s/lib64/libcuda.so.1", length, path);
    if (levels > 0 || access(device, F_OK) != 0) return;
    library = dlopen(device, RTLD_LAZY | RTLD_LOCAL);
    if (library == nullptr && *problem == '\0')
      std::snprintf(problem, sizeof problem, "%s", dlerror());
  }

  void tryBesideThisLibrary() {
    Dl_info self;
    if (dladdr(reinterpret_cast<void*>(openCpuDevice), &self) != 0 &&
        std::strstr(self.dli_fname, "/lib64/lib") != nullptr) {
      tryAbove(self.dli_fname, 2);
    }
  }

  void tryOnPath() {
    const char* folder = environmentValue("PATH");
    while (library == nullptr && folder != nullptr && *folder != '\0') {
      const int length = std::strcspn(folder, ":");
      char command[PATH_MAX], real[PATH_MAX];
      std::snprintf(command, sizeof command, "%.*s/lockstep", length, folder);
      tryAbove(realpath(command, real), 2);
      folder += length + (folder[length] == ':');
    }
  }
};

}  // namespace

void* openCpuDevice() {
  Search search;
  search.tryAbove(environmentValue("LOCKSTEP_HOME"), 0);
  search.tryBesideThisLibrary();
  // A relative path would load code from wherever the program happens to be started.
  if (__lockstep_mark[0] == '/') search.tryAbove(__lockstep_mark, 3);
  search.tryOnPath();
  search.tryAbove(LOCKSTEP_BUILD_HOME, 0);
  if (search.library != nullptr) return search.library;

  if (*search.problem != '\0') {
    reportFormatted(N_("the CPU device cannot be loaded (%s); `lockstep doctor` tells more"),
                    search.problem);
  } else {
    reportFormatted(
        N_("the CPU device cannot be found; put Lockstep's bin folder on the PATH, or "
           "set LOCKSTEP_HOME to its toolkit folder"));
  }
  return nullptr;
}

}  // namespace lockstep::driver
