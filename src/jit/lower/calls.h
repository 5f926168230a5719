// How device functions call each other.
//
// Each parameter and result travels as words: of 64 bits if its size is a multiple of 8 bytes, else
// of 32. That depends on the size alone, so an indirect call and its target agree.
#pragma once

#include "jit/lower/emitter.h"

namespace llvm {
class FunctionType;
class LLVMContext;
}  // namespace llvm

namespace lockstep::lower {

llvm::FunctionType* signatureOf(llvm::LLVMContext& context, const ptx::Function& function);

/// Whether `function` is one that the driver provides, such as vprintf, and is declared rightly.
bool isSystemCall(const ptx::Function& function);
/// Fills the empty block at the builder with the whole body of such a function.
void defineSystemCall(llvm::IRBuilderBase& builder, const ptx::Function& function);

void receiveParameters(Emitter& e);
void emitCall(Emitter& e);
void emitReturn(Emitter& e);

}  // namespace lockstep::lower
