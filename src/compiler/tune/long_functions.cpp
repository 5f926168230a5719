// The back end's strength reduction and reassociation only save arithmetic, and take up to cubic
// time: 2 seconds for 500 statements like `out[i + 7 * n] = in[i + 7 * n]`, and 15 for 1,000.
#include "compiler/tune/passes.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/OptBisect.h>

namespace lockstep::tune {
namespace {

using namespace llvm;

constexpr int kMostAddresses = 768;

/// LLVM's only way to leave out a pass for one function.
struct Gate : OptPassGate {
  StringSet<> spared;  ///< As the pass manager describes them.

  bool isEnabled() const override { return !spared.empty(); }
  bool shouldRunPass(StringRef pass, StringRef unit) const override {
    return (pass != "slsr" && pass != "nary-reassociate") || !spared.contains(unit);
  }
};

bool computesAddress(const Instruction& instruction) {
  const auto* address = dyn_cast<GetElementPtrInst>(&instruction);
  return address != nullptr && !address->hasAllConstantIndices();
}

}  // namespace

void spareLongFunctions(Module& module) {
  static Gate gate;  // The context keeps only a reference.
  for (Function& function : module) {
    if (count_if(instructions(function), computesAddress) > kMostAddresses)
      gate.spared.insert(("function (" + function.getName() + ")").str());
  }
  module.getContext().setOptPassGate(gate);
}

}  // namespace lockstep::tune
