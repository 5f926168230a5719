#include "support/caches.h"

#include <fstream>
#include <string>

namespace lockstep {

bool CachePart::owns(const std::filesystem::path& entry) const {
  constexpr size_t kHashDigits = 32;
  const std::string name = entry.filename();
  const std::string stem = name.substr(0, name.find('.'));
  const bool isHash =
      stem.size() == kHashDigits && stem.find_first_not_of("0123456789abcdef") == std::string::npos;
  if (mark.empty()) return isHash;
  std::error_code gone;
  if (!(isHash || name.starts_with("partial-")) || !is_regular_file(entry, gone)) return false;
  std::string start(mark.size(), '\0');
  std::ifstream(entry).read(start.data(), std::ssize(start));
  return start == mark;
}

}  // namespace lockstep
