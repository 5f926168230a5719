// The Emitter's addresses and memory accesses. No other file makes a load, store or atomic.
#include "jit/lower/emitter.h"
#include "jit/lower/hooks.h"
#include "jit/lower/thread_ir.h"
#include "support/bits.h"
#include "support/language.h"

namespace lockstep::lower {
namespace {

constexpr auto kRelaxed = llvm::AtomicOrdering::Monotonic;
/// As on a GPU.
constexpr uint64_t kMaxLocalBytes = 512 * 1024;

Space threadSpace(ptx::Space space) {
  switch (space) {
    case ptx::Space::Global: return Space::Global;
    case ptx::Space::Const: return Space::Constant;
    case ptx::Space::Shared: return Space::Shared;
    case ptx::Space::Local: return Space::Local;
    case ptx::Space::Param: return Space::Parameter;
    default: return Space::Generic;
  }
}

bool hasWindow(ptx::Space space) {
  return space == ptx::Space::Shared || space == ptx::Space::Local || space == ptx::Space::Param;
}

llvm::Align alignmentOf(const Access& access, unsigned element) {
  const unsigned bytes = ptx::bytesOf(access.type);
  if (access.address.parameter != nullptr) return llvm::Align(1);
  return llvm::commonAlignment(llvm::Align(bytes * access.count), element * bytes);
}

std::optional<uint64_t> knownArgument(const abi::Variant& variant, const Address& at, Type type) {
  const auto* offset = llvm::dyn_cast<llvm::ConstantInt>(at.value.value());
  if (at.space != ptx::Space::Param || offset == nullptr) return std::nullopt;
  for (const abi::KnownArgument& known : variant.knownArguments) {
    if (offset->equalsInt(known.offset) && ptx::bytesOf(type) == known.bytes) return known.value;
  }
  return std::nullopt;
}

llvm::AtomicRMWInst::BinOp atomicOperation(Update operation, const Expr& value) {
  using Atomic = llvm::AtomicRMWInst;
  switch (operation) {
    case Update::Exchange: return Atomic::Xchg;
    case Update::Add: return value.isFloat() ? Atomic::FAdd : Atomic::Add;
    case Update::And: return Atomic::And;
    case Update::Or: return Atomic::Or;
    case Update::Xor: return Atomic::Xor;
    case Update::Min: return value.isSigned() ? Atomic::Min : Atomic::UMin;
    case Update::Max: return value.isSigned() ? Atomic::Max : Atomic::UMax;
    case Update::Increment: return Atomic::UIncWrap;
    case Update::Decrement: return Atomic::UDecWrap;
  }
  throw InternalError("unknown update");
}

void observe(Emitter& e, Hooks::Direction direction, const Access& access,
             const std::vector<Expr>& values = {}) {
  Hooks* hooks = e.program().hooks;
  if (hooks != nullptr && access.address.parameter == nullptr) {
    hooks->access(e, direction, access, values);
  }
}

Type bitsLike(const Expr& value) { return *ptx::typeNamed("b" + std::to_string(value.bits())); }

}  // namespace

Address Address::operator+(const Expr& bytes) const {
  return {space, value + (bytes.isLiteral() ? bytes : bytes.to(value.bits())), parameter};
}

llvm::AllocaInst* Emitter::allocateLocal(uint64_t bytes, uint32_t alignment,
                                         const std::string& name) {
  return new llvm::AllocaInst(llvm::ArrayType::get(builder_.getInt8Ty(), bytes),
                              static_cast<unsigned>(Space::Local), nullptr, llvm::Align(alignment),
                              name,
                              builder_.GetInsertBlock()->getParent()->getEntryBlock().begin());
}

llvm::AllocaInst* Emitter::storageOf(uint32_t index) {
  const ptx::Variable& variable = function_.variables[index];
  if (variable.bytes > kMaxLocalBytes) {
    throw ptx::Error(variable.position, tr("{0} exceeds a thread's {1} bytes of memory",
                                           ptx::inQuotes(variable.name), kMaxLocalBytes));
  }
  if (variables_[index] == nullptr) {
    variables_[index] =
        allocateLocal(roundUp(variable.bytes, 4), variable.alignment, variable.name);
  }
  return variables_[index];
}

std::pair<Expr, const Slot&> Emitter::dynamicStack() {
  if (stack_ == nullptr) stack_ = allocateLocal(program_.variant.stackBytes, 16, "stack");
  return {Expr(builder_, builder_.CreatePtrToInt(stack_, builder_.getInt32Ty())), *stackTop_};
}

Address Emitter::addressOf(const Operand& operand) {
  const ptx::Variable& variable = *ptx::findVariable(program_.module, function_, operand);
  if (operand.kind == Operand::Kind::Global) {
    if (variable.linkage == ptx::Linkage::Extern) {
      reject(tr("uses the variable {0}, which is not defined", ptx::inQuotes(variable.name)));
    }
    return {variable.space, marker(Marker::VariableAddress, {operand.index}) + operand.value};
  }
  if (operand.kind == Operand::Kind::Shared) {
    return {variable.space, word(program_.layout.sharedOffsets.at(operand.index) + operand.value)};
  }
  if (function_.isKernel && operand.index < function_.parameterCount) {
    return {variable.space, word(variable.offset + operand.value)};
  }
  llvm::AllocaInst* storage = storageOf(operand.index);
  if (variable.space == ptx::Space::Param) return {ptx::Space::Local, word(operand.value), storage};
  const Expr base(builder_, builder_.CreatePtrToInt(storage, builder_.getInt32Ty()));
  return {ptx::Space::Local, base + operand.value};
}

Address Emitter::address(size_t index, ptx::Space space) {
  const Operand& brackets = operand(index);
  if (brackets.kind != Operand::Kind::Address || brackets.elements.size() != 1) {
    reject(tr("needs one address in brackets"));
  }
  const Operand& base = brackets.elements[0];
  if (const ptx::Variable* variable = ptx::findVariable(program_.module, function_, base)) {
    const Address at = addressOf(base);
    if (space != ptx::Space::Generic && space != variable->space && space != at.space) {
      reject(tr("cannot access the .{0} variable {1}", ptx::nameOf(variable->space),
                ptx::inQuotes(variable->name)));
    }
    return at + brackets.value;
  }
  // Taking the address of a function's parameter moves it to local memory.
  if (space == ptx::Space::Param && !function_.isKernel && !has(Modifier::Entry)) {
    space = ptx::Space::Local;
  }
  const Expr value = read(base, hasWindow(space) ? Type::U32 : Type::U64);
  if (space == ptx::Space::Generic && program_.hooks != nullptr) {
    if (const ptx::Space known = program_.hooks->spaceOf(*this); hasWindow(known))
      return Address{known, value.to(32)} + brackets.value;
  }
  return Address{space, value} + brackets.value;
}

Address Emitter::clusterAddress(size_t index) {
  const Address own = address(index, ptx::Space::Shared);
  if (!program_.layout.usesHopperUnits) return own;
  return {ptx::Space::Generic, window(ptx::Space::Shared) + own.value.asSigned().to(64)};
}

Expr Emitter::window(ptx::Space space) {
  // It is then never accessed, and only has to differ from other addresses.
  if (program_.hooks != nullptr && program_.hooks->knowsSpaces() &&
      (space == ptx::Space::Shared || space == ptx::Space::Local))
    return constant(Type::U64, uint64_t{1} << (space == ptx::Space::Shared ? 61 : 62));
  if (space == ptx::Space::Shared) return marker(Marker::SharedWindow);
  return marker(space == ptx::Space::Local ? Marker::LocalWindow : Marker::ParameterWindow);
}

Expr Emitter::toGeneric(ptx::Space space, const Expr& address) {
  return hasWindow(space) ? window(space) + address.to(64) : address;
}

Expr Emitter::fromGeneric(ptx::Space space, const Expr& address) {
  return hasWindow(space) ? address - window(space) : address;
}

llvm::Value* Emitter::pointerTo(const Address& address) {
  if (address.parameter != nullptr) {
    return builder_.CreatePtrAdd(address.parameter, address.value.value());
  }
  return createPointer(builder_, threadSpace(address.space), address.value.value());
}

std::vector<Expr> Emitter::load(const Access& access) {
  observe(*this, Hooks::Direction::Load, access);
  return loadUnobserved(access);
}

std::vector<Expr> Emitter::loadUnobserved(const Access& access) {
  const ptx::Space space = access.address.space;
  const bool isInvariant =
      access.isInvariant || space == ptx::Space::Const || space == ptx::Space::Param;
  const Expr model = constant(access.type, 0);
  std::vector<Expr> values;
  for (unsigned i = 0; i < access.count; ++i) {
    const Address at = i == 0 ? access.address : access.address + i * ptx::bytesOf(access.type);
    if (const auto known = knownArgument(program_.variant, at, access.type)) {
      values.push_back(constant(access.type, *known));
      continue;
    }
    llvm::LoadInst* load = builder_.CreateAlignedLoad(model.value()->getType(), pointerTo(at),
                                                      alignmentOf(access, i), access.isVolatile);
    if (isInvariant && !access.isVolatile) {
      load->setMetadata(llvm::LLVMContext::MD_invariant_load,
                        llvm::MDNode::get(builder_.getContext(), {}));
    }
    values.emplace_back(builder_, load, model.isSigned());
  }
  return values;
}

void Emitter::store(const Access& access, const std::vector<Expr>& values) {
  const ptx::Space space = access.address.space;
  if (space == ptx::Space::Const || space == ptx::Space::Param)
    reject(tr("writes read-only memory"));
  observe(*this, Hooks::Direction::Store, access, values);
  storeUnobserved(access, values);
}

void Emitter::storeUnobserved(const Access& access, const std::vector<Expr>& values) {
  for (unsigned i = 0; i < access.count; ++i) {
    const Address at = i == 0 ? access.address : access.address + i * ptx::bytesOf(access.type);
    builder_.CreateAlignedStore(values[i].value(), pointerTo(at), alignmentOf(access, i),
                                access.isVolatile);
  }
}

Expr Emitter::update(const Address& address, Update operation, const Expr& value) {
  observe(*this, Hooks::Direction::Update, {address, bitsLike(value)});
  return {builder_,
          builder_.CreateAtomicRMW(atomicOperation(operation, value), pointerTo(address),
                                   value.value(), llvm::Align(value.bits() / 8), kRelaxed),
          value.isSigned()};
}

Expr Emitter::compareAndSwap(const Address& address, const Expr& expected, const Expr& value) {
  observe(*this, Hooks::Direction::Update, {address, bitsLike(value)});
  return swapUnobserved(address, expected, value);
}

Expr Emitter::swapUnobserved(const Address& address, const Expr& expected, const Expr& value) {
  llvm::Value* outcome =
      builder_.CreateAtomicCmpXchg(pointerTo(address), expected.value(), value.value(),
                                   llvm::Align(value.bits() / 8), kRelaxed, kRelaxed);
  return {builder_, builder_.CreateExtractValue(outcome, 0)};
}

Expr Emitter::update(const Address& address, Type type,
                     const std::function<Expr(const Expr&)>& change) {
  observe(*this, Hooks::Direction::Update, {address, type});
  const Slot old(loadUnobserved({address, type})[0]);
  repeat([&] {
    const Expr expected = old.get();
    const Expr found = swapUnobserved(address, expected, change(expected));
    old.set(found);
    return found != expected;
  });
  return old.get();
}

void Emitter::release() {
  if (!mnemonic().releases()) return;
  tell(Event::Fence);
  fence(false, mnemonic().leavesBlock());
}

void Emitter::acquire() {
  if (!mnemonic().acquires()) return;
  tell(Event::Fence);
  fence(false, mnemonic().leavesBlock());
}

/// A block runs on one worker at a time, so within it only the compiler must keep the order.
void Emitter::fence(bool sequential, bool beyondBlock) {
  builder_.CreateFence(sequential ? llvm::AtomicOrdering::SequentiallyConsistent
                                  : llvm::AtomicOrdering::AcquireRelease,
                       beyondBlock ? llvm::SyncScope::System : llvm::SyncScope::SingleThread);
}

}  // namespace lockstep::lower
