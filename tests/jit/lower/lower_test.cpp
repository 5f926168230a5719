// What the lowering promises the vectoriser, and its errors. tests/jit/instructions checks the
// values.
#include "jit/lower/lower.h"

#include <gmock/gmock.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>

#include "../../ptx/samples.h"
#include "cases/cases.h"
#include "jit/lower/thread_ir.h"
#include "ptx/syntax/parser.h"

namespace lockstep::lower {
namespace {

using ptx::header;
using ptx::kernelWith;
using testing::HasSubstr;
using testing::Not;

struct Lowered {
  Lowered(const std::string& text, const char* name)
      : kernel(lowerKernel(ptx::parse(text), name, module)) {}

  llvm::LLVMContext context;
  llvm::Module module{"test", context};
  llvm::Function* kernel;
};

/// The IR as text, or the error.
std::string outcomeOf(const std::string& text, const char* name = "k") {
  try {
    std::string printed;
    llvm::raw_string_ostream(printed) << Lowered(text, name).module;
    return printed;
  } catch (const UserError& error) {
    return error.what();
  }
}

TEST(Lowering, GivesValidScalarIrWithoutLibraryCallsForEveryCase) {
  const std::vector<test::Case> cases = test::allCases();
  for (const auto batch : test::batchesOf(cases)) {
    const Lowered lowered(test::kernelFor(batch), "run");
    ASSERT_FALSE(llvm::verifyModule(lowered.module, &llvm::errs())) << batch[0].name;
    for (const llvm::Instruction& each : llvm::instructions(lowered.kernel)) {
      ASSERT_FALSE(each.getType()->isVectorTy()) << batch[0].name;
      const auto* call = llvm::dyn_cast<llvm::CallInst>(&each);
      if (call == nullptr) continue;
      ASSERT_TRUE(call->getDebugLoc()) << batch[0].name;
      const llvm::Function* callee = call->getCalledFunction();
      ASSERT_TRUE(callee == nullptr || !callee->isDeclaration() || callee->isIntrinsic() ||
                  markerOf(call) || isService(call));
    }
  }
}

TEST(Lowering, TakesOnlyTheFunctionsThatAKernelCanReach) {
  const std::string text = header() + R"(
    .func taken() { ret; }
    .func called() { ret; }
    .func idle() { tcgen05.fence::before_thread_sync; }
    .global .u64 table = taken;
    .entry direct() { call called; }
    .entry indirect() { .reg .b64 f; p: .callprototype _ (); ld.u64 f, [table]; call f, (), p; })";
  EXPECT_THAT(outcomeOf(text, "direct"), AllOf(HasSubstr("called"), Not(HasSubstr("taken"))));
  EXPECT_THAT(outcomeOf(text, "indirect"),
              AllOf(HasSubstr("\"lockstep-address\"=\"16\""), Not(HasSubstr("called"))));
}

TEST(Lowering, LetsOnlyOperationsWithoutARoundingModeFuse) {
  EXPECT_THAT(outcomeOf(kernelWith("mul.f32 %r0, %r1, %r2;")), HasSubstr("fmul contract"));
  EXPECT_THAT(outcomeOf(kernelWith("mul.rn.f32 %r0, %r1, %r2;")), HasSubstr("fmul float"));
}

TEST(Lowering, DemandsTheAlignmentOfAWholeVector) {
  EXPECT_THAT(outcomeOf(kernelWith("ld.global.nc.v4.u32 {%r0, %r1, %r2, %r3}, [%rd0];")),
              testing::ContainsRegex("addrspace.1. %[0-9]+, align 16, .*invariant.load"));
}

TEST(Lowering, KeepsSourceLines) {
  EXPECT_THAT(outcomeOf(ptx::kVariety, "first"),
              AllOf(testing::ContainsRegex("line: 20, column: 5, .*inlinedAt"),
                    HasSubstr("filename: \"/include/lib.h\"")));
}

TEST(Lowering, SaysWhyAKernelCannotRun) {
  const std::pair<std::string, std::string> examples[] = {
      {header(), "the module has no kernel 'k'"},
      {kernelWith(".loc 1 9 1\ntcgen05.fence::before_thread_sync;") + ".file 1 \"a.cu\"",
       "line 6, column 1: the CPU device does not support the instruction "
       "'tcgen05.fence::before_thread_sync' (a.cu:9)"},
      {header() + ".extern .func f(); .entry k() { call f; }", "needs 'f', which is not defined"},
      {header() + ".extern .func free(); .entry k() { call free; }", "needs 'free'"},
      {header() + ".func f(.param .b64 x) {} .entry k() { call f; }", "do not match those of 'f'"},
      {header() + ".extern .global .u32 v; .entry k() { st.u32 [v], 1; }",
       "uses the variable 'v', which is not defined"},
      {header() + ".const .u32 v; .entry k() { st.u32 [v], 1; }", "writes read-only memory"},
      {header() + ".shared .u32 v; .entry k() { st.global.u32 [v], 1; }",
       "cannot access the .shared variable 'v'"},
      {kernelWith(".local .b8 big[600000]; mov.u64 %rd0, big;"), "'big' exceeds a thread's"},
      {kernelWith("cp.async.ca.shared.global [%r0], [%rd0], 12;"), "only 4, 8 or 16 bytes"},
      {kernelWith("ldmatrix.sync.aligned.m8n8.x2.b16 {%r0}, [%rd0];"), "needs a vector of 2"},
  };
  for (const auto& [text, message] : examples) EXPECT_THAT(outcomeOf(text), HasSubstr(message));
}

}  // namespace
}  // namespace lockstep::lower
