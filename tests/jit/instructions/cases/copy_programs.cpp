// One bulk copy, st.async or red.async by thread 0 of the first block, with its operands drawn by
// lot.
#include <array>
#include <utility>

#include "program_parts.h"

namespace lockstep::test {
namespace {

using ptx::Modifier;
using ptx::Type;

constexpr Type kTensorTypes[] = {Type::U8,  Type::U16, Type::U32, Type::S32, Type::U64,
                                 Type::S64, Type::F16, Type::F32, Type::F64, Type::BF16,
                                 Type::F32, Type::F32, Type::F32};

CUtensorMapDataType chooseType(const ptx::Mnemonic& m, Dice& dice) {
  using enum Modifier;
  const std::string_view choices = m.has(Inc, Dec)       ? "c"
                                   : m.has(And, Or, Xor) ? "cde"
                                   : m.has(Min, Max)     ? "cdefgj"
                                   : m.has(Add)          ? "cdeghijk"
                                                         : "abcdefghijklm";
  return static_cast<CUtensorMapDataType>(choices[dice.below(choices.size())] - 'a');
}

uint32_t rankOf(const ptx::Mnemonic& m) {
  return m.text[m.text.find("d.", m.text.find(".tensor.")) - 1] - '0';
}

struct Tensor {
  Tensor(const ptx::Mnemonic& m, Dice& dice)
      : rank(rankOf(m)),
        isIm2col(m.has(Modifier::Im2col, Modifier::Im2colNoOffs)),
        type(chooseType(m, dice)),
        swizzle(dice.below(4)),
        fill(type >= CU_TENSOR_MAP_DATA_TYPE_FLOAT16 ? dice.below(2) : 0) {
    const bool isStore = m.has(Modifier::BulkGroup);
    const auto inPiece = static_cast<int32_t>(16 / ptx::bytesOf(kTensorTypes[type]));
    box[0] = inPiece * (swizzle != 0 && dice.below(4) != 0
                            ? 1 << swizzle
                            : dice.between(1, swizzle != 0 ? 1 << swizzle : 6));
    sizes[0] = dice.between(inPiece, 9 * inPiece);
    at[0] = inPiece * dice.between(isStore ? 0 : -1, 1);
    steps[0] = 1;
    bytes = box[0] * 16 / inPiece;
    uint64_t stride = 16 * (sizes[0] / inPiece + 1);
    for (uint32_t axis = 1; axis < rank; ++axis) {
      const int32_t most = rank == 2 ? 24 : rank == 3 ? 9 : 4;
      sizes[axis] = dice.between(2, most);
      strides[axis - 1] = std::exchange(stride, stride * sizes[axis]);
      box[axis] = dice.between(1, most);
      steps[axis] = dice.below(3) == 0 && !(isIm2col && axis == rank - 1) ? dice.between(2, 3) : 1;
      at[axis] = dice.between(isStore ? 0 : -1, 1);
      if (!isIm2col) bytes *= (box[axis] - 1) / steps[axis] + 1;
      if (!isIm2col || axis == rank - 1) continue;
      lower[axis - 1] = isStore ? 0 : dice.between(-2, 0);
      upper[axis - 1] = dice.between(-1, isStore ? 0 : 1);
      at[axis] = lower[axis - 1] + (upper[axis - 1] < 0 ? 0 : dice.between(0, 1));
    }
    if (!isIm2col) return;
    at[rank - 1] = dice.between(0, 1);
    box[1] = dice.between(1, 40);
    bytes *= box[1];
  }

  CUresult operator()(CUtensorMap* map, void* data) const {
    const auto swizzling = static_cast<CUtensorMapSwizzle>(swizzle);
    const auto filling = static_cast<CUtensorMapFloatOOBfill>(fill);
    return isIm2col
               ? cuTensorMapEncodeIm2col(map, type, rank, data, sizes.data(), strides.data(),
                                         lower.data(), upper.data(), box[0], box[1], steps.data(),
                                         CU_TENSOR_MAP_INTERLEAVE_NONE, swizzling,
                                         CU_TENSOR_MAP_L2_PROMOTION_NONE, filling)
               : cuTensorMapEncodeTiled(map, type, rank, data, sizes.data(), strides.data(),
                                        box.data(), steps.data(), CU_TENSOR_MAP_INTERLEAVE_NONE,
                                        swizzling, CU_TENSOR_MAP_L2_PROMOTION_NONE, filling);
  }

  std::string operand() const {
    Strings coordinates;
    for (uint32_t axis = 0; axis < rank; ++axis) coordinates.push_back(std::to_string(at[axis]));
    return "[%map, {" + join(coordinates, ", ") + "}]";
  }

