// A GPU faults on a misaligned access, so we must too, but a test on every access would slow the
// hottest loops. Nearly all addresses are an argument plus multiples of the element size. For those
// the kernel states what it assumes, and the device tests the arguments once, at the launch.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Support/KnownBits.h>

#include <map>

#include "simd/thread/passes.h"

namespace lockstep::simd {
namespace {

constexpr StringLiteral kUnproved = "lockstep.check_alignment";

/// The offset of the 64-bit kernel argument that `value` is.
std::optional<uint32_t> argumentOffset(Instruction& value) {
  const auto access = Access::of(value);
  if (!access || access->space != Space::Parameter || !value.getType()->isIntegerTy(64)) return {};
  const auto* offset = dyn_cast<ConstantInt>(access->address);
  return offset ? std::optional<uint32_t>(offset->getZExtValue()) : std::nullopt;
}

/// Whether `address` is aligned, provided that the `arguments` it collects are.
bool isAligned(Value* address, Align align, const DataLayout& layout,
               SmallVectorImpl<uint32_t>& arguments) {
  constexpr size_t kMostValues = 200;
  SmallVector<Value*> open = {address};
  SmallPtrSet<Value*, 16> seen;
  while (!open.empty()) {
    Value* value = open.pop_back_val();
    if (!seen.insert(value).second || isa<UndefValue>(value)) continue;
    if (seen.size() > kMostValues) return false;
    auto* instruction = dyn_cast<Instruction>(value);
    if (instruction && (isAddition(value) || instruction->getOpcode() == Instruction::Sub ||
                        isa<PHINode, TruncInst, ZExtInst, SExtInst, FreezeInst>(value))) {
      append_range(open, instruction->operand_values());
      continue;
    }
    if (computeKnownBits(value, layout).countMinTrailingZeros() >= Log2(align)) continue;
    if (instruction == nullptr) return false;

    if (isa<SelectInst>(value)) {
      append_range(open, drop_begin(instruction->operand_values()));
    } else if (const auto offset = argumentOffset(*instruction)) {
      arguments.push_back(*offset);
    } else if (!is_contained({Marker::VariableAddress, Marker::SharedWindow, Marker::LocalWindow,
                              Marker::ParameterWindow},
                             markerOf(value))) {
      return false;
    }
  }
  return true;
}

}  // namespace

void proveAlignment(Function& kernel, Compilation& compilation) {
  std::map<uint32_t, uint32_t> assumed;
  for (Instruction& instruction : instructions(kernel)) {
    const auto access = Access::of(instruction);
    if (!access || access->align == 1) continue;
    SmallVector<uint32_t> arguments;
    if (!isAligned(access->address, access->align, kernel.getDataLayout(), arguments) ||
        (compilation.variant.unalignedPointers && !arguments.empty())) {
      instruction.setMetadata(kUnproved, MDNode::get(kernel.getContext(), {}));
      continue;
    }
    for (const uint32_t offset : arguments) {
      assumed[offset] = std::max<uint32_t>(assumed[offset], access->align.value());
    }
  }
  for (const auto [offset, alignment] : assumed) {
    compilation.alignedArguments.push_back({offset, alignment});
  }
}

bool needsAlignmentCheck(const Instruction& access) { return access.hasMetadata(kUnproved); }

}  // namespace lockstep::simd
