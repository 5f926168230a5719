#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace lockstep {

/// The variable's value. An empty value counts as unset.
std::optional<std::string> environmentText(const char* name);

/// The variable as a whole number. Throws UserError unless it lies in [least, most].
std::optional<int64_t> environmentNumber(const char* name, int64_t least, int64_t most);

/// Where disposable files go: LOCKSTEP_CACHE, else the user's cache folder. It may not exist yet.
std::filesystem::path cacheFolder();

}  // namespace lockstep
