#include "support/private_folder.h"

#include <sys/stat.h>
#include <unistd.h>

namespace lockstep {
namespace {

namespace fs = std::filesystem;

bool isTrusted(uid_t owner) { return owner == geteuid() || owner == 0; }

/// Whoever owns a folder, or may write to it while it is not sticky, can replace what it holds.
/// A group that the user has let write is trusted.
bool guardsItsContents(const fs::path& folder) {
  struct stat link{}, status{};
  return lstat(folder.c_str(), &link) == 0 && stat(folder.c_str(), &status) == 0 &&
         isTrusted(link.st_uid) && isTrusted(status.st_uid) &&
         ((status.st_mode & S_IWOTH) == 0 || (status.st_mode & S_ISVTX) != 0);
}

}  // namespace

bool preparePrivateFolder(const fs::path& folder) {
  const fs::path parent = folder.parent_path();
  std::error_code ignored;
  fs::create_directories(parent.parent_path(), ignored);
  mkdir(parent.c_str(), S_IRWXU);
  if (!guardsItsContents(parent)) return false;
  mkdir(folder.c_str(), S_IRWXU);
  struct stat status{};
  if (!guardsItsContents(folder) || stat(folder.c_str(), &status) != 0 ||
      !S_ISDIR(status.st_mode) || status.st_uid != geteuid() ||
      (status.st_mode & (S_IWGRP | S_IWOTH)) != 0) {
    return false;
  }
  return access(folder.c_str(), W_OK) == 0;
}

}  // namespace lockstep
