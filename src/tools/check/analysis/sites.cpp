#include "tools/check/analysis/sites.h"

#include <charconv>

#include "ptx/instructions.h"
#include "support/demangle.h"
#include "support/library_files.h"
#include "support/text.h"

namespace lockstep::check {
namespace {

std::string unescaped(std::string name) {
  for (size_t at = 0; (at = name.find('$', at)) != std::string::npos; ++at) {
    const long byte = std::strtol(name.substr(at + 1, 2).c_str(), nullptr, 16);
    name.replace(at, 3, 1, static_cast<char>(byte));
  }
  return name;
}

}  // namespace

std::optional<Mark> Site::mark(std::string_view kind) const {
  if (instruction->mnemonic->opcode != ptx::Opcode::Mov) return std::nullopt;
  const ptx::Operand& result = instruction->operands[0];
  if (result.kind != ptx::Operand::Kind::Register) return std::nullopt;
  const std::string_view name = function->registers[result.index].name;
  if (!name.starts_with(kind)) return std::nullopt;
  uint32_t bytes = 0;
  const char* end = std::from_chars(name.begin() + kind.size(), name.end(), bytes).ptr;
  if (bytes == 0 || end == name.end()) return std::nullopt;
  return Mark{bytes, unescaped({end + 1, name.end()})};
}

Sites::Sites(const ptx::Module& module, const ptx::KernelLayout& layout) : module_(module) {
  for (const auto& [number, path] : module.files) {
    if (contains(path, "/cccl/") && isLibraryFile(path)) libraryFiles_.insert(number);
  }
  for (const uint32_t index : layout.functions) {
    ptx::forEachInstruction(module.functions[index], [&](const ptx::Instruction& instruction) {
      numbers_[&instruction] = sites_.size();
      sites_.push_back({&module.functions[index], &instruction});
    });
  }
}

Trail Sites::trailOf(uint32_t number) const {
  const auto [function, instruction] = sites_[number];
  const std::vector<ptx::SourceLine>& lines = function->sourceLines;
  int32_t index = instruction->sourceLine;
  while (index > 0 && lines[index].line == 0) --index;
  Trail trail;
  for (; index >= 0; index = lines[index].inlinedAt) {
    const auto file = module_.files.find(lines[index].file);
    if (file == module_.files.end() || lines[index].line == 0) continue;
    trail.push_back({shortPath(file->second), lines[index].line, lines[index].column});
  }
  const auto isLibrary = [](const Place& place) { return isLibraryFile(place.file); };
  if (!std::ranges::all_of(trail, isLibrary)) std::erase_if(trail, isLibrary);
  return trail;
}

bool Sites::isInLibrary(uint32_t number) const {
  const auto [function, instruction] = sites_[number];
  if (instruction->sourceLine < 0) return false;
  return libraryFiles_.contains(function->sourceLines[instruction->sourceLine].file);
}

std::string variableName(const std::string& symbol) {
  const std::string name = demangled(symbol);
  return name.substr(name.rfind(':') + 1);
}

}  // namespace lockstep::check
