// Lockstep never guesses an encoding, so a string that is not Unicode is an error, as under nvcc.
// Only tokens that reach the parser count: not comments, skipped lines or unused macros.
#pragma once

namespace clang {
class Preprocessor;
class Token;
}  // namespace clang

namespace lockstep::compiler {

/// Watches each token, unless another watcher takes its place and calls it.
void refuseUndecodedLiteral(clang::Preprocessor& preprocessor, const clang::Token& token);

}  // namespace lockstep::compiler
