#pragma once

#include <string>

namespace lockstep::ptx {

/// Three lines, so that what follows starts on line 4.
inline std::string header() { return ".version 8.0\n.target sm_80\n.address_size 64\n"; }

/// `body` starts on line 5.
inline std::string kernelWith(const std::string& body) {
  return header() + ".entry k() { .reg .b32 %r<4>; .reg .b64 %rd<4>; .reg .pred %p<2>;\n" + body +
         "\n}\n";
}

/// A little of everything that compilers and people write.
constexpr const char* kVariety = R"(// A comment.
.version 8.0
.target sm_80, debug
.address_size 64
.extern .func (.param .b32 status) vprintf(.param .b64 format, .param .b64 arguments);
.func helper(.reg .u32 x);
.extern .global .u32 later;
.visible .global .align 8 .u32 later = 0x10;
.global .attribute(.managed) .f32 reals[2][2] = {{1.0}, {0f40000000, -3}};
.const .v2 .u16 pair = {1, -1};
.weak .global .align 8 .u64 pointers[] = {generic(reals)+4, helper, 0};
.global .align 1 .u8 packed[3] = {7, 0xFF(generic(later)+2), 0xFF00(helper)};
.extern .shared .align 32 .b8 dynamic[];
.shared .f64 unused[100];

.func helper(.reg .u32 x) {
  .shared .align 2 .b8 three[3];
  st.shared.u8 [three+2], x;  /* a comment
  of two lines */
  ret;
}

.visible .entry first(.param .u8 a, .param .u64 .ptr .global .align 16 b,
                      .param .align 16 .b8 c[20], .param .f32 d)
.maxntid 128, 2 .minnctapersm 3
{
  .reg .pred p, q;
  .reg .b32 %r<1000000000>;
  .reg .v2 .f32 v;
  .local .align 4 .b8 depot[24];
  .shared .u32 counts[5];
  .loc 1 10 3
  mov.u32 %r999999999, %tid.x;
  mov.u32 %r1, counts[2];
  .loc 2 20 5, function_name $name + 2, inlined_at 1 10 3
  ld.shared.v2.f32 v, [dynamic+-8];
  add .ftz.f32 v.x, v.y, -1.5;
AGAIN:
  .pragma "nounroll";
  setp.lt.and.s32 p|q, %r1, 2*(3+4), !q;
  {
    .reg .b32 %r1;
    @!p bra AGAIN;
    vmad.s32.s32.s32 %r1, -%r2.h1, %r3.b0, %r1;
  AGAIN:
  }
  call.uni helper, (%r1);
  targets: .branchtargets AGAIN, END;
  brx.idx %r1, targets;
END:
  ret;
}
.entry second .reqntid 32 { wgmma.fence.sync.aligned; }
.file 1 "/home/me/caf\303\251.cu", 1700000000, 99
.file 2 "/include" "lib.h"
.section .debug_str { $name: .b8 102, 0
  .b32 .debug_abbrev }
)";

}  // namespace lockstep::ptx
