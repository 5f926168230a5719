// Joins modules that refer to each other's functions and variables.
#pragma once

#include <string>
#include <vector>

#include "ptx/module.h"

namespace lockstep::ptx {

struct LinkInput {
  std::string name;  ///< For messages.
  std::string text;
  bool fromLibrary = false;  ///< Its definitions yield to those of other inputs.
};

/// The text of one module. What no input defines stays `.extern`. Throws UserError for bad PTX,
/// and for a name with two definitions.
std::string link(const std::vector<LinkInput>& inputs);

/// The functions and variables that the module declares, but neither it nor a device defines.
std::vector<std::string> undefinedNames(const Module& module);

}  // namespace lockstep::ptx
