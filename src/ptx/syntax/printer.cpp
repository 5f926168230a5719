#include "ptx/syntax/printer.h"

#include <algorithm>
#include <iomanip>
#include <span>
#include <sstream>
#include <utility>

#include "ptx/instructions.h"
#include "ptx/special_registers.h"

namespace lockstep::ptx {
namespace {

class Printer {
 public:
  explicit Printer(const Module& module) : module_(module) { out_.imbue(std::locale::classic()); }

  std::string run() {
    out_ << ".version " << module_.version / 10 << '.' << module_.version % 10 << "\n.target "
         << module_.target << "\n.address_size 64\n";
    printStatements(module_.outline, "");
    return std::move(out_).str();
  }

  std::string run(const Declaration& declaration) {
    printStatements({declaration}, "");
    return std::move(out_).str();
  }

 private:
  template <typename Items, typename Action>
  void printSeparated(const Items& items, const Action& printItem) {
    const char* separator = "";
    for (const auto& item : items) {
      out_ << std::exchange(separator, ", ");
      printItem(item);
    }
  }

  void printStatements(const std::vector<Statement>& statements, std::string_view indent) {
    for (const Statement& statement : statements) {
      if (!std::holds_alternative<LabelDefinition>(statement)) out_ << indent;
      std::visit([this](const auto& each) { print(each); }, statement);
      out_ << '\n';
    }
  }

  void print(const Verbatim& verbatim) { out_ << verbatim.text; }
  void print(const LabelDefinition& label) { out_ << function_->labels[label.index].name << ':'; }

  void print(const Instruction& instruction) {
    minusNegates_ = false;
    if (instruction.guard) {
      out_ << '@';
      print(*instruction.guard);
      out_ << ' ';
    }
    minusNegates_ = instruction.mnemonic->opcode == Opcode::Vmad;
    out_ << instruction.mnemonic->text;
    printGroup(instruction.operands.empty() ? "" : " ", instruction.operands, ";");
  }

  void printGroup(const char* opener, const std::vector<Operand>& operands, const char* closer) {
    out_ << opener;
    printSeparated(operands, [this](const Operand& operand) { print(operand); });
    out_ << closer;
  }

  void printHex(const char* prefix, int digits, uint64_t bits) {
    out_ << prefix << std::hex << std::uppercase << std::setfill('0') << std::setw(digits) << bits
         << std::dec;
  }

  void printOffset(int64_t offset) {
    if (offset != 0) out_ << '+' << offset;
  }

  void print(const Operand& operand) {
    using enum Operand::Kind;
    if (operand.negated) out_ << (minusNegates_ ? '-' : '!');
    switch (operand.kind) {
      case Register: out_ << function_->registers[operand.index].name; break;
      case Special: out_ << kSpecialRegisters[operand.index].name; break;
      case Global:
      case Shared:
      case Private: out_ << findVariable(module_, *function_, operand)->name; break;
      case Function: out_ << module_.functions[operand.index].name; break;
      case Label: out_ << function_->labels[operand.index].name; break;
      case Sink: out_ << '_'; break;
      case Integer: out_ << operand.value; return;
      case Float32: return printHex("0f", 8, operand.value);
      case Float64: return printHex("0d", 16, operand.value);
      case Vector: return printGroup("{", operand.elements, "}");
      case List: return printGroup("(", operand.elements, ")");
      case Pair:
        print(operand.elements[0]);
        out_ << '|';
        return print(operand.elements[1]);
      case Address: {
        std::vector<Operand> parts = operand.elements;
        parts[0].value = operand.value;
        return printGroup("[", parts, "]");
      }
    }
    if (!operand.selector.empty()) out_ << '.' << operand.selector;
    printOffset(operand.value);
  }

  void printLinkage(Linkage linkage) {
    if (linkage != Linkage::Internal) out_ << kLinkageNames[static_cast<size_t>(linkage)] << ' ';
  }

  void print(const Declaration& declaration) {
    if (declaration.kind == Operand::Kind::Function) {
      return printFunction(module_.functions[declaration.index], declaration.isForward);
    }
    const Variable& variable =
        declaration.kind == Operand::Kind::Global   ? module_.variables[declaration.index]
        : declaration.kind == Operand::Kind::Shared ? module_.sharedVariables[declaration.index]
                                                    : function_->variables[declaration.index];
    printLinkage(declaration.isForward ? Linkage::Extern : variable.linkage);
    printVariable(variable);
    if (!declaration.isForward && !variable.initialBytes.empty()) {
      std::vector<uint64_t> shape = variable.extents;
      if (variable.vectorLength > 1) shape.push_back(variable.vectorLength);
      out_ << " = ";
      printInitialiser(variable, shape, 0, variable.bytes);
    }
    out_ << ';';
  }

