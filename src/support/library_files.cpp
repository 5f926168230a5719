#include "support/library_files.h"

#include <unistd.h>
#include <algorithm>

#include "support/text.h"

namespace lockstep {
namespace {

constexpr std::string_view kSystemFolders[] = {"/include/c++/", "/lib/clang/", "/usr/include/"};
constexpr std::string_view kCcclFolders[] = {"/cccl/cub/", "/cccl/thrust/", "/cccl/cuda/",
                                             "/cccl/nv/"};

/// By their whole names: a project's own include/cuda_utils.h is the user's.
constexpr std::string_view kPublicHeaders[] = {
#include "public_headers.inc"
};

/// Whether the path has `part`, and the folder before that has `mark`, as the real one would.
bool isUnder(std::string_view path, std::string_view part, const char* mark) {
  const size_t at = path.rfind(part);
  if (at == std::string_view::npos) return false;
  return access((std::string(path.substr(0, at)) + mark).c_str(), F_OK) == 0 ||
         access(std::string(path).c_str(), F_OK) != 0;
}

}  // namespace

bool isLibraryFile(std::string_view path) {
  constexpr const char *kOurMark = "/include/lockstep/prelude.h", *kCcclMark = "/cccl/nv/target";
  using std::ranges::any_of;
  return any_of(kSystemFolders, [&](auto folder) { return contains(path, folder); }) ||
         any_of(kCcclFolders, [&](auto folder) { return isUnder(path, folder, kCcclMark); }) ||
         any_of(kPublicHeaders,
                [&](auto name) { return path.ends_with(name) && isUnder(path, name, kOurMark); }) ||
         isUnder(path, "/include/lockstep/", kOurMark);
}

}  // namespace lockstep
