"""Interval arithmetic with rational ends.

Balls would blur the ends, and so could not tell that [0, ε] lies below ε. They enter only for
irrational functions, at the current precision.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

from flint import arb, fmpq

from exactrelu.arithmetic import Enclosure, fraction, rational
from exactrelu.errors import LimitError

BITS = 1 << 24
"""The binary length of the longest exact number that a formula may reach."""


@dataclass(frozen=True)
class Interval:
    """A closed interval. An operation that may be undefined on it raises `ArithmeticError`."""

    lower: fmpq
    upper: fmpq

    @classmethod
    def point(cls, value: fmpq | int) -> Self:
        return cls(fmpq(value), fmpq(value))

    @classmethod
    def of(cls, value: Enclosure | arb) -> Self:
        enclosure = Enclosure.of(value)
        return cls(rational(enclosure.lower), rational(enclosure.upper))

    @property
    def is_exact(self) -> bool:
        return self.lower == self.upper

    def enclosure(self) -> Enclosure:
        return Enclosure(fraction(self.lower), fraction(self.upper))

    def integer(self) -> int:
        """The value, which must be known to be a whole number."""
        if not (self.is_exact and self.lower.q == 1):
            raise ArithmeticError("a whole number is needed")
        return int(self.lower.p)

    def __add__(self, other: "Interval") -> "Interval":
        return Interval(self.lower + other.lower, self.upper + other.upper)

    def __mul__(self, other: "Interval") -> "Interval":
        corners = [a * b for a in (self.lower, self.upper) for b in (other.lower, other.upper)]
        return Interval(min(corners), max(corners))

    def __abs__(self) -> "Interval":
        return Interval(max(self.lower, -self.upper, fmpq(0)), max(-self.lower, self.upper))

    def __pow__(self, exponent: "Interval") -> "Interval":
        if exponent.is_exact and exponent.lower.q == 1:
            return self._whole_power(exponent.integer())
        if self.lower < 0 or (self.lower == 0 and exponent.lower <= 0):
            raise ArithmeticError("a fractional power needs a positive base")
        # For x >= 0, x^y is monotone in each argument, so its extremes are at the corners.
        corners = [
            _power(x, y) for x in {self.lower, self.upper} for y in {exponent.lower, exponent.upper}
        ]
        return _hull(corners)

    def _whole_power(self, exponent: int) -> "Interval":
        if exponent < 0 and self.lower <= 0 <= self.upper:
            raise ArithmeticError("division by zero")
        base = self if exponent % 2 else abs(self)
        if self.is_exact or exponent == -1:
            require_size(abs(exponent) * (base.lower.height_bits() - 1))
            return _hull([Interval.point(end**exponent) for end in {base.lower, base.upper}])
        return _hull([_power(end, fmpq(exponent)) for end in (base.lower, base.upper)])

    def monotone(self, function: Callable[[arb], arb]) -> "Interval":
        """The image under a function that is monotone on an interval, and NaN off it."""
        return _hull([Interval.of(function(arb(end))) for end in {self.lower, self.upper}])

    def through(self, function: Callable[[arb], arb]) -> "Interval":
        """An enclosure of the image under any function of balls."""
        return Interval.of(function(arb(self.lower).union(arb(self.upper))))


def require_size(bits: int) -> None:
    """Refuse a number of about this many bits if it is past the limit."""
    if bits > BITS:
        raise LimitError(f"a formula reaches a number of over {BITS:,} bits; try smaller values")


def _power(base: fmpq, exponent: fmpq) -> Interval:
    if base == 0:
        return Interval.point(int(exponent == 0))
    if abs(exponent.p) * base.height_bits() <= 1 << 12 and exponent.q <= 64:
        degree = int(exponent.q)
        root = base if degree == 1 else fmpq(base.p.root(degree), base.q.root(degree))
        if root**degree == base:
            return Interval.point(root ** int(exponent.p))
    return Interval.of(arb(base) ** arb(exponent))


def _hull(parts: list[Interval]) -> Interval:
    return Interval(min(part.lower for part in parts), max(part.upper for part in parts))
