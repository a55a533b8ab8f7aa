#!/usr/bin/env python3
"""Fits the minimax approximations of lib/Math and prints Coefficients.h.

Needs mpmath and NumPy. The build does not run it:

    lib/Math/fit_coefficients.py | clang-format-22 > lib/Math/Coefficients.h
"""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import mpmath as mp  # type: ignore[import-untyped, import-not-found, unused-ignore]
import numpy as np

Function = Callable[[Any], Any]
mp.mp.dps = 60

HEADER = """\
//===- Coefficients.h - Fitted by fit_coefficients.py -----------*- C++ -*-===//
//
// Generated; do not edit. Each table starts with the constant term, and
// minimises the relative error of the function that its comment names.
//
//===----------------------------------------------------------------------===//

#ifndef INGOT_COEFFICIENTS_H
#define INGOT_COEFFICIENTS_H

namespace mlir::ingot::formula {"""
FOOTER = """
} // namespace mlir::ingot::formula

#endif // INGOT_COEFFICIENTS_H"""


def remez(
    f: Function, low: float, high: float, degree: int, first: int | None, poles: int = 0
) -> tuple[list[float], list[float]]:
    """Returns P and Q, of `degree` and `poles`, with P/Q nearest to `f`.

    Q(0) is 1, and P(0) is `first` if that is given.
    """
    fixed = [] if first is None else [mp.mpf(first)]
    powers = range(len(fixed), degree + 1)
    size = len(powers) + poles + 1
    nodes = 40 * size
    xs = [low + (high - low) * mp.sinpi((i + 0.5) / nodes / 2) ** 2 for i in range(nodes)]
    ys = [f(x) for x in xs]
    # With P(0) fixed the error has a root at 0, which is no alternation.
    scales = [y * mp.sign(x) ** len(fixed) for x, y in zip(xs, ys, strict=True)]
    reference = [40 * i + 20 for i in range(size)]
    p, q = fixed, [mp.mpf(1)]
    for _ in range(16):
        rows = [
            [xs[i] ** k for k in powers]
            + [-ys[i] * xs[i] ** (k + 1) for k in range(poles)]
            + [(-1) ** row * scales[i] * mp.polyval(q[::-1], xs[i])]
            for row, i in enumerate(reference)
        ]
        solution = list(mp.lu_solve(rows, [ys[i] - sum(fixed) for i in reference]))
        p, q = fixed + solution[: len(powers)], [1, *solution[len(powers) : -1]]
        errors = [
            (mp.polyval(p[::-1], x) / mp.polyval(q[::-1], x) - y) / scale
            for x, y, scale in zip(xs, ys, scales, strict=True)
        ]
        runs = itertools.groupby(enumerate(errors), key=lambda e: e[1] > 0)
        reference = [max(run, key=lambda e: abs(e[1]))[0] for _, run in runs][-size:]
    return [float(c) for c in p], [float(c) for c in q]


def odd(f: Function) -> Function:
    """Returns g with f(x) = x g(x^2)."""
    return lambda z: f(mp.sqrt(z)) / mp.sqrt(z)


def print_table(name: str, coefficients: Sequence[float]) -> None:
    digits = [str(np.float32(c)) if "F32" in name else repr(c) for c in coefficients]
    print(f"inline constexpr double k{name}[] = {{{', '.join(digits)}}};")


def print_polynomials(
    name: str,
    comment: str,
    f: Function,
    bounds: tuple[float, float],
    degrees: dict[str, int],
    first: int | None = None,
) -> None:
    print(f"\n/// {comment}")
    for precision, degree in degrees.items():
        print_table(name + precision, remez(f, *bounds, degree, first)[0])


