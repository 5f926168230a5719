// The code that the checker adds to a kernel.
//
// Besides the calls that report events, some registers get two companions. A shadow says which
// bytes are unwritten. It follows moves, so copying a struct's padding is silent, and any other use
// reports it. An origin says which shared or local array a pointer came from, so an index that
// lands in the neighbouring array is still out of bounds.
#include "abi/checked_build.h"
#include "check/register_flow.h"
#include "check/shadow.h"
#include "check/sites.h"
#include "lower/hooks.h"

namespace lockstep::check {
namespace {

using lower::Emitter;
using lower::Expr;
using lower::Slot;
using ptx::Instruction;
using ptx::Opcode;
using ptx::Operand;
using ptx::Type;

bool isOneOf(const Instruction& instruction, std::initializer_list<Opcode> opcodes) {
  return std::ranges::count(opcodes, instruction.mnemonic->opcode) != 0;
}

bool isRegister(const Operand& operand) { return operand.kind == Operand::Kind::Register; }

/// Whether each byte of the result is a constant or a byte of a source.
bool movesBytes(const Instruction& instruction) {
  using enum Opcode;
  const ptx::Mnemonic& mnemonic = *instruction.mnemonic;
  if (!mnemonic.types.empty() &&
      (mnemonic.types[0] == Type::Pred || ptx::bitsOf(mnemonic.types[0]) > 64))
    return false;
  if (mnemonic.opcode == Cvt)
    return !mnemonic.has("sat") && std::ranges::none_of(mnemonic.types, ptx::isFloat);
  if (isOneOf(instruction, {And, Shl, Shr}))
    return instruction.operands[2].kind == Operand::Kind::Integer;
  return isOneOf(instruction, {Mov, Selp, Cvta, Or});
}

/// These move bytes too, but their results count as written.
bool forgives(const Instruction& instruction) {
  using enum Opcode;
  return isOneOf(instruction,
                 {Mov, Prmt, Bfe, Bfi, Shf, Shfl, Call, Wmma, Stmatrix, Movmatrix, Sust});
}

bool movesPointer(const Instruction& instruction) {
  using enum Opcode;
  return isOneOf(instruction, {Mov, Cvta, Cvt, Selp, Add, Sub, Mad}) &&
         isRegister(instruction.operands[0]);
}

bool namesSharedVariable(const Instruction& instruction) {
  return std::ranges::count(instruction.operands, Operand::Kind::Shared, &Operand::kind) != 0;
}

class Instrumentation final : public lower::Hooks {
 public:
  Instrumentation(const ptx::Module& module, const ptx::KernelLayout& layout)
      : sites_(module, layout) {}

  void enter(Emitter& e) override {
    const ptx::Function& function = e.function();
    const auto resultsIf = [](const auto& condition) {
      return [=](const Instruction& instruction, const auto& add) {
        if (condition(instruction)) forEachResult(instruction, add);
      };
    };
    const auto sourcesIf = [](auto... opcodes) {
      return [=](const Instruction& instruction, const auto& add) {
        if (isOneOf(instruction, {opcodes...})) forEachSource(instruction, add);
      };
    };
    const auto isMarked = [&](const Instruction& instruction, std::string_view kind) {
      return Site{&function, &instruction}.mark(kind).has_value();
    };
    const auto nothing = [](const Instruction&) { return false; };
    const auto isCopy = [](const Instruction& instruction) {
      return isOneOf(instruction, {Opcode::Mov});
    };

    shadows_ =
        slotsFor(e.word(0),
                 reachable(function, Flow::Forward, resultsIf([&](const Instruction& instruction) {
                             return isMarked(instruction, abi::kUnwrittenMark) ||
                                    (isOneOf(instruction, {Opcode::Ld, Opcode::Ldu}) &&
                                     instruction.mnemonic->space != ptx::Space::Param);
                           }),
                           [](const Instruction& instruction) {
                             return movesBytes(instruction) || isOneOf(instruction, {Opcode::Shfl});
                           }));
    origins_ =
        slotsFor(e.constant(Type::U64, 0),
                 reachable(function, Flow::Forward, resultsIf([&](const Instruction& instruction) {
                             return isMarked(instruction, abi::kLocalArrayMark) ||
                                    (movesPointer(instruction) && namesSharedVariable(instruction));
                           }),
                           movesPointer));
    tested_ = reachable(function, Flow::Backward, sourcesIf(Opcode::Setp),
                        [](const Instruction& instruction) {
                          return movesBytes(instruction) || isOneOf(instruction, {Opcode::Xor});
                        });
    guesses_ = reachable(
        function, Flow::Backward,
        [](const Instruction& instruction, const auto& add) {
          if (instruction.mnemonic->has("cas")) forEachRegister(instruction.operands[2], add);
        },
        isCopy);
    merged_ = reachable(function, Flow::Backward, sourcesIf(Opcode::Or, Opcode::St), nothing);
    assembled_ = reachable(function, Flow::Forward, resultsIf([](const Instruction& instruction) {
                             return isOneOf(instruction,
                                            {Opcode::And, Opcode::Shl, Opcode::Cvt, Opcode::Or});
                           }),
                           nothing);
  }

