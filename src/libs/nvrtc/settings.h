#pragma once

#include "compiler/flags/options.h"

namespace lockstep::nvrtc {

/// What the options of nvrtcCompileProgram ask for.
struct Settings {
  compiler::Options options;  ///< Without the folders and forced headers below.
  Strings includeFolders;
  Strings forcedHeaders;
  bool searchesBesideSource = true;
  bool wantsBinary = false;  ///< The architecture is a real one, sm_NN.
};

/// `checked` builds as `lockstep check` does. Throws UserError.
Settings parseSettings(const Strings& words, bool checked);

}  // namespace lockstep::nvrtc
