// The pipeline makes vector code for CPUs other than the one that runs the test.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "jit/lower/lower.h"
#include "jit/simd/pipeline.h"
#include "ptx/syntax/parser.h"

namespace lockstep::simd {
namespace {

using testing::ContainsRegex;

constexpr const char* kKernel = R"(
.version 7.0
.target sm_70
.address_size 64
.entry k(.param .u64 data, .param .u32 count) {
  .reg .pred p;
  .reg .b32 r<4>;
  .reg .b64 a<3>;
  .reg .f32 f<3>;
  mov.u32 r0, %tid.x;
  ld.param.u32 r1, [count];
  ld.param.u64 a0, [data];
  setp.ge.u32 p, r0, r1;
  @p ret;
  mad.wide.u32 a1, r0, 4, a0;
  ld.global.f32 f0, [a1];
  bar.sync 0;
  shfl.sync.bfly.b32 f1, f0, 1, 31, -1;
  cvt.rzi.u32.f32 r2, f1;
  mad.wide.u32 a2, r2, 4, a0;
  ld.global.f32 f2, [a2];
  fma.rn.f32 f0, f0, f1, f2;
  st.global.f32 [a1], f0;
})";

std::string assemblyFor(const std::string& triple, const std::string& cpu, bool general,
                        const std::string& text = kKernel) {
  const ptx::Module module = ptx::parse(text);
  testing::internal::CaptureStderr();
  compileKernel([&](llvm::Module& target) { return lower::lowerKernel(module, "k", target); },
                {.block = {100}},
                {.triple = triple, .cpu = cpu, .forceGeneral = general, .dump = "assembly"});
  return testing::internal::GetCapturedStderr();
}

TEST(Targets, AArch64GetsNeonCode) {
  for (const bool general : {false, true}) {
    EXPECT_THAT(assemblyFor("aarch64-linux-gnu", "", general), ContainsRegex("fmla\tv[0-9]+\\.4s"));
  }
}

TEST(Targets, AArch64LoadsNothingAheadOfAFlag) {
  const auto withRead = [](const std::string& read) {
    const std::string_view plain = "ld.global.f32 f0, [a1]";
    std::string text = kKernel;
    return assemblyFor("aarch64-linux-gnu", "", false,
                       text.replace(text.find(plain), plain.size(), read));
  };
  EXPECT_THAT(withRead("ld.global.f32 f0, [a1]"), Not(ContainsRegex("dmb")));
  EXPECT_THAT(withRead("ld.volatile.global.f32 f0, [a1]"), ContainsRegex("dmb\tishld"));
  EXPECT_THAT(withRead("atom.global.exch.b32 f0, [a1], 1"), ContainsRegex("dmb\tishld"));
}

TEST(Targets, Avx512GetsWholeRegistersAndMaskRegisters) {
  for (const bool general : {false, true}) {
    const std::string assembly = assemblyFor("x86_64-linux-gnu", "avx512", general);
    EXPECT_THAT(assembly, ContainsRegex("vfmadd[0-9]+ps\t[^\n]*%zmm"));
    EXPECT_THAT(assembly, ContainsRegex("vgather[a-z]+\t[^\n]*\\{%k"));
  }
}

}  // namespace
}  // namespace lockstep::simd
