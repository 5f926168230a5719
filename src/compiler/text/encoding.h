#pragma once

#include <string>
#include <string_view>

namespace lockstep::compiler {

/// The text for clang: decoded as by decodeText, with plain spaces for the unusual ones in code.
/// Throws UserError if the bytes do not fit `encoding`, or if reading them without one loses a
/// line.
std::string decodeSource(std::string_view bytes, const std::string& encoding);

/// Whether another compiler, which takes the bytes for UTF-8, would see other code or strings.
bool needsDecoding(std::string_view bytes, const std::string& encoding);

}  // namespace lockstep::compiler
