#include "support/platform/family.h"

#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>

namespace lockstep {

void adoptOrphans() { prctl(PR_SET_CHILD_SUBREAPER, 1); }
void endWithParent() { prctl(PR_SET_PDEATHSIG, SIGKILL); }

std::vector<pid_t> descendants() {
  std::multimap<pid_t, pid_t> children;
  std::error_code gone;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", gone)) {
    const pid_t process = std::strtol(entry.path().filename().c_str(), nullptr, 10);
    std::string line;
    if (process == 0 || !std::getline(std::ifstream(entry.path() / "stat"), line, '\0')) continue;
    // "PID (NAME) STATE PARENT", and the name may hold anything.
    if (const size_t end = line.rfind(')'); end + 4 < line.size())
      children.emplace(std::strtol(&line[end + 4], nullptr, 10), process);
  }
  std::vector<pid_t> found = {getpid()};
  for (size_t i = 0; i < found.size(); ++i) {
    while (const auto child = children.extract(found[i])) found.push_back(child.mapped());
  }
  return {found.begin() + 1, found.end()};
}

uint64_t residentBytesOf(pid_t process) {
  std::ifstream status("/proc/" + std::to_string(process) + "/status");
  uint64_t bytes = 0;
  for (std::string word; status >> word;) {
    if (uint64_t kibibytes = 0; (word == "RssAnon:" || word == "RssShmem:") && status >> kibibytes)
      bytes += kibibytes << 10;
  }
  return bytes;
}

}  // namespace lockstep
