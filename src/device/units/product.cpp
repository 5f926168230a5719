// The sums are multiplied where they lie, in the order of their lanes. Half a warp holds 4 rows
// times 4 columns of one register:
//
//   left, one k:   r0 r0 r0 r0  r1 r1 r1 r1  r2 r2 r2 r2  r3 r3 r3 r3
//   right, one k:  c0 c2 c4 c6  c0 c2 c4 c6  c0 c2 c4 c6  c0 c2 c4 c6
//
// Every type becomes a float, which holds a sum of 32 products of bytes exactly.
#include "device/units/product.h"

#include <cstring>

// No vector crosses a call: everything here is inlined into the functions at the end.
#pragma clang diagnostic ignored "-Wpsabi"
#define LOCKSTEP_INLINE [[gnu::always_inline]] inline

namespace lockstep::device {
namespace {

using Factor = abi::ProductKind::Factor;
using Sum = abi::ProductKind::Sum;

constexpr uint32_t kLanes = 16;
template <class Element, unsigned kCount = kLanes>
using Vector [[clang::ext_vector_type(kCount)]] = Element;
using Words = Vector<uint32_t>;
using Integers = Vector<int32_t>;
using Floats = Vector<float>;
using Four = Vector<float, 4>;

constexpr uint32_t kMostInWord = 32;

template <class To, class From>
LOCKSTEP_INLINE To bitsAs(const From& from) {
  return __builtin_bit_cast(To, from);
}

LOCKSTEP_INLINE Floats fromHalves(const Words& words) {
  return __builtin_convertvector(
      bitsAs<Vector<_Float16>>(__builtin_convertvector(words, Vector<uint16_t>)), Floats);
}

LOCKSTEP_INLINE Words toHalves(const Floats& values) {
  return __builtin_convertvector(
      bitsAs<Vector<uint16_t>>(__builtin_convertvector(values, Vector<_Float16>)), Words);
}

constexpr uint32_t countInWord(Factor type) {
  return type == Factor::Bit    ? kMostInWord
         : type == Factor::TF32 ? 1
         : type <= Factor::BF16 ? 2
                                : 4;
}

/// The element at `index` of each word.
LOCKSTEP_INLINE Floats unpack(const Words& words, Factor type, uint32_t index) {
  const Words byte = words >> (8 * index & 31) & 0xff;
  switch (type) {
    case Factor::F16: return fromHalves(words >> 16 * index);
    case Factor::BF16: return bitsAs<Floats>(words >> 16 * index << 16);
    case Factor::TF32: return bitsAs<Floats>(words >> 13 << 13);
    case Factor::E5M2: return fromHalves(byte << 8);
    case Factor::E4M3:
      return 256 * fromHalves((byte & 0x7f) == 0x7f ? Words(0x7fff) : (byte + (byte & 0x80)) << 7);
    case Factor::S8: return __builtin_convertvector(bitsAs<Integers>(byte << 24) >> 24, Floats);
    case Factor::U8: return __builtin_convertvector(bitsAs<Integers>(byte), Floats);
    case Factor::Bit: break;
  }
  return __builtin_convertvector(bitsAs<Integers>(words >> index & 1), Floats);
}

/// `kInWord` elements make a word. `kTiles` tiles of the right factor are multiplied together.
template <uint32_t kInWord, uint32_t kTiles>
class Multiplier {
 public:
  LOCKSTEP_INLINE Multiplier(const Product& product, const std::byte* shared,
                             abi::Fragments& registers, bool adds)
      : product_(product), shared_(shared), registers_(registers), adds_(adds) {}

  LOCKSTEP_INLINE void run() {
    unpackLeft();
    const uint32_t tiles = kind_.columns / SharedFactor::kTileLines;
    uint32_t tile = 0;
    for (; tile + kTiles <= tiles; tile += kTiles) multiply<kTiles>(tile);
    for (; tile < tiles; ++tile) multiply<1>(tile);
  }

