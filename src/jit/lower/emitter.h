// All that the lowering of one instruction works with: its operands, the thread's registers and
// memory, and structured control flow.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "abi/kernel.h"
#include "abi/services.h"
#include "jit/lower/events.h"
#include "jit/lower/expr.h"
#include "ptx/analysis/layout.h"
#include "ptx/instructions.h"
#include "ptx/module.h"

namespace llvm {
class AllocaInst;
class BasicBlock;
class Function;
}  // namespace llvm

namespace lockstep::lower {

using ptx::Modifier;
using ptx::Opcode;
using ptx::Operand;
using ptx::Type;

class Hooks;
enum class Marker;

/// What the functions of one kernel share.
struct Program {
  const ptx::Module& module;
  const ptx::Function& kernel;
  ptx::KernelLayout layout;
  const abi::Variant& variant;
  Hooks* hooks;                                   ///< Null in a plain run.
  std::map<uint32_t, llvm::Function*> functions;  ///< Those that have a body.
};

struct Address {
  ptx::Space space;  ///< Param is the kernel's: a function's parameters are Local.
  Expr value;
  /// If set, `value` is a constant offset into this parameter, which can then live in registers.
  llvm::AllocaInst* parameter = nullptr;

  Address operator+(const Expr& bytes) const;
};

enum class Update { Exchange, Add, And, Or, Xor, Min, Max, Increment, Decrement };

/// One memory access as PTX sees it, a whole vector at a time.
struct Access {
  Address address;
  Type type;
  unsigned count = 1;
  bool isVolatile = false;
  bool isInvariant = false;
};

/// A variable, for a value that depends on the path taken.
class Slot {
 public:
  explicit Slot(const Expr& initial);
  Expr get() const;
  void set(const Expr& value) const;

 private:
  Expr model_;
  llvm::AllocaInst* storage_;
};

class Emitter {
 public:
  Emitter(const Program& program, const ptx::Function& function, llvm::IRBuilderBase& builder);

  /// Every instruction passes through here.
  void emit(const ptx::Instruction& instruction);
  void enterLabel(uint32_t label);
  void finish();

  // The instruction at hand.
  const ptx::Instruction& instruction() const { return *instruction_; }
  const ptx::Mnemonic& mnemonic() const { return *instruction_->mnemonic; }
  Opcode opcode() const { return mnemonic().opcode; }
  bool has(auto... anyOf) const { return mnemonic().has(anyOf...); }
  Type type(size_t index = 0) const { return mnemonic().types[index]; }
  size_t operandCount() const { return instruction_->operands.size(); }
  const Operand& operand(size_t index) const;
  /// Throws ptx::Error: "'MNEMONIC' `complaint`".
  [[noreturn]] void reject(const std::string& complaint) const;

  // Operands. Values of .f32 and .f64 are floats; all others, .f16 too, are integers.
  Expr constant(Type type, uint64_t bits) const;
  Expr word(uint32_t value) const { return constant(Type::U32, value); }
  /// With the type that the table gives it.
  Expr source(size_t index) { return read(operand(index), mnemonic().operandType(index)); }
  Expr read(const Operand& operand, Type type);
  /// The `count` elements of a vector. A scalar is a vector of one.
  std::vector<Expr> readVector(const Operand& operand, Type type, size_t count);
  /// Writes the first operand, and the predicate after its bar if it has one.
  void setResult(const Expr& value, const std::optional<Expr>& predicate = std::nullopt);
  void write(const Operand& operand, const Expr& value);
  void writeVector(const Operand& operand, const std::vector<Expr>& values);
  const Slot& carry();
  /// Whether any instruction of the function reads it.
  bool isRead(const Operand& operand);