  void printVariable(const Variable& variable) {
    out_ << '.' << nameOf(variable.space);
    if (variable.managed) out_ << " .attribute(.managed)";
    if (variable.alignment != bytesOf(variable.type) * variable.vectorLength) {
      out_ << " .align " << variable.alignment;
    }
    if (variable.vectorLength > 1) out_ << " .v" << variable.vectorLength;
    out_ << " ." << infoOf(variable.type).spelling << ' ' << variable.name;
    if (variable.registerCount != 0) out_ << '<' << variable.registerCount << '>';
    for (const uint64_t extent : variable.extents) {
      out_ << '[' << (extent != 0 ? std::to_string(extent) : "") << ']';
    }
  }

  void printInitialiser(const Variable& variable, std::span<const uint64_t> shape, uint64_t offset,
                        uint64_t bytes) {
    if (shape.empty()) return printElement(variable, offset);
    const uint64_t stride = bytes / shape[0];
    const uint64_t end = std::min<uint64_t>(offset + bytes, variable.initialBytes.size());
    out_ << '{';
    for (uint64_t at = offset; at < end; at += stride) {
      if (at != offset) out_ << ", ";
      printInitialiser(variable, shape.subspan(1), at, stride);
    }
    out_ << '}';
  }

  void printElement(const Variable& variable, uint64_t offset) {
    const auto address =
        std::ranges::lower_bound(variable.relocations, offset, {}, &Relocation::offset);
    if (address != variable.relocations.end() && address->offset == offset) {
      return printRelocation(*address);
    }
    uint64_t bits = 0;
    for (unsigned i = 0; i < std::min(bytesOf(variable.type), 8U); ++i) {
      bits |= uint64_t{variable.initialBytes[offset + i]} << (8 * i);
    }
    if (variable.type == Type::F32) return printHex("0f", 8, bits);
    if (variable.type == Type::F64) return printHex("0d", 16, bits);
    out_ << bits;
  }

  void printRelocation(const Relocation& address) {
    const bool masked = address.bytes == 1;
    if (masked) printHex("0x", 2, uint64_t{0xFF} << address.shift);
    out_ << (masked ? "(" : "") << (address.generic ? "generic(" : "")
         << (address.isFunction ? module_.functions[address.index].name
                                : module_.variables[address.index].name)
         << (address.generic ? ")" : "");
    printOffset(address.addend);
    out_ << (masked ? ")" : "");
  }

  void printParameters(std::span<const Variable> parameters) {
    out_ << '(';
    printSeparated(parameters, [this](const Variable& each) { printVariable(each); });
    out_ << ')';
  }

  void printShape(const char* directive, const std::optional<std::array<uint32_t, 3>>& shape) {
    if (!shape) return;
    out_ << directive;
    printSeparated(*shape, [this](uint32_t extent) { out_ << extent; });
  }

  void printFunction(const Function& function, bool isForward) {
    const std::span<const Variable> variables(function.variables);
    out_ << '\n';
    printLinkage(function.linkage);
    out_ << (function.isKernel ? ".entry " : ".func ");
    if (function.resultCount != 0) {
      printParameters(variables.first(function.resultCount));
      out_ << ' ';
    }
    out_ << function.name;
    printParameters(variables.subspan(function.resultCount, function.parameterCount));
    if (function.noReturn) out_ << " .noreturn";
    if (isForward) {
      out_ << ';';
      return;
    }
    printShape("\n.maxntid ", function.maxThreads);
    printShape("\n.reqntid ", function.requiredThreads);
    if (function.minBlocks) out_ << "\n.minnctapersm " << *function.minBlocks;
    if (function.maxRegisters) out_ << "\n.maxnreg " << *function.maxRegisters;
    if (function.needsCluster) out_ << "\n.explicitcluster";
    if (function.blocksAreClusters) out_ << "\n.blocksareclusters";
    printShape("\n.reqnctapercluster ", function.requiredCluster);
    if (function.maxClusterBlocks) out_ << "\n.maxclusterrank " << *function.maxClusterBlocks;
    out_ << "\n{\n";
    function_ = &function;
    printStatements(function.body, "\t");
    out_ << '}';
  }

  const Module& module_;
  const Function* function_ = nullptr;
  bool minusNegates_ = false;
  std::ostringstream out_;
};

}  // namespace

std::string print(const Module& module) { return Printer(module).run(); }

std::string print(const Module& module, const Declaration& declaration) {
  return Printer(module).run(declaration);
}

}  // namespace lockstep::ptx