  uint32_t rank;
  bool isIm2col;
  CUtensorMapDataType type;
  uint32_t swizzle, fill, bytes;
  std::array<cuuint64_t, 5> sizes = {}, strides = {};
  std::array<cuuint32_t, 5> box = {}, steps = {};
  std::array<int, 5> at = {}, lower = {}, upper = {};
};

/// "{%x0, %x1}"
std::string vectorOf(const std::string& name, uint32_t count) {
  Strings parts;
  for (uint32_t i = 0; i < count; ++i) parts.push_back(name + std::to_string(i));
  return "{" + join(parts, ", ") + "}";
}

}  // namespace

void writeCopy(Program& program, const ptx::Mnemonic& m, Dice& dice) {
  const bool isStore = m.has(Modifier::BulkGroup), isBulk = m.has(Modifier::Bulk);
  const bool reachesPeer = !m.has(Modifier::Global), isGeneric = m.space == ptx::Space::Generic;
  const std::string shared =
      std::format("[{0}+{1}]", reachesPeer ? "%far" : "%tiles", 128 * dice.below(16));
  uint32_t bytes = isBulk ? 16 * dice.between(1, 200) : ptx::bytesOf(m.types[0]) * m.vectorLength;
  std::string other = reachesPeer ? "[%tiles+8208]" : "[%data+4112]";
  Strings operands, extras;
  if (m.has(Modifier::Tensor)) {
    const Tensor tensor(m, dice);
    program.encode = tensor;
    bytes = tensor.bytes;
    other = tensor.operand();
    if (m.has(Modifier::Im2col)) extras.push_back(vectorOf("%offset", tensor.rank - 2));
  }
  // A GPU's NaN of 64 bits depends on the operands.
  if (m.has(Modifier::Add) && (m.has(Modifier::Tensor) || m.types[0] == Type::F64)) {
    for (size_t at = 7; at < program.data.size(); at += 8) program.data[at] &= 0xbf;
  }
  if (isBulk) {
    operands = isStore ? Strings{other, shared} : Strings{shared, other};
    if (!m.has(Modifier::Tensor)) operands.push_back(std::to_string(bytes));
  } else {
    const std::string value = ptx::bitsOf(m.types[0]) == 64 ? "%wide" : "%word";
    operands = {isGeneric ? "[%genericFar]" : shared,
                m.vectorLength > 1 ? vectorOf(value, m.vectorLength) : value + "0"};
  }
  if (!isStore)
    operands.emplace_back(isGeneric     ? "[%genericBarrier]"
                          : reachesPeer ? "[%farBarrier]"
                                        : "[%barrier]");
  const uint32_t blocks = m.has(Modifier::Multicast) ? dice.between(2, 3) : reachesPeer ? 2 : 1;
  if (m.has(Modifier::Multicast)) extras.emplace_back("%blocks");
  if (m.has(Modifier::CacheHint)) extras.emplace_back("%policy");
  append(operands, extras);

  std::string& body = program.body = R"(
  .reg .b16 %offset<3>, %blocks;
  .reg .b32 %far, %farBarrier, %word<4>, %expected;
  .reg .b64 %policy, %wide<2>, %genericFar, %genericBarrier;
  .reg .pred %issues;
  createpolicy.fractional.L2::evict_last.b64 %policy, 1.0;
  mapa.shared::cluster.u32 %far, %tiles, 1;
  mapa.shared::cluster.u32 %farBarrier, %barrier, 1;
  cvt.u64.u32 %genericFar, %far;
  cvta.shared::cluster.u64 %genericFar, %genericFar;
  cvt.u64.u32 %genericBarrier, %farBarrier;
  cvta.shared::cluster.u64 %genericBarrier, %genericBarrier;
  ld.global.v4.b32 {%word0, %word1, %word2, %word3}, [%data];
  ld.global.v2.b64 {%wide0, %wide1}, [%data];
  setp.eq.and.u32 %issues, %rank, 0, %first;
)";
  for (int i = 0; i < 3; ++i) body += std::format("mov.b16 %offset{0}, {1};\n", i, dice.below(3));
  if (m.has(Modifier::Im2col))
    body += std::format("@%issues cp.async.bulk.prefetch.tensor.{0}d.L2.global.im2col {1}, {2};\n",
                        rankOf(m), other, extras[0]);
  body += std::format("mov.b16 %blocks, {0};\n@%issues {1} {2};\n", blocks, m.text,
                      join(operands, ", "));
  if (isStore) {
    body += "cp.async.bulk.commit_group;\ncp.async.bulk.wait_group 0;\n";
    return;
  }
  body += std::format("bfe.u32 %expected, {0}, %rank, 1;\nmul.lo.u32 %expected, %expected, {1};\n",
                      blocks, bytes);
  body += "@%first mbarrier.arrive.expect_tx.shared::cta.b64 _, [%barrier], %expected;\n";
  body += kAwaitBarrier;
}

}  // namespace lockstep::test
