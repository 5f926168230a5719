// Respells what nvcc accepts and clang does not, where only the types show it. clang's error says
// where, and the file is compiled again, so other programs pay nothing. The names that the
// repairs use are in lockstep/prelude.h.
#pragma once

#include <string_view>
#include <vector>

#include "compiler/source/edits.h"

namespace lockstep::compiler {

/// Takes the error's offset in the text. Gives no edits if nvcc would reject the code too.
using Repair = std::vector<Edit>(std::string_view text, size_t offset);

/// nvcc runs no constructor for shared memory:
///     __shared__ Cell c[4];    typedef Cell c_type[4]; and c, a reference to raw shared memory
Repair unconstructShared;

///     int a[n] = {1};          int a[n]; __LOCKSTEP_FILL(a) = {1};
Repair fillVariableArray;

///     printf("%d", pair)       __pack("%d", pair)
Repair packPrintf;

}  // namespace lockstep::compiler
