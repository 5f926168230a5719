// Matrices that are spread over the registers of a warp: mma, wmma, ldmatrix and their kin.
//
// Every fragment is made of blocks of 8 lines. Lane 4g + t holds a piece of line g of each block:
// the t-th of four. For A a line is a row, for B a column, and a piece is one register's worth of
// consecutive k. For C and D a line is a row of 8, and a piece two elements.
//
//   A of m16n8k16 in f16:   register 0: rows 0-7,  k 0-7    register 2: rows 0-7,  k 8-15
//                           register 1: rows 8-15, k 0-7    register 3: rows 8-15, k 8-15
//
// PTX fixes this layout for mma. It leaves wmma's open, and we use the same.
#include <span>

#include "jit/lower/instructions/convert.h"
#include "jit/lower/instructions/floats.h"
#include "jit/lower/routine.h"
#include "jit/lower/thread_ir.h"
#include "ptx/matrix_shape.h"

namespace lockstep::lower {
namespace {

using Shape = ptx::MatrixShape;

constexpr uint32_t kAllLanes = 0xFFFFFFFF;

enum class Role { A, B, Sum };

struct Fragment {
  Fragment(Role role, const Shape& shape, Type element)
      : role(role),
        element(element),
        storage(element == Type::F64 ? Type::B64 : Type::B32),
        perRegister(ptx::bitsOf(storage) / ptx::bitsOf(element)),
        perPiece(role == Role::Sum ? 2 : perRegister),
        lineBlocks((role == Role::B ? shape.n : shape.m) / 8),
        depthBlocks((role == Role::Sum ? shape.n : shape.k) / (4 * perPiece)) {}

  unsigned pieces() const { return lineBlocks * depthBlocks; }
  unsigned elements() const { return pieces() * perPiece; }
  unsigned registers() const { return elements() / perRegister; }

  /// wmma's half-precision inputs take 8 registers whatever the shape, and repeat to fill them.
  unsigned operandLength(Emitter& e) const {
    return e.opcode() == Opcode::Wmma && role != Role::Sum && element == Type::F16 ? 8
                                                                                   : registers();
  }

  unsigned pieceAt(unsigned lineBlock, unsigned depthBlock) const {
    return role == Role::B ? lineBlock * depthBlocks + depthBlock
                           : depthBlock * lineBlocks + lineBlock;
  }

  std::vector<Expr> read(Emitter& e, size_t operand) const {
    std::vector<Expr> held = e.readVector(e.operand(operand), storage, operandLength(e));
    held.erase(held.begin() + registers(), held.end());
    return held;
  }

  Expr elementAt(std::span<const Expr> held, unsigned index) const {
    const unsigned bits = ptx::bitsOf(element);
    return held[index / perRegister].field(index % perRegister * bits, bits);
  }

  std::vector<Expr> inRegisters(const std::vector<Expr>& elements) const {
    std::vector<Expr> held;
    for (auto first = elements.begin(); first != elements.end(); first += perRegister) {
      held.push_back(pack({first, first + perRegister}));
    }
    return held;
  }

  void write(Emitter& e, std::vector<Expr> held) const {
    while (held.size() < operandLength(e)) held.push_back(held[held.size() - registers()]);
    e.writeVector(e.operand(0), held);
  }

