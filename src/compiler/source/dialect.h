// Respells what nvcc accepts and clang does not, where the tokens alone show it:
//
//     k << <g, b >> > (x)            k <<< g, b >>>  (x)
//     k<<<{n, n}, 1>>>()             k<<<dim3{n,n},1>>>()
//     asm("mov.u32 %0, %laneid;"     asm("mov.u32 %0, %%laneid;"
//         : "=r"(a) "=r"(b))             : "=r"(a),"=r"(b))
//     #pragma unroll                 (blank, if no loop follows)
//     texture<float, 2> t;           __texrf<float, 2> t;
//     main() {                       int main(){
#pragma once

#include <string>
#include <string_view>

namespace lockstep::compiler {

std::string respellForClang(std::string_view text);

}  // namespace lockstep::compiler
