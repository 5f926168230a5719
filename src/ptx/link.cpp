// PTX wants every name declared before its use. So the result holds the prototypes of all
// functions, then the variables, each after those that its initialiser names, then the bodies.
#include "ptx/link.h"

#include <set>
#include <sstream>

#include "ptx/syntax/parser.h"
#include "ptx/syntax/printer.h"
#include "support/language.h"
#include "support/text.h"

namespace lockstep::ptx {
namespace {

using Kind = Operand::Kind;

/// Of several declarations of a name, the strongest stands for all.
enum class Strength : uint8_t { Declared, Weak, InLibrary, Defined };

struct Symbol {
  size_t input;
  Declaration declaration;
  Strength strength;
};

std::string stringLiteral(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') literal += '\\';
    literal += c == '\n' ? "\\n" : c == '\0' ? "\\000" : std::string(1, c);
  }
  return literal + '"';
}

class Linker {
 public:
  explicit Linker(const std::vector<LinkInput>& inputs) : inputs_(inputs) {
    for (const LinkInput& input : inputs) {
      try {
        modules_.push_back(parse(input.text));
      } catch (const Error& error) {
        throw UserError(input.name + ": " + error.what());
      }
      renumberFiles(modules_.back());
      collectSymbols(modules_.size() - 1);
    }
  }

  std::string run() {
    Module head{.version = 80, .architecture = 0, .target = "sm_75"};
    for (const Module& module : modules_) {
      head.version = std::max(head.version, module.version);
      if (module.architecture < head.architecture) continue;
      head.architecture = module.architecture;
      head.target = module.target.substr(0, module.target.find(','));
    }
    text_ = print(head);
    for (const auto& [name, symbol] : symbols_) {
      if (symbol.declaration.kind == Kind::Function) emit(symbol, true);
    }
    for (const auto& [name, symbol] : symbols_) {
      if (symbol.declaration.kind != Kind::Function) emitVariable(name);
    }
    for (const auto& [name, symbol] : symbols_) {
      if (symbol.declaration.kind != Kind::Function) continue;
      if (modules_[symbol.input].functions[symbol.declaration.index].isDefined) emit(symbol, false);
    }
    return text_ + trailer_;
  }

 private:
  void renumberFiles(Module& module) {
    std::map<uint32_t, size_t> numbers;
    for (const auto& [number, path] : module.files) {
      numbers[number] = ++fileCount_;
      trailer_ += ".file " + std::to_string(fileCount_) + " " + stringLiteral(path) + "\n";
    }
    for (Function& function : module.functions) {
      for (Statement& statement : function.body) {
        auto* verbatim = std::get_if<Verbatim>(&statement);
        if (verbatim == nullptr) continue;
        std::istringstream words(verbatim->text);
        std::string directive;
        uint32_t file = 0, line = 0, column = 0;
        if (!(words >> directive >> file >> line >> column) || directive != ".loc") continue;
        // The rest of a .loc points into the debug sections, which are left out.
        verbatim->text = join({directive, std::to_string(numbers[file]), std::to_string(line),
                               std::to_string(column)},
                              " ");
      }
    }
  }

  void collectSymbols(size_t input) {
    Module& module = modules_[input];
    std::set<std::pair<Kind, uint32_t>> seen;
    for (const Statement& statement : module.outline) {
      const auto* declared = std::get_if<Declaration>(&statement);
      if (declared == nullptr || !seen.emplace(declared->kind, declared->index).second) continue;
      if (declared->kind == Kind::Function) {
        Function& function = module.functions[declared->index];
        add(input, *declared, function.name, function.linkage, function.isKernel);
      } else {
        Variable& variable =
            (declared->kind == Kind::Global ? module.variables
                                            : module.sharedVariables)[declared->index];
        add(input, *declared, variable.name, variable.linkage, false);
      }
    }
    for (const Function& function : module.functions) {
      if (!function.aliasOf) continue;
      trailer_ +=
          ".alias " + function.name + ", " + module.functions[*function.aliasOf].name + ";\n";
    }
  }

  /// A kernel keeps its name even if it is internal: the host finds it by that.
  void add(size_t input, const Declaration& declared, std::string& name, Linkage linkage,
           bool isKernel) {
    if (linkage == Linkage::Internal && !isKernel) name += "$" + std::to_string(input);
    const Strength strength = linkage == Linkage::Extern ? Strength::Declared
                              : linkage == Linkage::Weak || linkage == Linkage::Common
                                  ? Strength::Weak
                              : inputs_[input].fromLibrary ? Strength::InLibrary
                                                           : Strength::Defined;
    const Symbol symbol{input, {declared.kind, declared.index}, strength};
    const auto [known, isNew] = symbols_.try_emplace(name, symbol);
    if (!isNew && strength == Strength::Defined && known->second.strength == strength) {
      throw UserError(tr("'{0}' is defined in the device code of both {1} and {2}", name,
                         inputs_[known->second.input].name, inputs_[input].name));
    }
    if (strength > known->second.strength) known->second = symbol;
  }

  /// Without recursion, since a linked list in static data may be of any length.
  void emitVariable(const std::string& first) {
    struct Visit {
      const Symbol* symbol;
      size_t nextRelocation = 0;
    };
    std::vector<Visit> path;
    const auto visit = [&](const std::string& name) {
      const auto found = symbols_.find(name);
      if (found == symbols_.end() || found->second.declaration.kind == Kind::Function) return;
      if (emitted_.insert(name).second) path.push_back({&found->second});
    };
    for (visit(first); !path.empty();) {
      const auto [input, declaration, strength] = *path.back().symbol;
      const std::vector<Variable>& variables = modules_[input].variables;
      const size_t next = path.back().nextRelocation++;
      if (declaration.kind != Kind::Global ||
          next == variables[declaration.index].relocations.size()) {
        emit(*path.back().symbol, false);
        path.pop_back();
      } else if (const Relocation& address = variables[declaration.index].relocations[next];
                 !address.isFunction) {
        visit(variables[address.index].name);
      }
    }
  }

  void emit(const Symbol& symbol, bool asPrototype) {
    text_ += print(modules_[symbol.input],
                   {symbol.declaration.kind, symbol.declaration.index, asPrototype});
  }

  const std::vector<LinkInput>& inputs_;
  std::vector<Module> modules_;
  std::map<std::string, Symbol> symbols_;
  std::set<std::string> emitted_;
  size_t fileCount_ = 0;
  std::string text_;
  std::string trailer_;
};

bool isDefinedByDevice(std::string_view name) {
  return isOneOf(name, {"vprintf", "malloc", "free", "__assertfail"}) || name.starts_with("cuda") ||
         name.starts_with("__cuda");
}

}  // namespace

std::string link(const std::vector<LinkInput>& inputs) { return Linker(inputs).run(); }

std::vector<std::string> undefinedNames(const Module& module) {
  std::vector<std::string> names;
  for (const Function& function : module.functions) {
    if (!function.isDefined && !function.aliasOf && !isDefinedByDevice(function.name)) {
      names.push_back(function.name);
    }
  }
  for (const Variable& variable : module.variables) {
    if (variable.linkage == Linkage::Extern) names.push_back(variable.name);
  }
  return names;
}

}  // namespace lockstep::ptx
