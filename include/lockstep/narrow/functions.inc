// Arithmetic, comparisons and math for the types of types.inc, which must come just before. This
// file also wants LOCKSTEP_OPERATORS and LOCKSTEP_PAIR_OPERATORS, and undefines all the parameters.

#define LOCKSTEP_BITS(x) __lockstep::reinterpret<unsigned short>(x)
#define LOCKSTEP_WORD(x) __lockstep::reinterpret<unsigned>(x)

// A function of one or two values, computed in float from x and y, and the same for pairs.
#define LOCKSTEP_UNARY(qualifiers, name, pairName, result) \
  qualifiers LOCKSTEP_ONE name(LOCKSTEP_ONE a) {           \
    float x = LOCKSTEP_WIDEN(a);                           \
    return LOCKSTEP_NARROW(result);                        \
  }                                                        \
  qualifiers LOCKSTEP_TWO pairName(LOCKSTEP_TWO a) { return {name(a.x), name(a.y)}; }
#define LOCKSTEP_BINARY(name, pairName, result)                                \
  LOCKSTEP_HOST_DEVICE LOCKSTEP_ONE name(LOCKSTEP_ONE a, LOCKSTEP_ONE b) {     \
    float x = LOCKSTEP_WIDEN(a), y = LOCKSTEP_WIDEN(b);                        \
    return LOCKSTEP_NARROW(result);                                            \
  }                                                                            \
  LOCKSTEP_HOST_DEVICE LOCKSTEP_TWO pairName(LOCKSTEP_TWO a, LOCKSTEP_TWO b) { \
    return {name(a.x, b.x), name(a.y, b.y)};                                   \
  }

namespace __lockstep {
LOCKSTEP_UNARY(LOCKSTEP_HOST_DEVICE, saturate, saturate, x > 1 ? 1 : x > 0 ? x : 0)
LOCKSTEP_UNARY(LOCKSTEP_HOST_DEVICE, rectify, rectify, x <= 0 ? 0 : x)
}  // namespace __lockstep

#define LOCKSTEP_COMPUTE(name, Value, bitsOf, operation, fusable)          \
  LOCKSTEP_HOST_DEVICE Value name(Value a, Value b) {                      \
    return __lockstep::reinterpret<Value>(LOCKSTEP_FORMAT::compute(        \
        __lockstep::Operation::operation, fusable, bitsOf(a), bitsOf(b))); \
  }
#define LOCKSTEP_OPERATION(operation, two, Value, bitsOf)                     \
  LOCKSTEP_COMPUTE(__h##operation##two, Value, bitsOf, operation, true)       \
  LOCKSTEP_COMPUTE(__h##operation##two##_rn, Value, bitsOf, operation, false) \
  LOCKSTEP_HOST_DEVICE Value __h##operation##two##_sat(Value a, Value b) {    \
    return __lockstep::saturate(__h##operation##two##_rn(a, b));              \
  }
#define LOCKSTEP_ARITHMETIC(two, Value, bitsOf, signs)         \
  LOCKSTEP_OPERATION(add, two, Value, bitsOf)                  \
  LOCKSTEP_OPERATION(sub, two, Value, bitsOf)                  \
  LOCKSTEP_OPERATION(mul, two, Value, bitsOf)                  \
  LOCKSTEP_HOST_DEVICE Value __hneg##two(Value a) {            \
    return __lockstep::reinterpret<Value>(bitsOf(a) ^ signs);  \
  }                                                            \
  LOCKSTEP_HOST_DEVICE Value __habs##two(Value a) {            \
    return __lockstep::reinterpret<Value>(bitsOf(a) & ~signs); \
  }
LOCKSTEP_ARITHMETIC(, LOCKSTEP_ONE, LOCKSTEP_BITS, 0x8000u)
LOCKSTEP_ARITHMETIC(2, LOCKSTEP_TWO, LOCKSTEP_WORD, 0x80008000u)
#undef LOCKSTEP_ARITHMETIC
#undef LOCKSTEP_OPERATION
#undef LOCKSTEP_COMPUTE

LOCKSTEP_BINARY(__hdiv, __h2div, x / y)
LOCKSTEP_BINARY(__hmax, __hmax2, __lockstep::greater(x, y))
LOCKSTEP_BINARY(__hmin, __hmin2, -__lockstep::greater(-x, -y))
LOCKSTEP_BINARY(__hmax_nan, __hmax2_nan, x != x ? x : y != y ? y : __lockstep::greater(x, y))
LOCKSTEP_BINARY(__hmin_nan, __hmin2_nan, x != x ? x : y != y ? y : -__lockstep::greater(-x, -y))

