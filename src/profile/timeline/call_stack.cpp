#include "profile/timeline/call_stack.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <sstream>

#include "support/files.h"
#include "support/library_files.h"
#include "support/process.h"

namespace lockstep::profile {
namespace {

constexpr int kMaxFrames = 24;

/// Reads the output of `addr2line -a -f -i`: an address, then a function and a "file:line" for each
/// level of inlining.
std::vector<std::vector<Place>> parsePlaces(const std::string& output) {
  std::vector<std::vector<Place>> places;
  std::istringstream lines(output);
  for (std::string function, place; std::getline(lines, function);) {
    if (function.starts_with("0x")) {
      places.emplace_back();
      continue;
    }
    std::getline(lines, place);
    const size_t colon = place.rfind(':');
    // A launch passes through a stub, which the compiler places at the kernel's definition.
    if (places.empty() || colon == std::string::npos || contains(function, "__device_stub__")) {
      continue;
    }
    const auto line = static_cast<uint32_t>(std::strtoul(&place[colon + 1], nullptr, 10));
    place.resize(colon);
    if (line != 0 && !isLibraryFile(place)) places.back().push_back({place, line});
  }
  return places;
}

/// The offset of the call that returns to `address`, or 0 if it is not in the executable.
uintptr_t offsetOfCall(void* address) {
  Dl_info information;
  link_map* object = nullptr;
  if (dladdr1(address, &information, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) == 0 ||
      object->l_name[0] != '\0') {
    return 0;
  }
  return reinterpret_cast<uintptr_t>(address) - object->l_addr - 1;
}

std::map<void*, std::vector<Place>> locate(const std::vector<CallStack>& stacks) {
  std::map<void*, std::vector<Place>> located;
  for (const CallStack& stack : stacks) {
    for (void* address : stack) located[address];
  }
  std::ostringstream offsets;
  for (const auto& [address, places] : located)
    offsets << std::hex << offsetOfCall(address) << '\n';

  const TemporaryFolder folder;
  writeFile(folder.path() / "offsets", offsets.str());
  const std::string executable = "/proc/" + std::to_string(getpid()) + "/exe";
  Process({"sh", "-c", R"(addr2line -a -f -i -e "$0" <"$1/offsets" >"$1/places" 2>/dev/null)",
           executable, folder.path()})
      .wait();
  auto entry = located.begin();
  for (std::vector<Place>& places : parsePlaces(readFile(folder.path() / "places"))) {
    if (entry != located.end()) (entry++)->second = std::move(places);
  }
  return located;
}

}  // namespace

CallStack currentCallStack() {
  CallStack stack(kMaxFrames);
  stack.resize(backtrace(stack.data(), kMaxFrames));
  return stack;
}

std::vector<std::vector<Place>> findCallers(const std::vector<CallStack>& stacks) {
  const std::map<void*, std::vector<Place>> located = locate(stacks);
  std::vector<std::vector<Place>> callers;
  for (const CallStack& stack : stacks) {
    std::vector<Place>& chain = callers.emplace_back();
    for (void* address : stack) {
      const std::vector<Place>& places = located.at(address);
      chain.insert(chain.end(), places.begin(), places.end());
    }
  }
  return callers;
}

}  // namespace lockstep::profile
