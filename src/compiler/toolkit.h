#pragma once

#include <filesystem>

namespace lockstep::compiler {

/// The folder with bin/, include/ and lib64/.
struct Toolkit {
  std::filesystem::path root;

  /// The toolkit that this executable is part of, wherever it has been moved.
  static Toolkit ours() {
    return {std::filesystem::canonical("/proc/self/exe").parent_path().parent_path()};
  }

  std::filesystem::path headers() const { return root / "include"; }
  /// Thrust, CUB and libcu++, if scripts/install-cccl has run.
  std::filesystem::path cccl() const { return root / "cccl"; }
  std::filesystem::path libraries() const { return root / "lib64"; }
  std::filesystem::path frontend() const { return root / "libexec/lockstep-clang"; }
  std::filesystem::path deviceLibrary() const { return libraries() / "lockstep-device.bc"; }
};

}  // namespace lockstep::compiler