LOCKSTEP_HOST_DEVICE bool __hisnan(LOCKSTEP_ONE a) { return __builtin_isnan(LOCKSTEP_WIDEN(a)); }
LOCKSTEP_HOST_DEVICE int __hisinf(LOCKSTEP_ONE a) {
  return __builtin_isinf_sign(LOCKSTEP_WIDEN(a));
}

#define LOCKSTEP_COMPARISON(name, holds)                                             \
  LOCKSTEP_HOST_DEVICE bool __h##name(LOCKSTEP_ONE a, LOCKSTEP_ONE b) {              \
    float x = LOCKSTEP_WIDEN(a), y = LOCKSTEP_WIDEN(b);                              \
    return holds;                                                                    \
  }                                                                                  \
  LOCKSTEP_HOST_DEVICE LOCKSTEP_TWO __h##name##2(LOCKSTEP_TWO a, LOCKSTEP_TWO b) {   \
    return LOCKSTEP_NAME(__floats2, 2_rn)(__h##name(a.x, b.x), __h##name(a.y, b.y)); \
  }                                                                                  \
  LOCKSTEP_HOST_DEVICE unsigned __h##name##2_mask(LOCKSTEP_TWO a, LOCKSTEP_TWO b) {  \
    return __h##name(a.x, b.x) * 0xffffu | __h##name(a.y, b.y) * 0xffff0000u;        \
  }                                                                                  \
  LOCKSTEP_HOST_DEVICE bool __hb##name##2(LOCKSTEP_TWO a, LOCKSTEP_TWO b) {          \
    return __h##name(a.x, b.x) && __h##name(a.y, b.y);                               \
  }
// The forms that end in u also hold when either value is a NaN.
#define LOCKSTEP_OPPOSITES(name, holds, opposite) \
  LOCKSTEP_COMPARISON(name, holds)                \
  LOCKSTEP_COMPARISON(opposite##u, !(holds))
LOCKSTEP_OPPOSITES(eq, x == y, ne)
LOCKSTEP_OPPOSITES(ne, x<y || x> y, eq)
LOCKSTEP_OPPOSITES(lt, x < y, ge)
LOCKSTEP_OPPOSITES(le, x <= y, gt)
LOCKSTEP_OPPOSITES(gt, x > y, le)
LOCKSTEP_OPPOSITES(ge, x >= y, lt)
#undef LOCKSTEP_OPPOSITES
#undef LOCKSTEP_COMPARISON

LOCKSTEP_HOST_DEVICE LOCKSTEP_TWO __hisnan2(LOCKSTEP_TWO a) { return __hneu2(a, a); }

#define LOCKSTEP_OPERATOR(Value, symbol, function)                              \
  LOCKSTEP_HOST_DEVICE Value operator symbol(const Value& a, const Value& b) {  \
    return function(a, b);                                                      \
  }                                                                             \
  LOCKSTEP_HOST_DEVICE Value& operator symbol## = (Value & a, const Value& b) { \
    return a = function(a, b);                                                  \
  }
#define LOCKSTEP_STEP(Value, symbol, change, one)                                \
  LOCKSTEP_HOST_DEVICE Value& operator symbol(Value& a) { return a change one; } \
  LOCKSTEP_HOST_DEVICE Value operator symbol(Value& a, int) {                    \
    Value old = a;                                                               \
    symbol a;                                                                    \
    return old;                                                                  \
  }
#define LOCKSTEP_RELATION(Value, symbol, function)                            \
  LOCKSTEP_HOST_DEVICE bool operator symbol(const Value& a, const Value& b) { \
    return function(a, b);                                                    \
  }
