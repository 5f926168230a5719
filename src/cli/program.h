// The program that run, check, profile and debug are given, as source files or already built.
#pragma once

#include <filesystem>

#include "compiler/flags/options.h"

namespace lockstep::cli {

bool isExecutable(const std::filesystem::path& file);

/// Whether the words before "--" name an executable. Throws UserError if more follows it.
bool namesExecutable(const Strings& flags);

/// The value of --source-encoding, for a command that quotes sources. The flag stays among the
/// words only if they are to be built.
std::string sourceEncoding(Strings& words);

/// Throws UserError unless nvcc's `flags` make a program.
compiler::Options programOptions(const Strings& flags);

/// Its argv[0]: programs print this name, and look for their data beside it.
std::filesystem::path programName(const compiler::Options& options);

}  // namespace lockstep::cli
