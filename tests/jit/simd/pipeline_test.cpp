// What the pipeline makes of kernels that are too large or too long-running to launch in a test.
#include "jit/simd/pipeline.h"

#include <gmock/gmock.h>

#include "../../ptx/samples.h"
#include "jit/lower/lower.h"
#include "ptx/syntax/parser.h"

namespace lockstep::simd {
namespace {

using testing::HasSubstr;
using testing::Not;

/// `body` finds the thread's index in %r0, and the address of its own word in %rd0.
std::string finalIrOf(const std::string& body, bool general = false) {
  const ptx::Module module = ptx::parse(ptx::header() + R"(
    .entry k(.param .u64 data) {
      .reg .b32 %r<4>; .reg .b64 %rd<2>; .reg .pred %p;
      mov.u32 %r0, %tid.x;
      ld.param.u64 %rd0, [data];
      mad.wide.u32 %rd0, %r0, 4, %rd0;
    )" + body + "}");
  testing::internal::CaptureStderr();
  compileKernel([&](llvm::Module& target) { return lower::lowerKernel(module, "k", target); },
                {.block = {32}}, {.forceGeneral = general, .lanes = 8, .dump = "clean"});
  return testing::internal::GetCapturedStderr();
}

std::string repeated(const std::string& text, size_t times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

size_t countIn(const std::string& text, std::string_view part) {
  size_t count = 0;
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

TEST(Pipeline, CompilesAnEndlessLoopBesideAWayOut) {
  for (const char* guard : {"@%p", "@!%p"}) {
    const std::string body = "setp.eq.u32 %p, %r0, 1;" + std::string(guard) +
                             " ret; again: red.global.add.u32 [%rd0], 1; bra again;";
    for (const bool general : {false, true})
      EXPECT_THAT(finalIrOf(body, general), HasSubstr("atomicrmw add"));
  }
}

TEST(Pipeline, CompilesAMatrixProductOnceHoweverOftenItIsUsed) {
  const auto withProducts = [](size_t count) {
    return finalIrOf(repeated("mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16 "
                              "{%r1, %r2}, {%r0, %r0}, {%r0}, {%r1, %r2};",
                              count) +
                     "st.global.u32 [%rd0], %r1;");
  };
  EXPECT_EQ(countIn(withProducts(6), "@llvm.fma"), 4 * 8);
}

TEST(Pipeline, NeedsNoAlignmentTestsInALongRunOfAccessesAndCutsItShort) {
  const std::string ir =
      finalIrOf("mov.u32 %r1, %nctaid.x;" +
                repeated("mad.wide.u32 %rd0, %r1, 128, %rd0; st.global.u32 [%rd0], %r0;", 1100));
  EXPECT_THAT(ir, Not(HasSubstr("lockstep_service_fault")));
  EXPECT_EQ(countIn(ir, "store <8 x i32>"), 1100);
  EXPECT_GE(countIn(ir, "br label"), 5);
}

}  // namespace
}  // namespace lockstep::simd
