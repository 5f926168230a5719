// The parts of NVIDIA's SDK that a build must not use, even where it is installed: they work only
// with NVIDIA's own runtime.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace lockstep::compiler {

/// Whether the folder holds NVIDIA's CUDA headers or libraries, and nothing else.
bool isSdkFolder(const std::filesystem::path& folder);

/// Whether the path is that of one of NVIDIA's headers, installed beside the system's own.
bool isSdkHeaderInSystem(std::string_view path);

/// If `#include <name>` or `-lname` asks for one of the SDK's libraries: a message that says that
/// we lack it. Callers look in our own toolkit first.
std::optional<std::string> explainMissingHeader(std::string_view name);
std::optional<std::string> explainMissingLibrary(std::string_view name);

/// For a name that a library's header does not declare.
std::optional<std::string> explainMissingCall(std::string_view name);

}  // namespace lockstep::compiler
