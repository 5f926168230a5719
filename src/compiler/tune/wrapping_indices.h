// The back end moves a constant out of an address: p[i + 4] becomes (p + i)[4]. It also does so
// where the sum is narrow and may wrap, as in p[(short)(i + 4)], and then reads the wrong element.
#pragma once

namespace llvm {
class Module;
}

namespace lockstep::tune {

/// Call it last. Hides such sums from that pass, SeparateConstOffsetFromGEP.
void keepIndicesWrapping(llvm::Module& module);

}  // namespace lockstep::tune
