#include "jit/simd/vector/quads.h"

#include "jit/simd/vector/addresses.h"

namespace lockstep::simd {
namespace {

using Four = std::array<Value*, 4>;

/// The bundle's members in the order of their addresses.
SmallVector<unsigned> byAddress(const Bundle& bundle) {
  auto members = to_vector(seq<unsigned>(bundle.accesses.size()));
  sort(members, [&](unsigned a, unsigned b) { return bundle.distances[a] < bundle.distances[b]; });
  return members;
}

/// Transposes each 4x4 block of four vectors.
Four transpose(LaneBuilder& builder, const Four& rows) {
  const unsigned length = builder.pieceLanes();
  // In `pattern`, 4 to 7 pick from `b`.
  const auto mix = [&](Value* a, Value* b, std::array<unsigned, 4> pattern) {
    return builder.CreateShuffleVector(
        a, b, map_to_vector(seq(length), [&](unsigned index) {
          const unsigned pick = pattern[index % 4];
          return static_cast<int>(index / 4 * 4 + pick % 4 + pick / 4 * length);
        }));
  };
  const Four pairs = {mix(rows[0], rows[1], {0, 4, 1, 5}), mix(rows[2], rows[3], {0, 4, 1, 5}),
                      mix(rows[0], rows[1], {2, 6, 3, 7}), mix(rows[2], rows[3], {2, 6, 3, 7})};
  return {mix(pairs[0], pairs[1], {0, 1, 4, 5}), mix(pairs[0], pairs[1], {2, 3, 6, 7}),
          mix(pairs[2], pairs[3], {0, 1, 4, 5}), mix(pairs[2], pairs[3], {2, 3, 6, 7})};
}

/// One quad of a bundle. Row r of a register's lanes holds the quads of lanes r, r + 4, and so on.
class Quad {
 public:
  Quad(LaneBuilder& builder, const Access& access, function_ref<Value*(unsigned lane)> pointer)
      : builder_(builder), access_(access), pointer_(pointer) {}

  Four load() {
    Type* type = FixedVectorType::get(builder_.getFloatTy(), 4);
    std::array<SmallVector<Value*>, 4> pieces;
    for (unsigned first = 0; first < builder_.lanes(); first += builder_.pieceLanes()) {
      Four rows;
      for (const unsigned row : seq(4U)) {
        SmallVector<Value*> quads;
        for (unsigned lane = row; lane < builder_.pieceLanes(); lane += 4) {
          quads.push_back(describeAccess(
              builder_.CreateAlignedLoad(type, pointer_(first + lane), Align(1)), access_));
        }
        rows[row] = builder_.concatenate(quads);
      }
      for (const auto [field, piece] : zip(pieces, transpose(builder_, rows)))
        field.push_back(piece);
    }
    Four fields;
    for (const auto [field, parts] : zip(fields, pieces)) field = builder_.concatenate(parts);
    return fields;
  }

  void store(const Four& fields) {
    const unsigned length = builder_.pieceLanes();
    for (unsigned first = 0; first < builder_.lanes(); first += length) {
      Four pieces;
      for (const auto [piece, field] : zip(pieces, fields))
        piece = builder_.slice(field, first, length);
      const Four rows = transpose(builder_, pieces);
      for (const unsigned lane : seq(length)) {
        Value* quad = builder_.slice(rows[lane % 4], lane / 4 * 4, 4);
        describeAccess(builder_.CreateAlignedStore(quad, pointer_(first + lane), Align(1)),
                       access_);
      }
    }
  }

 private:
  LaneBuilder& builder_;
  const Access& access_;
  function_ref<Value*(unsigned lane)> pointer_;
};

}  // namespace

bool consistsOfQuads(const Chunk& chunk, const Bundle& bundle) {
  if (bundle.accesses[0].bytes() != 4 || bundle.accesses.size() % 4 != 0 || chunk.layout.lanes < 4)
    return false;
  const auto members = byAddress(bundle);
  return all_of(seq(members.size()), [&](size_t index) {
    return index % 4 == 0 ||
           bundle.distances[members[index]] == bundle.distances[members[index - 1]] + 4;
  });
}

SmallVector<Value*> emitQuads(Chunk& chunk, const Bundle& bundle, const Shape& shape,
                              ArrayRef<Value*> leaders) {
  LaneBuilder& builder = chunk.builder;
  const bool isLoad = isa<LoadInst>(bundle.accesses[0].instruction);
  const auto members = byAddress(bundle);
  SmallVector<Value*> vectors(isLoad ? members.size() : 0);
  for (ArrayRef rest(members); !rest.empty(); rest = rest.drop_front(4)) {
    const auto pointer = [&](unsigned lane) {
      return builder.CreatePtrAdd(leaders[shape.group(lane)],
                                  builder.getInt64(shape.offset(lane) + bundle.distances[rest[0]]));
    };
    Quad quad(builder, bundle.accesses[0], pointer);
    Four fields = isLoad ? quad.load() : Four{};
    for (const auto [field, member] : zip(fields, rest)) {
      const Access& access = bundle.accesses[member];
      if (isLoad) {
        vectors[member] = builder.CreateBitCast(field, builder.wide(access.type));
      } else {
        field = builder.CreateBitCast(chunk.values.vector(access.instruction->getOperand(0)),
                                      builder.wide(builder.getFloatTy()));
      }
    }
    if (!isLoad) quad.store(fields);
  }
  return vectors;
}

}  // namespace lockstep::simd
