// A parsed PTX module, with every name resolved to an index.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "ptx/error.h"
#include "ptx/types.h"

namespace lockstep::ptx {

struct Mnemonic;

enum class Linkage : uint8_t { Internal, Visible, Weak, Common, Extern };

inline constexpr std::string_view kLinkageNames[] = {"", ".visible", ".weak", ".common", ".extern"};

/// An address inside an initialiser. The loader computes `target + addend`, shifts it right by
/// `shift` bits and stores its low `bytes` bytes at `offset`.
struct Relocation {
  uint64_t offset = 0;
  uint32_t bytes = 8;
  uint32_t shift = 0;
  bool isFunction = false;  ///< The target is functionAddress(index), not a variable's address.
  bool generic = false;     ///< Written as generic(name).
  uint32_t index = 0;       ///< Into Module::variables or Module::functions.
  int64_t addend = 0;
};

/// What a function pointer holds.
constexpr uint64_t functionAddress(uint32_t index) { return (uint64_t{index} + 1) * 16; }

struct Variable {
  std::string name;
  Space space = Space::Global;
  Linkage linkage = Linkage::Internal;  ///< Extern: not defined here, or dynamic shared memory.
  Type type = Type::B8;
  uint32_t vectorLength = 1;
  std::vector<uint64_t> extents;  ///< Of an array; 0 for `[]`.
  uint32_t registerCount = 0;     ///< The N of `.reg .b32 %r<N>`.
  uint64_t bytes = 0;
  uint32_t alignment = 1;
  uint32_t offset = 0;  ///< Of a kernel's parameter, among the arguments.
  bool managed = false;
  bool inFunction = false;
  std::vector<uint8_t> initialBytes;  ///< May be shorter than `bytes`: the rest is zero.
  std::vector<Relocation> relocations;
  Position position;
};

struct Operand {
  enum class Kind : uint8_t {
    Register,  ///< Function::registers[index], plus value
    Special,   ///< kSpecialRegisters[index]
    Integer,   ///< value
    Float32,   ///< value holds the bits
    Float64,
    Global,    ///< The address of Module::variables[index], plus value
    Shared,    ///< The address of Module::sharedVariables[index], plus value
    Private,   ///< The address of Function::variables[index], plus value
    Function,  ///< Module::functions[index]
    Label,     ///< Function::labels[index]
    Sink,      ///< _
    Vector,    ///< {elements}
    List,      ///< (elements)
    Pair,      ///< elements[0]|elements[1]
    Address,   ///< [elements[0] + value], or a texture's [elements]
  };

  Kind kind = Kind::Sink;
  bool negated = false;  ///< !p, or vmad's -a.
  uint32_t index = 0;
  int64_t value = 0;
  std::string selector;  ///< The b0 of a video instruction's `r.b0`.
  std::vector<Operand> elements;
};

/// Where an instruction came from, by `.loc`. A line of 0 is unknown.
struct SourceLine {
  uint32_t file = 0;  ///< A key of Module::files.
  uint32_t line = 0;
  uint32_t column = 0;
  int32_t inlinedAt = -1;  ///< Into Function::sourceLines.
  std::string function;    ///< The inlined function's label in the debug strings.
};

struct Instruction {
  std::shared_ptr<const Mnemonic> mnemonic;
  std::optional<Operand> guard;
  std::vector<Operand> operands;
  Position position;
  int32_t sourceLine = -1;  ///< Into Function::sourceLines.
};

/// A register that is used. The rest of a range such as `%r<1000>` costs nothing.
struct Register {
  std::string name;
  Type type;
};

struct Label {
  std::string name;
  bool isCode = true;            ///< Else it names a prototype or a list of targets.
  std::vector<Operand> targets;  ///< Of `.branchtargets`.
};

struct LabelDefinition {
  uint32_t index;
};

/// A declaration, or a function at module level, kept in order for the printer.
struct Declaration {
  Operand::Kind kind;  ///< Global, Shared, Private or Function.
  uint32_t index;
  bool isForward = false;
};

/// Text without a meaning for execution: a brace, a pragma, a prototype, debug information.
struct Verbatim {
  std::string text;
};

using Statement = std::variant<Instruction, LabelDefinition, Declaration, Verbatim>;

struct Function {
  std::string name;
  Linkage linkage = Linkage::Internal;
  bool isKernel = false;
  bool isDefined = false;
  bool isAddressTaken = false;
  bool noReturn = false;
  std::optional<uint32_t> aliasOf;

  /// Results, then parameters, then the body's .reg, .local and .param declarations.
  std::vector<Variable> variables;
  uint32_t resultCount = 0;
  uint32_t parameterCount = 0;
  uint32_t parameterBytes = 0;  ///< Of a kernel.

  std::optional<std::array<uint32_t, 3>> maxThreads;       ///< .maxntid
  std::optional<std::array<uint32_t, 3>> requiredThreads;  ///< .reqntid
  std::optional<uint32_t> minBlocks;                       ///< .minnctapersm
  std::optional<uint32_t> maxRegisters;                    ///< .maxnreg
  std::optional<std::array<uint32_t, 3>> requiredCluster;  ///< .reqnctapercluster
  std::optional<uint32_t> maxClusterBlocks;                ///< .maxclusterrank
  bool needsCluster = false;                               ///< .explicitcluster
  bool blocksAreClusters = false;

  std::vector<Register> registers;  ///< .reg results and parameters come first, in order.
  std::vector<Label> labels;
  std::vector<SourceLine> sourceLines;
  std::vector<Statement> body;
  Position position;

  const Variable& parameter(uint32_t index) const { return variables[resultCount + index]; }
};

struct Module {
  uint32_t version = 0;       ///< 80 for `.version 8.0`.
  uint32_t architecture = 0;  ///< 90 for `.target sm_90a`.
  std::string target;         ///< All that follows `.target`.

  /// The .global and .const variables, in the order of BlockContext::variables.
  std::vector<Variable> variables;
  std::vector<Variable> sharedVariables;
  std::vector<Function> functions;
  std::map<uint32_t, std::string> files;
  std::vector<Statement> outline;

  /// Into `functions`, and into `variables` for those at module level.
  std::map<std::string, uint32_t, std::less<>> functionIndex, variableIndex;

  bool isOnlyForHopper() const { return target.find("_90a") != std::string::npos; }

  /// Null unless the module defines a kernel of that name.
  const Function* findKernel(std::string_view name) const {
    const auto found = functionIndex.find(name);
    if (found == functionIndex.end()) return nullptr;
    const Function& function = functions[found->second];
    return function.isKernel && function.isDefined ? &function : nullptr;
  }
};

/// The variable whose address `operand` is, or null.
inline const Variable* findVariable(const Module& module, const Function& function,
                                    const Operand& operand) {
  switch (operand.kind) {
    case Operand::Kind::Global: return &module.variables[operand.index];
    case Operand::Kind::Shared: return &module.sharedVariables[operand.index];
    case Operand::Kind::Private: return &function.variables[operand.index];
    default: return nullptr;
  }
}

/// Calls `visit` on each operand and, depth first, on the operands inside it.
template <typename Visitor>
void forEachOperand(const std::vector<Operand>& operands, const Visitor& visit) {
  for (const Operand& operand : operands) {
    visit(operand);
    forEachOperand(operand.elements, visit);
  }
}

template <typename Visitor>
void forEachInstruction(const Function& function, const Visitor& visit) {
  for (const Statement& statement : function.body) {
    if (const auto* instruction = std::get_if<Instruction>(&statement)) visit(*instruction);
  }
}

}  // namespace lockstep::ptx
