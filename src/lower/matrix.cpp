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
#include "lower/convert.h"
#include "lower/floats.h"
#include "lower/thread_ir.h"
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
  unsigned registers() const { return pieces() * perPiece / perRegister; }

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
    return e.readVector(e.operand(operand), storage, operandLength(e));
  }

  Expr elementAt(const std::vector<Expr>& held, unsigned index) const {
    const unsigned bits = ptx::bitsOf(element);
    return held[index / perRegister].field(index % perRegister * bits, bits);
  }

  void write(Emitter& e, const std::vector<Expr>& elements) const {
    std::vector<Expr> held;
    for (unsigned i = 0; i < operandLength(e); ++i) {
      const auto first = elements.begin() + i % registers() * perRegister;
      held.push_back(pack({first, first + perRegister}));
    }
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
  return pack(words);
}

/// Raw bits as the number that products are summed in.
Expr numberOf(const Expr& bits, Type type) {
  if (!ptx::isFloat(type)) return bits.asInteger(ptx::isSigned(type)).to(32).asSigned();
  if (type == Type::TF32) return (bits & 0xFFFFE000).asFloat();
  return ptx::bitsOf(type) == 8 ? decodeByte(bits, type) : decode(bits, type);
}

/// The numbers in one register of another lane.
std::vector<Expr> fetch(Emitter& e, const Fragment& fragment, const Expr& held, const Expr& lane) {
  const std::vector<Expr> theirs{peek(e, held, lane)};
  std::vector<Expr> numbers;
  numbers.reserve(fragment.perRegister);
  for (unsigned i = 0; i < fragment.perRegister; ++i) {
    numbers.push_back(numberOf(fragment.elementAt(theirs, i), fragment.element));
  }
  return numbers;
}

struct Product {
  Fragment a, b, d;
  std::vector<Expr> heldA, heldB;
  std::vector<Slot> sums;

  /// Adds the terms whose k belongs to piece `t` of one block.
  void accumulate(Emitter& e, unsigned depth, const Expr& t) const {
    const Expr lane = e.lane();
    std::vector<std::vector<Expr>> rows;
    rows.reserve(a.lineBlocks);
    for (unsigned row = 0; row < a.lineBlocks; ++row) {
      rows.push_back(fetch(e, a, heldA[a.pieceAt(row, depth)], (lane & 28) + t));
    }
    for (unsigned column = 0; column < 2 * b.lineBlocks; ++column) {
      const std::vector<Expr> factors =
          fetch(e, b, heldB[b.pieceAt(column / 2, depth)], (lane & 3) * 8 + column % 2 * 4 + t);
      for (unsigned row = 0; row < rows.size(); ++row) {
        const Slot& slot = sums[2 * d.pieceAt(row, column / 2) + column % 2];
        Expr sum = slot.get();
        for (size_t i = 0; i < factors.size(); ++i) {
          const Expr &x = rows[row][i], &y = factors[i];
          sum = sum.isFloat() ? fma(x, y, sum) : sum + x * y;
        }
        slot.set(sum);
      }
    }
  }
};

void multiply(Emitter& e) {
  const Shape shape(e.mnemonic());
  const bool namesInputs = e.mnemonic().types.size() == 4;
  Product product{{Role::A, shape, namesInputs ? e.type(1) : Type::F16},
                  {Role::B, shape, namesInputs ? e.type(2) : Type::F16},
                  {Role::Sum, shape, e.type()}};
  product.heldA = product.a.read(e, 1);
  product.heldB = product.b.read(e, 2);
  const Fragment c(Role::Sum, shape, e.mnemonic().types.back());
  const std::vector<Expr> heldC = c.read(e, 3);
  const auto addend = [&](unsigned i) { return numberOf(c.elementAt(heldC, i), c.element); };
  const bool saturates = e.has("satfinite");
  for (unsigned i = 0; i < 2 * c.pieces(); ++i) {
    product.sums.emplace_back(saturates ? e.constant(Type::S32, 0) : addend(i));
  }

  // A loop keeps the code to a quarter of the size.
  const Slot piece(e.word(0));
  e.repeat([&] {
    const Expr t = piece.get();
    e.marker(Marker::WarpSync, {kAllLanes});
    for (unsigned depth = 0; depth < product.a.depthBlocks; ++depth)
      product.accumulate(e, depth, t);
    piece.set(t + 1);
    return t + 1 < 4;
  });

  std::vector<Expr> results;
  for (unsigned i = 0; i < product.sums.size(); ++i) {
    const Expr sum = product.sums[i].get();
    results.push_back(saturates       ? clampToRange(sum.to(64) + addend(i).to(64), 32, true).to(32)
                      : sum.isFloat() ? encode(sum, e.type())
                                      : sum);
  }
  product.d.write(e, results);
}