  void execute(Emitter& e, const std::function<void()>& lower) override {
    const Instruction& instruction = e.instruction();
    site_ = sites_.numberOf(instruction);
    loaded_.reset();
    shuffled_.reset();
    checkSources(e);
    const std::optional<Expr> origin = originOfResult(e);
    std::vector<Expr> shadows;
    if (movesBytes(instruction)) shadows = shadowsOfResults(e);
    announce(e);
    lower();
    conclude(e);
    if (loaded_ && isOneOf(instruction, {Opcode::Ld, Opcode::Ldu})) {
      shadows = split(*loaded_, e.mnemonic().vectorLength, ptx::bytesOf(e.type()),
                      e.word(site_ << kShadowBits));
    }
    if (shuffled_ && e.opcode() == Opcode::Shfl) shadows = {*shuffled_};
    if (!hasResult(instruction)) return;
    const Operand& result = e.operand(0);
    for (size_t i = 0; i < std::max<size_t>(result.elements.size(), 1); ++i) {
      const Operand& part = result.elements.empty() ? result : result.elements[i];
      if (!isRegister(part)) continue;
      if (shadows_[part.index]) shadows_[part.index]->set(i < shadows.size() ? shadows[i] : 0);
      if (origins_[part.index]) origins_[part.index]->set(origin.value_or(0));
    }
  }

  void access(Emitter& e, Direction direction, const lower::Access& access,
              const std::vector<Expr>& values) override {
    if (access.address.space == ptx::Space::Param ||
        e.mnemonic().form->kind == ptx::Kind::MemoryBarrier)
      return;
    const Expr address = e.toGeneric(access.address.space, access.address.value).asUnsigned();
    const std::vector<uint32_t> constants = {site_, ptx::bytesOf(access.type) * access.count,
                                             static_cast<uint32_t>(touchOf(e, direction, access))};
    const std::optional<Expr> origin = originOfAddress(e, direction);
    if (direction == Direction::Store) {
      const Expr bits = lower::pack(values);
      const Expr high = bits.bits() > 64 ? bits.field(64, 64) : e.constant(Type::U64, 0);
      std::vector<Expr> operands = {address, bits.to(64), high, storedShadow(e)};
      if (origin) operands.push_back(*origin);
      e.warpService(origin ? "storeToArray" : "store", std::nullopt, constants, operands);
      return;
    }
    loaded_ = origin ? e.warpService("loadFromArray", Type::U32, constants, {address, *origin})
                     : e.warpService("load", Type::U32, constants, {address});
    if (direction == Direction::Update && !e.has("exch"))
      reportUse(e, *loaded_ | site_ << kShadowBits);
  }

  void arrive(Emitter& e, const Expr& members) override {
    e.warpService("arriveInWarp", std::nullopt, {site_},
                  {members, e.opcode() == Opcode::Shfl ? shadowOf(e, e.operand(1)) : e.word(0)});
  }

  void leave(Emitter& e, const Expr&, const std::optional<Expr>& source) override {
    shuffled_ = e.warpService("leaveInWarp", Type::U32, {site_}, {source ? *source : e.lane()});
  }

 private:
  using Slots = std::vector<std::optional<Slot>>;

