// A 16-bit floating-point type, its pair, and their conversions. cuda_fp16.h and cuda_bf16.h each
// include this, with these macros defined:
//
//   LOCKSTEP_ONE, LOCKSTEP_TWO   the type and its pair: __half and __half2
//   LOCKSTEP_OTHER               the other 16-bit type
//   LOCKSTEP_FORMAT              its struct in instructions.h
//   LOCKSTEP_NAME(before, after) a function's name around the type's: __float2 half _rn
//   LOCKSTEP_RAW(two)            the plain struct of the bits: __half_raw or __half2_raw
//   LOCKSTEP_CONVERSIONS         whether numbers convert to and from it without a function

struct LOCKSTEP_OTHER;

struct alignas(2) LOCKSTEP_ONE {
  LOCKSTEP_ONE() = default;
  LOCKSTEP_HOST_DEVICE constexpr LOCKSTEP_ONE(const LOCKSTEP_RAW() & raw) : __x(raw.x) {}
  LOCKSTEP_HOST_DEVICE LOCKSTEP_ONE& operator=(const LOCKSTEP_RAW() & raw) {
    __x = raw.x;
    return *this;
  }
  LOCKSTEP_HOST_DEVICE volatile LOCKSTEP_ONE& operator=(const LOCKSTEP_RAW() & raw) volatile {
    __x = raw.x;
    return *this;
  }
  LOCKSTEP_HOST_DEVICE volatile LOCKSTEP_ONE& operator=(const volatile LOCKSTEP_RAW() &
                                                        raw) volatile {
    __x = raw.x;
    return *this;
  }
  LOCKSTEP_HOST_DEVICE operator LOCKSTEP_RAW()() const { return {__x}; }
  LOCKSTEP_HOST_DEVICE operator LOCKSTEP_RAW()() const volatile { return {__x}; }

#if LOCKSTEP_CONVERSIONS
#define LOCKSTEP_FROM(Number)                                      \
  LOCKSTEP_HOST_DEVICE LOCKSTEP_ONE(Number x)                      \
      : __x(LOCKSTEP_FORMAT::narrow(__lockstep::roundToOdd(x))) {} \
  LOCKSTEP_HOST_DEVICE LOCKSTEP_ONE& operator=(Number x) { return *this = LOCKSTEP_ONE(x); }
#define LOCKSTEP_TO(Integer)                                                       \
  LOCKSTEP_HOST_DEVICE operator Integer() const {                                  \
    return __lockstep::toInteger<Integer>(float(*this), __lockstep::Rounding::rz); \
  }
  LOCKSTEP_NARROW_SOURCES(LOCKSTEP_FROM)
  LOCKSTEP_NARROW_TARGETS(LOCKSTEP_TO)
#undef LOCKSTEP_TO
#undef LOCKSTEP_FROM
  LOCKSTEP_HOST_DEVICE operator float() const { return LOCKSTEP_FORMAT::widen(__x); }
  LOCKSTEP_HOST_DEVICE constexpr operator bool() const { return __x & 0x7fff; }

  template <class Other, class = __lockstep::OnlyIf<__is_same(Other, LOCKSTEP_OTHER)>>
  LOCKSTEP_HOST_DEVICE explicit LOCKSTEP_ONE(Other x) : LOCKSTEP_ONE(float(x)) {}
#endif

 protected:
  unsigned short __x;
};

struct alignas(4) LOCKSTEP_TWO {
  LOCKSTEP_ONE x, y;

  LOCKSTEP_TWO() = default;
  LOCKSTEP_HOST_DEVICE constexpr LOCKSTEP_TWO(const LOCKSTEP_ONE& low, const LOCKSTEP_ONE& high)
      : x(low), y(high) {}
  LOCKSTEP_HOST_DEVICE constexpr LOCKSTEP_TWO(const LOCKSTEP_RAW(2) & raw)
      : x(LOCKSTEP_RAW(){raw.x}), y(LOCKSTEP_RAW(){raw.y}) {}
  LOCKSTEP_HOST_DEVICE operator LOCKSTEP_RAW(2)() const {
    return __lockstep::reinterpret<LOCKSTEP_RAW(2)>(*this);
  }
};

#define LOCKSTEP_BIT_CASTS(name, Integer)                                           \
  LOCKSTEP_HOST_DEVICE Integer LOCKSTEP_NAME(__, _as_##name)(LOCKSTEP_ONE x) {      \
    return __lockstep::reinterpret<Integer>(x);                                     \
  }                                                                                 \
  LOCKSTEP_HOST_DEVICE LOCKSTEP_ONE LOCKSTEP_NAME(__##name##_as_, )(Integer bits) { \
    return __lockstep::reinterpret<LOCKSTEP_ONE>(bits);                             \
  }
LOCKSTEP_BIT_CASTS(short, short)
LOCKSTEP_BIT_CASTS(ushort, unsigned short)
#undef LOCKSTEP_BIT_CASTS

#define LOCKSTEP_WIDEN LOCKSTEP_NAME(__, 2float)
#define LOCKSTEP_NARROW LOCKSTEP_NAME(__float2, )

LOCKSTEP_HOST_DEVICE float LOCKSTEP_WIDEN(LOCKSTEP_ONE x) {
  return LOCKSTEP_FORMAT::widen(__lockstep::reinterpret<unsigned short>(x));
}

