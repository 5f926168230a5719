// What a file is, by its name or by its first bytes.
#pragma once

#include <filesystem>
#include <optional>

#include "support/error.h"

namespace lockstep::compiler {

enum class Language { Cuda, Cpp, C, Ptx, Binary };

class UnknownKindOfFile : public UserError {
 public:
  using UserError::UserError;
};

/// `chosen` is what -x says. Throws UnknownKindOfFile.
Language languageOf(const std::filesystem::path& file, std::optional<Language> chosen);

/// Whether the name is that of a file that people write: C, C++ or CUDA.
bool namesSourceOrHeader(const std::filesystem::path& file);

/// Whether the file is there, and is an executable, an object or a library.
bool isBuiltFile(const std::filesystem::path& file);

}  // namespace lockstep::compiler
