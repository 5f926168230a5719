#include "ptx/syntax/parser.h"

#include <gmock/gmock.h>

#include <random>

#include "ptx/analysis/layout.h"
#include "ptx/analysis/unsupported.h"
#include "ptx/instructions.h"
#include "ptx/syntax/printer.h"
#include "samples.h"
#include "support/text.h"

namespace lockstep::ptx {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string errorOf(const std::string& text) {
  try {
    parse(text);
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

std::string repeated(const std::string& text, size_t times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

std::vector<Instruction> instructionsOf(const Function& function) {
  std::vector<Instruction> all;
  forEachInstruction(function, [&](const Instruction& each) { all.push_back(each); });
  return all;
}

TEST(Parser, LaysOutParametersByTheirAlignment) {
  const Module module = parse(kVariety);
  const Function& kernel = *module.findKernel("first");
  std::vector<uint32_t> offsets(kernel.parameterCount);
  for (uint32_t i = 0; i < offsets.size(); ++i) offsets[i] = kernel.parameter(i).offset;
  EXPECT_THAT(offsets, ElementsAre(0, 8, 16, 36));
  EXPECT_EQ(kernel.parameterBytes, 40U);
  EXPECT_THAT(*kernel.maxThreads, ElementsAre(128, 2, 1));
  EXPECT_EQ(module.findKernel("helper"), nullptr);
}

TEST(Parser, GivesAKernelOnlyTheSharedMemoryThatItReaches) {
  const Module module = parse(kVariety);
  const KernelLayout layout = layOut(module, *module.findKernel("first"));
  EXPECT_EQ(layout.functions.size(), 2U);
  EXPECT_EQ(layout.staticSharedBytes, 24U);
  EXPECT_EQ(layout.dynamicSharedOffset, 32U);
  EXPECT_EQ(layout.localBytes, 24U);
  EXPECT_EQ(layOut(module, *module.findKernel("second")).staticSharedBytes, 0U);
}

TEST(Parser, ReadsInitialisersAndAddresses) {
  const Module module = parse(kVariety);
  const auto variable = [&](const char* name) {
    return module.variables[module.variableIndex.at(name)];
  };
  EXPECT_THAT(variable("later").initialBytes, ElementsAre(16, 0, 0, 0));
  EXPECT_EQ(variable("later").linkage, Linkage::Visible);
  EXPECT_THAT(variable("reals").initialBytes,
              ElementsAre(0, 0, 0x80, 0x3F, 0, 0, 0, 0x40, 0, 0, 0x40, 0xC0));
  EXPECT_TRUE(variable("reals").managed);
  EXPECT_EQ(variable("pointers").bytes, 24U);
  EXPECT_EQ(variable("pointers").relocations[0].addend, 4);
  const Relocation byte = variable("packed").relocations[1];
  EXPECT_EQ(std::tie(byte.offset, byte.bytes, byte.shift, byte.isFunction),
            std::make_tuple(2U, 1U, 8U, true));
  EXPECT_TRUE(module.functions[byte.index].isAddressTaken);
}

TEST(Parser, InnerNamesHideOuterOnes) {
  const Module module = parse(kVariety);
  const std::vector<Instruction> code = instructionsOf(*module.findKernel("first"));
  EXPECT_EQ(code[5].operands[0].index, 1U) << "the inner AGAIN, although it comes later";
  EXPECT_NE(code[6].operands[0].index, code[1].operands[0].index);
  EXPECT_EQ(code[7].operands[1].elements[0].index, code[1].operands[0].index);
}

TEST(Parser, KeepsSourceLinesAndWhereTheyWereInlined) {
  const Module module = parse(kVariety);
  const Function& kernel = *module.findKernel("first");
  const SourceLine& inner = kernel.sourceLines[instructionsOf(kernel)[2].sourceLine];
  EXPECT_EQ(module.files.at(inner.file), "/include/lib.h");
  EXPECT_EQ(kernel.sourceLines[inner.inlinedAt].line, 10U);
  EXPECT_EQ(module.files.at(1), "/home/me/café.cu");
}

TEST(Parser, ErrorsGiveLineAndColumn) {
  const std::pair<std::string, std::string> examples[] = {
      {"", "line 1, column 1: expected '.version', but found the end of the text"},
      {".version 8.0 .target sm_80 .address_size 32", "column 42: expected 64-bit addresses"},
      {kernelWith("  frob.u32 %r0;"), "line 5, column 3: unknown instruction 'frob.u32'"},
      {kernelWith("add.u32 %r0, %r4, 1;"), "line 5, column 14: '%r4' is not declared"},
      {kernelWith("add.u32 %r0, %r01, 1;"), "'%r01' is not declared"},
      {kernelWith("add.u32 %r0, %r1;"), "column 1: 'add.u32' takes 3 operands, but has 2"},
      {kernelWith("add.u32 1, %r1, 2;"), "operand 1 of 'add.u32' must be a register"},
      {kernelWith("add.u32 %r0, %rd1, 2;"), "operand 2 of 'add.u32' must be a register of 32 bits"},
      {kernelWith("ld.u32 %r0, %rd1;"), "operand 2 of 'ld.u32' must be an address in brackets"},
      {kernelWith("ld.v4.u32 {%r0, %r1}, [%rd1];"), "must be a vector of 4 values"},
      {kernelWith("@%r0 ret;"), "the guard of 'ret' must be a predicate"},
      {kernelWith("{ L: }\nbra L;"), "line 6, column 5: 'L' is not declared"},
      {kernelWith("L: L:"), "line 5, column 4: 'L' is declared twice"},
      {kernelWith("mov.u32 %r0, 1\nret;"),
       "line 6, column 1: expected ',' or ';', but found 'ret'"},
      {kernelWith("mov.u32 %r0, 1/0;"), "column 15: division by zero"},
      {kernelWith("mov.u32 %r0, 09;"), "'09' is not a number"},
      {kernelWith("mov.u64 %rd0, 99999999999999999999;"), "is out of range"},
      {kernelWith("/* a\nb */ #"), "line 6, column 6: unexpected character '#'"},
      {kernelWith("\x01"), "unexpected byte 1"},
      {kernelWith("/*"), "line 5, column 1: this comment never ends"},
      {header() + ".file 1 \"a", "line 4, column 9: this string never ends"},
      {header() + ".global .u8 a[1] = {1, 2};", "column 24: too many values for 'a'"},
      {header() + ".global .align 3 .u8 a;", "an alignment must be a power of two"},
      {header() + ".func f() {} .func f() {}", "column 20: 'f' is defined twice"},
  };
  for (const auto& [text, message] : examples) EXPECT_THAT(errorOf(text), HasSubstr(message));
}

TEST(Parser, RefusesWhatExceedsItsLimits) {
  const std::string tooDeep = "nested more than 200 levels deep";
  EXPECT_EQ(errorOf(kernelWith(repeated("{", 190) + repeated("}", 190))), "no error");
  for (const char* opener : {"{", "mov.u32 %r0, -", "mov.u32 %r0, (", "ld.u32 %r0, ["}) {
    const std::string start = opener;
    EXPECT_THAT(errorOf(kernelWith(start + std::string(1000000, start.back()))),
                HasSubstr(tooDeep));
  }
  EXPECT_THAT(errorOf(header() + ".global .u64 a[1000000][1000000][1000000000];"),
              HasSubstr("'a' is larger than the limit"));
  EXPECT_EQ(parse(header() + ".global .u8 a[2][4000000000] = {{1}, {2}};").variables[0].bytes,
            8000000000U);
  EXPECT_THAT(errorOf(header() + ".entry k(.param .b8 a[32765]) {}"), HasSubstr("at most 32764"));
}

TEST(Parser, NamesWhatTheCpuDeviceLacksOnceEach) {
  const std::string copy = "tcgen05.fence::before_thread_sync;";
  std::vector<std::string> messages;
  const Module module = parse(kernelWith(".loc 1 7 1\n" + copy + copy + "mov.u32 %r0, %pm0;") +
                              ".entry c() .blocksareclusters {}\n.file 1 \"a.cu\"");
  for (const Unsupported& use : findUnsupported(module)) {
    messages.push_back(join({use.file, std::to_string(use.line), use.message}, ":"));
  }
  EXPECT_THAT(messages, ElementsAre("a.cu:7:the CPU device does not support the instruction "
                                    "'tcgen05.fence::before_thread_sync'",
                                    HasSubstr("the register '%pm0'"),
                                    HasSubstr("the cluster directive '.blocksareclusters'")));
}

TEST(Table, TakesModifiersInAnyOrderButTypesInTheirs) {
  EXPECT_EQ(Mnemonic("fma.sat.f32.rz.ftz", {}).form, Mnemonic("fma.rn.f32", {}).form);
  EXPECT_NE(Mnemonic("cvt.rzi.s32.f32", {}).form, nullptr);
  EXPECT_EQ(Mnemonic("cvt.rzi.f32.s32", {}).form, nullptr);
  EXPECT_EQ(Mnemonic("add.rn.rz.f32", {}).form, nullptr);
}

TEST(Printer, WritesOperandsAsTheyWereMeant) {
  const std::string text = print(parse(kVariety));
  for (const char* line :
       {"mov.u32 %r1, counts+8;", "ld.shared.v2.f32 {v.x, v.y}, [dynamic+-8];",
        "add.ftz.f32 v.x, v.y, 0dBFF8000000000000;", "setp.lt.and.s32 p|q, %r1, 14, !q;",
        "vmad.s32.s32.s32 %r1, -%r2.h1, %r3.b0, %r1;", "@!p bra AGAIN;",
        "packed[3] = {7, 0xFF(generic(later)+2), 0xFF00(helper)};", ".maxntid 128, 2, 1"}) {
    EXPECT_THAT(text, HasSubstr(line));
  }
}

/// Whatever a few random edits make of a module is refused with a position, or else survives a
/// round trip through the printer.
TEST(Printer, RoundTripsEveryMutantThatParses) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  const std::string original = kVariety;
  int parsed = 0;
  for (int round = 0; round < 20000; ++round) {
    std::string text = original;
    for (int edits = round == 0 ? 0 : 1 + round % 2; edits > 0; --edits) {
      const size_t at = random() % text.size(), removed = random() % 6, from = random();
      text.replace(at, removed, original.substr(from % original.size(), random() % 6));
    }
    std::string printed;
    try {
      printed = print(parse(text));
    } catch (const Error& error) {
      ASSERT_GE(error.position.line, 1U);
      continue;
    }
    ++parsed;
    ASSERT_EQ(errorOf(printed), "no error") << text;
    ASSERT_EQ(print(parse(printed)), printed) << text;
  }
  EXPECT_GT(parsed, 500);
}

TEST(Modifiers, EachStandsInTheTable) {
  for (const std::string_view spelling : kModifierSpellings) {
    const auto hasIt = [&](const Form& form) {
      return std::any_of(form.groups.begin() + 1, form.groups.end(),
                         [&](const WordGroup& group) { return group.contains(spelling); });
    };
    EXPECT_TRUE(std::ranges::any_of(allForms(), hasIt)) << spelling;
  }
}

TEST(Modifiers, GiveTheOrderTheScopeAndTheRounding) {
  const Mnemonic atomic("atom.acq_rel.cta.shared.add.u32", {});
  EXPECT_TRUE(atomic.acquires() && atomic.releases() && !atomic.leavesBlock());
  EXPECT_TRUE(atomic.has(Modifier::Add) && !atomic.has(Modifier::Min, Modifier::Max));
  EXPECT_FALSE(Mnemonic("add.u32", {}).has(Modifier::Add));
  EXPECT_EQ(Mnemonic("membar.sys", {}).order, Order::Sequential);
  EXPECT_EQ(Mnemonic("cvt.rmi.s32.f32", {}).rounding, Rounding::Down);
}

}  // namespace
}  // namespace lockstep::ptx
