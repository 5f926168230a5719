#include "tools/profile/timing/instruction_cost.h"

#include "ptx/instructions.h"
#include "ptx/matrix_shape.h"
#include "ptx/special_registers.h"

namespace lockstep::profile {
namespace {

using ptx::Instruction;
using ptx::Mnemonic;
using ptx::Modifier;
using ptx::Opcode;
using ptx::Space;
using ptx::Type;

constexpr InstructionCost kFree = {}, kLogic = {1, Unit::Integer, 1, 5},
                          kFloat = {1, Unit::Float, 1, 4.2}, kDouble = {1, Unit::Double, 1, 8.5},
                          kSpecial = {1, Unit::Special, 1, 18}, kShared = {1, Unit::L1, 0, 24};

constexpr InstructionCost times(double count, InstructionCost one) {
  return {count * one.instructions, one.unit, count * one.uses, count * one.latency};
}

/// Registers have 32 bits.
double wordsOf(const Mnemonic& mnemonic) { return ptx::bitsOf(mnemonic.types.back()) > 32 ? 2 : 1; }

InstructionCost ofInteger(const Mnemonic& mnemonic) {
  const bool isWide = wordsOf(mnemonic) == 2;
  switch (mnemonic.opcode) {
    case Opcode::Div:
    case Opcode::Rem: return isWide ? InstructionCost{90, Unit::Integer, 60, 360} : kDivision;
    case Opcode::Mul:
    case Opcode::Mad: {
      // Half of the float lanes multiply integers too.
      const double count = !isWide ? 1 : mnemonic.has(Modifier::Hi) ? 8 : 4;
      return {count, Unit::Float, 2 * count, 4.2 * count};
    }
    // The assembler gives some of these to the multiplier.
    case Opcode::Add:
    case Opcode::Sub:
    case Opcode::Shl: return times(wordsOf(mnemonic), {1, Unit::Integer, 0.6, 4.5});
    case Opcode::Popc:
    case Opcode::Clz:
    case Opcode::Bfind:
    case Opcode::Brev: return times(wordsOf(mnemonic), kSpecial);
    default: return mnemonic.types[0] == Type::Pred ? kFree : times(wordsOf(mnemonic), kLogic);
  }
}

InstructionCost ofFloat(const Mnemonic& mnemonic) {
  const bool isDouble = mnemonic.types[0] == Type::F64;
  switch (mnemonic.opcode) {
    case Opcode::Abs:
    case Opcode::Neg: return kFree;
    case Opcode::Div:
      return isDouble ? InstructionCost{24, Unit::Double, 9, 124}
                      : InstructionCost{12, Unit::Special, 1.5, 58};
    case Opcode::Rcp:
    case Opcode::Sqrt:
      return isDouble ? InstructionCost{22, Unit::Double, 9, 92}
                      : InstructionCost{9, Unit::Special, 1, 56};
    case Opcode::Min:
    case Opcode::Max: return isDouble ? InstructionCost{4, Unit::Double, 1, 18} : kLogic;
    case Opcode::Copysign: return kLogic;
    default: return isDouble ? kDouble : kFloat;
  }
}

InstructionCost ofApproximation(const Mnemonic& mnemonic) {
  if (mnemonic.opcode == Opcode::Sin || mnemonic.opcode == Opcode::Cos ||
      (mnemonic.opcode == Opcode::Div && mnemonic.has(Modifier::Ftz))) {
    return {2, Unit::Special, 1, 22};
  }
  if (mnemonic.has(Modifier::Ftz) || mnemonic.opcode == Opcode::Tanh) return kSpecial;
  // The unit takes no subnormals, so they are scaled.
  return mnemonic.types[0] == Type::F64 ? InstructionCost{14, Unit::Double, 6, 70}
                                        : InstructionCost{4, Unit::Special, 1, 40};
}

InstructionCost ofConversion(const Mnemonic& mnemonic) {
  const Type to = mnemonic.types[0], from = mnemonic.types[1];
  if (!ptx::isFloat(to) && !ptx::isFloat(from))
    return ptx::bitsOf(to) > ptx::bitsOf(from) && ptx::isSigned(from) ? kLogic : kFree;
  const bool isSlow =
      !ptx::isFloat(to) || to == from || ptx::bitsOf(to) == 64 || ptx::bitsOf(from) == 64;
  return isSlow ? kSpecial : kLogic;
}

InstructionCost ofMove(const Instruction& instruction) {
  if (instruction.operands.size() < 2 ||
      instruction.operands[1].kind != ptx::Operand::Kind::Special)
    return kFree;
  const ptx::Special meaning = ptx::kSpecialRegisters[instruction.operands[1].index].meaning;
  const bool isConstant = meaning == ptx::Special::BlockSize || meaning == ptx::Special::GridSize;
  return isConstant ? kFree : InstructionCost{1, Unit::Issue, 0, 24};
}

/// The addresses decide what it costs the caches.
InstructionCost ofAccess(const Instruction& instruction, const gpus::Timing& timing) {
  const Mnemonic& mnemonic = *instruction.mnemonic;
  switch (mnemonic.space) {
    case Space::Param: return {0.5, Unit::Issue, 0, 10};
    case Space::Const:
      return instruction.operands[1].elements[0].kind == ptx::Operand::Kind::Global
                 ? kFree
                 : InstructionCost{1, Unit::Control, 0, 30};
    case Space::Shared: return kShared;
    default: return {1, Unit::L1, 0, timing.l1Cycles};
  }
}

InstructionCost ofMatrix(const Mnemonic& mnemonic, const gpus::Model& gpu) {
  if (mnemonic.opcode != Opcode::Mma && !mnemonic.has(Modifier::Mma))
    return {mnemonic.opcode == Opcode::Wmma ? 6.0 : 1, Unit::L1, 0, 33};
  const ptx::MatrixShape shape(mnemonic);
  const Type factor = mnemonic.types.size() > 2 ? mnemonic.types[1] : Type::F16;
  const gpus::Timing timing = gpu.timing();
  const double rate = factor == Type::F64 ? timing.dgemmOperations
                                          : timing.mmaOperations * 16 / ptx::bitsOf(factor);
  const double cycles = 2.0 * shape.m * shape.n * shape.k / rate * gpu.hertz * gpu.processors;
  return {mnemonic.opcode == Opcode::Wmma ? 2.0 : 1, Unit::Matrix, cycles, 18 + 3 * cycles};
}

/// The warp goes on at once, and the tensor cores work as fast as they do for cuBLAS.
InstructionCost ofWarpgroup(const Mnemonic& mnemonic, const gpus::Model& gpu) {
  if (!mnemonic.has(Modifier::MmaAsync)) return {1};
  const ptx::MatrixShape shape(mnemonic);
  const double rate = gpu.timing().hgemmOperations * 16 / ptx::bitsOf(mnemonic.types[1]);
  return {1, Unit::Matrix,
          2.0 * shape.rowsOfWarp() * shape.n * shape.k / rate * gpu.hertz * gpu.processors, 0};
}

InstructionCost ofControl(const Instruction& instruction, const gpus::Model& gpu) {
  switch (instruction.mnemonic->opcode) {
    case Opcode::Bra: return {instruction.guard ? 1.0 : 0};
    case Opcode::Call: return {8, Unit::Issue, 0, 40};
    case Opcode::Nanosleep: {
      const ptx::Operand& time = instruction.operands[0];
      const double nanoseconds = time.kind == ptx::Operand::Kind::Integer ? time.value : 1000;
      return {1, Unit::Issue, 0, std::min(nanoseconds, 1e6) * gpu.hertz / 1e9};
    }
    default: return {1};
  }
}

}  // namespace

Busy InstructionCost::on(const gpus::Model& gpu) const {
  const auto cyclesOfUse = [&]() -> double {
    switch (unit) {
      case Unit::Integer: return 0.5;
      case Unit::Float: return 1.0 * abi::kWarpSize / gpu.floatLanes;
      case Unit::Double: return 1.0 * abi::kWarpSize / gpu.doubleLanes;
      case Unit::Special:
      case Unit::Control: return 2;
      case Unit::Texture: return 8;
      default: return 1;
    }
  };
  Busy busy;
  busy[Unit::Issue] = instructions / 4;
  busy[unit] += uses * cyclesOfUse();
  return busy;
}

InstructionCost costOf(const Instruction& instruction, const gpus::Model& gpu) {
  using enum ptx::Kind;
  const Mnemonic& mnemonic = *instruction.mnemonic;
  switch (mnemonic.form->kind) {
    case Integer:
    case Bitwise: return ofInteger(mnemonic);
    case Video: return times(3, kLogic);
    case Float: return ofFloat(mnemonic);
    case Approximate: return ofApproximation(mnemonic);
    case Compare:
      return mnemonic.opcode == Opcode::Setp && mnemonic.types.back() == Type::F64
                 ? kDouble
                 : times(wordsOf(mnemonic), kLogic);
    case Convert: return ofConversion(mnemonic);
    case Move: return ofMove(instruction);
    case Atomic:
      if (instruction.operands.empty())
        return {1, Unit::Issue, 0, mnemonic.leavesBlock() ? 2 * gpu.timing().l2Cycles : 20};
      [[fallthrough]];
    case Memory: return ofAccess(instruction, gpu.timing());
    case MemoryBarrier: return {1, Unit::L1, 1, kShared.latency};
    case Bulk:
    case Hint: return {1};
    case Warpgroup: return ofWarpgroup(mnemonic, gpu);
    case Control: return ofControl(instruction, gpu);
    case Barrier: return {1, Unit::Control, 1, 0};
    case Warp:
      return mnemonic.opcode == Opcode::Shfl || mnemonic.opcode == Opcode::Match
                 ? InstructionCost{1, Unit::L1, 1, 25}
                 : InstructionCost{1, Unit::Integer, 1, 12};
    case Matrix: return ofMatrix(mnemonic, gpu);
    case Texture: return {1, Unit::Texture, 1, gpu.timing().l2Cycles};
  }
  return kFree;
}

}  // namespace lockstep::profile
