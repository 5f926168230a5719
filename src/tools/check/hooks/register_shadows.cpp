#include "tools/check/hooks/register_shadows.h"

#include "abi/checked_build.h"

namespace lockstep::check {
namespace {

using lower::Emitter;
using lower::Expr;
using ptx::Instruction;
using ptx::Opcode;
using ptx::Operand;

/// These move bytes too, but their results count as written.
bool forgives(const Instruction& instruction) {
  using enum Opcode;
  return isOneOf(instruction,
                 {Mov, Prmt, Bfe, Bfi, Shf, Shfl, Call, Wmma, Stmatrix, Movmatrix, Sust, Wgmma});
}

bool isLoad(const Instruction& instruction) {
  return hasResult(instruction) && instruction.mnemonic->form->kind == ptx::Kind::Memory;
}

Registers possiblyUnwritten(const ptx::Function& function) {
  const auto mayGiveUnwritten = [&](const Instruction& instruction) {
    return Site{&function, &instruction}.mark(abi::kUnwrittenMark) ||
           (isLoad(instruction) && instruction.mnemonic->space != ptx::Space::Param);
  };
  const auto passesOn = [](const Instruction& instruction) {
    return movesBytes(instruction) || isOneOf(instruction, {Opcode::Shfl});
  };
  return reachable(function, resultsOf(function, mayGiveUnwritten), Flow::Forward, passesOn);
}

bool assembles(const Instruction& instruction) {
  return isOneOf(instruction, {Opcode::And, Opcode::Shl, Opcode::Cvt, Opcode::Or});
}

uint32_t maskOf(unsigned bytes) { return (1U << std::min(bytes, kShadowBits)) - 1; }

Expr sourceOf(const Expr& shadow) { return shadow & ~kShadowBytes; }
Expr withBytes(const Expr& shadow, const Expr& bytes) {
  return sourceOf(shadow) | (bytes & kShadowBytes);
}
Expr joined(const Expr& a, const Expr& b) {
  return withBytes(select((a & kShadowBytes) != 0, a, b), a | b);
}

std::vector<Expr> split(const Expr& bytes, size_t count, unsigned each, const Expr& source) {
  std::vector<Expr> parts;
  parts.reserve(count);
  for (size_t i = 0; i < count; ++i) parts.push_back(source | (bytes >> (i * each) & maskOf(each)));
  return parts;
}

}  // namespace

RegisterShadows::RegisterShadows(Emitter& e, const Sites& sites,
                                 std::function<void(const Expr&)> reportUse)
    : sites_(sites),
      reportUse_(std::move(reportUse)),
      shadows_(e.word(0), possiblyUnwritten(e.function())),
      merged_(sourcesOf(e.function(), {Opcode::Or, Opcode::St})),
      assembled_(resultsOf(e.function(), assembles)) {}

void RegisterShadows::beginResults(Emitter& e) {
  loaded_.reset();
  results_ = movesBytes(e.instruction()) ? moved(e) : std::vector<Expr>();
}

void RegisterShadows::noteLoaded(Emitter& e, const Expr& bytes) {
  loaded_ = bytes;
  const Expr source = e.word(siteOf(e) << kShadowBits);
  if (isLoad(e.instruction()))
    results_ = split(bytes, e.mnemonic().vectorLength, ptx::bytesOf(e.type()), source);
}

void RegisterShadows::checkLoaded(Emitter& e) const {
  if (loaded_) reportUse_(*loaded_ | siteOf(e) << kShadowBits);
}

void RegisterShadows::checkSources(Emitter& e) {
  const Instruction& instruction = e.instruction();
  std::optional<Expr> all;
  const auto use = [&](uint32_t index) {
    if (!shadows_.has(index)) return;
    all = all ? joined(*all, shadows_.of(index)) : shadows_.of(index);
    shadows_.clear(index);  // One mistake makes one finding.
  };
  if (e.opcode() == Opcode::St) {
    forEachRegister(e.operand(0), use);
  } else if (e.opcode() == Opcode::Or && movesBytes(instruction)) {
    // Bit-fields and small structs are put together from masked and shifted parts.
    forEachSource(instruction, [&](uint32_t index) { assembled_[index] ? void() : use(index); });
  } else if ((!movesBytes(instruction) && !forgives(instruction)) ||
             sites_[siteOf(e)].mark(abi::kUsedMark)) {
    forEachSource(instruction, use);
  }
  if (all) reportUse_(*all);
}

std::vector<Expr> RegisterShadows::moved(Emitter& e) const {
  const Operand &result = e.operand(0), &source = e.operand(1);
  const unsigned bytes = ptx::bytesOf(e.type());
  bool isWanted = false;
  forEachRegister(result, [&](uint32_t index) { isWanted |= shadows_.has(index); });
  if (!isWanted || e.mnemonic().vectorLength > 1) return {};
  if (sites_[siteOf(e)].mark(abi::kUnwrittenMark))
    return {e.word(siteOf(e) << kShadowBits | kShadowBytes)};
  Expr shadow = of(source);
  for (size_t i = 0; i < source.elements.size(); ++i) {
    const Expr part = of(source.elements[i]);
    shadow = joined(shadow, withBytes(part, part << (i * bytes / source.elements.size())));
  }
  if (const size_t parts = result.elements.size(); parts != 0)
    return split(shadow, parts, bytes / parts, sourceOf(shadow));
  const auto shift = [&] { return std::min<uint64_t>(e.operand(2).value, 64); };
  switch (e.opcode()) {
    case Opcode::Selp: return {select(e.source(3), shadow, of(e.operand(2)))};
    case Opcode::Or: return {joined(shadow, of(e.operand(2)))};
    case Opcode::Cvt:
      return {withBytes(shadow, shadow & maskOf(std::min(bytes, ptx::bytesOf(e.type(1)))))};
    case Opcode::Shl: return {withBytes(shadow, shadow << (shift() + 7) / 8 & maskOf(bytes))};
    case Opcode::Shr: return {withBytes(shadow, (shadow & kShadowBytes) >> shift() / 8)};
    case Opcode::And: return {withBytes(shadow, shadow & bytesKeptByMask(e) & maskOf(bytes))};
    default: return {shadow};
  }
}

/// Writing a bit-field counts as writing the bytes that it is in.
uint32_t RegisterShadows::bytesKeptByMask(Emitter& e) const {
  const bool writesField = hasResultIn(e.instruction(), merged_);
  uint32_t kept = 0;
  for (unsigned i = 0; i < kShadowBits; ++i) {
    const auto byte = static_cast<uint8_t>(e.operand(2).value >> (8 * i));
    kept |= uint32_t{writesField ? byte == UINT8_MAX : byte != 0} << i;
  }
  return kept;
}

Expr RegisterShadows::stored(Emitter& e) const {
  // Only a cp.async without a limit has loaded on every path to its store.
  if (e.opcode() == Opcode::Cp && e.operandCount() == 3 && loaded_) return *loaded_;
  if (e.opcode() != Opcode::St) return e.word(0);
  const Operand& value = e.operand(1);
  const unsigned bytes = ptx::bytesOf(e.type());
  Expr all = of(value) & maskOf(bytes);
  for (size_t i = 0; i < value.elements.size(); ++i) {
    all = all | (of(value.elements[i]) & maskOf(bytes)) << (i * bytes);
  }
  return all;
}

}  // namespace lockstep::check
