// What runs under the names of NVIDIA's other commands. Each takes that command's flags, and
// refuses by name those that it lacks.
#pragma once

#include "cli/arguments.h"

namespace lockstep::cli {

/// compute-sanitizer and cuda-memcheck.
int sanitize(const Strings& arguments);
int nvprof(const Strings& arguments);
int nsys(const Strings& arguments);
int ncu(const Strings& arguments);
int nvidiaSmi(const Strings& arguments);
int cuobjdump(const Strings& arguments);

/// Becomes NVIDIA's own command of that name, if it is on the PATH.
void deferToNvidia(const std::string& name, const Strings& arguments);

/// Obeys --lang, --help and --version, of which the last two end the process. Throws UserError for
/// a flag that is not among the options.
Arguments parseAs(const std::string& name, const Strings& words, std::vector<Option> options,
                  Arguments::End end = Arguments::End::AtProgram);

}  // namespace lockstep::cli
