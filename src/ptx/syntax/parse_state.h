// What the files of the parser share.
#pragma once

#include <memory>
#include <unordered_map>

#include "ptx/module.h"
#include "ptx/syntax/lexer.h"
#include "ptx/syntax/names.h"

namespace lockstep::ptx {

struct ParseState {
  Lexer lexer;
  Module module;
  Names names;
  std::unordered_map<std::string, std::shared_ptr<const Mnemonic>> mnemonics;
};

// variables.cpp

/// Takes `.visible`, `.extern` and the like, if there is one.
Linkage parseLinkage(Lexer& lexer);
bool atStateSpace(const Lexer& lexer);
/// A declaration of one or more variables, up to its semicolon. `function` is null at module level.
void parseVariables(ParseState& state, Linkage linkage, Function* function);
/// A list in parentheses, which is appended to the function's variables. Returns its length.
uint32_t parseParameters(ParseState& state, Function& function);

// body.cpp

/// From the opening brace to the closing one.
void parseBody(ParseState& state, Function& function);
/// Skips to just past the next semicolon, and returns all the text from `first` on.
Verbatim skipStatement(Lexer& lexer, const Token& first);

// validate.cpp

/// Throws unless the operands are those that the instruction's form asks for.
void validate(const Instruction& instruction, const Function& function);

}  // namespace lockstep::ptx
