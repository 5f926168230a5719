#include "ptx/syntax/names.h"

#include <algorithm>
#include <charconv>

#include "ptx/special_registers.h"
#include "support/language.h"

namespace lockstep::ptx {
namespace {

constexpr std::string_view kComponents = "xyzw";
constexpr std::string_view kColours = "rgba";
constexpr size_t kMaxIndexDigits = 10;

[[noreturn]] void undefined(const Token& name) {
  throw Error(name.position, tr("{0} is not declared", inQuotes(name.text)));
}

/// A video instruction's choice of bytes or halves, as in b3210 or h1.
bool isSelector(std::string_view text) {
  return text.size() >= 2 && text.size() <= 5 && (text[0] == 'b' || text[0] == 'h') &&
         text.find_first_not_of(text[0] == 'b' ? "01234567" : "0123", 1) == std::string_view::npos;
}

}  // namespace

void Names::enterFunction(Function& function) {
  function_ = &function;
  openScope();
}

void Names::leaveFunction() {
  closeScope();
  if (!scopes_[0].pendingLabels.empty()) {
    undefined(labelUses_[std::ranges::min(scopes_[0].pendingLabels)].name);
  }
  const auto complete = [&](std::vector<Operand>& operands) {
    for (Operand& operand : operands) {
      if (operand.kind == Operand::Kind::Label) operand.index = labelUses_[operand.index].label;
    }
  };
  for (Label& label : function_->labels) complete(label.targets);
  for (Statement& statement : function_->body) {
    if (auto* instruction = std::get_if<Instruction>(&statement)) complete(instruction->operands);
  }
  labelUses_.clear();
  function_ = nullptr;
}

void Names::openScope() { scopes_.emplace_back(); }

void Names::closeScope() {
  const Scope closed = std::move(scopes_.back());
  scopes_.pop_back();
  for (const uint32_t use : closed.pendingLabels) {
    const auto found = closed.names.find(labelUses_[use].name.text);
    if (found != closed.names.end() && found->second.kind == Operand::Kind::Label) {
      labelUses_[use].label = found->second.index;
    } else {
      scopes_.back().pendingLabels.push_back(use);
    }
  }
}

void Names::bind(const Token& name, const Operand& meaning) {
  if (name.text != "_" && !scopes_.back().names.emplace(name.text, meaning).second) {
    throw Error(name.position, tr("{0} is declared twice", inQuotes(name.text)));
  }
}

void Names::define(const Token& name, Operand::Kind kind, uint32_t index) {
  bind(name, {.kind = kind, .index = index});
}

Operand Names::addRegister(std::string name, Type type) {
  function_->registers.push_back({std::move(name), type});
  return {.kind = Operand::Kind::Register,
          .index = static_cast<uint32_t>(function_->registers.size() - 1)};
}

void Names::defineRegisters(const Token& name, const Variable& declaration) {
  if (declaration.registerCount != 0) {
    const Range range{declaration.registerCount, declaration.type};
    if (!scopes_.back().ranges.emplace(name.text, range).second) {
      throw Error(name.position, tr("{0} is declared twice", inQuotes(name.text)));
    }
  } else if (declaration.vectorLength == 1) {
    bind(name, addRegister(declaration.name, declaration.type));
  } else {
    Operand vector{.kind = Operand::Kind::Vector};
    for (const char component : kComponents.substr(0, declaration.vectorLength)) {
      vector.elements.push_back(addRegister(declaration.name + '.' + component, declaration.type));
    }
    bind(name, vector);
  }
}

const Operand* Names::findExactly(std::string_view name) {
  const size_t stem = name.find_last_not_of("0123456789") + 1;
  for (size_t depth = scopes_.size(); depth-- > 0;) {
    Scope& scope = scopes_[depth];
    if (const auto found = scope.names.find(name); found != scope.names.end())
      return &found->second;
    // The range's own name may end in a digit, as in `%r1<4>`.
    const size_t first = std::max(stem, name.size() - std::min(name.size(), kMaxIndexDigits));
    for (size_t split = first; split < name.size(); ++split) {
      const auto range = scope.ranges.find(name.substr(0, split));
      if (range == scope.ranges.end() || (name[split] == '0' && split + 1 < name.size())) continue;
      uint64_t number = 0;
      std::from_chars(&name[split], name.data() + name.size(), number);
      if (number >= range->second.count) continue;
      return &(scope.names[name] = addRegister(std::string(name), range->second.type));
    }
  }
  return nullptr;
}

std::optional<Operand> Names::find(std::string_view name) {
  if (const Operand* exact = findExactly(name)) return *exact;
  const auto* special = std::ranges::find(kSpecialRegisters, name, &SpecialRegister::name);
  if (special != std::end(kSpecialRegisters)) {
    return Operand{.kind = Operand::Kind::Special,
                   .index = static_cast<uint32_t>(special - kSpecialRegisters)};
  }
  const size_t dot = name.rfind('.');
  const Operand* whole = dot == std::string_view::npos ? nullptr : findExactly(name.substr(0, dot));
  if (whole == nullptr) return std::nullopt;
  const std::string_view part = name.substr(dot + 1);
  const size_t component = std::min(kComponents.find(part), kColours.find(part));
  if (part.size() == 1 && component < whole->elements.size()) return whole->elements[component];
  if (whole->kind != Operand::Kind::Register || !isSelector(part)) return std::nullopt;
  Operand selected = *whole;
  selected.selector = part;
  return selected;
}

Operand Names::get(const Token& name) {
  std::optional<Operand> meaning = find(name.text);
  if (!meaning) undefined(name);
  if (meaning->kind == Operand::Kind::Label) {
    throw Error(name.position, tr("the label {0} cannot stand here", inQuotes(name.text)));
  }
  return *std::move(meaning);
}

Operand Names::useLabel(const Token& name) {
  const auto use = static_cast<uint32_t>(labelUses_.size());
  labelUses_.push_back({name});
  scopes_.back().pendingLabels.push_back(use);
  return {.kind = Operand::Kind::Label, .index = use};
}

}  // namespace lockstep::ptx
