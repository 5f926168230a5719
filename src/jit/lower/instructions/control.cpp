// Branches, calls and the end of a thread.
#include "jit/lower/calls.h"
#include "jit/lower/thread_ir.h"
#include "support/language.h"

namespace lockstep::lower {
namespace {

void branchByIndex(Emitter& e) {
  const std::vector<Operand>& targets = e.function().labels[e.operand(1).index].targets;
  if (targets.empty()) e.reject(tr("needs the label of a .branchtargets list"));
  llvm::SwitchInst* branch = e.builder().CreateSwitch(e.source(0).value(), nullptr, targets.size());
  for (size_t i = 0; i < targets.size(); ++i) {
    branch->addCase(e.builder().getInt32(i), e.blockOf(targets[i]));
  }
  branch->setDefaultDest(e.startBlock());
  e.fault(abi::Fault::Trap);
}

}  // namespace

void lowerControl(Emitter& e) {
  switch (e.opcode()) {
    case Opcode::Brx: return branchByIndex(e);
    case Opcode::Call: return emitCall(e);
    case Opcode::Trap:
    case Opcode::Brkpt: return e.fault(abi::Fault::Trap);
    case Opcode::Nanosleep: e.marker(Marker::Sleep); return;
    case Opcode::Bra: e.builder().CreateBr(e.blockOf(e.operand(0))); break;
    default:
      if (e.opcode() == Opcode::Ret || e.function().isKernel) {
        emitReturn(e);
      } else {
        e.marker(Marker::Exit);
        e.builder().CreateUnreachable();
      }
  }
  e.startBlock();
}

}  // namespace lockstep::lower
