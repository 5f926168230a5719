#pragma once

#include <filesystem>

#include "compiler/build/session.h"

namespace lockstep::compiler {

/// Makes the files that the options ask for, where nvcc would put them.
void build(Session& session);

/// Compiles and links all inputs.
void buildExecutable(Session& session, const std::filesystem::path& output);

/// Where build() puts what it links.
std::filesystem::path linkedFile(const Options& options);

}  // namespace lockstep::compiler
