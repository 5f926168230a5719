#pragma once

namespace clang {
class CompilerInstance;
}

namespace lockstep::compiler {

/// Whether this is the device pass, and it is in the middle of a function for the host.
bool isSkimmingHostCode(const clang::CompilerInstance& compiler);

}  // namespace lockstep::compiler
