// Picks the cheapest way to do a load or store. A gather or scatter is always right; every other
// form is an improvement on it.
#include "jit/simd/analysis/shape_rules.h"
#include "jit/simd/vector/addresses.h"
#include "jit/simd/vector/quads.h"
#include "jit/simd/vector/windows.h"
#include "support/language.h"

namespace lockstep::simd {
namespace {

bool isLoad(const Access& access) { return isa<LoadInst>(access.instruction); }
Value* storedValue(const Access& access) { return access.instruction->getOperand(0); }

/// One lane's access: a store of `value` if there is one.
Value* emitScalar(LaneBuilder& builder, const Access& access, Value* pointer, Value* value) {
  if (value) return describeAccess(builder.CreateAlignedStore(value, pointer, Align(1)), access);
  return describeAccess(builder.CreateAlignedLoad(access.type, pointer, Align(1)), access);
}

/// One scalar access for each group of `shape`, whose lanes agree on all operands.
void emitPerGroup(Chunk& chunk, const Access& access, const Shape& shape, Mask mask) {
  LaneBuilder& builder = chunk.builder;
  Forms results;
  for (const auto [group, leader] : enumerate(shape.leaders())) {
    Value* pointer = hostPointer(chunk, access, chunk.values.lane(access.address, leader));
    if (mask != nullptr && !shape.isUniform()) {
      pointer = builder.CreateSelect(builder.any(mask, shape.members(group, builder.lanes())),
                                     pointer, harmlessPointer(chunk));
    }
    Value* value = isLoad(access) ? nullptr : chunk.values.lane(storedValue(access), leader);
    results.push_back(emitScalar(builder, access, pointer, value));
  }
  if (isLoad(access)) chunk.values.define(access.instruction, results);
}

Value* emitScattered(Chunk& chunk, const Access& access, const Scattered& places, Mask mask) {
  LaneBuilder& builder = chunk.builder;
  const Target& target = chunk.compilation.target;
  const Align align(access.bytes());
  if (isLoad(access) && target.hasGather(access.bytes())) {
    Value* pointers = places.pointer(builder, places.indices);
    return describeAccess(builder.CreateMaskedGather(builder.wide(access.type), pointers, align,
                                                     builder.toFlags(mask)),
                          access);
  }
  if (!isLoad(access) && target.hasScatter(access.bytes())) {
    Value* values = chunk.values.vector(storedValue(access));
    Value* pointers = places.pointer(builder, places.indices);
    describeAccess(builder.CreateMaskedScatter(values, pointers, align, builder.toFlags(mask)),
                   access);
    return nullptr;
  }
  SmallVector<Value*, 2> operands = {places.indices};
  if (!isLoad(access)) operands.push_back(chunk.values.narrowest(storedValue(access)));
  return builder.forEachLane(mask, operands, isLoad(access) ? access.type : nullptr, chunk.hasRoom,
                             [&](ArrayRef<Value*> lane) {
                               return emitScalar(builder, access, places.pointer(builder, lane[0]),
                                                 isLoad(access) ? nullptr : lane[1]);
                             });
}

/// Returns the vectors of loads.
SmallVector<Value*> emitWindows(Chunk& chunk, Windows& windows, const Bundle& bundle,
                                ArrayRef<Value*> leaders) {
  const auto as = [&](const Access& access, Value* vector) {
    return chunk.builder.CreateBitCast(vector, chunk.builder.wide(access.type));
  };
  const Access& first = bundle.accesses[0];
  if (isLoad(first)) {
    auto vectors = windows.load(leaders);
    for (const auto [access, vector] : zip(bundle.accesses, vectors)) vector = as(access, vector);
    return vectors;
  }
  windows.store(leaders, map_to_vector(bundle.accesses, [&](const Access& access) {
                  return as(first, chunk.values.vector(storedValue(access)));
                }));
  return {};
}

/// Whether the indices of the lanes that are on lie as `likely` says from those of the leaders.
Value* hasShape(LaneBuilder& builder, const Scattered& places, ArrayRef<Value*> leaders,
                const Shape& likely, Mask mask) {
  const auto distance = [&](unsigned lane) { return likely.offset(lane) / int64_t{places.scale}; };
  Value* bases = builder.spread(leaders, [&](unsigned lane) { return likely.group(lane); });
  Value* expected = builder.CreateAdd(bases, builder.constants(leaders[0]->getType(), distance));
  Mask differing = builder.toMask(builder.CreateICmpNE(places.indices, expected));
  Value* matches = builder.CreateNot(builder.any(builder.both(mask, differing)));
  if (!leaders[0]->getType()->isIntegerTy(32)) return matches;

  const auto distances = map_to_vector(seq(builder.lanes()), distance);
  const int64_t least = *min_element(distances), greatest = *max_element(distances);
  for (Value* leader : leaders) {
    Value* doesNotWrap =
        builder.CreateICmpSLE(builder.CreateAdd(leader, builder.getInt32(least)),
                              builder.CreateAdd(leader, builder.getInt32(greatest)));
    matches = builder.CreateAnd(matches, doesNotWrap);
  }
  return matches;
}

/// For addresses without a shape that can be relied on. If they are likely to have one, tests that.
Value* emitUnshaped(Chunk& chunk, const Access& access, int64_t distance, Mask mask) {
  LaneBuilder& builder = chunk.builder;
  Scattered places = scatter(chunk, access);
  if (distance != 0) places.base = builder.CreatePtrAdd(places.base, builder.getInt64(distance));
  const auto gather = [&] { return emitScattered(chunk, access, places, mask); };

  Shape likely = Shape::varying();
  if (chunk.hasRoom && chunk.allows(Optimisation::GuessShapes))
    likely = chunk.guesses().of(access.address);
  const bool isIndexable = !likely.isVarying() && all_of(seq(builder.lanes()), [&](unsigned lane) {
    return likely.offset(lane) % places.scale == 0 && isInt<24>(likely.offset(lane));
  });
  const Bundle single{{access}, {0}};
  auto windows = isIndexable ? Windows::plan(chunk, single, likely, mask) : std::nullopt;
  if (!windows) {
    // A shaped address comes here only in a block's masked copy, which seldom runs.
    if (mask == nullptr || chunk.shapes.of(access.address).isVarying()) {
      const std::string place = placeOf(*access.instruction);
      chunk.compilation.explain(isLoad(access) ? tr("gather at {0}", place)
                                               : tr("scatter at {0}", place));
    }
    return gather();
  }

  places.indices = builder.CreateFreeze(places.indices);
  const auto leaders = map_to_vector(likely.leaders(), [&](unsigned leader) {
    return builder.CreateExtractElement(places.indices, leader);
  });
  const auto asGuessed = [&] {
    const auto pointers =
        map_to_vector(leaders, [&](Value* index) { return places.pointer(builder, index); });
    const auto vectors = emitWindows(chunk, *windows, single, pointers);
    return vectors.empty() ? nullptr : vectors[0];
  };
  return builder.branch(hasShape(builder, places, leaders, likely, mask), asGuessed, gather);
}

bool canRelyOn(const Chunk& chunk, const Access& access, const Shape& shape, Mask mask) {
  const abi::Variant& variant = chunk.compilation.variant;
  if (shape.isVarying() || (shape.assumesNoWrap && variant.hugeAllocations)) return false;
  // A leader that is off may lie on a page of another kind.
  return mask == nullptr || access.isPrivate() || !variant.hasPageTable;
}

SmallVector<Value*> emitVectors(Chunk& chunk, const Bundle& bundle, Mask mask) {
  const Access& first = bundle.accesses[0];
  const Shape shape = chunk.shapes.of(first.address);
  const auto leaders = [&] {
    return map_to_vector(shape.leaders(), [&](unsigned leader) {
      return hostPointer(chunk, first, leaderAddress(chunk, first.address, leader, mask));
    });
  };
  if (canRelyOn(chunk, first, shape, mask)) {
    if (mask == nullptr && consistsOfQuads(chunk, bundle))
      return emitQuads(chunk, bundle, shape, leaders());
    if (auto windows = Windows::plan(chunk, bundle, shape, mask))
      return emitWindows(chunk, *windows, bundle, leaders());
  }
  SmallVector<Value*> vectors;
  for (const auto [member, distance] : zip(bundle.accesses, bundle.distances)) {
    // A later load's own address has not been computed yet.
    Access access = member;
    access.address = first.address;
    if (Value* vector = emitUnshaped(chunk, access, distance, mask)) vectors.push_back(vector);
  }
  return vectors;
}

}  // namespace

Shape scalarShape(const Chunk& chunk, const Access& access) {
  if (isLoad(access)) return chunk.shapes.of(access.instruction);
  return opaqueShape({chunk.shapes.of(access.address), chunk.shapes.of(storedValue(access))},
                     chunk.layout);
}

void emitBundle(Chunk& chunk, const Bundle& bundle, Mask mask) {
  if (bundle.accesses.empty()) return;
  if (const Shape shape = scalarShape(chunk, bundle.accesses[0]); !shape.isVarying()) {
    return emitPerGroup(chunk, bundle.accesses[0], shape, mask);
  }
  const auto vectors = emitVectors(chunk, bundle, mask);
  for (const auto [access, vector] : zip(bundle.accesses, vectors)) {
    chunk.values.define(access.instruction, {vector});
  }
}

}  // namespace lockstep::simd
