// A GPU faults on a misaligned access, so we must too, but a test on every access would slow the
// hottest loops. Nearly all addresses are an argument plus multiples of the element size. For those
// the kernel states what it assumes, and the device tests the arguments once, at the launch.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Support/KnownBits.h>

#include <map>

#include "jit/simd/thread/passes.h"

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

/// An address is aligned, and so are these terms of it, provided that these arguments are.
struct Proof {
  SmallPtrSet<Value*, 16> terms;
  SmallVector<uint32_t> arguments;
};

/// What is `known` from earlier proofs keeps this one short where a pointer moves on step by step.
std::optional<Proof> prove(Value* address, Align align, const DenseMap<Value*, Align>& known,
                           const DataLayout& layout) {
  constexpr size_t kMostValues = 200;
  SmallVector<Value*> open = {address};
  Proof proof;
  while (!open.empty()) {
    Value* value = open.pop_back_val();
    if (isa<UndefValue>(value) || known.lookup(value) >= align || !proof.terms.insert(value).second)
      continue;
    if (proof.terms.size() > kMostValues) return std::nullopt;
    auto* instruction = dyn_cast<Instruction>(value);
    if (instruction && (isAddition(value) || instruction->getOpcode() == Instruction::Sub ||
                        isa<PHINode, TruncInst, ZExtInst, SExtInst, FreezeInst>(value))) {
      append_range(open, instruction->operand_values());
      continue;
    }
    if (computeKnownBits(value, layout).countMinTrailingZeros() >= Log2(align)) continue;
    if (instruction == nullptr) return std::nullopt;

    if (isa<SelectInst>(value)) {
      append_range(open, drop_begin(instruction->operand_values()));
    } else if (markerOf(value) == Marker::Peek) {
      open.push_back(instruction->getOperand(0));
    } else if (const auto offset = argumentOffset(*instruction)) {
      proof.arguments.push_back(*offset);
    } else if (!is_contained({Marker::VariableAddress, Marker::SharedWindow, Marker::LocalWindow,
                              Marker::ParameterWindow, Marker::FrameWindow},
                             markerOf(value))) {
      return std::nullopt;
    }
  }
  return proof;
}

}  // namespace

void proveAlignment(Function& kernel, Compilation& compilation) {
  std::map<uint32_t, uint32_t> assumed;
  DenseMap<Value*, Align> known;
  for (Instruction& instruction : instructions(kernel)) {
    const auto access = Access::of(instruction);
    if (!access || access->align == 1) continue;
    const auto proof = prove(access->address, access->align, known, kernel.getDataLayout());
    if (!proof || (compilation.variant.unalignedPointers && !proof->arguments.empty())) {
      instruction.setMetadata(kUnproved, MDNode::get(kernel.getContext(), {}));
      continue;
    }
    for (Value* term : proof->terms) known[term] = access->align;
    for (const uint32_t offset : proof->arguments) {
      assumed[offset] = std::max<uint32_t>(assumed[offset], access->align.value());
    }
  }
  for (const auto [offset, alignment] : assumed) {
    compilation.alignedArguments.push_back({offset, alignment});
  }
}

bool needsAlignmentCheck(const Instruction& access) { return access.hasMetadata(kUnproved); }

}  // namespace lockstep::simd
