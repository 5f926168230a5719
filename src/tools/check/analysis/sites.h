// The instructions of a kernel and of the functions that it calls, numbered in the PTX's order.
#pragma once

#include <unordered_map>

#include <set>
#include "ptx/analysis/layout.h"
#include "tools/check/report/findings.h"

namespace lockstep::check {

/// See abi/checked_build.h.
struct Mark {
  uint32_t bytes;
  std::string variable;
};

struct Site {
  const ptx::Function* function;
  const ptx::Instruction* instruction;

  /// If the instruction makes a mark of this kind.
  std::optional<Mark> mark(std::string_view kind) const;
};

class Sites {
 public:
  Sites(const ptx::Module& module, const ptx::KernelLayout& layout);

  const std::vector<Site>& all() const { return sites_; }
  const Site& operator[](uint32_t number) const { return sites_[number]; }
  uint32_t numberOf(const ptx::Instruction& instruction) const { return numbers_.at(&instruction); }

  Trail trailOf(uint32_t number) const;
  /// Whether it has no line of the user's. Thrust and CUB race and use unwritten data on purpose.
  bool isInLibrary(uint32_t number) const;

 private:
  const ptx::Module& module_;
  std::set<uint32_t> libraryFiles_;
  std::vector<Site> sites_;
  std::unordered_map<const ptx::Instruction*, uint32_t> numbers_;
};

/// "tile", from the name that PTX has for a variable.
std::string variableName(const std::string& symbol);

// A pointer that was computed from a shared or local array carries its origin: the low 32 bits of
// the array's generic address, and above them one of these tags plus a number.
constexpr uint32_t kSharedOrigin = 1U << 31;  ///< An index into Module::sharedVariables.
constexpr uint32_t kLocalOrigin = 1U << 30;   ///< The site that marks it.

// A register's shadow has a bit for each unwritten byte, and above them the site that it came from.
constexpr uint32_t kShadowBits = 8, kShadowBytes = (1U << kShadowBits) - 1;

}  // namespace lockstep::check