  static Slots slotsFor(const Expr& zero, const Registers& registers) {
    Slots slots(registers.size());
    for (size_t i = 0; i < slots.size(); ++i) {
      if (registers[i]) slots[i].emplace(zero);
    }
    return slots;
  }

  bool resultIsIn(Emitter& e, const Registers& registers) const {
    bool found = false;
    forEachResult(e.instruction(), [&](uint32_t index) { found |= registers[index]; });
    return found;
  }

  Touch touchOf(Emitter& e, Direction direction, const lower::Access& access) const {
    const bool isScoped = e.has("relaxed") || e.has("acquire") || e.has("release");
    if (direction == Direction::Update) return e.has("cta") ? Touch::BlockAtomic : Touch::Atomic;
    if (direction == Direction::Store)
      return isScoped ? Touch::Atomic : access.isVolatile ? Touch::VolatileWrite : Touch::Write;
    if (isScoped || resultIsIn(e, guesses_) || (access.isVolatile && resultIsIn(e, tested_)))
      return Touch::StrongRead;
    return access.isVolatile ? Touch::VolatileRead : Touch::Read;
  }

  // Barriers, fences and marks.

  static bool isWholeBarrier(Emitter& e) {
    return e.mnemonic().form->kind == ptx::Kind::Barrier && !e.has("arrive") &&
           e.operandCount() == (e.has("red") ? 3 : 1);
  }

  void announce(Emitter& e) {
    const ptx::Kind kind = e.mnemonic().form->kind;
    if (isWholeBarrier(e)) {
      e.warpService("arriveAtBarrier", std::nullopt,
                    {site_, e.opcode() == Opcode::Bar || e.has("aligned")}, {});
    } else if (kind == ptx::Kind::Barrier || kind == ptx::Kind::MemoryBarrier ||
               e.opcode() == Opcode::Call) {
      e.warpService("mayWait", std::nullopt, {site_}, {});
    } else if (e.opcode() == Opcode::Membar || e.opcode() == Opcode::Fence || e.has("release") ||
               e.has("acq_rel")) {
      e.warpService("fence", std::nullopt, {!e.has("cta")}, {});
    } else if (const auto array = sites_[site_].mark(abi::kLocalArrayMark)) {
      e.warpService("localArray", std::nullopt, {array->bytes}, {e.source(1)});
    } else if (const auto aligned = sites_[site_].mark(abi::kAlignedMark)) {
      const Expr address = e.source(1);
      e.when((address & (aligned->bytes - 1)) != 0, [&] {
        e.warpService("misaligned", std::nullopt, {site_, aligned->bytes}, {address});
      });
    } else if (const auto bound = sites_[site_].mark(abi::kIndexMark)) {
      const Expr index = e.source(1).asUnsigned();
      e.when(index >= bound->bytes,
             [&] { e.warpService("badIndex", std::nullopt, {site_}, {index}); });
    } else if (kind == ptx::Kind::Texture) {
      const Operand& handle = e.operand(hasResult(e.instruction()) ? 1 : 0).elements.at(0);
      if (isRegister(handle))
        e.warpService("usesTexture", std::nullopt, {site_}, {e.read(handle, Type::U64)});
    }
  }

  void followAsyncCopies(Emitter& e) const {
    const ptx::Kind kind = e.mnemonic().form->kind;
    if (kind == ptx::Kind::Memory) {
      const Expr target = e.toGeneric(ptx::Space::Shared, e.address(0, ptx::Space::Shared).value);
      e.warpService("copyBegins", std::nullopt, {site_, static_cast<uint32_t>(e.operand(2).value)},
                    {target.asUnsigned()});
      return;
    }
    // An mbarrier that follows the copies is taken to wait for them here.
    const bool isWait = e.has("wait_group");
    if (!isWait) e.warpService("commitCopies", std::nullopt, {}, {});
    if (e.has("commit_group")) return;
    e.warpService("awaitCopies", std::nullopt,
                  {isWait ? static_cast<uint32_t>(e.operand(0).value) : 0}, {});
  }