  Role role;
  Type element, storage;
  unsigned perRegister, perPiece, lineBlocks, depthBlocks;
};

Expr peek(Emitter& e, const Expr& value, const Expr& lane) {
  std::vector<Expr> words;
  for (unsigned first = 0; first < value.bits(); first += 32) {
    words.push_back(e.marker(Marker::Peek, {value.field(first, 32), lane}));
  }
  return pack(words).as(value);
}

/// Raw bits as the number that products are summed in.
Expr numberOf(const Expr& bits, Type type) {
  if (!ptx::isFloat(type)) return bits.asInteger(ptx::isSigned(type)).to(32).asSigned();
  if (type == Type::TF32) return (bits & 0xFFFFE000).asFloat();
  return ptx::bitsOf(type) == 8 ? decodeByte(bits, type) : decode(bits, type);
}

std::vector<Expr> numbersIn(const Fragment& fragment, std::span<const Expr> held) {
  std::vector<Expr> numbers;
  numbers.reserve(fragment.elements());
  for (unsigned i = 0; i < fragment.elements(); ++i)
    numbers.push_back(numberOf(fragment.elementAt(held, i), fragment.element));
  return numbers;
}

/// The power of two that a tensor core takes for a number's size. `type` is that of its format.
Expr magnitudeOf(const Expr& real, Type type) {
  const bool isHalf = type == Type::F16 || ptx::bitsOf(type) == 8;
  const Expr power = real.asSigned() & 0x7F800000;
  return select(real == 0, 0, max(power, isHalf ? 113 << 23 : 1 << 23)).asFloat();
}

struct Factor {
  Expr value, magnitude;
};
using Terms = std::vector<std::pair<Factor, Factor>>;

/// A tensor core adds all the products of a step at once. It cuts each off 25 bits below the
/// largest, adds what is left exactly, and rounds that once: to zero, unless it gives halves.
Expr sumAtOnce(const Terms& terms, const Expr& start, Type startType, Type result) {
  constexpr double kUnits = 1 << 25;
  Expr largest = magnitudeOf(start, startType).asSigned(), plain = start;
  for (const auto& [a, b] : terms) {
    largest = max(largest, (a.magnitude * b.magnitude).asSigned());
    plain = fma(a.value, b.value, plain);
  }
  // Outside this range the scale below would overflow. The ordinary sum gives infinities and NaN.
  const Expr isOrdinary =
      (largest > (27 << 23)) & (largest < (247 << 23)) & (abs(plain) < kInfinity);
  const Expr scale = select(isOrdinary, kUnits / largest.asFloat(), 0.0);
  const auto cut = [&](const Expr& term) { return (term * scale).toInteger(32, true); };
  // All of them together could overflow one word.
  Expr halves[] = {cut(start), 0};
  for (size_t i = 0; i < terms.size(); ++i) {
    halves[i % 2] = cut(terms[i].first.value * terms[i].second.value) + halves[i % 2];
  }
  const Expr exact =
      (halves[0].toFloat(64) + halves[1].toFloat(64)) * largest.asFloat().to(64) * (1 / kUnits);
  const Rounding rounding = result == Type::F16 ? Rounding::Odd : Rounding::Zero;
  return select(isOrdinary, encode(exact, Type::F32, rounding), plain);
}

/// D = A B + C.
class Product {
 public:
  explicit Product(Emitter& e) : Product(e, Shape(e.mnemonic()), e.mnemonic().types.size() == 4) {}

  void emit() const {
    std::vector<Expr> inputs = a_.read(e_, 1);
    std::ranges::move(b_.read(e_, 2), std::back_inserter(inputs));
    std::ranges::move(c_.read(e_, 3), std::back_inserter(inputs));
    e_.marker(Marker::WarpSync, {kAllLanes});
    d_.write(e_, callRoutine(e_, inputs, d_.storage, d_.registers(),
                             [&](const std::vector<Expr>& held) { return compute(held); }));
  }

 private:
  Product(Emitter& e, const Shape& shape, bool namesInputs)
      : e_(e),
        a_(Role::A, shape, namesInputs ? e.type(1) : Type::F16),
        b_(Role::B, shape, namesInputs ? e.type(2) : Type::F16),
        c_(Role::Sum, shape, e.mnemonic().types.back()),
        d_(Role::Sum, shape, e.type()) {}

  /// From the registers of A, B and C to those of D.
  std::vector<Expr> compute(std::span<const Expr> held) const {
    const std::vector<Expr> a = numbersIn(a_, held),
                            b = numbersIn(b_, held.subspan(a_.registers())),
                            c = numbersIn(c_, held.last(c_.registers()));
    std::vector<Terms> terms(c.size());
    for (unsigned piece = 0; piece < 4; ++piece) {
      for (unsigned depth = 0; depth < a_.depthBlocks * a_.perPiece; ++depth)
        gatherTerms(terms, a, b, piece, depth);
    }
    std::vector<Expr> sums;
    sums.reserve(c.size());
    for (size_t i = 0; i < c.size(); ++i) sums.push_back(sum(terms[i], c[i]));
    return d_.inRegisters(sums);
  }

