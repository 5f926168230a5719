// The instruction table, and the matching of a mnemonic such as `add.rn.f32` against it.
#pragma once

#include <algorithm>
#include <bitset>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ptx/error.h"
#include "ptx/modifiers.h"
#include "ptx/types.h"

namespace lockstep::ptx {

// The first word of every PTX mnemonic, supported or not. It is spelled in lower case.
// clang-format off
#define LOCKSTEP_PTX_OPCODES(X)                                                                    \
  X(Abs) X(Activemask) X(Add) X(Addc) X(Alloca) X(And) X(Applypriority) X(Atom) X(Bar) X(Barrier)  \
  X(Bfe) X(Bfi) X(Bfind) X(Bmsk) X(Bra) X(Brev) X(Brkpt) X(Brx) X(Call) X(Clusterlaunchcontrol)    \
  X(Clz) X(Cnot) X(Copysign) X(Cos) X(Cp) X(Createpolicy) X(Cvt) X(Cvta) X(Discard) X(Div) X(Dp2a) \
  X(Dp4a) X(Elect) X(Ex2) X(Exit) X(Fence) X(Fma) X(Fns) X(Getctarank) X(Griddepcontrol)           \
  X(Isspacep) X(Istypep) X(Ld) X(Ldmatrix) X(Ldu) X(Lg2) X(Lop3) X(Mad) X(Mad24) X(Madc) X(Mapa)   \
  X(Match) X(Max) X(Mbarrier) X(Membar) X(Min) X(Mma) X(Mov) X(Movmatrix) X(Mul) X(Mul24)          \
  X(Multimem) X(Nanosleep) X(Neg) X(Not) X(Or) X(Pmevent) X(Popc) X(Prefetch) X(Prefetchu) X(Prmt) \
  X(Rcp) X(Red) X(Redux) X(Rem) X(Ret) X(Rsqrt) X(Sad) X(Selp) X(Set) X(Setmaxnreg) X(Setp) X(Shf) \
  X(Shfl) X(Shl) X(Shr) X(Sin) X(Slct) X(Sqrt) X(St) X(Stackrestore) X(Stacksave) X(Stmatrix)      \
  X(Sub) X(Subc) X(Suld) X(Suq) X(Sured) X(Sust) X(Szext) X(Tanh) X(Tcgen05) X(Tensormap) X(Testp) \
  X(Tex) X(Tld4) X(Trap) X(Txq) X(Vabsdiff) X(Vabsdiff2) X(Vabsdiff4) X(Vadd) X(Vadd2) X(Vadd4)    \
  X(Vavrg2) X(Vavrg4) X(Vmad) X(Vmax) X(Vmax2) X(Vmax4) X(Vmin) X(Vmin2) X(Vmin4) X(Vote) X(Vset)  \
  X(Vset2) X(Vset4) X(Vshl) X(Vshr) X(Vsub) X(Vsub2) X(Vsub4) X(Wgmma) X(Wmma) X(Xor)

// The families of instructions.
#define LOCKSTEP_PTX_KINDS(X)                                                                      \
  X(Integer) X(Bitwise) X(Video) X(Float) X(Approximate) X(Compare) X(Convert) X(Move) X(Memory)   \
  X(Bulk) X(Atomic) X(Hint) X(Control) X(Barrier) X(MemoryBarrier) X(Warp) X(Matrix) X(Warpgroup)  \
  X(Texture)
// clang-format on

#define X(name) name,
enum class Opcode : uint8_t { LOCKSTEP_PTX_OPCODES(X) };
enum class Kind : uint8_t { LOCKSTEP_PTX_KINDS(X) };
#undef X

/// Words of which a mnemonic takes one.
struct WordGroup {
  std::vector<std::string_view> words;
  bool optional = false;
  bool inert = false;  ///< A lone thread cannot tell which word was taken.

  bool contains(std::string_view word) const { return std::ranges::count(words, word) != 0; }
};

struct OperandRule {
  enum class Shape : uint8_t { Value, Address, Constant, Label, Anything };

  Shape shape = Shape::Value;
  std::string_view type;  ///< T, U, V, W or a type's spelling.
  bool isResult = false;
  bool optional = false;
  bool followsVector = false;
  bool allowsPair = false;
};

/// A row of instructions.def.
struct Form {
  Kind kind;
  std::string_view pattern;
  std::vector<WordGroup> groups;  ///< The first holds the opcodes.
  std::vector<OperandRule> operands;
};

const std::vector<Form>& allForms();

/// Every opcode's spelling, in the order of Opcode.
const std::vector<std::string>& allOpcodes();

struct Mnemonic {
  /// Throws ptx::Error if PTX has no such opcode.
  Mnemonic(std::string_view spelling, Position where);

  bool has(std::same_as<Modifier> auto... anyOf) const {
    return (modifiers[static_cast<size_t>(anyOf)] || ...);
  }
  /// Whether each access must really go to memory.
  bool isVolatile() const { return order != Order::Weak || has(Modifier::Cv); }
  bool acquires() const { return order == Order::Acquire || order == Order::AcquireRelease; }
  bool releases() const { return order == Order::Release || order == Order::AcquireRelease; }
  bool leavesBlock() const { return scope != Scope::Block; }

  /// Whether only sm_90a has it, and no later GPU.
  bool isOnlyForHopper() const {
    return opcode == Opcode::Wgmma || opcode == Opcode::Setmaxnreg || has(Modifier::Replace);
  }

  /// The type of an operand whose rule is a Value.
  Type operandType(size_t operand) const;

  std::string text;
  Opcode opcode;
  const Form* form = nullptr;  ///< Null if the CPU device lacks this instruction.
  std::bitset<std::size(kModifierSpellings)> modifiers;
  std::vector<Type> types;
  Space space = Space::Generic;  ///< The first that it names.
  Order order = Order::Weak;     ///< As it is spelled, so also for an atomic without one.
  Scope scope = Scope::Device;
  Rounding rounding = Rounding::Nearest;
  unsigned vectorLength = 1;
  unsigned firstArchitecture = 0;  ///< 80 for sm_80; 0 if no rule fits.
  unsigned firstVersion = 0;       ///< Of PTX, likewise.
};

}  // namespace lockstep::ptx
