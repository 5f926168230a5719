// How to give each kind of instruction its operands, and what to keep of its work.
#include <cctype>

#include "cases.h"
#include "ptx/matrix_shape.h"
#include "support/text.h"

namespace lockstep::test {
namespace {

using ptx::Kind;
using ptx::Mnemonic;
using ptx::Opcode;
using ptx::Type;
using std::to_string;

std::string braced(const Strings& registers) { return "{" + join(registers, ", ") + "}"; }
std::string vectorOf(const Strings& parts) { return parts.size() == 1 ? parts[0] : braced(parts); }

/// The width of the register that holds a value.
unsigned widthOf(Type type) { return type == Type::Pred ? 1 : std::max(ptx::bitsOf(type), 16U); }

class Writer {
 public:
  void emit(const std::string& mnemonic, const Strings& operands) {
    written.body += mnemonic + " " + join(operands, ", ") + ";\n";
  }

  std::string declare(unsigned bits) {
    const std::string name = "%v" + to_string(registers_++);
    emit(bits == 1 ? ".reg .pred" : ".reg .b" + to_string(bits), {name});
    return name;
  }

  std::string compute(unsigned bits, const std::string& mnemonic, Strings sources) {
    sources.insert(sources.begin(), declare(bits));
    emit(mnemonic, sources);
    return sources[0];
  }

  /// The next column of inputs.
  std::string input(Type type, Style style = Style::Edges) {
    if (type == Type::B128) {
      return compute(128, "mov.b128", {braced({input(Type::B64), input(Type::B64)})});
    }
    const unsigned width = style == Style::Small && type != Type::F64 ? 32 : widthOf(type);
    const unsigned loaded = std::max(width, 32U);
    const std::string word = compute(loaded, "ld.global.nc.b" + to_string(loaded),
                                     {inPlane("%in", loaded, inputOffset(type, style, column_++))});
    if (width == 1) return compute(1, "setp.ne.b32", {word, "0"});
    return width == 16 ? compute(16, "cvt.u16.u32", {word}) : word;
  }

  void output(std::string value, Type type) {
    const unsigned width = widthOf(type), stored = std::max(width, 32U);
    if (width == 128) {
      const Strings halves{declare(64), declare(64)};
      emit("mov.b128", {braced(halves), value});
      for (const std::string& half : halves) output(half, Type::B64);
      return;
    }
    if (width == 1) value = compute(32, "selp.b32", {"1", "0", value});
    if (width == 16) value = compute(32, "cvt.u32.u16", {value});
    emit("st.global.b" + to_string(stored),
         {inPlane("%out", stored, written.planes.size() * kPlaneBytes), value});
    written.planes.push_back(type);
  }

  /// Registers that finish() will output.
  Strings results(Type type, unsigned count = 1) {
    Strings names;
    while (names.size() < count) {
      names.push_back(pending_.emplace_back(declare(widthOf(type)), type).first);
    }
    return names;
  }

  Strings inputs(Type type, unsigned count, Style style = Style::Edges) {
    Strings names;
    while (names.size() < count) names.push_back(input(type, style));
    return names;
  }

  Case finish() {
    for (const auto& [name, type] : pending_) output(name, type);
    return written;
  }

  Case written;

 private:
  std::string inPlane(const std::string& base, unsigned bits, size_t offset) {
    return "[" + compute(64, "add.u64", {base, bits == 64 ? "%at8" : "%at4"}) + "+" +
           to_string(offset) + "]";
  }