 private:
  /// A step is the same element of the four words of a piece.
  static constexpr uint32_t kSteps = 2 * kInWord;

  LOCKSTEP_INLINE Words fourPieces(const SharedFactor& factor, uint32_t tile, uint32_t half,
                                   uint32_t first, uint32_t stride) const {
    const auto piece = [&](uint32_t index) __attribute__((always_inline)) {
      return *reinterpret_cast<const Vector<uint32_t, 4>*>(
          shared_ + factor.offsetOf(tile, half, first + index * stride));
    };
    return __builtin_shufflevector(
        __builtin_shufflevector(piece(0), piece(1), 0, 1, 2, 3, 4, 5, 6, 7),
        __builtin_shufflevector(piece(2), piece(3), 0, 1, 2, 3, 4, 5, 6, 7), 0, 1, 2, 3, 4, 5, 6, 7,
        8, 9, 10, 11, 12, 13, 14, 15);
  }

  /// Half a warp's words of one register.
  LOCKSTEP_INLINE Words leftWords(uint32_t tile, uint32_t half, uint32_t side) const {
    Words words;
    if (kind_.isLeftInRegisters) {
      std::memcpy(&words, &registers_.left[2 * half + tile][side * kLanes], sizeof words);
      return words;
    }
    tile += product_.firstLeftTile;
    if (kInWord != 2 || !kind_.isLeftTransposed)
      return fourPieces(product_.left, tile, half, 4 * side, 1);
    uint16_t halves[4][SharedFactor::kTileLines];
    for (uint32_t k = 0; k < SharedFactor::kTileLines; ++k) {
      const auto* piece =
          reinterpret_cast<const uint16_t*>(shared_ + product_.left.offsetOf(tile, half, k));
      for (uint32_t row = 0; row < 4; ++row) halves[row][k] = piece[4 * side + row];
    }
    std::memcpy(&words, halves, sizeof words);
    return words;
  }

  LOCKSTEP_INLINE void unpackLeft() {
    for (uint32_t part = 0; part < 8; ++part) {
      const uint32_t side = part & 1, tile = part >> 1 & 1, half = part >> 2;
      const Words words = leftWords(tile, half, side);
      for (uint32_t index = 0; index < kInWord; ++index) {
        const Floats values = unpack(words, kind_.left, index) * (kind_.negates ? -1.0F : 1.0F);
        auto& step = left_[side][half * kInWord + index];
        step[0][tile] = values.s000044448888cccc;
        step[1][tile] = values.s111155559999dddd;
        step[2][tile] = values.s22226666aaaaeeee;
        step[3][tile] = values.s33337777bbbbffff;
      }
    }
  }

  /// Into `steps`, which has the even and the odd columns of each step.
  LOCKSTEP_INLINE void unpackRight(uint32_t tile, Floats (*steps)[2]) const {
#pragma unroll
    for (uint32_t part = 0; part < 4; ++part) {
      const uint32_t half = part >> 1, odd = part & 1;
      const Words words = fourPieces(product_.right, tile, half, odd, 2);
      for (uint32_t index = 0; index < kInWord; ++index) {
        if (kInWord == 2 && kind_.isRightTransposed)
          steps[half * kInWord + odd][index] = unpack(words, kind_.right, index);
        else
          steps[half * kInWord + index][odd] = unpack(words.s048c159d26ae37bf, kind_.right, index);
      }
    }
  }

  LOCKSTEP_INLINE Words& held(uint32_t index, uint32_t side) const {
    return reinterpret_cast<Words*>(registers_.sums[index])[side];
  }

