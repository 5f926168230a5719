// What a .cu file sees before its first line: cuda_runtime.h, as under nvcc.
//
// Parsing headers is most of the time that a small program takes to compile, so the prelude is
// precompiled, together with the standard headers that the file begins with:
//
//     #include <vector>     // precompiled
//     #define N 100
//     #include <iostream>   // not: a macro could change its meaning
#pragma once

#include <string_view>

#include "compiler/build/clang_flags.h"

namespace lockstep::compiler {

/// The flags that give each pass its prelude.
struct Prelude {
  std::vector<Strings> device;  ///< For each of the session's architectures.
  Strings host;
};

/// Reads the headers as text.
Strings plainPrelude();

/// Precompiles what the cache lacks. Falls back on the plain prelude, which then reports whatever
/// was wrong.
Prelude precompiledPrelude(Session& session, const std::filesystem::path& source);

/// The flags for a C++ file. There are none unless it begins with PyTorch's headers.
Strings precompiledHeadersOfCpp(Session& session, const std::filesystem::path& source);

/// The standard C++ headers, and PyTorch's, that the text includes before anything that could
/// affect them.
Strings leadingStandardHeaders(std::string_view text);

}  // namespace lockstep::compiler
