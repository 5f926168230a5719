#pragma once

#include <link.h>

#include <cstring>

namespace lockstep {

/// Whether the process has loaded a library with `name` in its path. `loadsSeen` starts at 0, and
/// makes the next answer quick unless another library has come. It needs no C++ library.
inline bool hasNewLibrary(const char* name, unsigned long long& loadsSeen) {
  struct Search {
    const char* name;
    unsigned long long before, now = 0;
    bool isFound = false;
  } search{name, loadsSeen};
  const auto visit = [](dl_phdr_info* library, size_t, void* state) {
    auto& search = *static_cast<Search*>(state);
    search.now = library->dlpi_adds;
    search.isFound = std::strstr(library->dlpi_name, search.name) != nullptr;
    return int{search.isFound || search.now == search.before};
  };
  dl_iterate_phdr(visit, &search);
  loadsSeen = search.now;
  return search.isFound;
}

}  // namespace lockstep
