// The instructions that PTX only bounds, against the host's library and those bounds.
#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "cases/runner.h"

namespace lockstep::test {
namespace {

using ptx::Opcode;

struct Reference {
  long double value;
  double relativeError;
  double absoluteError = 0;
};

Reference referenceFor(const ptx::Mnemonic& m, long double a, long double b) {
  switch (m.opcode) {
    case Opcode::Div:
      if (names(m, "approx") && std::abs(b) > 0x1p126) return {a * std::copysign(0.0L, b), 0};
      return {a / b, 0x1p-22};
    case Opcode::Rcp: return {1 / a, 0x1p-22};
    case Opcode::Sqrt: return {std::sqrt(a), 0x1p-22};
    case Opcode::Rsqrt: return {1 / std::sqrt(a), 0x1p-22};
    case Opcode::Ex2: return {std::exp2(a), 0x1p-22};
    case Opcode::Lg2: return {std::log2(a), 0x1p-22, 0x1p-22};
    case Opcode::Tanh: return {std::tanh(a), 0x1p-11};
    default: {
      const long double size = std::abs(a) / std::numbers::pi;
      return {m.opcode == Opcode::Sin ? std::sin(a) : std::cos(a), 0,
              size <= 1     ? std::exp2(-20.5)
              : size <= 100 ? std::exp2(-14.7)
                            : 2.1};
    }
  }
}

bool isWithinBounds(const ptx::Mnemonic& m, FloatFormat format, double a, double b, double found) {
  const double leastNormal = std::ldexp(1, 1 - format.bias());
  const auto flush = [&](double x) {
    return names(m, "ftz") && std::abs(x) < leastNormal ? std::copysign(0, x) : x;
  };
  auto [value, relative, absolute] = referenceFor(m, flush(a), flush(b));
  // With .ftz, the instructions on doubles work on the upper word alone, even of a NaN.
  const bool isCoarse = format.fractionBits > 23 && names(m, "ftz");
  if (isCoarse && std::isnan(a)) return true;
  if (std::isnan(value) || std::isnan(found)) return std::isnan(value) && std::isnan(found);
  if (format.fractionBits < 23) relative = std::ldexp(2, -format.fractionBits);
  if (isCoarse) relative = 0x1p-18;
  if (std::isinf(found)) {
    return std::signbit(found) == std::signbit(value) &&
           std::abs(value) * (1 + relative) > format.valueOf(format.infinity() - 1);
  }
  const double underflow = std::ldexp(leastNormal, names(m, "ftz") ? 0 : 1 - format.fractionBits);
  return std::isfinite(value) &&
         std::abs(found - value) <= std::abs(value) * relative + absolute + underflow;
}

void checkCase(const Case& tried, const std::vector<uint8_t>& results) {
  const ptx::Mnemonic m(tried.name, {});
  const ptx::Type type = m.types[0];
  const FloatFormat format = *formatOf(type);
  for (uint32_t thread = 0; thread < kThreads; ++thread) {
    for (unsigned first = 0; first < bitsOf(type); first += bitsOf(elementOf(type))) {
      const auto in = [&](const uint8_t* plane) {
        return format.valueOf(valueAt(plane, type, thread) >> first);
      };
      const double a = in(&allInputs()[inputOffset(type, Style::Edges, 0)]);
      const double b = in(&allInputs()[inputOffset(type, Style::Edges, 1)]);
      const double found = in(results.data());
      ASSERT_TRUE(isWithinBounds(m, format, a, b, found))
          << tried.name << std::hexfloat << " of " << a << " (and " << b << ") gives " << found;
    }
  }
}

TEST(Approximations, StayWithinTheirErrorBounds) {
  std::vector<Case> cases = allCases();
  std::erase_if(cases, [](const Case& each) { return each.group != "approximate"; });
  ASSERT_FALSE(cases.empty());
  Runner runner;
  for (const auto batch : batchesOf(cases)) {
    const auto results = runner.run(batch);
    for (size_t i = 0; i < batch.size(); ++i) checkCase(batch[i], results[i]);
  }
}

}  // namespace
}  // namespace lockstep::test
