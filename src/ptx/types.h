// PTX's fundamental types and state spaces.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace lockstep::ptx {

enum class TypeClass : uint8_t { Predicate, Bits, Unsigned, Signed, Float, Opaque };

// X(name, spelling, class, bits, the type of each packed element)
#define LOCKSTEP_PTX_TYPES(X)          \
  X(Pred, "pred", Predicate, 1, Pred)  \
  X(B1, "b1", Bits, 1, B1)             \
  X(B8, "b8", Bits, 8, B8)             \
  X(B16, "b16", Bits, 16, B16)         \
  X(B32, "b32", Bits, 32, B32)         \
  X(B64, "b64", Bits, 64, B64)         \
  X(B128, "b128", Bits, 128, B128)     \
  X(U2, "u2", Unsigned, 2, U2)         \
  X(U4, "u4", Unsigned, 4, U4)         \
  X(U8, "u8", Unsigned, 8, U8)         \
  X(U16, "u16", Unsigned, 16, U16)     \
  X(U32, "u32", Unsigned, 32, U32)     \
  X(U64, "u64", Unsigned, 64, U64)     \
  X(U16x2, "u16x2", Unsigned, 32, U16) \
  X(S2, "s2", Signed, 2, S2)           \
  X(S4, "s4", Signed, 4, S4)           \
  X(S8, "s8", Signed, 8, S8)           \
  X(S16, "s16", Signed, 16, S16)       \
  X(S32, "s32", Signed, 32, S32)       \
  X(S64, "s64", Signed, 64, S64)       \
  X(S16x2, "s16x2", Signed, 32, S16)   \
  X(E4M3, "e4m3", Float, 8, E4M3)      \
  X(E5M2, "e5m2", Float, 8, E5M2)      \
  X(E4M3x2, "e4m3x2", Float, 16, E4M3) \
  X(E5M2x2, "e5m2x2", Float, 16, E5M2) \
  X(F16, "f16", Float, 16, F16)        \
  X(F16x2, "f16x2", Float, 32, F16)    \
  X(BF16, "bf16", Float, 16, BF16)     \
  X(BF16x2, "bf16x2", Float, 32, BF16) \
  X(TF32, "tf32", Float, 32, TF32)     \
  X(F32, "f32", Float, 32, F32)        \
  X(F64, "f64", Float, 64, F64)        \
  X(TexRef, "texref", Opaque, 64, B64) \
  X(SurfRef, "surfref", Opaque, 64, B64)

enum class Type : uint8_t {
#define X(name, spelling, typeClass, bits, element) name,
  LOCKSTEP_PTX_TYPES(X)
#undef X
};

struct TypeInfo {
  std::string_view spelling;  ///< Without the dot.
  TypeClass typeClass;
  unsigned bits;
  Type element;
};

inline constexpr TypeInfo kTypes[] = {
#define X(name, spelling, typeClass, bits, element) \
  {spelling, TypeClass::typeClass, bits, Type::element},
    LOCKSTEP_PTX_TYPES(X)
#undef X
};

constexpr const TypeInfo& infoOf(Type type) { return kTypes[static_cast<size_t>(type)]; }
constexpr unsigned bitsOf(Type type) { return infoOf(type).bits; }
constexpr unsigned bytesOf(Type type) { return (bitsOf(type) + 7) / 8; }
constexpr Type elementOf(Type type) { return infoOf(type).element; }
constexpr bool isPacked(Type type) { return bitsOf(elementOf(type)) != bitsOf(type); }
constexpr bool isSigned(Type type) { return infoOf(type).typeClass == TypeClass::Signed; }
constexpr bool isFloat(Type type) { return infoOf(type).typeClass == TypeClass::Float; }

constexpr std::optional<Type> typeNamed(std::string_view spelling) {
  for (const TypeInfo& info : kTypes) {
    if (info.spelling == spelling) return static_cast<Type>(&info - kTypes);
  }
  return std::nullopt;
}

enum class Space : uint8_t { Generic, Reg, Global, Const, Shared, Local, Param };

inline constexpr std::string_view kSpaceNames[] = {"generic", "reg",   "global", "const",
                                                   "shared",  "local", "param"};

constexpr std::string_view nameOf(Space space) { return kSpaceNames[static_cast<size_t>(space)]; }

/// A sub-qualifier, as in `shared::cta`, is ignored.
constexpr std::optional<Space> spaceNamed(std::string_view spelling) {
  for (size_t space = 1; space < std::size(kSpaceNames); ++space) {
    if (kSpaceNames[space] == spelling.substr(0, spelling.find(':'))) {
      return static_cast<Space>(space);
    }
  }
  return std::nullopt;
}

}  // namespace lockstep::ptx
