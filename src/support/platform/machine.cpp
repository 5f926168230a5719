#include "support/platform/machine.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <vector>

#include "support/environment.h"
#include "support/platform/pages.h"
#include "support/text.h"

namespace lockstep {
namespace {

namespace fs = std::filesystem;

/// The groups from the root, which a container limits, to the process's own. systemd and Slurm
/// limit one on the way. `controller` is empty for version 2 of control groups.
std::vector<fs::path> controlGroups(const std::string& controller = "") {
  std::vector<fs::path> groups = {"/sys/fs/cgroup/" + controller};
  const std::string mark = ":" + controller + ":/";
  std::ifstream memberships("/proc/self/cgroup");
  for (std::string line; std::getline(memberships, line);) {
    line.erase(0, line.find(':'));
    if (!line.starts_with(mark)) continue;
    for (const fs::path& name : fs::path(line.substr(mark.size())))
      groups.push_back(groups.back() / name);
  }
  return groups;
}

}  // namespace

std::string processorName() {
  std::ifstream processors("/proc/cpuinfo");
  for (std::string line; std::getline(processors, line);) {
    if (line.starts_with("model name")) return std::string(trim(line.substr(line.find(':') + 1)));
  }
  return "";
}

uint32_t usableCpus() {
  const uint64_t online = sysconf(_SC_NPROCESSORS_ONLN), own = cpusOfAffinity();
  // If mpirun has bound each rank to a part of the host, the ranks together have all of it.
  uint64_t shared = environmentText("OMPI_MCA_orte_bound_at_launch") ? online : own;
  for (const fs::path& group : controlGroups()) {
    uint64_t quota = 0, period = 0;
    if (std::ifstream(group / "cpu.max") >> quota >> period && period != 0)
      shared = std::min(shared, (quota + period - 1) / period);
  }
  const int64_t ranks = environmentNumber("OMPI_COMM_WORLD_LOCAL_SIZE", 1, INT32_MAX).value_or(1);
  return std::clamp<uint64_t>(shared / ranks, 1, own);
}

uint64_t physicalMemoryBytes() {
  uint64_t bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  const auto obey = [&](const fs::path& file) {
    if (uint64_t limit = 0; std::ifstream(file) >> limit) bytes = std::min(bytes, limit);
  };
  for (const fs::path& group : controlGroups()) obey(group / "memory.max");
  for (const fs::path& group : controlGroups("memory")) obey(group / "memory.limit_in_bytes");
  return bytes;
}

uint64_t privateBytes() {
  uint64_t mapped = 0, resident = 0, shared = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident >> shared;
  return (resident - shared) * pageBytes();
}

bool fitsFileLimit(uint64_t bytes) {
  rlimit limit;
  return getrlimit(RLIMIT_FSIZE, &limit) != 0 || bytes <= limit.rlim_cur;
}

}  // namespace lockstep
