// A float4 should move in one 128-bit access. LLVM moves it in two halves, or in four words if one
// field was changed on the way, and a warp then touches each of its sectors two or four times.
#pragma once

namespace llvm {
class PassBuilder;
}

namespace lockstep::compiler {

void keepCopiesWide(llvm::PassBuilder& builder);

}  // namespace lockstep::compiler