def print_saturating(
    name: str, f: Function, high: float, degrees: tuple[int, int], first: int | None
) -> None:
    """Prints x P(x^2) / Q(x^2), and the first f32 at which it evaluates to 1."""
    p, q = remez(odd(f), 0, high**2, degrees[0], first, degrees[1])
    ends = np.array([high / 2, high * 2], np.float32).view(np.int32)
    x = np.arange(ends[0], ends[1], dtype=np.int32).view(np.float32)

    def horner(coefficients: Sequence[float]) -> Any:
        total = np.zeros_like(x)
        for c in np.array(coefficients[::-1], np.float32):
            total = (total.astype(np.float64) * (x * x) + c).astype(np.float32)
        return total

    limit = x[np.argmax(x * horner(p) / horner(q) >= 1)]
    print(f"\n/// {name.lower()}(x) / x as a quotient in x^2, and where that first reaches 1 / x.")
    print_table(f"{name}NumeratorF32", p)
    print_table(f"{name}DenominatorF32", q)
    print(f"inline constexpr double k{name}LimitF32 = {limit!s};")


def log_remainder(z: Any) -> Any:
    return (2 * odd(mp.atanh)(z) - 2 - 2 * z / 3) / z**2


def scaled_erfc(t: Any) -> Any:
    x = 3 * (1 + t) / (1 - t)
    return mp.erfc(x) * mp.exp(x * x) * (2 * x + 1)


def print_two_over_pi() -> None:
    print("\n/// Each row holds a bound, and 2/pi in two words, less those leading bits")
    print("/// whose product with an f32 of at least that bound is a multiple of 4.")
    print("inline constexpr double kTwoOverPiWindows[][3] = {")
    with mp.workdps(100):
        for exponent in range(45, 128, 21):
            unit = mp.ldexp(1, 25 - exponent)
            rest = 2 / mp.pi - unit * mp.nint(2 / mp.pi / unit)
            print(f"{{0x1p{exponent}, {float(rest)!r}, {float(rest - float(rest))!r}}},")
    print("};")


def main() -> None:
    def both(f32: int, f64: int) -> dict[str, int]:
        return {"F32": f32, "F64": f64}

    table, r = print_polynomials, (-0.3467, 0.3467)
    print(HEADER)
    table("ShortExp", "exp(r), for |r| <= ln(2) / 2.", mp.exp, r, {"F32": 5}, 1)
    table("Expm1", "expm1(r) / r, likewise.", lambda r: mp.expm1(r) / r, r, both(5, 11), 1)
    half_coth = odd(lambda r: r * r / 2 * mp.coth(r / 2))
    table(
        "HalfCoth", "(r / 2) coth(r / 2) in r^2, likewise.", half_coth, (0, 0.1202), {"F32": 2}, 1
    )
    comment = "(2 atanh(s) - 2 s - 2 s^3 / 3) / s^5 in s^2, for |s| <= 3 - sqrt(8)."
    table("Log", comment, log_remainder, (0, 0.0295), both(1, 6))
    table("Sinh", "sinh(x) / x in x^2, for |x| <= 1.", odd(mp.sinh), (0, 1), both(3, 7), 1)
    print_saturating("Tanh", mp.tanh, 8.2, (4, 4), 1)
    print_saturating("Erf", mp.erf, 3.8, (5, 5), None)
    table("Erf", "erf(x) / x in x^2, for |x| <= 1.", odd(mp.erf), (0, 1), {"F64": 11})
    comment = "erfc(x) exp(x^2) (2 x + 1) in (x - 3) / (x + 3), for 0 <= x <= 28."
    table("Erfc", comment, scaled_erfc, (-1, 25 / 31), both(10, 23))
    table("Sin", "sin(r) / r in r^2, for |r| <= 0.8.", odd(mp.sin), (0, 0.64), both(3, 6), 1)
    table("Cos", "cos(r) in r^2, likewise.", lambda z: mp.cos(mp.sqrt(z)), (0, 0.64), both(4, 7), 1)
    table("Atan", "atan(x) / x in x^2, for |x| <= 1.", odd(mp.atan), (0, 1), both(8, 20), 1)
    print_two_over_pi()
    print(FOOTER)


if __name__ == "__main__":
    main()
