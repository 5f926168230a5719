// One wgmma, with its operands drawn by lot. The left factor lies in the first 8 KiB of the shared
// memory, the right one after it, and the first sums in the other block's data.
#include "program_parts.h"
#include "ptx/matrix_shape.h"

namespace lockstep::test {
namespace {

using ptx::Type;

constexpr uint32_t kLeftBytes = 8 << 10;

/// Without the address of the shared memory.
uint64_t describe(uint32_t start, uint32_t lines, bool isTransposed, Dice& dice) {
  const uint32_t mode = dice.below(4), span = mode == 0 ? 16 : 256 >> mode;
  uint32_t leading = 128, stride = 256;
  if (mode == 0 && dice.below(2) != 0) leading = lines * 16, stride = 128;
  if (mode != 0) leading = isTransposed ? 16 * span : 16, stride = 8 * span;
  if (mode != 0 && !isTransposed) start += 32 * dice.below(span / 32);
  const uint64_t turn = mode != 0 && dice.below(4) == 0 ? dice.below(8) : 0;
  return start / 16 | uint64_t{leading / 16} << 16 | uint64_t{stride / 16} << 32 | turn << 49 |
         uint64_t{mode} << 62;
}

}  // namespace

void writeProduct(Program& program, const ptx::Mnemonic& mnemonic, Dice& dice) {
  const std::span data(program.data);
  fillWith(data.first(kLeftBytes), mnemonic.types[1], true, dice);
  fillWith(data.subspan(kLeftBytes, kTileBytes - kLeftBytes), mnemonic.types[2], true, dice);
  fillWith(data.last(kTileBytes), mnemonic.types[0], true, dice);
  // Some sums of integers are about to overflow.
  for (size_t at = kTileBytes; mnemonic.types[0] == Type::S32 && at < data.size(); at += 12)
    data[at + 2] = 0xff, data[at + 3] = 0x7f;

  const uint32_t columns = ptx::MatrixShape(mnemonic).n,
                 count = columns / (mnemonic.types[0] == Type::F16 ? 4 : 2);
  const bool isInRegisters = dice.below(2) != 0,
             mayTranspose = ptx::bitsOf(mnemonic.types[1]) == 16;
  const uint32_t transposesLeft = mayTranspose ? dice.below(2) : 0,
                 transposesRight = mayTranspose ? dice.below(2) : 0;
  std::string& body = program.body = R"(
  .reg .b32 %d<128>, %a<4>, %start;
  .reg .b64 %left, %right, %from;
  .reg .pred %adds, %idles;
  setp.ne.u32 %idles, %rank, 0;
  @%idles bra END;
  mad.wide.u32 %from, %thread, 16, %data;
  ld.global.v4.b32 {%a0, %a1, %a2, %a3}, [%from];
  shr.u32 %start, %tiles, 4;
  cvt.u64.u32 %left, %start;
)";
  body += std::format("add.u64 %right, %left, {0:#x};\n",
                      describe(kLeftBytes, columns, transposesRight != 0, dice));
  body +=
      std::format("add.u64 %left, %left, {0:#x};\n", describe(0, 64, transposesLeft != 0, dice));
  body += std::format("setp.ne.u32 %adds, %rank, {0};\n", dice.below(4));
  Strings sums;
  for (uint32_t i = 0; i < count; ++i) {
    sums.push_back("%d" + std::to_string(i));
    body += std::format("ld.global.b32 %d{0}, [%from+{1}];\n", i, kTileBytes + 292 * i);
  }
  Strings operands = {"{" + join(sums, ", ") + "}",
                      isInRegisters ? "{%a0, %a1, %a2, %a3}" : "%left", "%right", "%adds"};
  for (int i = 0; ptx::isFloat(mnemonic.types[0]) && i < 2; ++i)
    operands.emplace_back(dice.below(3) != 0 ? "1" : "-1");
  if (mayTranspose && !isInRegisters) operands.push_back(std::to_string(transposesLeft));
  if (mayTranspose) operands.push_back(std::to_string(transposesRight));
  body += "wgmma.fence.sync.aligned;\n" + mnemonic.text + " " + join(operands, ", ") +
          ";\nwgmma.commit_group.sync.aligned;\nwgmma.wait_group.sync.aligned 0;\n";
  for (uint32_t i = 0; i < count; ++i)
    body += std::format("st.global.b32 [%result+{0}], %d{1};\n", i * 4 * kProgramThreads, i);
  body += "END:\n";
}

}  // namespace lockstep::test
