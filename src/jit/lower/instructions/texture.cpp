// Textures and surfaces. The device's services do the addressing and filtering.
#include "jit/lower/instructions/floats.h"
#include "jit/lower/instructions/plain_fetch.h"
#include "support/language.h"

namespace lockstep::lower {
namespace {

using abi::Geometry;

/// The inside of `[handle, {layer, x, y, z}]`, as raw words.
struct Place {
  Expr handle;
  Geometry geometry;
  std::vector<Expr> axes;  ///< Always three.
  Expr layer;
};

Geometry geometryOf(Emitter& e) {
  if (e.has(Modifier::D1, Modifier::A1d)) return Geometry::Line;
  if (e.has(Modifier::D2, Modifier::A2d)) return Geometry::Plane;
  return e.has(Modifier::D3) ? Geometry::Volume : Geometry::Cube;
}

/// One word for each of the geometry's axes from element `first` on, and zeros for the others.
std::vector<Expr> readAxes(Emitter& e, const Operand& vector, size_t first) {
  const size_t count = std::min<size_t>(static_cast<size_t>(geometryOf(e)) + 1, 3);
  const size_t given = std::max<size_t>(vector.elements.size(), 1);
  if (given < first + count) e.reject(tr("needs more coordinates"));
  const std::vector<Expr> words = e.readVector(vector, Type::B32, given);
  std::vector<Expr> axes(words.begin() + first, words.begin() + first + count);
  axes.resize(3, e.word(0));
  return axes;
}

Expr readHandle(Emitter& e, const Operand& brackets) {
  if (brackets.elements[0].kind != Operand::Kind::Register) {
    e.reject(tr("names a .texref or .surfref, but the CPU device supports only objects"));
  }
  const Expr handle = e.read(brackets.elements[0], Type::U64);
  e.tell(Event::TextureUsed, {handle});
  return handle;
}

Place readPlace(Emitter& e, const Operand& brackets) {
  if (brackets.elements.size() != 2) e.reject(tr("needs [object, coordinates]"));
  const Operand& coordinates = brackets.elements[1];
  const bool isLayered = e.has(Modifier::A1d, Modifier::A2d, Modifier::Acube);
  return {readHandle(e, brackets), geometryOf(e), readAxes(e, coordinates, isLayered ? 1 : 0),
          isLayered ? e.read(coordinates.elements[0], Type::B32) : e.word(0)};
}

Expr levelOf(Emitter& e, const Expr& handle) {
  if (e.has(Modifier::Level)) return e.source(2);
  if (!e.has(Modifier::Grad)) return e.constant(Type::F32, 0);
  std::vector<Expr> arguments{handle};
  for (const size_t gradient : {2, 3}) {
    for (const Expr& axis : readAxes(e, e.operand(gradient), 0))
      arguments.push_back(axis.asFloat());
  }
  return e.service("textureLevel", Type::F32, arguments);
}

void writeTexel(Emitter& e, const std::vector<Expr>& channels) {
  const Operand& result = e.operand(0);
  const bool asksResidency = result.kind == Operand::Kind::Pair;
  e.writeVector(asksResidency ? result.elements[0] : result, channels);
  if (asksResidency) e.write(result.elements[1], e.constant(Type::Pred, 1));
}

void fetch(Emitter& e) {
  const auto [handle, geometry, axes, layer] = readPlace(e, e.operand(1));
  auto mode = static_cast<uint32_t>(geometry);
  if (e.type(1) == Type::S32) mode |= abi::kIntegerCoordinates;
  if (e.opcode() == Opcode::Tld4) {
    const uint32_t channel = e.has(Modifier::R)   ? 0
                             : e.has(Modifier::G) ? 1
                             : e.has(Modifier::B) ? 2
                                                  : 3;
    mode |= abi::kGather | channel << abi::kGatherChannelShift;
  }
  const std::vector<Operand>& results = e.operand(0).elements;
  if (results.size() == 4 && e.type() != Type::F16 &&
      !e.has(Modifier::A1d, Modifier::A2d, Modifier::Level, Modifier::Grad)) {
    unsigned used = 4;
    while (used > 1 && !e.isRead(results[used - 1])) --used;
    const auto channels = fetchPlainly(e, {handle, mode, axes[0], axes[1], used});
    if (!channels.empty()) return writeTexel(e, channels);
  }
  const Expr texel =
      e.service("textureFetch", Type::B128,
                {handle, mode, axes[0], axes[1], axes[2], layer, levelOf(e, handle)});
  std::vector<Expr> channels;
  for (unsigned first = 0; first < 128; first += 32) {
    const Expr channel = texel.field(first, 32);
    channels.push_back(e.type() == Type::F16 ? encode(channel.asFloat(), Type::F16) : channel);
  }
  writeTexel(e, channels);
}

void accessSurface(Emitter& e) {
  const bool isLoad = e.opcode() == Opcode::Suld;
  const auto [handle, geometry, axes, layer] = readPlace(e, e.operand(isLoad ? 1 : 0));
  const unsigned count = e.mnemonic().vectorLength, bits = ptx::bitsOf(e.type());
  if (count * bits > 128) e.reject(tr("moves more than 16 bytes"));
  const abi::Boundary boundary = e.has(Modifier::Trap)    ? abi::Boundary::Trap
                                 : e.has(Modifier::Clamp) ? abi::Boundary::Clamp
                                                          : abi::Boundary::Zero;
  std::vector<Expr> arguments{handle,           static_cast<uint32_t>(boundary),
                              count * bits / 8, axes[0],
                              axes[1],          geometry == Geometry::Volume ? axes[2] : layer};
  if (!isLoad) {
    const Expr data = pack(e.readVector(e.operand(1), e.type(), count)).to(128);
    arguments.insert(arguments.end(), {data.field(0, 64), data.field(64, 64)});
    e.service("surfaceStore", std::nullopt, arguments);
    return;
  }
  const Expr data = e.service("surfaceLoad", Type::B128, arguments);
  std::vector<Expr> values;
  values.reserve(count);
  for (unsigned i = 0; i < count; ++i) values.push_back(data.field(i * bits, bits));
  e.writeVector(e.operand(0), values);
}

void query(Emitter& e) {
  using enum abi::TextureQuery;
  const abi::TextureQuery asked = e.has(Modifier::Width)    ? Width
                                  : e.has(Modifier::Height) ? Height
                                                            : Depth;
  e.setResult(e.service("textureQuery", Type::U32,
                        {readHandle(e, e.operand(1)), static_cast<uint32_t>(asked)}));
}

}  // namespace

void lowerTexture(Emitter& e) {
  switch (e.opcode()) {
    case Opcode::Tex:
    case Opcode::Tld4: return fetch(e);
    case Opcode::Suld:
    case Opcode::Sust: return accessSurface(e);
    default: return query(e);
  }
}

}  // namespace lockstep::lower
