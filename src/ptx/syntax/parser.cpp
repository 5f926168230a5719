// The module level of the parser: the header, functions and debug sections.
#include "ptx/syntax/parser.h"

#include <charconv>

#include "ptx/syntax/constants.h"
#include "ptx/syntax/parse_state.h"
#include "support/language.h"

namespace lockstep::ptx {
namespace {

uint32_t leadingNumber(std::string_view text) {
  uint32_t number = 0;
  std::from_chars(&*text.begin(), text.data() + text.size(), number);
  return number;
}

void parseHeader(Lexer& lexer, Module& module) {
  lexer.expect(".version");
  const std::string_view version = lexer.peek().text;
  if (version.size() < 3 || version[version.size() - 2] != '.')
    lexer.expected(N_("a version like 8.0"));
  lexer.expect(Token::Kind::Number, N_("a version like 8.0"));
  module.version = leadingNumber(version) * 10 + leadingNumber(version.substr(version.size() - 1));

  lexer.expect(".target");
  do {
    const std::string_view word = lexer.expect(Token::Kind::Word, N_("a target like sm_75")).text;
    module.target += (module.target.empty() ? "" : ", ") + std::string(word);
    if (word.starts_with("sm_") || word.starts_with("compute_")) {
      module.architecture = leadingNumber(word.substr(word.find('_') + 1));
    }
  } while (lexer.accept(","));

  if (lexer.accept(".address_size") && !lexer.accept("64")) lexer.expected(N_("64-bit addresses"));
}

std::array<uint32_t, 3> parseShape(Lexer& lexer) {
  std::array<uint32_t, 3> shape{1, 1, 1};
  size_t axis = 0;
  do {
    shape[axis++] = parseCount(lexer);
  } while (axis < shape.size() && lexer.accept(","));
  return shape;
}

void parseFunctionDirectives(Lexer& lexer, Function& function) {
  while (lexer.at(Token::Kind::Directive)) {
    const Token directive = lexer.take();
    const std::string_view name = directive.text;
    if (name == ".maxntid") {
      function.maxThreads = parseShape(lexer);
    } else if (name == ".reqntid") {
      function.requiredThreads = parseShape(lexer);
    } else if (name == ".minnctapersm" || name == ".maxnctapersm") {
      function.minBlocks = parseCount(lexer);
    } else if (name == ".maxnreg") {
      function.maxRegisters = parseCount(lexer);
    } else if (name == ".noreturn") {
      function.noReturn = true;
    } else if (name == ".pragma") {
      function.body.emplace_back(skipStatement(lexer, directive));
    } else if (name == ".reqnctapercluster") {
      function.requiredCluster = parseShape(lexer);
    } else if (name == ".maxclusterrank") {
      function.maxClusterBlocks = parseCount(lexer);
    } else if (name == ".explicitcluster") {
      function.needsCluster = true;
    } else if (name == ".blocksareclusters") {
      function.blocksAreClusters = true;
    } else {
      throw Error(directive.position, tr("unknown directive {0}", inQuotes(name)));
    }
  }
}

/// The function's index. Its name belongs to the module's scope, so that must be the current one.
uint32_t declareFunction(ParseState& state, const Token& name) {
  Module& module = state.module;
  const auto [entry, isNew] = module.functionIndex.emplace(name.text, module.functions.size());
  if (isNew) {
    state.names.define(name, Operand::Kind::Function, entry->second);
    module.functions.emplace_back();
  }
  return entry->second;
}

/// A function's results come before its name.
Token peekFunctionName(Lexer lexer) {
  if (lexer.accept("(")) {
    while (!lexer.at(Token::Kind::End) && !lexer.accept(")")) lexer.take();
  }
  return lexer.expect(Token::Kind::Word, N_("the function's name"));
}

void parseFunction(ParseState& state, Linkage linkage) {
  Lexer& lexer = state.lexer;
  Function function{.linkage = linkage, .isKernel = lexer.take().text == ".entry"};
  const Token name = peekFunctionName(lexer);
  function.name = name.text;
  function.position = name.position;
  const uint32_t index = declareFunction(state, name);

  state.names.enterFunction(function);
  if (!function.isKernel && lexer.at("(")) function.resultCount = parseParameters(state, function);
  lexer.expect(name.text);
  if (lexer.at("(")) function.parameterCount = parseParameters(state, function);
  parseFunctionDirectives(lexer, function);
  function.isDefined = !lexer.accept(";");
  if (function.isDefined) parseBody(state, function);
  state.names.leaveFunction();

  state.module.outline.emplace_back(
      Declaration{Operand::Kind::Function, index, !function.isDefined});
  Function& known = state.module.functions[index];
  if (function.isDefined && (known.isDefined || known.aliasOf)) {
    throw Error(name.position, tr("{0} is defined twice", inQuotes(name.text)));
  }
  if (known.isDefined || known.aliasOf) return;
  function.isAddressTaken = known.isAddressTaken;
  known = std::move(function);
}

void parseAlias(ParseState& state) {
  const auto parseFunctionName = [&] {
    const Token name = state.lexer.expect(Token::Kind::Word, N_("a function's name"));
    const Operand function = state.names.get(name);
    if (function.kind != Operand::Kind::Function) {
      throw Error(name.position, tr("{0} is not a function", inQuotes(name.text)));
    }
    return function.index;
  };
  const uint32_t alias = parseFunctionName();
  state.lexer.expect(",");
  state.module.functions[alias].aliasOf = parseFunctionName();
  state.lexer.expect(";");
}

/// nvcc writes `.file 1 "path", time, size`, and LLVM may write `.file 1 "folder" "name"`.
void parseFile(Lexer& lexer, Module& module) {
  std::string& path = module.files[parseCount(lexer)];
  path = unescape(lexer.expect(Token::Kind::String, N_("a file name")));
  if (lexer.at(Token::Kind::String)) {
    const std::string name = unescape(lexer.take());
    path = name.starts_with('/') || path.empty() ? name : path + '/' + name;
  }
  while (lexer.accept(",")) parseCount(lexer, UINT64_MAX);
}

void skipSection(Lexer& lexer) {
  lexer.expect(Token::Kind::Directive, N_("a section's name"));
  lexer.expect("{");
  while (!lexer.at("}") && !lexer.at(Token::Kind::End)) lexer.take();
  lexer.expect("}");
}

/// Takes a directive that the printer repeats as it stands, if there is one.
bool acceptVerbatim(ParseState& state) {
  Lexer& lexer = state.lexer;
  const Token first = lexer.peek();
  if (lexer.accept(".file")) {
    parseFile(lexer, state.module);
  } else if (lexer.accept(".section")) {
    skipSection(lexer);
  } else if (lexer.accept(".alias")) {
    parseAlias(state);
  } else if (lexer.accept(".pragma")) {
    skipStatement(lexer, first);
  } else {
    return false;
  }
  state.module.outline.emplace_back(Verbatim{lexer.textSince(first)});
  return true;
}

}  // namespace

Module parse(std::string_view text) {
  if (text.size() > kMaxTextBytes) {
    throw Error({1, 1}, tr("the text is longer than {0} bytes", kMaxTextBytes));
  }
  while (text.ends_with('\0')) text.remove_suffix(1);
  ParseState state{Lexer(text)};
  Lexer& lexer = state.lexer;
  parseHeader(lexer, state.module);
  while (!lexer.at(Token::Kind::End)) {
    if (acceptVerbatim(state) || lexer.accept(";")) continue;
    const Linkage linkage = parseLinkage(lexer);
    if (lexer.at(".entry") || lexer.at(".func")) {
      parseFunction(state, linkage);
    } else if (atStateSpace(lexer)) {
      parseVariables(state, linkage, nullptr);
    } else {
      lexer.expected(N_("a function or a variable"));
    }
  }
  return std::move(state.module);
}

}  // namespace lockstep::ptx