  Expr sum(const Terms& terms, const Expr& c) const {
    if (!isSummedAtOnce()) {
      const bool saturates = e_.has(Modifier::Satfinite);
      Expr total = saturates ? e_.constant(Type::S32, 0) : c;
      for (const auto& [a, b] : terms) {
        total = c.isFloat() ? fma(a.value, b.value, total) : total + a.value * b.value;
      }
      return saturates ? clampToRange(total.to(64) + c.to(64), 32, true).to(32) : total;
    }
    if (ptx::bitsOf(a_.element) != 8)
      return encode(sumAtOnce(terms, c, c_.element, d_.element), d_.element);
    // Bytes become halves, and take two steps: one for each half of a register.
    Terms steps[2];
    for (size_t i = 0; i < terms.size(); ++i) steps[i / 2 % 2].push_back(terms[i]);
    Expr total = c.like(0);
    for (const Terms& step : steps) total = sumAtOnce(step, total, Type::F32, Type::F32);
    return total + c;
  }

  bool isSummedAtOnce() const { return ptx::isFloat(d_.element) && d_.element != Type::F64; }

  /// Finds the terms of one k: the `depth`-th that the lanes with t = `piece` hold of a line.
  void gatherTerms(std::vector<Terms>& terms, const std::vector<Expr>& a,
                   const std::vector<Expr>& b, unsigned piece, unsigned depth) const {
    const auto factor = [&](const Fragment& fragment, const std::vector<Expr>& numbers,
                            unsigned lineBlock, const Expr& lane) -> Factor {
      const unsigned length = fragment.perPiece;
      const Expr value = peek(
          e_, numbers[fragment.pieceAt(lineBlock, depth / length) * length + depth % length], lane);
      return {value, isSummedAtOnce() ? magnitudeOf(value, fragment.element) : value};
    };
    const Expr lane = e_.lane();
    std::vector<Factor> rows;
    rows.reserve(a_.lineBlocks);
    for (unsigned row = 0; row < a_.lineBlocks; ++row)
      rows.push_back(factor(a_, a, row, (lane & 28) + piece));
    for (unsigned column = 0; column < 2 * b_.lineBlocks; ++column) {
      const Factor y = factor(b_, b, column / 2, (lane & 3) * 8 + column % 2 * 4 + piece);
      for (unsigned row = 0; row < rows.size(); ++row) {
        terms[2 * d_.pieceAt(row, column / 2) + column % 2].emplace_back(rows[row], y);
      }
    }
  }