#define LOCKSTEP_ALL_OPERATORS(Value, two, both, one)                             \
  LOCKSTEP_OPERATOR(Value, +, __hadd##two)                                        \
  LOCKSTEP_OPERATOR(Value, -, __hsub##two)                                        \
  LOCKSTEP_OPERATOR(Value, *, __hmul##two)                                        \
  LOCKSTEP_OPERATOR(Value, /, __h##two##div)                                      \
  LOCKSTEP_STEP(Value, ++, +=, one)                                               \
  LOCKSTEP_STEP(Value, --, -=, one)                                               \
  LOCKSTEP_HOST_DEVICE Value operator+(const Value& a) { return a; }              \
  LOCKSTEP_HOST_DEVICE Value operator-(const Value& a) { return __hneg##two(a); } \
  LOCKSTEP_RELATION(Value, ==, __h##both##eq##two)                                \
  LOCKSTEP_RELATION(Value, !=, __h##both##neu##two)                               \
  LOCKSTEP_RELATION(Value, <, __h##both##lt##two)                                 \
  LOCKSTEP_RELATION(Value, <=, __h##both##le##two)                                \
  LOCKSTEP_RELATION(Value, >, __h##both##gt##two)                                 \
  LOCKSTEP_RELATION(Value, >=, __h##both##ge##two)
#if LOCKSTEP_OPERATORS
LOCKSTEP_ALL_OPERATORS(LOCKSTEP_ONE, , , LOCKSTEP_NARROW(1))
#endif
#if LOCKSTEP_PAIR_OPERATORS
LOCKSTEP_ALL_OPERATORS(LOCKSTEP_TWO, 2, b, LOCKSTEP_NAME(__float2, 2_rn)(1))
#endif
#undef LOCKSTEP_ALL_OPERATORS
#undef LOCKSTEP_RELATION
#undef LOCKSTEP_STEP
#undef LOCKSTEP_OPERATOR

#ifdef __CUDA__

#define LOCKSTEP_ON_DEVICE(two, Value, bitsOf)                                                    \
  LOCKSTEP_DEVICE Value __hfma##two(Value a, Value b, Value c) {                                  \
    return __lockstep::reinterpret<Value>(LOCKSTEP_FORMAT::fma(bitsOf(a), bitsOf(b), bitsOf(c))); \
  }                                                                                               \
  LOCKSTEP_DEVICE Value __hfma##two##_sat(Value a, Value b, Value c) {                            \
    return __lockstep::saturate(__hfma##two(a, b, c));                                            \
  }                                                                                               \
  LOCKSTEP_DEVICE Value __hfma##two##_relu(Value a, Value b, Value c) {                           \
    return __lockstep::rectify(__hfma##two(a, b, c));                                             \
  }                                                                                               \
  LOCKSTEP_DEVICE Value atomicAdd(Value* address, Value a) {                                      \
    return __lockstep::reinterpret<Value>(                                                        \
        LOCKSTEP_FORMAT::fetchAdd((decltype(bitsOf(a))*)address, bitsOf(a)));                     \
  }                                                                                               \
  LOCKSTEP_SHUFFLES(Value)
LOCKSTEP_ON_DEVICE(, LOCKSTEP_ONE, LOCKSTEP_BITS)
LOCKSTEP_ON_DEVICE(2, LOCKSTEP_TWO, LOCKSTEP_WORD)
#undef LOCKSTEP_ON_DEVICE

/// a * b + c, with each pair as a complex number.
LOCKSTEP_DEVICE LOCKSTEP_TWO __hcmadd(LOCKSTEP_TWO a, LOCKSTEP_TWO b, LOCKSTEP_TWO c) {
  return {__hfma(__hneg(a.y), b.y, __hfma(a.x, b.x, c.x)), __hfma(a.y, b.x, __hfma(a.x, b.y, c.y))};
}

#define LOCKSTEP_MATH(name) LOCKSTEP_UNARY(LOCKSTEP_DEVICE, h##name, h2##name, name##f(x))
LOCKSTEP_MATH(ceil)
LOCKSTEP_MATH(cos)
LOCKSTEP_MATH(exp)
LOCKSTEP_MATH(exp10)
LOCKSTEP_MATH(exp2)
LOCKSTEP_MATH(floor)
LOCKSTEP_MATH(log)
LOCKSTEP_MATH(log10)
LOCKSTEP_MATH(log2)
LOCKSTEP_MATH(rint)
LOCKSTEP_MATH(rsqrt)
LOCKSTEP_MATH(sin)
LOCKSTEP_MATH(sqrt)
LOCKSTEP_MATH(tanh)
LOCKSTEP_MATH(trunc)
#undef LOCKSTEP_MATH
LOCKSTEP_UNARY(LOCKSTEP_DEVICE, hrcp, h2rcp, 1 / x)
LOCKSTEP_UNARY(LOCKSTEP_DEVICE, htanh_approx, h2tanh_approx, __tanhf(x))

#endif

#undef LOCKSTEP_BINARY
#undef LOCKSTEP_UNARY
#undef LOCKSTEP_WORD
#undef LOCKSTEP_BITS
#undef LOCKSTEP_NARROW
#undef LOCKSTEP_WIDEN
#undef LOCKSTEP_PAIR_OPERATORS
#undef LOCKSTEP_OPERATORS
#undef LOCKSTEP_CONVERSIONS
#undef LOCKSTEP_RAW
#undef LOCKSTEP_NAME
#undef LOCKSTEP_FORMAT
#undef LOCKSTEP_OTHER
#undef LOCKSTEP_TWO
#undef LOCKSTEP_ONE