#define LOCKSTEP_FROM(name, Number, suffix, mode)                                        \
  LOCKSTEP_HOST_DEVICE LOCKSTEP_ONE LOCKSTEP_NAME(__##name##2, suffix)(Number x) {       \
    return LOCKSTEP_RAW(){                                                               \
        LOCKSTEP_FORMAT::narrow(__lockstep::roundToOdd(x), __lockstep::Rounding::mode)}; \
  }
#define LOCKSTEP_TO(name, Integer, mode)                                                  \
  LOCKSTEP_HOST_DEVICE Integer LOCKSTEP_NAME(__, 2##name##_##mode)(LOCKSTEP_ONE x) {      \
    return __lockstep::toInteger<Integer>(LOCKSTEP_WIDEN(x), __lockstep::Rounding::mode); \
  }
#define LOCKSTEP_TO_AND_FROM(name, Integer, mode) \
  LOCKSTEP_FROM(name, Integer, _##mode, mode)     \
  LOCKSTEP_TO(name, Integer, mode)
#define LOCKSTEP_ROUNDED(mode)                       \
  LOCKSTEP_FROM(float, float, _##mode, mode)         \
  LOCKSTEP_TO_AND_FROM(short, short, mode)           \
  LOCKSTEP_TO_AND_FROM(ushort, unsigned short, mode) \
  LOCKSTEP_TO_AND_FROM(int, int, mode)               \
  LOCKSTEP_TO_AND_FROM(uint, unsigned, mode)         \
  LOCKSTEP_TO_AND_FROM(ll, long long, mode)          \
  LOCKSTEP_TO_AND_FROM(ull, unsigned long long, mode)
LOCKSTEP_ROUNDED(rn)
LOCKSTEP_ROUNDED(rz)
LOCKSTEP_ROUNDED(ru)
LOCKSTEP_ROUNDED(rd)
LOCKSTEP_FROM(float, float, , rn)
LOCKSTEP_FROM(double, double, , rn)
LOCKSTEP_TO(char, signed char, rz)
LOCKSTEP_TO(uchar, unsigned char, rz)
#undef LOCKSTEP_ROUNDED
#undef LOCKSTEP_TO_AND_FROM
#undef LOCKSTEP_TO
#undef LOCKSTEP_FROM

// Making pairs, and taking them apart.
#define LOCKSTEP_PAIR(name, parameters, low, high) \
  LOCKSTEP_HOST_DEVICE LOCKSTEP_TWO name parameters { return LOCKSTEP_TWO(low, high); }
#define LOCKSTEP_TWICE(name) LOCKSTEP_NAME(name, 2)
LOCKSTEP_PAIR(LOCKSTEP_NAME(make_, 2), (LOCKSTEP_ONE a, LOCKSTEP_ONE b), a, b)
LOCKSTEP_PAIR(LOCKSTEP_NAME(__halves2, 2), (LOCKSTEP_ONE a, LOCKSTEP_ONE b), a, b)
LOCKSTEP_PAIR(LOCKSTEP_TWICE(LOCKSTEP_NAME(__, 2)), (LOCKSTEP_ONE a), a, a)
LOCKSTEP_PAIR(LOCKSTEP_NAME(__low2, 2), (LOCKSTEP_TWO a), a.x, a.x)
LOCKSTEP_PAIR(LOCKSTEP_NAME(__high2, 2), (LOCKSTEP_TWO a), a.y, a.y)
LOCKSTEP_PAIR(LOCKSTEP_NAME(__lows2, 2), (LOCKSTEP_TWO a, LOCKSTEP_TWO b), a.x, b.x)
LOCKSTEP_PAIR(LOCKSTEP_NAME(__highs2, 2), (LOCKSTEP_TWO a, LOCKSTEP_TWO b), a.y, b.y)
LOCKSTEP_PAIR(__lowhigh2highlow, (LOCKSTEP_TWO a), a.y, a.x)
LOCKSTEP_PAIR(LOCKSTEP_NAME(__float2, 2_rn), (float a), LOCKSTEP_NARROW(a), LOCKSTEP_NARROW(a))
#undef LOCKSTEP_TWICE
#undef LOCKSTEP_PAIR

LOCKSTEP_HOST_DEVICE LOCKSTEP_TWO LOCKSTEP_NAME(__floats2, 2_rn)(float a, float b) {
  return __lockstep::reinterpret<LOCKSTEP_TWO>(LOCKSTEP_FORMAT::narrowPair(a, b));
}
LOCKSTEP_HOST_DEVICE LOCKSTEP_TWO LOCKSTEP_NAME(__float22, 2_rn)(float2 a) {
  return LOCKSTEP_NAME(__floats2, 2_rn)(a.x, a.y);
}

LOCKSTEP_HOST_DEVICE LOCKSTEP_ONE LOCKSTEP_NAME(__low2, )(LOCKSTEP_TWO a) { return a.x; }
LOCKSTEP_HOST_DEVICE LOCKSTEP_ONE LOCKSTEP_NAME(__high2, )(LOCKSTEP_TWO a) { return a.y; }
LOCKSTEP_HOST_DEVICE float __low2float(LOCKSTEP_TWO a) { return LOCKSTEP_WIDEN(a.x); }
LOCKSTEP_HOST_DEVICE float __high2float(LOCKSTEP_TWO a) { return LOCKSTEP_WIDEN(a.y); }
LOCKSTEP_HOST_DEVICE float2 LOCKSTEP_NAME(__, 22float2)(LOCKSTEP_TWO a) {
  return float2{__low2float(a), __high2float(a)};
}
