"""Prints coefficients.h, the polynomials of the device math library. Needs mpmath.

    python3 fit_polynomials.py | clang-format --assume-filename=x.h > coefficients.h

Each polynomial minimises the weighted squared error at Chebyshev points, which comes within a
small factor of the least maximum error. Coefficients are rounded one at a time from the lowest
degree, and the rest are fitted again, so that they make up for each rounding.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import mpmath as mp  # type: ignore[import-untyped, import-not-found, unused-ignore]

mp.mp.dps = 100
POINTS = 120
PRECISION = {"float": 24, "double": 53}


@dataclass
class Fit:
    name: str
    meaning: str
    function: Callable[[Any], Any]
    interval: tuple[Any, Any]
    weight: Callable[[Any], Any]  # turns the polynomial's error into the result's relative error
    terms: dict[str, int]


def of_root(function: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """The same function, with the square of its argument as the argument."""
    return lambda square: function(mp.sqrt(square))


def scaled_erfc(q: Any) -> Any:
    x = 3 * (1 + q) / (1 - q)
    return (1 + 2 * x) * mp.exp(x * x) * mp.erfc(x)


def inverse_erf_ratio(w: Any) -> Any:
    """erfinv(y) / y, where w = -log(1 - y^2)."""
    y = mp.sqrt(1 - mp.exp(-w))
    log_tail = -w - mp.log(1 + y)
    return mp.findroot(lambda x: mp.log(mp.erfc(x)) - log_tail, mp.sqrt(w)) / y


def stirling_rest(x: Any) -> Any:
    return mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2


# fmt: off
FITS = [
    Fit("Exp", "e^r = 1 + r + r^2 P(r)", lambda r: (mp.expm1(r) - r) / r**2,
        (-0.3466, 0.3466), lambda r: r * r / mp.exp(r), {"float": 5, "double": 10}),
    Fit("Exp2", "2^r = 1 + r P(r)", lambda r: (2**r - 1) / r,
        (-0.5, 0.5), lambda r: r / 2**r, {"float": 6, "double": 11}),
    Fit("Log", "log(1 + f) = f + f^2 P(f)", lambda f: (mp.log1p(f) - f) / f**2,
        (-0.293, 0.4143), lambda f: f, {"float": 9}),
    Fit("Atanh", "2 atanh s = 2 s + s^3 P(s^2)", of_root(lambda s: 2 * (mp.atanh(s) - s) / s**3),
        (0, 0.02944), lambda z: z / 2, {"double": 7}),
    Fit("AtanhTail", "2 atanh s = 2 s + 2/3 s^3 + s^5 P(s^2)",
        of_root(lambda s: 2 * (mp.atanh(s) - s - s**3 / 3) / s**5),
        (0, 0.02944), lambda z: z * z / 2, {"float": 3, "double": 7}),
    Fit("Sin", "sin r = r + r^3 P(r^2)", of_root(lambda r: (mp.sin(r) - r) / r**3),
        (0, 0.625), lambda z: z, {"float": 3, "double": 6}),
    Fit("Cos", "cos r = 1 + r^2 P(r^2)", of_root(lambda r: (mp.cos(r) - 1) / r**2),
        (0, 0.625), lambda z: z, {"float": 4, "double": 7}),
    Fit("SinPi", "sin(pi r) = pi r + r^3 P(r^2)",
        of_root(lambda r: (mp.sinpi(r) - mp.pi * r) / r**3),
        (0, 0.0625), lambda z: z / mp.pi, {"float": 3, "double": 6}),
    Fit("CosPi", "cos(pi r) = 1 + r^2 P(r^2)", of_root(lambda r: (mp.cospi(r) - 1) / r**2),
        (0, 0.0625), lambda z: z, {"float": 4, "double": 7}),
    Fit("Atan", "atan x = x + x^3 P(x^2), up to 1", of_root(lambda x: (mp.atan(x) - x) / x**3),
        (0, 1), lambda z: z, {"float": 8, "double": 20}),
    Fit("Asin", "asin x = x + x^3 P(x^2), up to 0.6", of_root(lambda x: (mp.asin(x) - x) / x**3),
        (0, 0.36), lambda z: z, {"float": 6, "double": 15}),
    Fit("Tanh", "tanh x = x + x^3 P(x^2), below 0.625", of_root(lambda x: (mp.tanh(x) - x) / x**3),
        (0, 0.625**2), lambda z: z, {"float": 5, "double": 11}),
    Fit("Erf", "erf x = x + x P(x^2), below 1", of_root(lambda x: mp.erf(x) / x - 1),
        (0, 1), lambda z: 1, {"float": 7, "double": 13}),
    Fit("ErfTail", "erf x = 1 - 2^P(x - 1), from 1 to 4", lambda t: mp.log(mp.erfc(t + 1), 2),
        (0, 3), lambda t: mp.erfc(t + 1), {"float": 7}),
    Fit("Erfcx", "(1 + 2 x) erfcx x = 1 + P((x - 3) / (x + 3))", lambda q: scaled_erfc(q) - 1,
        (-1, 1), lambda q: 1, {"float": 13, "double": 25}),
    Fit("Erfinv", "erfinv y = y P(w), where w = -log(1 - y^2) is below 6", inverse_erf_ratio,
        (0, 6), lambda w: 1, {"double": 12}),
    Fit("ErfinvTail", "erfinv y = y sqrt(w) P(w^(-1/4)), for w from 6",
        lambda t: inverse_erf_ratio(t**-4) * t * t, (0.191, 0.639), lambda t: 1, {"double": 18}),
    Fit("Gamma", "1 / gamma(1 + x) = 1 + x P(x)", lambda x: (mp.rgamma(1 + x) - 1) / x,
        (-0.5, 0.5), lambda x: x, {"double": 15}),
    Fit("LogGammaNear1", "log gamma(1 + x) = x P(x)", lambda x: mp.loggamma(1 + x) / x,
        (-0.5, 0.5), lambda x: 1, {"double": 30}),
    Fit("LogGammaNear2", "log gamma(2 + x) = x P(x)", lambda x: mp.loggamma(2 + x) / x,
        (-0.5, 0.5), lambda x: 1, {"double": 19}),
    Fit("Stirling", "log gamma x = (x - 1/2) log x - x + log(2 pi) / 2 + P(1 / x^2) / x, from 12",
        of_root(lambda r: stirling_rest(1 / r) / r), (0, 1 / 144), mp.sqrt, {"double": 6}),
]
# fmt: on


def solve(fit: Fit, terms: int, precision: int) -> tuple[list[float], float]:
    """The coefficients from the lowest degree, and the largest weighted error."""
    low, high = (mp.mpf(end) for end in fit.interval)
    angles = [(k + mp.mpf(0.5)) / POINTS for k in range(POINTS)]
    points = [(low + high + (high - low) * mp.cospi(angle)) / 2 for angle in angles]
    samples = [(x, fit.function(x), fit.weight(x)) for x in points]
    moments = [mp.fsum(w * w * x**k for x, _, w in samples) for k in range(2 * terms)]
    targets = [mp.fsum(w * w * x**k * y for x, y, w in samples) for k in range(terms)]
    found: list[float] = []
    for first in range(terms):
        free = range(first, terms)
        gram = [[moments[i + j] for j in free] for i in free]
        rest = [targets[i] - mp.fdot(found, moments[i : i + first]) for i in free]
        best = mp.lu_solve(gram, rest)[0]
        with mp.workprec(precision):
            found.append(float(+best))
    errors = (w * (mp.fsum(c * x**k for k, c in enumerate(found)) - y) for x, y, w in samples)
    return found, float(max(map(abs, errors)))


def literal(value: float, real: str) -> str:
    return f"{value:.8e}f" if real == "float" else f"{value:.16e}"


def main() -> None:
    print("// Generated by fit_polynomials.py. Coefficients start at the lowest degree.")
    print('#pragma once\n\n#include "polynomial.h"\n\nnamespace __lockstep::math {')
    print(
        "// With external linkage these would be __constant__ variables that the host may change."
    )
    print("namespace {")
    for fit in FITS:
        print(f"\n/// {fit.meaning}\ntemplate <class Real>\nconstexpr NotFitted k{fit.name};")
        for real, terms in fit.terms.items():
            coefficients, error = solve(fit, terms, PRECISION[real])
            values = ", ".join(literal(value, real) for value in coefficients)
            print(f"template <>  // error 2^{float(mp.log(error, 2)):.1f}")
            print(f"constexpr Polynomial<{real}, {terms}> k{fit.name}<{real}>{{{values}}};")
    print("\n}  // namespace\n}  // namespace __lockstep::math")


if __name__ == "__main__":
    main()
