#pragma once

#include <memory>

namespace clang {
class Decl;
class Preprocessor;
}  // namespace clang

namespace lockstep::compiler {

/// Warns, once for each cause, of code that clang accepts and nvcc 13 would reject.
class PortabilityCheck {
 public:
  virtual ~PortabilityCheck() = default;

  static std::unique_ptr<PortabilityCheck> create(clang::Preprocessor& preprocessor);

  virtual void check(clang::Decl* declaration) = 0;
};

}  // namespace lockstep::compiler
