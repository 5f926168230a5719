#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace lockstep {

/// Throws UserError, which names the file and the reason.
std::string readFile(const std::filesystem::path& path);

/// Throws UserError. To replace a file that others may be reading, write beside it and rename.
void writeFile(const std::filesystem::path& path, std::string_view bytes);

/// A new private folder, removed with its contents when this goes.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(
      const std::filesystem::path& parent = std::filesystem::temp_directory_path());
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace lockstep
