// What each name means at the parser's current place.
#pragma once

#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "ptx/module.h"
#include "ptx/syntax/lexer.h"

namespace lockstep::ptx {

/// Names are views of the PTX text, which must outlive this.
class Names {
 public:
  void enterFunction(Function& function);
  /// Binds the labels that were used, and throws for one that is not defined.
  void leaveFunction();
  void openScope();
  void closeScope();

  /// Throws if the innermost scope has that name already.
  void define(const Token& name, Operand::Kind kind, uint32_t index);
  /// A range `%r<N>` only gets its registers as they are used.
  void defineRegisters(const Token& name, const Variable& declaration);

  /// Gives nothing for a name that is not defined yet.
  std::optional<Operand> find(std::string_view name);
  /// Like find, but throws.
  Operand get(const Token& name);
  /// A label may be used before its definition, so the operand is complete after leaveFunction.
  Operand useLabel(const Token& name);

 private:
  struct Range {
    uint32_t count;
    Type type;
  };
  struct Scope {
    std::unordered_map<std::string_view, Operand> names;
    std::unordered_map<std::string_view, Range> ranges;
    std::vector<uint32_t> pendingLabels;
  };
  struct LabelUse {
    Token name;
    uint32_t label = 0;
  };

  void bind(const Token& name, const Operand& meaning);
  Operand addRegister(std::string name, Type type);
  const Operand* findExactly(std::string_view name);

  std::vector<Scope> scopes_{1};
  std::vector<LabelUse> labelUses_;
  Function* function_ = nullptr;
};

}  // namespace lockstep::ptx
