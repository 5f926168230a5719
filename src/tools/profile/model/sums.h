// Integer registers as sums, such as 4 * t + tile + 16. Two addresses are neighbours if their sums
// differ only in the constant, however the compiler has computed them.
#pragma once

#include <map>

#include "tools/profile/model/alignment.h"

namespace lockstep::profile {

struct Sum {
  /// The factor of each unknown, by its number.
  using Terms = std::map<uint32_t, uint64_t>;

  Terms terms;
  uint64_t constant = 0;
};

/// Follows the registers through the instructions in the order in which they are written.
class Sums {
 public:
  Sums(const ptx::Function& function, const ptx::KernelLayout& layout);

  void enterBlock() { ++block_; }
  void step(const ptx::Instruction& instruction);

  Sum of(const ptx::Operand& operand);
  /// The offset in shared memory, if the sum is a variable plus a constant.
  std::optional<uint64_t> fixedAddress(const Sum& sum) const;
  LowBits lowBitsOf(const ptx::Operand& operand);

 private:
  struct Known {
    Sum sum;
    uint32_t block = 0;  ///< Where it was learnt.
    uint32_t writers = 0;
  };

  Sum unknown(LowBits low);
  void set(uint32_t index, const std::optional<Sum>& sum);
  std::optional<Sum> evaluate(const ptx::Instruction& instruction);
  std::optional<Sum> evaluateOr(const ptx::Operand& source, uint64_t bits);

  const ptx::KernelLayout& layout_;
  const Alignments alignments_;
  std::vector<Known> registers_;
  std::map<uint32_t, Sum> variables_;
  std::map<Sum::Terms, uint64_t> variableOffsets_;
  /// By a register and a mask such as 3, what an `and` left of it after clearing those bits.
  std::map<std::pair<uint32_t, uint64_t>, Sum> roundedDown_;
  std::vector<LowBits> unknowns_;
  uint32_t block_ = 1;
};

}  // namespace lockstep::profile
