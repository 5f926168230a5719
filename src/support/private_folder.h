#pragma once

#include <filesystem>

namespace lockstep {

/// Creates a folder for cached code, which only this user can read. One that exists keeps its mode.
/// Returns false if that fails, or if another user could have filled it or could replace it, as in
/// a shared /tmp.
bool preparePrivateFolder(const std::filesystem::path& folder);

}  // namespace lockstep
