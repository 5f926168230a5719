#include "ptx/instructions.h"

#include <cctype>
#include <ranges>

#include "support/language.h"

namespace lockstep::ptx {
namespace {

constexpr unsigned kOldestArchitecture = 75;
constexpr size_t kMaxModifiers = 32;

std::vector<std::string_view> cut(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t begin = 0; begin < text.size();) {
    const size_t end = std::min(text.find(separator, begin), text.size());
    parts.push_back(text.substr(begin, end - begin));
    begin = end + 1;
  }
  return parts;
}

bool dropFront(std::string_view& text, char mark) {
  if (!text.starts_with(mark)) return false;
  text.remove_prefix(1);
  return true;
}

bool dropBack(std::string_view& text, char mark) {
  if (!text.ends_with(mark)) return false;
  text.remove_suffix(1);
  return true;
}

OperandRule readRule(std::string_view text) {
  OperandRule rule;
  rule.isResult = dropFront(text, '=');
  rule.optional = dropBack(text, '?');
  rule.allowsPair = dropBack(text, '|');
  rule.followsVector = dropFront(text, '{') && dropBack(text, '}');
  rule.type = text;
  if (text == "[]") rule.shape = OperandRule::Shape::Address;
  if (text == "#") rule.shape = OperandRule::Shape::Constant;
  if (text == "@") rule.shape = OperandRule::Shape::Label;
  if (text == "*") rule.shape = OperandRule::Shape::Anything;
  return rule;
}

Form readForm(Kind kind, std::string_view pattern, std::string_view operands) {
  Form form{kind, pattern};
  for (std::string_view text : cut(pattern, ' ')) {
    const bool inert = dropBack(text, '*');
    const bool optional = inert || dropBack(text, '?');
    form.groups.push_back({cut(text, '|'), optional, inert});
  }
  for (const std::string_view text : cut(operands, ' ')) form.operands.push_back(readRule(text));
  return form;
}

/// Modifiers may come in any order, as for NVIDIA's assembler. Each takes the first group that is
/// still free, which keeps the order among types and among layouts.
bool matches(const Form& form, const std::vector<std::string_view>& words) {
  if (!form.groups[0].contains(words[0])) return false;
  std::vector<bool> taken(form.groups.size());
  size_t afterLastType = 0;
  for (const std::string_view word : words) {
    const bool isType = typeNamed(word).has_value();
    size_t group = isType ? afterLastType : 0;
    while (group < taken.size() && (taken[group] || !form.groups[group].contains(word))) ++group;
    if (group == taken.size()) return false;
    taken[group] = true;
    if (isType) afterLastType = group;
  }
  for (size_t group = 0; group < taken.size(); ++group) {
    if (!taken[group] && !form.groups[group].optional) return false;
  }
  return true;
}

Type twiceAsWide(Type type) {
  if (bitsOf(type) == 16) return isSigned(type) ? Type::S32 : Type::U32;
  return isSigned(type) ? Type::S64 : Type::U64;
}

}  // namespace

const std::vector<Form>& allForms() {
  static const auto* const forms = [] {
    static constexpr struct {
      Kind kind;
      const char *pattern, *operands;
    } kRows[] = {
#define FORM(kind, pattern, operands) {Kind::kind, pattern, operands},
#include "ptx/instructions.def"
    };
    // Never freed: a worker thread may still compile while the process exits.
    auto* rows = new std::vector<Form>;
    for (const auto& row : kRows) rows->push_back(readForm(row.kind, row.pattern, row.operands));
    return rows;
  }();
  return *forms;
}

const std::vector<std::string>& allOpcodes() {
  static const auto* const spellings = [] {
#define X(name) #name,
    auto* names = new std::vector<std::string>{LOCKSTEP_PTX_OPCODES(X)};
#undef X
    for (std::string& name : *names) name[0] = static_cast<char>(std::tolower(name[0]));
    return names;
  }();
  return *spellings;
}

Mnemonic::Mnemonic(std::string_view spelling, Position where) : text(spelling) {
  const std::vector<std::string_view> words = cut(spelling, '.');
  const auto known = std::ranges::find(allOpcodes(), words[0]);
  if (known == allOpcodes().end() || words.size() > kMaxModifiers) {
    throw Error(where, tr("unknown instruction {0}", inQuotes(spelling)));
  }
  opcode = static_cast<Opcode>(known - allOpcodes().begin());
  for (const std::string_view word : words | std::views::drop(1)) {
    if (const auto type = typeNamed(word)) types.push_back(*type);
    if (space == Space::Generic) space = spaceNamed(word).value_or(Space::Generic);
    const size_t modifier = std::ranges::find(kModifierSpellings, word) - kModifierSpellings;
    if (modifier < modifiers.size()) modifiers.set(modifier);
  }
  using enum Modifier;
  vectorLength = has(V8) ? 8 : has(V4) ? 4 : has(V2) ? 2 : 1;
  scope = has(Cta) ? Scope::Block : has(Sys) ? Scope::System : Scope::Device;
  rounding = has(Rz, Rzi)   ? Rounding::Zero
             : has(Rm, Rmi) ? Rounding::Down
             : has(Rp, Rpi) ? Rounding::Up
                            : Rounding::Nearest;
  order = has(Sc) || opcode == Opcode::Membar ? Order::Sequential
          : has(AcqRel)                       ? Order::AcquireRelease
          : has(Release)                      ? Order::Release
          : has(Acquire)                      ? Order::Acquire
          : has(Relaxed)                      ? Order::Relaxed
          : has(Volatile)                     ? Order::Volatile
                                              : Order::Weak;
  const auto row =
      std::ranges::find_if(allForms(), [&](const Form& each) { return matches(each, words); });
  if (row != allForms().end()) form = &*row;
  const auto hasWordOf = [&](std::string_view group) {
    return std::ranges::find_first_of(words, cut(group, '|')) != words.end();
  };
  const auto since = [&](unsigned architecture, unsigned version, std::string_view pattern) {
    if (form == nullptr || !std::ranges::all_of(cut(pattern, ' '), hasWordOf)) return;
    if (architecture > kOldestArchitecture)
      firstArchitecture = std::max(firstArchitecture, architecture);
    firstVersion = std::max(firstVersion, version);
  };
#define SINCE(...) since(__VA_ARGS__);
#include "ptx/architectures.def"
#undef SINCE
  // Before PTX 8.6, a bulk copy could only name the cluster's shared memory as its target.
  if (has(CountedBytes) && !has(SharedCluster) && has(Bulk))
    firstVersion = std::max(firstVersion, 86U);
}

Type Mnemonic::operandType(size_t operand) const {
  const std::string_view name = form->operands[operand].type;
  if (name == "W") return twiceAsWide(types[0]);
  if (name == "T" || name == "U" || name == "V") return types[name[0] - 'T'];
  return typeNamed(name).value_or(Type::B32);
}

}  // namespace lockstep::ptx
