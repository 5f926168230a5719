// The report's file format, and the Chrome trace.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "tools/profile/report.h"

namespace lockstep::profile {

using Texts = std::map<std::string, std::string>;

/// Raise this when a key changes its meaning or goes. A new key needs no new version.
constexpr int kFormatVersion = 1;

constexpr const char* kTimeKey = "predicted_microseconds";

std::string toJson(const Report& report);

/// Throws UserError for a file that is no report, or one of a later format.
Report readReport(const std::filesystem::path& file);

/// Names the folder in which each profiled process leaves its part of the report.
constexpr const char* kFolderVariable = "LOCKSTEP_PROFILE";

/// Names the GPU for which they predict times.
constexpr const char* kGpuVariable = "LOCKSTEP_PROFILE_GPU";

/// Leaves `part` where `lockstep profile` collects it. A failure is reported, not thrown.
void submit(const Report& part, std::string_view recorder);

/// The report with the text of its sources and the GPU's peak rates, as the page's script reads it.
std::string toPageJson(const Report& report, const Texts& sources, const Texts& messages);

/// The timeline in the Trace Event Format, which Perfetto opens.
std::string toChromeTrace(const Report& report);

}  // namespace lockstep::profile
