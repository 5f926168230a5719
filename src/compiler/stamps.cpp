#include "compiler/stamps.h"

#include <sys/stat.h>

#include "support/text.h"

namespace lockstep::compiler {
namespace {

std::string stateOf(const std::filesystem::path& file) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0) return "absent";
  if (S_ISDIR(status.st_mode)) return "folder";
  // The change time, unlike the modification time, cannot be set back.
  return join({std::to_string(status.st_ino), std::to_string(status.st_size),
               std::to_string(status.st_ctim.tv_sec), std::to_string(status.st_ctim.tv_nsec)},
              ":");
}

}  // namespace

std::string stampOf(const std::filesystem::path& file) {
  return stateOf(file) + ' ' + (file.empty() ? file : absolute(file)).string() + '\0';
}

std::string stampOfUnknownFiles() { return std::string("unknown /") + '\0'; }

bool stampsAreCurrent(std::string_view stamps) {
  return stamps.ends_with('\0') &&
         std::ranges::all_of(split(stamps, '\0'), [](const std::string& stamp) {
           const size_t space = stamp.find(' ');
           return stamp.substr(0, space) == stateOf(stamp.substr(space + 1));
         });
}

}  // namespace lockstep::compiler
