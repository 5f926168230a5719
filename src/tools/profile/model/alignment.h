// What can be proved about the low bits of each integer register, wherever it is read.
#pragma once

#include <optional>
#include <vector>

#include "ptx/analysis/layout.h"
#include "ptx/module.h"

namespace lockstep::profile {

/// A number is `value` modulo 2 to the power of `known`.
struct LowBits {
  static constexpr uint32_t kMost = 8;

  uint32_t known = 0;
  uint32_t value = 0;

  /// Whether all of these bits are certainly clear.
  bool lacks(uint64_t bits) const { return bits >> known == 0 && (bits & value) == 0; }
  friend bool operator==(LowBits, LowBits) = default;
};

LowBits exactly(uint64_t value);
LowBits sum(LowBits a, LowBits b);
LowBits product(LowBits a, LowBits b);

/// Whether the instruction computes one integer from integers, with low bits that depend only on
/// theirs.
bool isIntegerArithmetic(const ptx::Instruction& instruction);

class Alignments {
 public:
  Alignments(const ptx::Function& function, const ptx::KernelLayout& layout);

  LowBits of(const ptx::Operand& operand) const;
  LowBits ofRegister(uint32_t index) const { return registers_[index].value_or(LowBits{}); }
  /// The assembler uses the alignment of a variable's offset, but not the rest of its low bits.
  LowBits ofSharedVariable(uint32_t index) const;

 private:
  LowBits evaluate(const ptx::Instruction& instruction) const;

  const ptx::KernelLayout& layout_;
  std::vector<std::optional<LowBits>> registers_;  ///< Empty until a write has been seen.
};

}  // namespace lockstep::profile
