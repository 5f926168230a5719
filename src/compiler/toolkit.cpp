#include "compiler/toolkit.h"

namespace lockstep::compiler {

namespace fs = std::filesystem;

fs::path Toolkit::cccl() const {
  std::error_code absent;
  if (exists(root / "cccl", absent)) return root / "cccl";
  // A wheel's toolkit is PREFIX/lib/lockstep, beside the folder of Python's packages.
  for (const fs::path& python : fs::directory_iterator(root.parent_path(), absent)) {
    if (!python.filename().string().starts_with("python3")) continue;
    for (const char* packages : {"site-packages", "dist-packages"}) {
      const fs::path headers = python / packages / "nvidia/cu13/include/cccl";
      if (exists(headers, absent)) return headers;
    }
  }
  return root / "cccl";
}

}  // namespace lockstep::compiler