  void conclude(Emitter& e) const {
    if (e.opcode() == Opcode::Cp) followAsyncCopies(e);
    const ptx::Kind kind = e.mnemonic().form->kind;
    if (isWholeBarrier(e)) {
      e.warpService("leaveBarrier", std::nullopt, {}, {});
    } else if ((kind == ptx::Kind::Barrier && !e.has("arrive")) || e.has("test_wait") ||
               e.has("try_wait")) {
      e.warpService("leavePartialBarrier", std::nullopt, {}, {});
    }
  }

  // Origins.

  Expr originOf(Emitter& e, const Operand& operand) const {
    if (isRegister(operand) && origins_[operand.index]) return origins_[operand.index]->get();
    if (operand.kind != Operand::Kind::Shared) return e.constant(Type::U64, 0);
    const Expr offset = e.word(e.program().layout.sharedOffsets.at(operand.index));
    return tagged(kSharedOrigin + operand.index, e.toGeneric(ptx::Space::Shared, offset));
  }

  static Expr tagged(uint32_t tag, const Expr& address) {
    return address.asUnsigned().to(32).to(64) | uint64_t{tag} << 32;
  }

  std::optional<Expr> originOfResult(Emitter& e) const {
    if (!movesPointer(e.instruction()) || !origins_[e.operand(0).index]) return std::nullopt;
    if (sites_[site_].mark(abi::kLocalArrayMark)) return tagged(kLocalOrigin + site_, e.source(1));
    const Expr first = originOf(e, e.operand(1));
    switch (e.opcode()) {
      case Opcode::Selp: return select(e.source(3), first, originOf(e, e.operand(2)));
      case Opcode::Add: return select(first != 0, first, originOf(e, e.operand(2)));
      case Opcode::Sub: return select(originOf(e, e.operand(2)) != 0, 0, first);
      case Opcode::Mad: return originOf(e, e.operand(3));
      default: return first;
    }
  }

  /// A copy has two addresses, and writes the first.
  std::optional<Expr> originOfAddress(Emitter& e, Direction direction) const {
    const Operand* chosen = nullptr;
    for (const Operand& operand : e.instruction().operands) {
      if (operand.kind == Operand::Kind::Address &&
          (chosen == nullptr || direction == Direction::Load))
        chosen = &operand;
    }
    if (chosen == nullptr) return std::nullopt;
    const Operand& base = chosen->elements[0];
    const bool hasOrigin =
        isRegister(base) ? origins_[base.index].has_value() : base.kind == Operand::Kind::Shared;
    return hasOrigin ? std::optional(originOf(e, base)) : std::nullopt;
  }

  // Shadows.

  static uint32_t maskOf(unsigned bytes) { return (1U << std::min(bytes, kShadowBits)) - 1; }

  Expr shadowOf(Emitter& e, const Operand& operand) const {
    return isRegister(operand) && shadows_[operand.index] ? shadows_[operand.index]->get()
                                                          : e.word(0);
  }

  static Expr sourceOf(const Expr& shadow) { return shadow & ~kShadowBytes; }
  static Expr withBytes(const Expr& shadow, const Expr& bytes) {
    return sourceOf(shadow) | (bytes & kShadowBytes);
  }
  static Expr joined(const Expr& a, const Expr& b) {
    return withBytes(select((a & kShadowBytes) != 0, a, b), a | b);
  }

  static std::vector<Expr> split(const Expr& bytes, size_t count, unsigned each,
                                 const Expr& source) {
    std::vector<Expr> parts;
    parts.reserve(count);
    for (size_t i = 0; i < count; ++i)
      parts.push_back(source | (bytes >> (i * each) & maskOf(each)));
    return parts;
  }

  void reportUse(Emitter& e, const Expr& shadow) const {
    e.when((shadow & kShadowBytes) != 0,
           [&] { e.warpService("usedUnwritten", std::nullopt, {site_}, {shadow}); });
  }

  void checkSources(Emitter& e) const {
    const Instruction& instruction = e.instruction();
    std::optional<Expr> all;
    const auto use = [&](uint32_t index) {
      if (!shadows_[index]) return;
      all = all ? joined(*all, shadows_[index]->get()) : shadows_[index]->get();
      shadows_[index]->set(0);  // One mistake makes one finding.
    };
    if (e.opcode() == Opcode::St) {
      forEachRegister(e.operand(0), use);
    } else if (e.opcode() == Opcode::Or && movesBytes(instruction)) {
      // Bit-fields and small structs are put together from masked and shifted parts.
      forEachSource(instruction, [&](uint32_t index) { assembled_[index] ? void() : use(index); });
    } else if ((!movesBytes(instruction) && !forgives(instruction)) ||
               sites_[site_].mark(abi::kUsedMark)) {
      forEachSource(instruction, use);
    }
    if (all) reportUse(e, *all);
  }

