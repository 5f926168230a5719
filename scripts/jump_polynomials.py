#!/usr/bin/env python3
"""Writes include/lockstep/random/xorwow_jumps.inc.

A step of XORWOW's five words is a linear map T over GF(2), with a characteristic polynomial p of
degree 160. So T to the power n is the polynomial (x to the power n, modulo p) of T. A polynomial is
an integer here, whose bit i is the coefficient of x to the power i.
"""

from pathlib import Path

TABLE = Path(__file__).resolve().parents[1] / "include/lockstep/random/xorwow_jumps.inc"
DEGREE = 160
WORD = 2**32 - 1


def low_bits(count: int) -> list[int]:
    """The last bit of successive outputs of Marsaglia's generator, without its counter."""
    words, bits = [1, 2, 3, 4, 5], []
    for _ in range(count):
        mixed = words[0] ^ words[0] >> 2
        words = [*words[1:], (words[4] ^ words[4] << 4 ^ mixed ^ mixed << 1) & WORD]
        bits.append(words[4] & 1)
    return bits


def characteristic_polynomial() -> int:
    """By the algorithm of Berlekamp and Massey."""
    current, previous, length, recent = 1, 1, 0, 0
    for index, bit in enumerate(low_bits(2 * DEGREE)):
        recent, previous = recent << 1 | bit, previous << 1
        if (current & recent).bit_count() % 2 == 0:
            continue
        if 2 * length <= index:
            current, previous, length = current ^ previous, current, index + 1 - length
        else:
            current ^= previous
    assert length == DEGREE
    return int(f"{current:0{DEGREE + 1}b}"[::-1], 2)


def product(a: int, b: int, modulus: int) -> int:
    result = 0
    for bit in reversed(range(DEGREE)):
        result = result << 1 ^ (a if b >> bit & 1 else 0)
        result ^= modulus if result >> DEGREE else 0
    return result


def table(name: str, first_bit: int, last_bit: int, digit_bits: int) -> str:
    """For each place of a number, a row for each digit but zero."""
    modulus, unit, rows = characteristic_polynomial(), 0b10, []
    for _ in range(first_bit):
        unit = product(unit, unit, modulus)
    for _ in range(first_bit, last_bit, digit_bits):
        jump = unit
        for _ in range(1, 2**digit_bits):
            words = ", ".join(f"0x{jump >> shift & WORD:08x}" for shift in range(0, DEGREE, 32))
            rows.append(f"    {{{words}}},\n")
            jump = product(jump, unit, modulus)
        unit = jump
    return f"static constexpr unsigned {name}[{len(rows)}][5] = {{\n{''.join(rows)}}};\n"


def text() -> str:
    return (
        "// Written by scripts/jump_polynomials.py.\n// clang-format off\n"
        + table("kOffsetJumps", 8, 64, 2)
        + table("kSubsequenceJumps", 67, 67 + 64, 4)
    )


if __name__ == "__main__":
    TABLE.write_text(text())
