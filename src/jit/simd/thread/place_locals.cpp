// When all lanes use the same element of their own arrays, those elements should be neighbours, as
// they are on a GPU. That is only possible while no generic pointer leads into local memory.
#include "jit/simd/thread/passes.h"

namespace lockstep::simd {
namespace {

Value* threadTimes(IRBuilder<>& builder, uint32_t bytes, uint32_t start) {
  return builder.CreateAdd(
      builder.CreateMul(createMarker(builder, Marker::LinearThread), builder.getInt32(bytes)),
      builder.getInt32(start));
}

void weave(ArrayRef<Access> accesses, uint32_t localBytes, Compilation& compilation) {
  uint32_t element = 4;
  for (const Access& access : accesses) element = std::max(element, access.bytes());
  // The odd factor spreads an array's rows over the cache's sets.
  const uint32_t threads = (divideCeil(compilation.threads(), 16) | 1) * 16;
  const uint32_t start = compilation.reserveFrame(uint64_t{localBytes} * threads);

  for (const Access& access : accesses) {
    IRBuilder<> builder(access.instruction);
    Value* row = access.address;
    Value* address = threadTimes(builder, element, start);
    if (access.bytes() < element) {
      row = builder.CreateAnd(access.address, ~(element - 1));
      address = builder.CreateAdd(address, builder.CreateAnd(access.address, element - 1));
    }
    access.moveTo(kFrame,
                  builder.CreateAdd(address, builder.CreateMul(row, builder.getInt32(threads))));
  }
}

void lineUp(Function& kernel, ArrayRef<Access> accesses, uint32_t localBytes,
            Compilation& compilation) {
  const uint32_t start = compilation.reserveFrame(uint64_t{localBytes} * compilation.threads());
  for (const Access& access : accesses) {
    IRBuilder<> builder(access.instruction);
    access.moveTo(kFrame,
                  builder.CreateAdd(threadTimes(builder, localBytes, start), access.address));
  }
  for (CallInst* call : callsOf(kernel, Marker::LocalWindow)) {
    IRBuilder<> builder(call);
    Value* offset = builder.CreateZExt(threadTimes(builder, localBytes, start), call->getType());
    replace(call, builder.CreateAdd(createMarker(builder, Marker::FrameWindow), offset));
  }
}

}  // namespace

void placeLocals(Function& kernel, uint32_t localBytes, Compilation& compilation) {
  SmallVector<Access> accesses;
  for (Instruction& instruction : instructions(kernel)) {
    const auto access = Access::of(instruction);
    if (access && access->space == Space::Local) accesses.push_back(*access);
  }
  const bool mayBeMisaligned = any_of(accesses, [](const Access& access) {
    return access.align.value() < access.bytes() || needsAlignmentCheck(*access.instruction);
  });
  if (!callsOf(kernel, Marker::LocalWindow).empty() || mayBeMisaligned ||
      !compilation.settings.allows(Optimisation::InterleaveLocals)) {
    lineUp(kernel, accesses, localBytes, compilation);
  } else if (!accesses.empty()) {
    weave(accesses, localBytes, compilation);
  }
}

}  // namespace lockstep::simd
