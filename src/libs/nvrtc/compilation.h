#pragma once

#include <map>

#include "compiler/toolkit.h"
#include "libs/nvrtc/settings.h"

namespace lockstep::nvrtc {

struct Text {
  std::string name, contents;
};

struct Sources {
  Text program;
  std::vector<Text> headers;
  Strings nameExpressions;
};

struct Compilation {
  std::string log;
  std::string ptx;  ///< Empty after a failure.
  std::map<std::string, std::string> loweredNames;
};

/// `observer` names the tool that watches this process, or is empty.
Compilation compile(const Sources& sources, const Settings& settings,
                    const compiler::Toolkit& toolkit, const std::string& observer);

}  // namespace lockstep::nvrtc