  std::vector<Expr> shadowsOfResults(Emitter& e) const {
    const Operand &result = e.operand(0), &source = e.operand(1);
    const unsigned bytes = ptx::bytesOf(e.type());
    bool isWanted = false;
    forEachRegister(result, [&](uint32_t index) { isWanted |= shadows_[index].has_value(); });
    if (!isWanted || e.mnemonic().vectorLength > 1) return {};
    if (sites_[site_].mark(abi::kUnwrittenMark))
      return {e.word(site_ << kShadowBits | kShadowBytes)};
    Expr shadow = shadowOf(e, source);
    for (size_t i = 0; i < source.elements.size(); ++i) {
      const Expr part = shadowOf(e, source.elements[i]);
      shadow = joined(shadow, withBytes(part, part << (i * bytes / source.elements.size())));
    }
    if (const size_t parts = result.elements.size(); parts != 0)
      return split(shadow, parts, bytes / parts, sourceOf(shadow));
    const auto shift = [&] { return std::min<uint64_t>(e.operand(2).value, 64); };
    switch (e.opcode()) {
      case Opcode::Selp: return {select(e.source(3), shadow, shadowOf(e, e.operand(2)))};
      case Opcode::Or: return {joined(shadow, shadowOf(e, e.operand(2)))};
      case Opcode::Cvt:
        return {withBytes(shadow, shadow & maskOf(std::min(bytes, ptx::bytesOf(e.type(1)))))};
      case Opcode::Shl: return {withBytes(shadow, shadow << (shift() + 7) / 8 & maskOf(bytes))};
      case Opcode::Shr: return {withBytes(shadow, (shadow & kShadowBytes) >> shift() / 8)};
      case Opcode::And: return {withBytes(shadow, shadow & bytesKeptByMask(e) & maskOf(bytes))};
      default: return {shadow};
    }
  }

  /// Writing a bit-field counts as writing the bytes that it is in.
  uint32_t bytesKeptByMask(Emitter& e) const {
    const bool writesField = resultIsIn(e, merged_);
    uint32_t kept = 0;
    for (unsigned i = 0; i < kShadowBits; ++i) {
      const auto byte = static_cast<uint8_t>(e.operand(2).value >> (8 * i));
      kept |= uint32_t{writesField ? byte == UINT8_MAX : byte != 0} << i;
    }
    return kept;
  }

  Expr storedShadow(Emitter& e) const {
    // Only a cp.async without a limit has loaded on every path to its store.
    if (e.opcode() == Opcode::Cp && e.operandCount() == 3 && loaded_) return *loaded_;
    if (e.opcode() != Opcode::St) return e.word(0);
    const Operand& value = e.operand(1);
    const unsigned bytes = ptx::bytesOf(e.type());
    Expr all = shadowOf(e, value) & maskOf(bytes);
    for (size_t i = 0; i < value.elements.size(); ++i) {
      all = all | (shadowOf(e, value.elements[i]) & maskOf(bytes)) << (i * bytes);
    }
    return all;
  }

  const Sites sites_;

  // Of the function at hand.
  Slots shadows_, origins_;
  Registers tested_;     ///< On their way to a comparison.
  Registers guesses_;    ///< What an atomicCAS expects.
  Registers merged_;     ///< Sources of an `or` or a store.
  Registers assembled_;  ///< Results of masking, shifting or widening.

  // Of the instruction at hand.
  uint32_t site_ = 0;
  std::optional<Expr> loaded_;    ///< The unwritten bytes that it has loaded.
  std::optional<Expr> shuffled_;  ///< The shadow of what it has got from another lane.
};

}  // namespace

std::shared_ptr<lower::Hooks> createHooks(const ptx::Module& module,
                                          const ptx::KernelLayout& layout) {
  return std::make_shared<Instrumentation>(module, layout);
}

}  // namespace lockstep::check
