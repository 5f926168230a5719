#include "ptx/analysis/kernel_text.h"

#include <set>

#include "ptx/syntax/printer.h"
#include "support/text.h"

namespace lockstep::ptx {
namespace {

/// Gives each key the number of its first appearance.
template <class Key>
struct Numbering : std::map<Key, size_t> {
  std::string of(const Key& key) {
    return " " + std::to_string(this->try_emplace(key, this->size()).first->second);
  }
};

/// Compilers number their own names through the whole file.
void appendRenumbered(std::string& text, std::string_view line, Numbering<std::string>& names) {
  while (true) {
    const size_t start = std::min(line.find("$L__"), line.find("__local_depot"));
    text += line.substr(0, start);
    if (start == std::string_view::npos) return;
    const size_t end = std::min(line.find_first_of(",;:[]{}+ ", start), line.size());
    text += "#" + names.of(std::string(line.substr(start, end - start)));
    line.remove_prefix(end);
  }
}

}  // namespace

KernelText textOf(const Module& module, const KernelLayout& layout) {
  KernelText kernel{std::to_string(module.version) + module.target};
  std::string& text = kernel.text;
  Numbering<std::string> names;
  Numbering<std::pair<std::string, uint32_t>> lines;
  std::set<std::pair<Operand::Kind, uint32_t>> used;
  const auto noteUse = [&](const Operand& operand) {
    using enum Operand::Kind;
    if (operand.kind == Global || operand.kind == Shared || operand.kind == Function)
      used.emplace(operand.kind, operand.index);
  };

  for (const uint32_t index : layout.functions) {
    const Function& function = module.functions[index];
    for (const std::string& line : split(print(module, {Operand::Kind::Function, index}), '\n')) {
      if (!trim(line).starts_with(".loc\t") && !trim(line).starts_with(".loc "))
        appendRenumbered(text += '\n', line, names);
    }
    if (function.isAddressTaken) used.emplace(Operand::Kind::Function, index);
    for (const SourceLine& source : function.sourceLines) {
      const auto file = module.files.find(source.file);
      const std::string name = file != module.files.end() ? file->second : "";
      text += source.line == 0 ? " 0" : name + lines.of({name, source.line});
      text += " " + std::to_string(source.inlinedAt);
    }
    forEachInstruction(function, [&](const Instruction& instruction) {
      forEachOperand(instruction.operands, noteUse);
      text += function.sourceLines.empty() ? lines.of({"<PTX>", instruction.position.line})
                                           : " " + std::to_string(instruction.sourceLine);
    });
  }
  for (const auto& [kind, index] : used) {
    if (kind == Operand::Kind::Shared) {
      text += print(module, {kind, index}) + std::to_string(layout.sharedOffsets.at(index));
    } else if (kind == Operand::Kind::Global) {
      const Variable& variable = module.variables[index];
      text += variable.name + " " +
              join({std::to_string(index), std::string(nameOf(variable.space)),
                    std::to_string(variable.alignment),
                    std::string(kLinkageNames[static_cast<int>(variable.linkage)])},
                   " ");
    } else if (const Function& callee = module.functions[index];
               callee.isAddressTaken || callee.isKernel) {
      text += callee.name + " " + std::to_string(index);
    }
  }
  kernel.lines.resize(lines.size());
  for (const auto& [line, number] : lines) kernel.lines[number] = line;
  return kernel;
}

}  // namespace lockstep::ptx
