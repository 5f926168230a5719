// What both schedules build around a region.
#pragma once

#include "jit/simd/ir.h"

namespace lockstep::simd {

/// Makes threads for which `isOn` is false leave `region` at once. That undoes canonical form.
void guardRegion(Function& region, function_ref<Value*(IRBuilder<>&)> isOn);

/// An empty function without a result, for the device to call.
Function* createEntryPoint(Module& module, const Twine& name, ArrayRef<Type*> parameters);

/// Emits `body` for 0, `step`, 2 * `step` and so on below `end`.
void countUp(IRBuilder<>& builder, unsigned step, unsigned end, function_ref<void(Value*)> body);

/// Inlines a function's only call, and erases the function.
void absorb(CallInst* call);

}  // namespace lockstep::simd
