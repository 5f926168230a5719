// The vocabulary that all passes share.
#pragma once

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "jit/lower/thread_ir.h"

namespace lockstep::simd {

using namespace llvm;
using lower::createMarker;
using lower::Marker;
using lower::markerOf;
using lower::Space;

// Address spaces that our passes add to those of thread IR. All hold 32-bit offsets.

/// The block's scratch memory: local variables, and values that live from region to region.
constexpr Space kFrame{7};
/// Values that are the same in the whole block. A load sees what earlier regions stored.
constexpr Space kScalars{8};

/// A load, store or atomic in canonical form, where its pointer is a cast of an integer.
struct Access {
  Instruction* instruction;
  Space space;
  Value* address;
  Type* type;
  Align align;

  static std::optional<Access> of(Instruction& instruction);

  unsigned bytes() const { return type->getPrimitiveSizeInBits() / 8; }
  /// Whether the address is an offset into memory that no other worker touches.
  bool isPrivate() const { return address->getType()->isIntegerTy(32); }
  void moveTo(Space newSpace, Value* newAddress) const;
};

/// The pointer operand of an access in canonical form. Never folded into a constant.
Value* castAddress(IRBuilderBase& builder, Space space, Value* address);

/// The calling thread's element of the array at `start` in the frame, as a pointer.
Value* threadElement(IRBuilderBase& builder, uint32_t start, unsigned bytes = 4);

/// The type in which memory holds a value: bits as 32-bit masks, odd widths as the next wider one.
Type* storedType(Type* type);

/// Whether `instruction` computes its result from its operands alone.
bool isArithmetic(const Instruction& instruction);

/// Whether `value` is an `add`, or an `or` that acts as one.
bool isAddition(const Value* value);

/// Whether `instruction` waits for other lanes of its warp.
bool meetsWarp(const Instruction& instruction);

SmallVector<CallInst*> callsOf(Function& function, Marker marker);

uint64_t constantOperand(const Instruction& instruction, unsigned index);

void replace(Instruction* instruction, Value* replacement);

/// "file.cu:12", or "an unknown line".
std::string placeOf(const Instruction& instruction);

}  // namespace lockstep::simd