  // Memory (access.cpp).
  Address address(size_t index) {
    return has(Modifier::SharedCluster) ? clusterAddress(index) : address(index, mnemonic().space);
  }
  Address address(size_t index, ptx::Space space);
  /// In the shared memory of any block of the cluster.
  Address clusterAddress(size_t index);
  /// Within its own state space.
  Address addressOf(const Operand& variable);
  Expr toGeneric(ptx::Space space, const Expr& address);
  Expr toGeneric(const Address& address) { return toGeneric(address.space, address.value); }
  Expr fromGeneric(ptx::Space space, const Expr& address);
  std::vector<Expr> load(const Access& access);
  void store(const Access& access, const std::vector<Expr>& values);
  // No hook sees these two.
  std::vector<Expr> loadUnobserved(const Access& access);
  void storeUnobserved(const Access& access, const std::vector<Expr>& values);
  // Each of these is atomic, and returns the old value.
  Expr update(const Address& address, Update operation, const Expr& value);
  Expr update(const Address& address, Type type, const std::function<Expr(const Expr&)>& change);
  Expr compareAndSwap(const Address& address, const Expr& expected, const Expr& value);
  void fence(bool sequential, bool beyondBlock);
  // The fences that the instruction's order asks for, before and after its access.
  void release();
  void acquire();
  /// The bottom of the memory of PTX's alloca, and the offset of its first free byte.
  std::pair<Expr, const Slot&> dynamicStack();

  // The world outside the thread.
  Expr marker(Marker marker, const std::vector<Expr>& arguments = {});
  Expr service(std::string_view name, std::optional<Type> result,
               const std::vector<Expr>& arguments);
  /// Does nothing in a plain run.
  void tell(Event event, const std::vector<Expr>& operands = {}, uint32_t number = 0);
  /// For hooks: see createWarpService. The constants have 32 bits, and the operands 32 or 64.
  Expr warpService(std::string_view name, std::optional<Type> result,
                   const std::vector<uint32_t>& constants, const std::vector<Expr>& operands);
  Expr lane();
  Expr sharedBytes();
  void fault(abi::Fault fault);

  // Control flow.
  void when(const Expr& condition, const std::function<void()>& body);
  void usually(const Expr& condition, const std::function<void()>& body,
               const std::function<void()>& otherwise);
  /// Runs `body` again for as long as it returns true.
  void repeat(const std::function<Expr()>& body);
  llvm::BasicBlock* blockOf(const Operand& label);
  /// Goes on in a new block, after a terminator.
  llvm::BasicBlock* startBlock();

  const Program& program() const { return program_; }
  const ptx::Function& function() const { return function_; }
  llvm::IRBuilderBase& builder() const { return builder_; }

 private:
  struct Register {
    llvm::AllocaInst* storage = nullptr;
    bool isWritten = false;
    bool isCleared = false;
  };

  void execute();
  void dispatch();
  Expr readScalar(const Operand& operand, Type type);
  Register& registerAt(uint32_t index);
  void clearAtEntry(Register& target);
  llvm::AllocaInst* storageOf(uint32_t variable);
  llvm::AllocaInst* allocateLocal(uint64_t bytes, uint32_t alignment, const std::string& name);
  Expr swapUnobserved(const Address& address, const Expr& expected, const Expr& value);
  llvm::Value* pointerTo(const Address& address);
  llvm::BasicBlock* newBlock(const std::string& name = "");
  Expr window(ptx::Space space);

  const Program& program_;
  const ptx::Function& function_;
  llvm::IRBuilderBase& builder_;
  const ptx::Instruction* instruction_ = nullptr;
  std::vector<Register> registers_;
  std::vector<llvm::AllocaInst*> variables_;
  std::vector<llvm::BasicBlock*> labels_;
  std::vector<bool> isRead_;
  std::optional<Slot> carry_, stackTop_;
  llvm::AllocaInst* stack_ = nullptr;
};

// One for each family of instructions, most in a file of that name.
#define X(kind) void lower##kind(Emitter& e);
LOCKSTEP_PTX_KINDS(X)
#undef X

Expr readSpecialRegister(Emitter& e, uint32_t index);

/// Whether a generic address is one of the cluster's shared memory.
Expr isInCluster(Emitter& e, const Expr& address);

/// For st.async and red.async: counts the bytes at the mbarrier, which is the last operand.
void completeBytes(Emitter& e);

/// The parts side by side in one integer, the first lowest.
Expr pack(const std::vector<Expr>& parts);

/// Applies `operation` to each element of a packed type such as .f16x2, or to the whole of another.
Expr forEachElement(Type type, const std::vector<Expr>& sources,
                    const std::function<Expr(const std::vector<Expr>&)>& operation);

/// The operands after the first.
std::vector<Expr> allSources(Emitter& e);

}  // namespace lockstep::lower
