#include "support/library_files.h"

#include <algorithm>

#include "support/text.h"

namespace lockstep {
namespace {

constexpr std::string_view kLibraryFolders[] = {
    "/include/lockstep/", "/cccl/cub/",    "/cccl/thrust/", "/cccl/cuda/",
    "/cccl/nv/",          "/include/c++/", "/lib/clang/",   "/usr/include/"};

/// By their whole names: a project's own include/cuda_utils.h is the user's.
constexpr std::string_view kPublicHeaders[] = {
#include "public_headers.inc"
};

}  // namespace

bool isLibraryFile(std::string_view path) {
  return std::ranges::any_of(kLibraryFolders,
                             [&](auto folder) { return contains(path, folder); }) ||
         std::ranges::any_of(kPublicHeaders, [&](auto header) { return path.ends_with(header); });
}

}  // namespace lockstep
