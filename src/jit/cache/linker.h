// Puts a compiled kernel into executable memory.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "abi/kernel.h"
#include "support/platform/pages.h"

namespace lockstep::jit {

struct LoadedSection {
  std::string name;
  Range range;
};

using SourceLine = std::pair<std::string, unsigned>;
/// The present numbers of lines that an edit has moved since the code was compiled.
using MovedLines = std::map<SourceLine, unsigned>;

/// The code stays loaded while this lives.
struct LinkedKernel {
  const abi::Kernel* kernel = nullptr;
  std::vector<char> object;
  std::vector<LoadedSection> sections;
  MovedLines moved;
};

/// Several threads may link at once. It must outlive its kernels.
class Linker {
 public:
  /// Gives the address of a symbol that the code needs, or null.
  using Resolver = std::function<void*(const std::string& name)>;

  explicit Linker(Resolver resolver);
  ~Linker();

  /// Throws InternalError.
  std::shared_ptr<const LinkedKernel> link(std::vector<char> object, MovedLines moved = {});

 private:
  struct Session;
  std::unique_ptr<Session> session_;
};

/// The file and line of the user's code that the instruction at `pc` came from.
std::optional<SourceLine> sourceLineAt(const LinkedKernel& code, uint64_t pc);

}  // namespace lockstep::jit
