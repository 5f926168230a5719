// Changes where the loaded files' calls of another file's function go.
#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace lockstep {

struct Import {
  std::string_view name;
  void* replacement;
};

/// Does nothing, and quickly, unless a file has been loaded since the last call.
void replaceImports(std::span<const Import> imports, const std::vector<const void*>& spared);

}  // namespace lockstep
