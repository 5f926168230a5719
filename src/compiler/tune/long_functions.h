// The back end's strength reduction and reassociation only save arithmetic, and take up to cubic
// time: 2 seconds for 500 statements like `out[i + 7 * n] = in[i + 7 * n]`, and 15 for 1,000.
#pragma once

namespace llvm {
class Module;
}

namespace lockstep::tune {

/// Call it last. The back end then leaves those passes out for functions with very many addresses.
void spareLongFunctions(llvm::Module& module);

}  // namespace lockstep::tune
