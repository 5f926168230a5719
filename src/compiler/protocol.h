// lockstep-clang is clang with nvcc's dialect. It takes clang's arguments for one compilation,
// and these of its own.
#pragma once

#include <string_view>

namespace lockstep::compiler {

/// The file in which to stamp all that the compilation looked at.
constexpr std::string_view kStampsFlag = "--lockstep-stamps=";
constexpr std::string_view kEncodingFlag = "--lockstep-encoding=";

/// The file to which a device pass writes its tuned PTX, if it has any.
constexpr std::string_view kTunedFlag = "--lockstep-tuned=";

/// As the first argument, these give it other work: a link, and an archive of the objects after its
/// name.
constexpr std::string_view kLinkFlag = "--lockstep-link", kArchiveFlag = "--lockstep-archive";

/// Defined where device code is compiled alone, as by -ptx, for a host that the compiler never
/// sees.
constexpr std::string_view kModuleMacro = "__LOCKSTEP_MODULE__";

/// With a unit's -cuid: the function that its host code calls, and the device link defines.
constexpr std::string_view kRegisterUnitPrefix = "__lockstepRegisterUnit_";

/// On standard error, this comes before each message with its notes.
constexpr char kMessageSeparator = '\x1e';

/// Its value is that of -maxrregcount.
constexpr std::string_view kRegisterLimitMacro = "__LOCKSTEP_MAX_REGISTERS__";

}  // namespace lockstep::compiler
