// Every supported instruction on edge values, against the bits that a GPU gave (an H200).
//
// expected.txt holds a digest for each case. After a change to the table, the recipes or the
// inputs, run record_instructions on a GPU of compute capability 9.0 to write it anew.
#include <gtest/gtest.h>

#include <fstream>
#include <map>
#include <set>

#include "cases/runner.h"
#include "ptx/analysis/layout.h"
#include "ptx/syntax/parser.h"

namespace lockstep::test {
namespace {

const std::vector<Case>& cases() {
  static const std::vector<Case> all = allCases();
  return all;
}

std::map<std::string, std::string> expectedDigests() {
  std::map<std::string, std::string> digests;
  std::ifstream file(SOURCE_FOLDER "/expected.txt");
  for (std::string name, digest; file >> name >> digest;) digests[name] = digest;
  return digests;
}

void expectTheBitsOfAGpu(const std::vector<Case>& tried) {
  std::map<std::string, std::string> expected = expectedDigests();
  Runner runner;
  for (const auto batch : batchesOf(tried)) {
    if (batch[0].group == "approximate") continue;
    const auto results = runner.run(batch);
    for (size_t i = 0; i < batch.size(); ++i) {
      EXPECT_EQ(digestOf(batch[i], results[i]), expected[batch[i].name])
          << "to see the values, run record_instructions " << batch[i].name;
    }
  }
}

TEST(Instructions, GiveTheBitsOfAGpu) { expectTheBitsOfAGpu(cases()); }

TEST(Instructions, GiveThemTooWhereTheProcessorFlushesSubnormals) {
  std::vector<Case> flushing;
  for (Case each : cases()) {
    if (each.name.find(".f32") == std::string::npos || each.name.starts_with("tex")) continue;
    each.body += ".reg .f32 unused;\nadd.ftz.f32 unused, 1.0, 1.0;\n";
    const ptx::Module module = ptx::parse(kernelFor({&each, 1}));
    if (ptx::layOut(module, *module.findKernel("run")).flushesSubnormals) flushing.push_back(each);
  }
  EXPECT_GT(flushing.size(), 100U);
  expectTheBitsOfAGpu(flushing);
}

TEST(Instructions, OfHopperLeaveTheMemoryThatAGpuLeaves) {
  std::map<std::string, std::string> expected = expectedDigests();
  const Runner runner;
  for (const Program& program : allPrograms(kProgramVariants))
    EXPECT_EQ(digestOf(Runner::run(program)), expected[program.name])
        << program.name << program.body;
}

TEST(Instructions, EveryOpcodeOfEveryFormHasACase) {
  std::set<std::pair<const ptx::Form*, std::string>> tested;
  Strings kernels;
  for (const auto batch : batchesOf(cases())) kernels.push_back(kernelFor(batch));
  for (const Program& program : allPrograms(1)) kernels.push_back(program.kernel());
  for (const std::string& kernel : kernels) {
    for (const ptx::Function& function : ptx::parse(kernel).functions) {
      forEachInstruction(function, [&](const ptx::Instruction& instruction) {
        const std::string& text = instruction.mnemonic->text;
        tested.emplace(instruction.mnemonic->form, text.substr(0, text.find('.')));
      });
    }
  }
  for (const ptx::Form& form : ptx::allForms()) {
    for (const std::string_view opcode : form.groups[0].words) {
      EXPECT_TRUE(tested.contains({&form, std::string(opcode)}))
          << opcode << " in " << form.pattern;
    }
  }
}

}  // namespace
}  // namespace lockstep::test
