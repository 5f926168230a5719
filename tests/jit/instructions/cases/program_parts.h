// What the generators of programs share.
#pragma once

#include <format>
#include <random>

#include "cases.h"
#include "programs.h"

namespace lockstep::test {

/// The same on every platform, which the standard's distributions are not.
class Dice {
 public:
  explicit Dice(const std::string& seed) : Dice(std::seed_seq(seed.begin(), seed.end())) {}

  uint32_t below(uint32_t limit) { return engine_() % limit; }
  int32_t between(int32_t least, int32_t most) {
    return least + static_cast<int32_t>(below(most - least + 1));
  }

 private:
  explicit Dice(std::seed_seq&& sequence) : engine_(sequence) {}

  std::mt19937 engine_;
};

/// With `isSmall`, floats are integers from -2 to 2, so that sums are exact in any order.
void fillWith(std::span<uint8_t> bytes, ptx::Type type, bool isSmall, Dice& dice);

/// Waits a while for the first phase of %barrier, and records whether it has ended.
inline constexpr const char* kAwaitBarrier = R"(
  .reg .b32 %tries;
  .reg .pred %done, %more;
  mov.u32 %tries, 0;
AWAIT:
  mbarrier.test_wait.parity.acquire.cluster.shared::cta.b64 %done, [%barrier], 0;
  add.u32 %tries, %tries, 1;
  setp.lt.and.u32 %more, %tries, 100000, !%done;
  @%more bra AWAIT;
  @%done st.global.u32 [%result], 1;
)";

void writeProduct(Program& program, const ptx::Mnemonic& mnemonic, Dice& dice);
void writeCopy(Program& program, const ptx::Mnemonic& mnemonic, Dice& dice);

}  // namespace lockstep::test
