#include "programs.h"

#include <cstring>

#include "mnemonics.h"
#include "program_parts.h"
#include "support/files.h"

namespace lockstep::test {
namespace {

using ptx::Type;

constexpr std::string_view kProgramMark = "\n// program ", kBodyMark = "  // body\n";

const std::string& programsText() {
  static const std::string text = readFile(SOURCE_FOLDER "/programs.ptx");
  return text;
}

Program randomProgram(const std::string& name, Dice& dice) {
  Program program = {name, "", std::vector<uint8_t>(size_t{2} * kTileBytes)};
  fillWith(program.data, Type::B8, false, dice);
  return program;
}

void addWrittenPrograms(std::vector<Program>& programs) {
  const std::string& text = programsText();
  for (size_t mark = text.find(kProgramMark); mark != std::string::npos;) {
    const size_t name = mark + kProgramMark.size(), body = text.find('\n', name);
    mark = text.find(kProgramMark, body);
    Dice dice(text.substr(name, body - name));
    Program& program = programs.emplace_back(randomProgram(text.substr(name, body - name), dice));
    program.body = text.substr(body, mark - body);
    if (contains(program.body, "expect_tx")) program.body += kAwaitBarrier;
  }
}

uint64_t smallFloat(Type type, int32_t value) {
  const int fraction = type == Type::E4M3   ? 3
                       : type == Type::E5M2 ? 2
                       : type == Type::F16  ? 10
                       : type == Type::BF16 ? 7
                       : type == Type::F64  ? 52
                                            : 23;
  const unsigned bits = ptx::bitsOf(type);
  const uint64_t bias = (uint64_t{1} << (bits - fraction - 2)) - 1;
  return value == 0 ? 0
                    : uint64_t{value < 0} << (bits - 1) | (bias + std::abs(value) - 1) << fraction;
}

}  // namespace

void fillWith(std::span<uint8_t> bytes, Type type, bool isSmall, Dice& dice) {
  for (uint8_t& byte : bytes) byte = dice.below(256);
  if (!isSmall || !ptx::isFloat(type)) return;
  for (size_t at = 0; at < bytes.size(); at += ptx::bytesOf(type)) {
    // A product must ignore the low bits of a tf32.
    const uint64_t bits =
        smallFloat(type, dice.between(-2, 2)) | (type == Type::TF32 ? dice.below(1 << 13) : 0);
    std::memcpy(&bytes[at], &bits, ptx::bytesOf(type));
  }
}

std::string Program::kernel() const {
  std::string text = programsText().substr(0, programsText().find(kProgramMark));
  return text.replace(text.find(kBodyMark), kBodyMark.size(), "{\n" + body + "}\n");
}

std::vector<Program> allPrograms(unsigned variants) {
  std::vector<Program> programs;
  for (const ptx::Form& form : ptx::allForms()) {
    const bool isProduct = form.pattern.starts_with("wgmma mma_async");
    const bool isCopy =
        contains(form.pattern, "complete_tx::bytes") || contains(form.pattern, "bulk_group");
    if (!isProduct && !isCopy) continue;
    const std::vector<std::string> mnemonics = mnemonicsOf(form, 1);
    for (size_t i = 0; i < mnemonics.size(); ++i) {
      // The first have all the types. The others differ only in their width.
      if (isProduct && i >= 4 && (mnemonics.size() - 1 - i) % 7 != 0) continue;
      for (unsigned variant = 0; variant < variants; ++variant) {
        const std::string name = mnemonics[i] + "#" + std::to_string(variant);
        Dice dice(name);
        Program& program = programs.emplace_back(randomProgram(name, dice));
        (isProduct ? writeProduct : writeCopy)(program, ptx::Mnemonic(mnemonics[i], {}), dice);
      }
    }
  }
  addWrittenPrograms(programs);
  return programs;
}

std::string digestOf(const std::vector<uint8_t>& memory) {
  uint32_t hash = 0;
  for (const uint8_t byte : memory) hash = (hash ^ byte) * 0x01000193 + 1;
  return std::format("{:08x}", hash);
}

}  // namespace lockstep::test
