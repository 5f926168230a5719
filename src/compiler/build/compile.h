// The steps that start from one source file.
#pragma once

#include "compiler/build/image.h"
#include "compiler/build/session.h"

namespace lockstep::compiler {

/// `target` is the file that a dependency list names.
void compileToObject(Session& session, const Input& source, const std::filesystem::path& object,
                     const std::filesystem::path& target);

/// C++ that holds nothing but the object's assembly.
void compileToHostSource(Session& session, const Input& source,
                         const std::filesystem::path& output);

/// The device code alone, for a host that loads it through the driver.
Image compileToImage(Session& session, const Input& source, const std::filesystem::path& target);

/// Writes the preprocessed text, or the dependency list, on standard output.
void preprocess(Session& session, const Input& source, const std::filesystem::path& target);

}  // namespace lockstep::compiler
