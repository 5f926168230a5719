// Respells what nvcc accepts and clang does not, where the tokens alone show it:
//
//     k << <g, b >> > (x)            k <<< g, b >>>  (x)
//     k<<<{n, n}, 1>>>()             k<<<dim3{n,n},1>>>()
//     asm("mov.u32 %0, %laneid;"     asm("mov.u32 %0, %%laneid;"
//         : "=r"(a) "=r"(b))             : "=r"(a),"=r"(b))
//     #pragma unroll                 (blank, if no loop follows)
//
// None of these is C++ as it stands, so no meaning can change. The rest is in
// frontend/syntax/repairs.h.
#pragma once

#include <string>
#include <string_view>

namespace lockstep::compiler {

/// Registers are respelled only for the device: in the host's assembly, %x0 is an operand.
std::string respellForClang(std::string_view text, bool isForDevice);

}  // namespace lockstep::compiler
