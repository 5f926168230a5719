// What a link gets in place of NVIDIA's libcudadevrt.a, which holds machine code. The device itself
// provides the calls for launches. These two are how Numba synchronises a grid.
#pragma once

namespace lockstep::device {

/// A handle is the address of a word, and launches that run at the same time get different ones. At
/// a barrier the blocks add up to 2^31 between them, and wait for the top bit to change.
constexpr const char* kDeviceRuntimePtx = R"(
.version 8.0
.target sm_75
.address_size 64

.global .align 4 .b8 __lockstep_grid_words[4096];

.visible .func (.param .b64 handle) cudaCGGetIntrinsicHandle(.param .b32 scope) {
  .reg .b64 %launch, %words;
  mov.u64 %launch, %gridid;
  and.b64 %launch, %launch, 1023;
  cvta.global.u64 %words, __lockstep_grid_words;
  mad.lo.u64 %words, %launch, 4, %words;
  st.param.b64 [handle], %words;
  ret;
}

.visible .func (.param .b32 status) cudaCGSynchronize(.param .b64 handle, .param .b32 flags) {
  .reg .b64 %word;
  .reg .b32 %x, %y, %z, %place, %share, %before, %now;
  .reg .pred %yes;
  bar.sync 0;
  mov.u32 %x, %tid.x;  mov.u32 %y, %tid.y;  mov.u32 %z, %tid.z;
  or.b32 %place, %x, %y;  or.b32 %place, %place, %z;
  setp.ne.u32 %yes, %place, 0;
  @%yes bra leave;

  mov.u32 %x, %ctaid.x;  mov.u32 %y, %ctaid.y;  mov.u32 %z, %ctaid.z;
  or.b32 %place, %x, %y;  or.b32 %place, %place, %z;
  mov.u32 %x, %nctaid.x;  mov.u32 %y, %nctaid.y;  mov.u32 %z, %nctaid.z;
  mul.lo.u32 %share, %x, %y;  mul.lo.u32 %share, %share, %z;
  sub.u32 %share, 0x80000001, %share;
  setp.eq.u32 %yes, %place, 0;
  selp.u32 %share, %share, 1, %yes;
  ld.param.b64 %word, [handle];
  fence.acq_rel.gpu;
  atom.add.u32 %before, [%word], %share;
wait:
  ld.acquire.gpu.u32 %now, [%word];
  xor.b32 %now, %now, %before;
  setp.ge.s32 %yes, %now, 0;
  @%yes bra wait;
  fence.acq_rel.gpu;

leave:
  bar.sync 0;
  st.param.b32 [status], 0;
  ret;
}
)";

}  // namespace lockstep::device