  unsigned registers_ = 0, column_ = 0;
  std::vector<std::pair<std::string, Type>> pending_;
};

/// The thread's 16 bytes in the instruction's space.
std::string slotOf(const Mnemonic& m) {
  switch (m.space) {
    case ptx::Space::Shared: return "%shared";
    case ptx::Space::Local: return "%local";
    case ptx::Space::Const: return "constants";
    case ptx::Space::Param: return "sample";
    default: return "%global";
  }
}

std::string constantFor(const Mnemonic& m) {
  if (m.opcode == Opcode::Lop3) return names(m, "and") ? "0x1B" : names(m, "or") ? "0x80" : "0x6A";
  return m.opcode == Opcode::Applypriority ? "128" : "1";
}

/// Recent GPUs emulate the scalar video instructions. In these forms they depart from PTX's
/// definition, which the CPU device follows, when a value is negative or needs more than 31 bits.
bool strays(const Mnemonic& m) {
  if (m.form->kind != Kind::Video || std::isdigit(m.text[m.text.find('.') - 1]) != 0) return false;
  if (m.opcode == Opcode::Vmad) return names(m, "sat") || names(m, "shr7") || names(m, "shr15");
  return names(m, "min") || names(m, "max") ||
         (names(m, "sat") && m.types[0] == Type::U32 && !m.text.starts_with("vsh"));
}

std::string sourceFor(Writer& w, const Mnemonic& m, size_t index, Style style) {
  const bool isLast = index + 1 == m.form->operands.size();
  if (m.form->kind == Kind::Warp && names(m, "sync") && isLast) return "-1";
  if (m.opcode == Opcode::Fns && index == 2) return w.compute(32, "and.b32", {"%thread", "31"});
  if (m.opcode == Opcode::Fns && index == 3) {
    return w.compute(32, "sub.s32", {w.compute(32, "rem.u32", {"%thread", "41"}), "20"});
  }
  if (strays(m)) {
    const std::string small =
        w.compute(32, "and.b32", {w.input(Type::B32), index == 2 ? "15" : "0x7FFF"});
    return index == 1 ? w.compute(32, "or.b32", {small, "16"}) : small;
  }
  const unsigned count = m.form->operands[index].followsVector ? m.vectorLength : 1;
  return vectorOf(w.inputs(m.operandType(index), count, style));
}

/// Takes each operand as the table describes it, and leaves out the optional ones.
void emitPlainly(Writer& w, const Mnemonic& m, Style style = Style::Edges) {
  using Shape = ptx::OperandRule::Shape;
  Strings operands;
  for (const ptx::OperandRule& rule : m.form->operands) {
    const size_t index = operands.size();
    if (rule.optional) break;
    if (rule.isResult) {
      const Type type = m.operandType(index);
      operands.push_back(vectorOf(w.results(type, rule.followsVector ? m.vectorLength : 1)));
      const bool isOneHalf = m.opcode == Opcode::Setp && ptx::bitsOf(m.types[0]) == 16;
      if (rule.allowsPair && !isOneHalf) operands[0] += "|" + w.results(Type::Pred)[0];
    } else if (rule.shape == Shape::Value) {
      operands.push_back(sourceFor(w, m, index, style));
    } else {
      operands.push_back(rule.shape == Shape::Address ? "[" + slotOf(m) + "]" : constantFor(m));
    }
  }
  if (names(m, "L2::cache_hint")) {
    operands.push_back(w.compute(64, "createpolicy.fractional.L2::evict_last.b64", {}));
  }
  w.emit(m.text, operands);
}

/// Fills the slot, runs the instruction on it, and outputs what it holds afterwards.
void emitAccess(Writer& w, const Mnemonic& m) {
  const bool isLoad = m.opcode == Opcode::Ld || m.opcode == Opcode::Ldu;
  const bool isFixed = m.space == ptx::Space::Const || m.space == ptx::Space::Param;
  const Type type = m.types[0];
  const unsigned bytes = ptx::bytesOf(type), count = m.vectorLength;
  // A GPU flushes subnormal numbers in this one, and the CPU device does not.
  const Style style =
      m.form->kind == Kind::Atomic && type == Type::F32 ? Style::Small : Style::Edges;
  const std::string space =
      m.space == ptx::Space::Generic ? "" : "." + std::string(nameOf(m.space));
  const std::string suffix = space + ".b" + to_string(8 * bytes);
  const auto element = [&](unsigned i) {
    return "[" + slotOf(m) + "+" + to_string(i * bytes) + "]";
  };
  if (names(m, "nc") || m.opcode == Opcode::Ldu) {
    Strings operands{vectorOf(w.results(type, count)),
                     "[%in+" + to_string(inputOffset(Type::U64, Style::Small, 0)) + "]"};
    if (!names(m, "L2::cache_hint")) w.emit(m.text, operands);
    operands.push_back(w.compute(64, "createpolicy.fractional.L2::evict_first.b64", {}));
    if (names(m, "L2::cache_hint")) w.emit(m.text, operands);
    return;
  }
  for (unsigned i = 0; i < count && !isFixed; ++i)
    w.emit("st" + suffix, {element(i), w.input(type, style)});
  emitPlainly(w, m, style);
  for (unsigned i = 0; i < count && !isLoad; ++i)
    w.emit("ld" + suffix, {w.results(type)[0], element(i)});
}

unsigned registersFor(unsigned elements, Type type) {
  return elements * ptx::bitsOf(type) / 32 / (type == Type::F64 ? 64 : 32);
}

void emitMma(Writer& w, const Mnemonic& m) {
  const ptx::MatrixShape s(m);
  const auto fragment = [&](unsigned elements, Type type) {
    const Style style = type == Type::S32 ? Style::Edges : Style::Small;
    return braced(w.inputs(type, registersFor(elements, type), style));
  };
  const Type d = m.types[0];
  w.emit(m.text, {braced(w.results(d == Type::F16 ? Type::F16x2 : d, registersFor(s.m * s.n, d))),
                  fragment(s.m * s.k, m.types[1]), fragment(s.k * s.n, m.types[2]),
                  fragment(s.m * s.n, m.types[3])});
}

/// wmma's fragments are opaque, so each product goes from memory to memory.
void emitWmma(Writer& w, const Mnemonic& m) {
  const ptx::MatrixShape s(m);
  const std::string warp = w.compute(32, "shr.u32", {"%thread", "5"});
  const std::string tile = w.compute(64, "mul.wide.u32", {warp, "1024"});
  const auto fragment = [&](unsigned elements, Type type, bool isInput) {
    Strings names(isInput && type == Type::F16 ? 8 : registersFor(elements, type));
    for (std::string& name : names) name = w.declare(type == Type::F64 ? 64 : 32);
    return braced(names);
  };
  const auto spell = [&](const std::string& action, const std::string& layout, Type type) {
    return "wmma." + action + ".sync.aligned." + layout + "." + s.text + "." +
           std::string(infoOf(type).spelling);
  };
  const auto load = [&](const std::string& role, const std::string& layout, unsigned elements,
                        Type type) {
    const std::string from = w.compute(64, "add.u64", {"%in", tile});
    Strings operands{
        fragment(elements, type, role != "c"),
        "[" + from + "+" + to_string(inputOffset(type, Style::Small, role[0] - 'a')) + "]"};
    if (role == "b") operands.emplace_back("64");
    w.emit(spell("load." + role, layout, type), operands);
    return operands[0];
  };
  const Type input = m.types.size() == 4 ? m.types[1] : Type::F16;
  const Strings words = split(m.text, '.');
  const std::string &first = words[4], &second = words[5];
  const std::string d = fragment(s.m * s.n, m.types[0], false);
  w.emit(m.text, {d, load("a", first, s.m * s.k, input), load("b", second, s.k * s.n, input),
                  load("c", first, s.m * s.n, m.types.back())});
  w.emit(spell("store.d", second, m.types[0]),
         {"[" + w.compute(64, "add.u64", {"%out", tile}) + "]", d});
  w.written.planes.assign(4, Type::B64);
}

void emitMatrixTransfer(Writer& w, const Mnemonic& m) {
  const unsigned count = names(m, "x4") ? 4 : names(m, "x2") ? 2 : 1;
  std::string row = w.compute(32, "xor.b32", {"%shared", "80"});
  if (m.space == ptx::Space::Generic) {
    row = w.compute(64, "cvta.shared.u64", {w.compute(64, "cvt.u64.u32", {row})});
  }
  w.emit("st.shared.v4.b32", {"[%shared]", braced(w.inputs(Type::U16, 4, Style::Small))});
  w.emit("bar.warp.sync", {"-1"});
  if (m.opcode == Opcode::Ldmatrix) {
    w.emit(m.text, {braced(w.results(Type::B32, count)), "[" + row + "]"});
  } else {
    w.emit(m.text, {"[" + row + "]", braced(w.inputs(Type::U16, count, Style::Small))});
    w.emit("bar.warp.sync", {"-1"});
    w.emit("ld.shared.v4.b32", {braced(w.results(Type::B32, 4)), "[%shared]"});
  }
  w.emit("bar.warp.sync", {"-1"});
}

/// Each thread names its own texel. A surface's x counts bytes.
std::string texelOf(Writer& w, const Mnemonic& m, std::string_view geometry) {
  const bool isLayered = geometry[0] == 'a', isCube = geometry.ends_with("cube");
  const unsigned axes = isCube ? 3 : geometry[isLayered ? 1 : 0] - '0', count = axes + isLayered;
  const bool isSurface = names(m, "b") && m.opcode != Opcode::Tld4;
  Strings coordinates;
  for (unsigned i = 0, first = 0; i < count; ++i) {
    const unsigned bits = count == 1 ? 10 : count == 2 ? 5 : i == 0 ? 4 : i == 3 ? 1 : 3;
    std::string value =
        w.compute(32, "bfe.u32", {"%thread", to_string(first % 10), to_string(bits)});
    first += bits;
    if (isSurface && i == 0) value = w.compute(32, "shl.b32", {value, "4"});
    if (!isSurface && i < axes && m.types[1] == Type::F32) {
      const std::string offset = isCube ? "-3." + to_string(137 + 211 * i) : "0.25";
      value = w.compute(32, "add.f32", {w.compute(32, "cvt.rn.f32.u32", {value}), offset});
    }
    coordinates.insert(i == axes ? coordinates.begin() : coordinates.end(), value);
  }
  if (count == 3) coordinates.push_back(coordinates.back());
  return braced(coordinates);
}

void emitTexture(Writer& w, const Mnemonic& m) {
  const bool isQuery = m.opcode == Opcode::Txq || m.opcode == Opcode::Suq;
  const auto* geometry = std::ranges::find_if(
      kGeometries, [&](std::string_view name) { return isQuery ? name == "3d" : names(m, name); });
  const size_t object = m.opcode == Opcode::Sust ? 2 : m.text.starts_with("su") ? 1 : 0;
  const std::string handle =
      w.compute(64, "ld.param.u64",
                {"[objects+" + to_string(8 * (3 * (geometry - kGeometries) + object)) + "]"});
  const Type type = m.types[0];
  if (isQuery) return w.emit(m.text, {w.results(type)[0], "[" + handle + "]"});
  const std::string place = "[" + handle + ", " + texelOf(w, m, *geometry) + "]";
  Strings operands{braced(w.results(type, m.vectorLength)), place};
  if (m.opcode == Opcode::Sust) {
    w.emit(m.text, {place, braced(w.inputs(type, m.vectorLength))});
    w.emit("membar.gl", {});
    const std::string length = m.vectorLength > 1 ? ".v" + to_string(m.vectorLength) : "";
    return w.emit("suld.b." + std::string(*geometry) + ".cv" + length + ".b" +
                      to_string(ptx::bitsOf(type)) + ".trap",
                  operands);
  }
  if (names(m, "level")) operands.emplace_back("0.0");
  if (names(m, "grad")) {
    const size_t length = names(m, "3d") ? 4 : names(m, "2d") || names(m, "a2d") ? 2 : 1;
    operands.resize(4, braced(Strings(length, w.compute(32, "mov.f32", {"0.0"}))));
  }
  w.emit(m.text, operands);
}

/// Those that the table's patterns admit but PTX does not, or that cannot stand alone.
bool hasRecipe(const Mnemonic& m) {
  const Kind kind = m.form->kind;
  if (kind == Kind::Control || kind == Kind::Barrier || kind == Kind::MemoryBarrier) return false;
  // See programs.h.
  if (kind == Kind::Bulk || kind == Kind::Warpgroup ||
      m.has(ptx::Modifier::CountedBytes, ptx::Modifier::Bulk) || m.opcode == Opcode::Setmaxnreg ||
      contains(m.text, "tensormap"))
    return false;
  if (kind == Kind::Move) return m.opcode == Opcode::Mov;
  if (kind == Kind::Memory && m.opcode == Opcode::Cp) return false;
  // This is the fetch from linear memory, but the runner's textures are arrays.
  if (m.opcode == Opcode::Tex && names(m, "1d") && m.types[1] == Type::S32) return false;
  if (m.opcode == Opcode::Wmma) return names(m, "mma");
  if (m.opcode == Opcode::Discard || m.opcode == Opcode::Applypriority) return false;
  if (m.opcode == Opcode::Createpolicy || names(m, "param::func")) return false;
  if (m.opcode == Opcode::St && m.space == ptx::Space::Param) return false;
  if (m.opcode == Opcode::Cvt && m.form->pattern.starts_with("cvt sat? u8") && names(m, "sat")) {
    const Type to = m.types[0], from = m.types[1];  // .sat needs a value that may not fit.
    return isSigned(to) == isSigned(from) ? bitsOf(to) < bitsOf(from)
                                          : isSigned(from) || bitsOf(to) <= bitsOf(from);
  }
  return m.types.empty() || m.vectorLength * ptx::bitsOf(m.types[0]) <= 128;
}

void emitWithCarry(Writer& w, const Mnemonic& m) {
  const bool subtracts = m.opcode == Opcode::Sub || m.opcode == Opcode::Subc;
  const std::string operation = subtracts ? "sub" : "add";
  const std::string parity =
      w.compute(32, "and.b32", {w.compute(32, "popc.b32", {"%thread"}), "1"});
  w.compute(32, operation + ".cc.u32", {subtracts ? "0" : "-1", parity});
  emitPlainly(w, m);
  w.emit(operation + "c.u32", {w.results(Type::U32)[0], "0", "0"});
}

}  // namespace

std::optional<Case> generateCase(const Mnemonic& m) {
  if (!hasRecipe(m)) return std::nullopt;
  Writer w;
  const Kind kind = m.form->kind;
  if (m.opcode == Opcode::Mma) {
    emitMma(w, m);
  } else if (m.opcode == Opcode::Wmma) {
    emitWmma(w, m);
  } else if (m.opcode == Opcode::Ldmatrix || m.opcode == Opcode::Stmatrix) {
    emitMatrixTransfer(w, m);
  } else if (kind == Kind::Texture) {
    emitTexture(w, m);
  } else if (kind == Kind::Memory || (kind == Kind::Atomic && !m.types.empty())) {
    emitAccess(w, m);
  } else if (contains(m.form->pattern, " cc")) {
    emitWithCarry(w, m);
  } else {
    emitPlainly(w, m);
  }
  // For an instruction without a result, all there is to see is that the thread goes on.
  if (m.form->operands.empty() || kind == Kind::Hint || names(m, "warp"))
    w.output("%thread", Type::B32);
  Case generated = w.finish();
  generated.name = m.text;
  const bool isLegacy = kind == Kind::Warp && !names(m, "sync");
  generated.group = kind == Kind::Approximate ? "approximate"
                    : isLegacy                ? "legacy"
                    : kind == Kind::Texture   ? "texture"
                                              : to_string(static_cast<int>(kind));
  return generated;
}

}  // namespace lockstep::test
