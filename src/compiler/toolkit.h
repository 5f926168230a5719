#pragma once

#include <filesystem>
#include "support/platform/modules.h"

namespace lockstep::compiler {

/// The folder with bin/, include/ and lib64/.
struct Toolkit {
  std::filesystem::path root;

  /// The toolkit that this executable is part of, wherever it has been moved.
  static Toolkit ours() { return {executablePath().parent_path().parent_path()}; }

  std::filesystem::path headers() const { return root / "include"; }
  /// Thrust, CUB and libcu++, from scripts/install-cccl or the wheel's extra. It may not exist.
  std::filesystem::path cccl() const;
  std::filesystem::path libraries() const { return root / "lib64"; }
  std::filesystem::path frontend() const { return root / "libexec/lockstep-clang"; }
  /// The folder of `ld`.
  std::filesystem::path linkerFolder() const { return root / "libexec"; }
  /// What packaging/sysroot.py makes.
  std::filesystem::path sysroot() const { return root / "libexec/sysroot"; }
  std::filesystem::path deviceLibrary() const { return libraries() / "lockstep-device.bc"; }
};

}  // namespace lockstep::compiler
