// The executable and the shared libraries of this process.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace lockstep {

/// Opens the running executable, even if it has been deleted.
constexpr const char* kOwnExecutable = "/proc/self/exe";
inline std::filesystem::path executablePath() { return std::filesystem::canonical(kOwnExecutable); }

/// A path that opens what a process has open.
std::string pathOfDescriptor(int process, int descriptor);

struct LoadedFile {
  std::string library;  ///< Empty for the executable.
  uint64_t bias;        ///< An address in the file, plus this, is the one in memory.
};
std::optional<LoadedFile> loadedFileAt(const void* address);

/// Differs between any two builds of the library that has this address. Empty for null.
std::string buildIdAt(const void* address);

}  // namespace lockstep