  /// Adds what one tile gives to a pair of neighbouring columns.
  LOCKSTEP_INLINE void addPair(uint32_t pair, uint32_t side, const Floats& even,
                               const Floats& odd) const {
    if (kind_.sum == Sum::F16) {
      Words& sums = held(pair, side);
      const Words old = adds_ ? sums : 0;
      sums = toHalves(fromHalves(old) + even) | toHalves(fromHalves(old >> 16) + odd) << 16;
      return;
    }
#pragma unroll
    for (uint32_t column = 0; column < 2; ++column) {
      Words& sums = held(2 * pair + column, side);
      const Words old = adds_ ? sums : 0;
      const Floats& part = column == 0 ? even : odd;
      if (kind_.sum == Sum::F32) {
        sums = bitsAs<Words>(bitsAs<Floats>(old) + part);
        continue;
      }
      const Integers whole = __builtin_convertvector(part, Integers);
      sums = kind_.sum == Sum::S32
                 ? old + bitsAs<Words>(whole)
                 : bitsAs<Words>(__builtin_elementwise_add_sat(bitsAs<Integers>(old), whole));
    }
  }

  template <uint32_t kCount>
  LOCKSTEP_INLINE void multiply(uint32_t firstTile) {
    Floats right[kCount][kSteps][2];
    for (uint32_t tile = 0; tile < kCount; ++tile) unpackRight(firstTile + tile, right[tile]);
    for (uint32_t side = 0; side < 2; ++side) {
      Floats sums[kCount][4] = {};
#pragma nounroll
      for (uint32_t step = 0; step < kSteps; ++step) {
#pragma unroll
        for (uint32_t word = 0; word < 4; ++word) {
#pragma unroll
          for (uint32_t i = 0; i < 4 * kCount; ++i) {
#pragma clang fp contract(fast)
            const Four columns = reinterpret_cast<const Four*>(&right[i / 4][step][i % 2])[word];
            sums[i / 4][i % 4] += left_[side][step][word][i / 2 % 2] * columns.s0123012301230123;
          }
        }
      }
#pragma unroll
      for (uint32_t pair = 0; pair < 2 * kCount; ++pair)
        addPair(2 * firstTile + pair, side, sums[pair / 2][pair % 2 * 2],
                sums[pair / 2][pair % 2 * 2 + 1]);
    }
  }

  const Product product_;
  const abi::ProductKind kind_ = product_.kind;
  const std::byte* const shared_;
  abi::Fragments& registers_;
  const bool adds_;
  Floats left_[2][kSteps][4][2];  ///< By side of the warp, step, word and tile.
};

template <uint32_t kTiles>
LOCKSTEP_INLINE void multiplyAny(const Product& product, const std::byte* shared,
                                 abi::Fragments& registers, bool adds) {
  switch (countInWord(product.kind.left)) {
    case 1: return Multiplier<1, kTiles>(product, shared, registers, adds).run();
    case 2: return Multiplier<2, kTiles>(product, shared, registers, adds).run();
    case 4: return Multiplier<4, kTiles>(product, shared, registers, adds).run();
    default: return Multiplier<kMostInWord, 1>(product, shared, registers, adds).run();
  }
}

#ifdef __x86_64__
[[gnu::target("arch=x86-64-v4"), clang::min_vector_width(512)]] void multiplyWithAvx512(
    const Product& product, const std::byte* shared, abi::Fragments& registers, bool adds) {
  multiplyAny<4>(product, shared, registers, adds);
}

[[gnu::target("arch=x86-64-v3")]] void multiplyWithAvx2(const Product& product,
                                                        const std::byte* shared,
                                                        abi::Fragments& registers, bool adds) {
  multiplyAny<1>(product, shared, registers, adds);
}
#endif

[[gnu::noinline]] void multiplyWithAnyCpu(const Product& product, const std::byte* shared,
                                          abi::Fragments& registers, bool adds) {
  multiplyAny<1>(product, shared, registers, adds);
}

}  // namespace

void Product::perform(const std::byte* shared, abi::Fragments& registers, bool adds) const {
#ifdef __x86_64__
  if (__builtin_cpu_supports("x86-64-v4"))
    return multiplyWithAvx512(*this, shared, registers, adds);
  if (__builtin_cpu_supports("x86-64-v3")) return multiplyWithAvx2(*this, shared, registers, adds);
#endif
  multiplyWithAnyCpu(*this, shared, registers, adds);
}

}  // namespace lockstep::device
