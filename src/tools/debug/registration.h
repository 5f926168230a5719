#pragma once

#include <memory>
#include <vector>

#include "jit/cache/linker.h"

struct jit_code_entry;

namespace lockstep::debug {

/// While this lives, gdb knows the code's symbols and DWARF, by its interface for JIT compilers.
class Registration {
 public:
  explicit Registration(const jit::LinkedKernel& code);
  ~Registration();

 private:
  std::vector<char> object_;
  std::unique_ptr<jit_code_entry> entry_;
};

/// gdb 13 resumes threads one by one, and loses a program that exits before it has come to the
/// last.
void awaitStoppedThreads();

}  // namespace lockstep::debug