/// wmma.load and wmma.store.
void transferTile(Emitter& e) {
  const Role role = e.has("a") ? Role::A : e.has("b") ? Role::B : Role::Sum;
  const Fragment tile(role, Shape(e.mnemonic()), e.type());
  const bool isLoad = e.has("load"), linesAreContiguous = e.has("row") != (role == Role::B);
  const unsigned length =
      linesAreContiguous ? tile.depthBlocks * 4 * tile.perPiece : tile.lineBlocks * 8;
  const Expr stride = (e.operandCount() == 3 ? e.source(2) : e.word(length)).asSigned();
  const Address base = e.address(isLoad ? 1 : 0);
  const std::vector<Expr> held = isLoad ? std::vector<Expr>() : tile.read(e, 1);
  std::vector<Expr> loaded(tile.pieces() * tile.perPiece, 0);

  e.marker(Marker::WarpSync, {kAllLanes});
  const Expr lane = e.lane().asSigned();
  for (unsigned block = 0; block < tile.pieces(); ++block) {
    const unsigned lineBlock = block % tile.lineBlocks, depthBlock = block / tile.lineBlocks;
    for (unsigned i = 0; i < tile.perPiece; ++i) {
      const Expr line = (lane >> 2) + 8 * lineBlock;
      const Expr depth = ((lane & 3) + 4 * depthBlock) * tile.perPiece + i;
      const Expr offset = linesAreContiguous ? line * stride + depth : depth * stride + line;
      const Access access{base + offset.to(64) * ptx::bytesOf(tile.element), tile.element};
      const unsigned index = tile.pieceAt(lineBlock, depthBlock) * tile.perPiece + i;
      if (isLoad) {
        loaded[index] = e.load(access)[0];
      } else {
        e.store(access, {tile.elementAt(held, index)});
      }
    }
  }
  e.marker(Marker::WarpSync, {kAllLanes});
  if (isLoad) tile.write(e, loaded);
}

/// ldmatrix and stmatrix. Lane 8i + r gives the address of row r of matrix i.
void transferBlocks(Emitter& e) {
  const bool isLoad = e.opcode() == Opcode::Ldmatrix, transposes = e.has("trans");
  const unsigned count = e.has("x4") ? 4 : e.has("x2") ? 2 : 1;
  const Address given = e.address(isLoad ? 1 : 0);
  const Expr mine = given.space == ptx::Space::Shared
                        ? given.value
                        : e.fromGeneric(ptx::Space::Shared, given.value.to(64)).to(32);
  const Expr group = e.lane() >> 2, piece = e.lane() & 3;

  // Transposed, the two halves of a register lie in different rows.
  const unsigned parts = transposes ? 2 : 1;
  std::vector<Access> accesses;
  e.marker(Marker::WarpSync, {kAllLanes});
  for (unsigned i = 0; i < count * parts; ++i) {
    const Expr row = peek(e, mine, (transposes ? piece * 2 + i % 2 : group) + i / parts * 8);
    accesses.push_back({{ptx::Space::Shared, row + (transposes ? group * 2 : piece * 4)},
                        transposes ? Type::B16 : Type::B32});
  }
  if (isLoad) {
    std::vector<Expr> held;
    for (unsigned i = 0; i < accesses.size(); i += parts) {
      const Expr low = e.load(accesses[i])[0];
      held.push_back(transposes ? pack({low, e.load(accesses[i + 1])[0]}) : low);
    }
    e.writeVector(e.operand(0), held);
  } else {
    const std::vector<Expr> held = e.readVector(e.operand(1), Type::B32, count);
    for (unsigned i = 0; i < accesses.size(); ++i) {
      e.store(accesses[i], {held[i / parts].field(i % parts * 16, 32 / parts)});
    }
  }
  e.marker(Marker::WarpSync, {kAllLanes});
}

Expr transpose(Emitter& e) {
  const Expr held = e.source(1), group = e.lane() >> 2, from = (e.lane() & 3) * 8 + (group >> 1);
  const auto half = [&](const Expr& lane) {
    return (peek(e, held, lane) >> (group & 1) * 16).to(16);
  };
  e.marker(Marker::WarpSync, {kAllLanes});
  return pack({half(from), half(from + 4)});
}

}  // namespace

void lowerMatrix(Emitter& e) {
  switch (e.opcode()) {
    case Opcode::Mma: return multiply(e);
    case Opcode::Wmma: return e.has("mma") ? multiply(e) : transferTile(e);
    case Opcode::Movmatrix: return e.setResult(transpose(e));
    default: return transferBlocks(e);
  }
}

}  // namespace lockstep::lower
