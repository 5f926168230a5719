#pragma once

#include <optional>

#include "gpus/model.h"
#include "support/text.h"
#include "tools/profile/report.h"

namespace lockstep::cli {

struct Recording {
  int status;                             ///< The program's.
  std::optional<profile::Report> report;  ///< None if it has failed and left nothing.
};

/// Does `lockstep run` with these words under the profiler.
Recording record(const Strings& words, const gpus::Model& gpu);

}  // namespace lockstep::cli
