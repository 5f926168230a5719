#include "jit/lower/emitter.h"

#include <llvm/IR/MDBuilder.h>
#include "jit/lower/calls.h"
#include "jit/lower/hooks.h"
#include "jit/lower/thread_ir.h"
#include "jit/lower/warp_service.h"
#include "ptx/analysis/register_uses.h"
#include "ptx/syntax/constants.h"
#include "support/language.h"

namespace lockstep::lower {
namespace {

bool isNativeFloat(Type type) { return type == Type::F32 || type == Type::F64; }

/// Cuts or extends the bits of `value` to `type`.
Expr fit(const Expr& value, Type type) {
  const unsigned bits = ptx::bitsOf(type);
  const Expr sized = value.bits() == bits ? value : value.asInteger(value.isSigned()).to(bits);
  return isNativeFloat(type) ? sized.asFloat() : sized.asInteger(ptx::isSigned(type));
}

llvm::SmallVector<llvm::Value*> valuesOf(const Emitter& e, const std::vector<Expr>& arguments) {
  llvm::SmallVector<llvm::Value*> values;
  for (const Expr& argument : arguments) values.push_back(e.word(0).like(argument).value());
  return values;
}

llvm::AllocaInst* allocateAtEntry(llvm::IRBuilderBase& builder, llvm::Type* type,
                                  const std::string& name) {
  return new llvm::AllocaInst(type, 0, name,
                              builder.GetInsertBlock()->getParent()->getEntryBlock().begin());
}

}  // namespace

Slot::Slot(const Expr& initial)
    : model_(initial),
      storage_(allocateAtEntry(initial.builder(), initial.value()->getType(), "")) {
  set(initial);
}

Expr Slot::get() const {
  llvm::IRBuilderBase& builder = model_.builder();
  return {builder, builder.CreateLoad(storage_->getAllocatedType(), storage_), model_.isSigned()};
}

void Slot::set(const Expr& value) const {
  model_.builder().CreateStore(model_.like(value).value(), storage_);
}

Emitter::Emitter(const Program& program, const ptx::Function& function,
                 llvm::IRBuilderBase& builder)
    : program_(program),
      function_(function),
      builder_(builder),
      registers_(function.registers.size()),
      variables_(function.variables.size()),
      labels_(function.labels.size()) {
  carry_.emplace(constant(Type::Pred, 0));
  stackTop_.emplace(word(0));
  receiveParameters(*this);
}

void Emitter::emit(const ptx::Instruction& instruction) {
  instruction_ = &instruction;
  if (program_.hooks != nullptr) program_.hooks->reach(*this);
  if (!instruction.guard) return execute();
  const Expr guard = read(*instruction.guard, Type::Pred);
  if (opcode() != Opcode::Bra || program_.hooks != nullptr) {
    return when(guard, [this] { execute(); });
  }
  llvm::BasicBlock* next = newBlock();
  builder_.CreateCondBr(guard.value(), blockOf(operand(0)), next);
  builder_.SetInsertPoint(next);
}

void Emitter::execute() {
  if (program_.hooks == nullptr) return dispatch();
  program_.hooks->execute(*this, [this] { dispatch(); });
}

void Emitter::dispatch() {
  switch (mnemonic().form->kind) {
#define X(kind) \
  case ptx::Kind::kind: return lower##kind(*this);
    LOCKSTEP_PTX_KINDS(X)
#undef X
  }
}

void Emitter::enterLabel(uint32_t label) {
  llvm::BasicBlock* block = blockOf({.kind = Operand::Kind::Label, .index = label});
  builder_.CreateBr(block);
  block->moveAfter(builder_.GetInsertBlock());
  builder_.SetInsertPoint(block);
}

void Emitter::finish() { emitReturn(*this); }

const Operand& Emitter::operand(size_t index) const {
  if (index >= operandCount()) reject(tr("needs more operands"));
  return instruction_->operands[index];
}

void Emitter::reject(const std::string& complaint) const {
  throw ptx::Error(instruction_->position, ptx::inQuotes(mnemonic().text) + " " + complaint);
}

Expr Emitter::constant(Type type, uint64_t bits) const {
  return fit(Expr(builder_, builder_.getInt64(bits)), type);
}

Emitter::Register& Emitter::registerAt(uint32_t index) {
  Register& entry = registers_[index];
  if (entry.storage == nullptr) {
    const ptx::Register& declared = function_.registers[index];
    llvm::Type* type = constant(declared.type, 0).value()->getType();
    entry.storage = allocateAtEntry(builder_, type, declared.name);
  }
  return entry;
}

/// A register that may be read unwritten holds 0. Most are written once, before any use, and LLVM
/// promotes those much faster without a second store.
void Emitter::clearAtEntry(Register& target) {
  if (std::exchange(target.isCleared, true)) return;
  new llvm::StoreInst(llvm::Constant::getNullValue(target.storage->getAllocatedType()),
                      target.storage, std::next(target.storage->getIterator()));
}

Expr Emitter::readScalar(const Operand& operand, Type type) {
  using enum Operand::Kind;
  switch (operand.kind) {
    case Register: {
      auto& from = registerAt(operand.index);
      if (!from.isWritten) clearAtEntry(from);
      const Expr held(builder_,
                      builder_.CreateLoad(from.storage->getAllocatedType(), from.storage));
      return operand.value == 0 ? held : held.asUnsigned() + operand.value;
    }
    case Special: return readSpecialRegister(*this, operand.index);
    case Integer:
    case Float32:
    case Float64: return constant(type, ptx::constantBits(operand, type));
    case Function: return constant(Type::U64, ptx::functionAddress(operand.index));
    case Global:
    case Shared:
    case Private: {
      const auto at = addressOf(operand);
      if (at.parameter == nullptr) return at.value;
      return Expr(builder_, builder_.CreatePtrToInt(at.parameter, builder_.getInt32Ty())) +
             at.value;
    }
    default: reject(tr("has an operand that is no register or constant where it needs one"));
  }
}

Expr Emitter::read(const Operand& operand, Type type) {
  const Expr value = fit(readScalar(operand, type), type);
  if (!operand.negated) return value;
  return type == Type::Pred ? ~value : -value;
}

std::vector<Expr> Emitter::readVector(const Operand& operand, Type type, size_t count) {
  if (operand.kind != Operand::Kind::Vector && count == 1) return {read(operand, type)};
  if (operand.elements.size() != count) reject(tr("needs a vector of {0}", count));
  std::vector<Expr> values;
  values.reserve(count);
  for (const Operand& element : operand.elements) values.push_back(read(element, type));
  return values;
}

void Emitter::write(const Operand& operand, const Expr& value) {
  if (operand.kind == Operand::Kind::Sink) return;
  if (operand.kind != Operand::Kind::Register) reject(tr("needs a register for its result"));
  Register& target = registerAt(operand.index);
  if (std::exchange(target.isWritten, true) || (instruction_ != nullptr && instruction_->guard)) {
    clearAtEntry(target);
  }
  builder_.CreateStore(fit(value, function_.registers[operand.index].type).value(), target.storage);
}

void Emitter::writeVector(const Operand& operand, const std::vector<Expr>& values) {
  if (operand.kind != Operand::Kind::Vector && values.size() == 1) return write(operand, values[0]);
  if (operand.elements.size() != values.size()) {
    reject(tr("needs a vector of {0} for its result", values.size()));
  }
  for (size_t i = 0; i < values.size(); ++i) write(operand.elements[i], values[i]);
}

void Emitter::setResult(const Expr& value, const std::optional<Expr>& predicate) {
  const Operand& result = operand(0);
  if (result.kind != Operand::Kind::Pair || !predicate) return write(result, value);
  write(result.elements[0], value);
  write(result.elements[1], *predicate);
}

const Slot& Emitter::carry() { return *carry_; }

void Emitter::tell(Event event, const std::vector<Expr>& operands, uint32_t number) {
  if (program_.hooks != nullptr) program_.hooks->event(*this, event, operands, number);
}

Expr Emitter::marker(Marker marker, const std::vector<Expr>& arguments) {
  // The shuffles within a routine are not the program's.
  const bool isObserved =
      program_.hooks != nullptr && hasMembers(marker) &&
      !builder_.GetInsertBlock()->getParent()->hasFnAttribute(kRoutineAttribute);
  if (isObserved) tell(Event::MeetingReached, {arguments[0]});
  const Expr result(builder_, createMarker(builder_, marker, valuesOf(*this, arguments)));
  if (isObserved) tell(Event::MeetingLeft, {marker == Marker::Shuffle ? arguments[2] : lane()});
  return result;
}

Expr Emitter::service(std::string_view name, std::optional<Type> result,
                      const std::vector<Expr>& arguments) {
  llvm::Type* type = result ? constant(*result, 0).value()->getType() : builder_.getVoidTy();
  return {builder_, createService(builder_, name, type, valuesOf(*this, arguments))};
}

Expr Emitter::warpService(std::string_view name, std::optional<Type> result,
                          const std::vector<uint32_t>& constants,
                          const std::vector<Expr>& operands) {
  llvm::Type* type = result ? constant(*result, 0).value()->getType() : builder_.getVoidTy();
  llvm::SmallVector<llvm::Constant*> words;
  for (const uint32_t value : constants) words.push_back(builder_.getInt32(value));
  return {builder_, createWarpService(builder_, name, type, words, valuesOf(*this, operands))};
}

Expr Emitter::lane() { return marker(Marker::LinearThread) & 31; }

Expr Emitter::sharedBytes() {
  return marker(Marker::DynamicSharedBytes) + program_.layout.dynamicSharedOffset;
}

void Emitter::fault(abi::Fault fault) {
  service("fault", std::nullopt,
          {static_cast<uint32_t>(fault), marker(Marker::LinearThread), constant(Type::U64, 0)});
  builder_.CreateUnreachable();
  startBlock();
}

llvm::BasicBlock* Emitter::newBlock(const std::string& name) {
  return llvm::BasicBlock::Create(builder_.getContext(), name,
                                  builder_.GetInsertBlock()->getParent());
}

llvm::BasicBlock* Emitter::startBlock() {
  builder_.SetInsertPoint(newBlock());
  return builder_.GetInsertBlock();
}

llvm::BasicBlock* Emitter::blockOf(const Operand& label) {
  const ptx::Label& declared = function_.labels[label.index];
  if (!declared.isCode) reject(tr("cannot jump to {0}", ptx::inQuotes(declared.name)));
  if (labels_[label.index] == nullptr) labels_[label.index] = newBlock(declared.name);
  return labels_[label.index];
}

bool Emitter::isRead(const Operand& operand) {
  if (isRead_.empty()) {
    isRead_.resize(function_.registers.size());
    ptx::forEachInstruction(function_, [&](const ptx::Instruction& instruction) {
      ptx::forEachSource(instruction, [&](uint32_t index) { isRead_[index] = true; });
    });
  }
  return operand.kind == Operand::Kind::Register &&
         (isRead_[operand.index] || function_.resultCount != 0);
}

void Emitter::usually(const Expr& condition, const std::function<void()>& body,
                      const std::function<void()>& otherwise) {
  llvm::BasicBlock *likely = newBlock(), *rare = newBlock(), *after = newBlock();
  builder_.CreateCondBr(condition.value(), likely, rare,
                        llvm::MDBuilder(builder_.getContext()).createLikelyBranchWeights());
  for (const auto& [block, arm] : {std::pair(likely, &body), {rare, &otherwise}}) {
    builder_.SetInsertPoint(block);
    (*arm)();
    builder_.CreateBr(after);
  }
  builder_.SetInsertPoint(after);
}

void Emitter::when(const Expr& condition, const std::function<void()>& body) {
  llvm::BasicBlock* inside = newBlock();
  llvm::BasicBlock* after = newBlock();
  builder_.CreateCondBr(condition.value(), inside, after);
  builder_.SetInsertPoint(inside);
  body();
  builder_.CreateBr(after);
  builder_.SetInsertPoint(after);
}

void Emitter::repeat(const std::function<Expr()>& body) {
  llvm::BasicBlock* head = newBlock();
  builder_.CreateBr(head);
  builder_.SetInsertPoint(head);
  const Expr again = body();
  llvm::BasicBlock* after = newBlock();
  builder_.CreateCondBr(again.value(), head, after);
  builder_.SetInsertPoint(after);
}

Expr pack(const std::vector<Expr>& parts) {
  const unsigned width = parts[0].bits(), total = width * parts.size();
  Expr whole = parts[0].asUnsigned().to(total);
  for (size_t i = 1; i < parts.size(); ++i) {
    whole = whole | parts[i].asUnsigned().to(total) << (i * width);
  }
  return whole;
}

Expr forEachElement(Type type, const std::vector<Expr>& sources,
                    const std::function<Expr(const std::vector<Expr>&)>& operation) {
  if (!ptx::isPacked(type)) return operation(sources);
  const unsigned width = ptx::bitsOf(ptx::elementOf(type));
  std::vector<Expr> results;
  for (const unsigned first : {0U, width}) {
    std::vector<Expr> elements = sources;
    for (Expr& element : elements) element = element.field(first, width);
    results.push_back(operation(elements));
  }
  return pack(results);
}

std::vector<Expr> allSources(Emitter& e) {
  std::vector<Expr> sources;
  for (size_t i = 1; i < e.operandCount(); ++i) sources.push_back(e.source(i));
  return sources;
}

}  // namespace lockstep::lower