  Emitter& e_;
  Fragment a_, b_, c_, d_;
};

/// One block of 8 by 8 halves. The warp must have met.
Expr transposed(Emitter& e, const Expr& held) {
  const Expr group = e.lane() >> 2, from = (e.lane() & 3) * 8 + (group >> 1);
  const auto half = [&](const Expr& lane) { return peek(e, held, lane) >> (group & 1) * 16; };
  return (half(from) & 0xFFFF) | half(from + 4) << 16;
}

/// wmma.load and wmma.store.
void transferTile(Emitter& e) {
  const Role role = e.has(Modifier::A) ? Role::A : e.has(Modifier::B) ? Role::B : Role::Sum;
  const Fragment tile(role, Shape(e.mnemonic()), e.type());
  const bool isLoad = e.has(Modifier::Load),
             linesAreContiguous = e.has(Modifier::Row) != (role == Role::B);
  const unsigned length =
      linesAreContiguous ? tile.depthBlocks * 4 * tile.perPiece : tile.lineBlocks * 8;
  const Expr stride = (e.operandCount() == 3 ? e.source(2) : e.word(length)).asSigned();
  const Address base = e.address(isLoad ? 1 : 0);
  const std::vector<Expr> held = isLoad ? std::vector<Expr>() : tile.read(e, 1);

  // The elements of one access. Halves that lie across the lines move as the transposed block's
  // words, and only such bytes move singly.
  const unsigned unit = !linesAreContiguous && tile.perRegister == 4 ? 1 : tile.perRegister;
  const bool transposes = !linesAreContiguous && unit == 2;
  const auto oriented = [&](const Expr& word) { return transposes ? transposed(e, word) : word; };
  std::vector<Expr> loaded(tile.elements() / unit, 0);

  e.marker(Marker::WarpSync, {kAllLanes});
  const Expr group = e.lane().asSigned() >> 2, piece = e.lane().asSigned() & 3;
  for (unsigned block = 0; block < tile.pieces(); ++block) {
    const unsigned lineBlock = block % tile.lineBlocks, depthBlock = block / tile.lineBlocks;
    for (unsigned i = 0; i < tile.perPiece; i += unit) {
      const Expr within = piece * tile.perPiece + i;
      const Expr line = (transposes ? within : group) + 8 * lineBlock;
      const Expr depth = (transposes ? group : within) + 4 * tile.perPiece * depthBlock;
      const Expr offset = linesAreContiguous ? line * stride + depth : depth * stride + line;
      const Access access{base + offset.to(64) * ptx::bytesOf(tile.element),
                          unit == 1 ? tile.element : tile.storage};
      const unsigned index = (tile.pieceAt(lineBlock, depthBlock) * tile.perPiece + i) / unit;
      if (isLoad) {
        loaded[index] = oriented(e.load(access)[0]);
      } else {
        e.store(access, {oriented(held[index])});
      }
    }
  }
  e.marker(Marker::WarpSync, {kAllLanes});
  if (isLoad) tile.write(e, unit == 1 ? tile.inRegisters(loaded) : loaded);
}

/// ldmatrix and stmatrix. Lane 8i + r gives the address of row r of matrix i.
void transferBlocks(Emitter& e) {
  const bool isLoad = e.opcode() == Opcode::Ldmatrix;
  const unsigned count = e.has(Modifier::X4) ? 4 : e.has(Modifier::X2) ? 2 : 1;
  const Address given = e.address(isLoad ? 1 : 0);
  const Expr mine = given.space == ptx::Space::Shared
                        ? given.value
                        : e.fromGeneric(ptx::Space::Shared, given.value.to(64)).to(32);
  const auto oriented = [&](const Expr& block) {
    return e.has(Modifier::Trans) ? transposed(e, block) : block;
  };
  std::vector<Expr> held;
  if (!isLoad) held = e.readVector(e.operand(1), Type::B32, count);

  // A GPU moves each row as one access of 16 bytes.
  e.when(((mine & 15) != 0) & (e.lane() < 8 * count), [&] {
    e.service("fault", std::nullopt,
              {static_cast<uint32_t>(abi::Fault::Misaligned), e.marker(Marker::LinearThread),
               mine.to(64)});
  });
  e.marker(Marker::WarpSync, {kAllLanes});
  for (unsigned i = 0; i < count; ++i) {
    const Expr row = peek(e, mine, (e.lane() >> 2) + 8 * i);
    const Access access{{ptx::Space::Shared, row + (e.lane() & 3) * 4}, Type::B32};
    if (isLoad) {
      held.push_back(oriented(e.load(access)[0]));
    } else {
      e.store(access, {oriented(held[i])});
    }
  }
  if (isLoad) e.writeVector(e.operand(0), held);
  e.marker(Marker::WarpSync, {kAllLanes});
}

void moveTransposed(Emitter& e) {
  const Expr held = e.source(1);
  e.marker(Marker::WarpSync, {kAllLanes});
  e.setResult(transposed(e, held));
}

}  // namespace

void lowerMatrix(Emitter& e) {
  switch (e.opcode()) {
    case Opcode::Mma: return Product(e).emit();
    case Opcode::Wmma: return e.has(Modifier::Mma) ? Product(e).emit() : transferTile(e);
    case Opcode::Movmatrix: return moveTransposed(e);
    default: return transferBlocks(e);
  }
}

}  // namespace lockstep::lower
