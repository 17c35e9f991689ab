"""Intervals that are certain to hold a real number, and comparisons that may stay undecided."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, Context
from fractions import Fraction

from flint import arb, ctx, fmpq

from exactrelu.errors import InputError, LimitError

from ._rational import Number, exact_text, fraction, rational

FINEST_BITS = 1 << 20
"""Binary places kept of a ball. A tail such as Φ(−10⁹) has too many to write as a rational."""

LARGEST_BITS = 1 << 24
"""The binary length of the largest ball that becomes rationals."""


@dataclass(frozen=True)
class Enclosure:
    """A real number known to lie between two rationals, ends included.

    Attributes
    ----------
    lower, upper
        The ends, equal when the number is known exactly.
    converged
        False if a work limit was reached before the width that was asked for. The
        enclosure still holds the number.
    """

    lower: Fraction
    upper: Fraction
    converged: bool = True

    def __post_init__(self) -> None:
        for name in ("lower", "upper"):
            if not isinstance(end := getattr(self, name), Fraction):
                object.__setattr__(self, name, fraction(rational(end, name)))
        if self.lower > self.upper:
            raise InputError("an enclosure's lower end is above its upper end")

    @classmethod
    def of(cls, value: "Enclosure | arb | Number", *, bits: int = FINEST_BITS) -> "Enclosure":
        """Enclose an exact number as it is, or a finite ball to ``bits`` binary places."""
        if isinstance(value, Enclosure):
            return value
        if not isinstance(value, arb):
            exact = fraction(rational(value))
            return cls(exact, exact)
        if not value.is_finite():
            raise ArithmeticError("the ball is not finite, so it encloses nothing useful")
        (low, high), (_, radius) = _dyadic(value.mid(), bits), _dyadic(value.rad(), bits)
        # Rounding outwards must not lose a sign that the ball proves.
        lower = max(low - radius, fmpq(0)) if value >= 0 else low - radius
        upper = min(high + radius, fmpq(0)) if value <= 0 else high + radius
        return cls(fraction(lower), fraction(upper))

    @property
    def width(self) -> Fraction:
        """The distance between the ends."""
        return self.upper - self.lower

    @property
    def is_exact(self) -> bool:
        """Whether the number is a known rational."""
        return self.lower == self.upper

    def ball(self) -> arb:
        """A ball around the enclosure, at the current precision."""
        return arb(rational(self.lower)).union(arb(rational(self.upper)))

    def overlaps(self, other: "Enclosure") -> bool:
        """Whether the two could hold the same number."""
        return self.lower <= other.upper and other.lower <= self.upper

    def decimals(self, digits: int = 12) -> tuple[str, str]:
        """The ends to ``digits`` significant digits, rounded outwards."""
        return _decimal(self.lower, digits, ROUND_FLOOR), _decimal(
            self.upper, digits, ROUND_CEILING
        )

    def __contains__(self, value: Number) -> bool:
        return self.lower <= fraction(rational(value)) <= self.upper

    def __float__(self) -> float:
        return float((self.lower + self.upper) / 2)

    def __str__(self) -> str:
        if self.is_exact and len(text := exact_text(self.lower)) <= 40:
            return text
        lower, upper = self.decimals()
        return f"[{lower}, {upper}]" + ("" if self.converged else " (wider than asked)")

    def __repr__(self) -> str:
        return f"<Enclosure {self}>"


def at_most(left: Enclosure, right: Enclosure) -> bool | None:
    """Decide left ≤ right, or return None when the enclosures leave it open."""
    if left.upper <= right.lower:
        return True
    return False if left.lower > right.upper else None


def precisions(digits: int, doublings: int = 6) -> Iterator[int]:
    """Yield rising working precisions, in bits, for a result of ``digits`` decimals."""
    first = digits * 10 // 3 + 32
    return (first << step for step in range(doublings + 1))


def enclose(compute: Callable[[], arb], digits: int = 30) -> Enclosure:
    """Run ``compute`` at rising precision until its ball is at most 10^−digits wide.

    Not thread-safe: python-flint's precision is shared by the whole process.

    Examples
    --------
    >>> enclose(lambda: arb(2).sqrt())
    <Enclosure [1.41421356237, 1.41421356238]>
    """
    for bits in precisions(digits):
        with ctx.workprec(bits):
            ball = compute()
        if ball.is_finite() and ball.rad() <= 1:
            found = Enclosure.of(ball)
            if rational(found.upper) - rational(found.lower) <= fmpq(10) ** -digits:
                return found
    widest = Enclosure.of(ball)
    return Enclosure(widest.lower, widest.upper, converged=False)


def _decimal(value: Fraction, digits: int, rounding: str) -> str:
    context = Context(digits, rounding, MIN_EMIN, MAX_EMAX)
    sizes = value.numerator.bit_length(), value.denominator.bit_length()
    if max(sizes) < 10_000:
        return f"{context.divide(value.numerator, value.denominator):g}"
    # Decimal reads a long integer in quadratic time, so only the leading digits are passed on.
    shift = (sizes[0] - sizes[1]) * 30103 // 100000 - digits - 8
    scaled = rational(value) / fmpq(10) ** shift
    leading = scaled.floor() if rounding == ROUND_FLOOR else scaled.ceil()
    return f"{context.create_decimal(f'{leading}e{shift}'):g}"


def _dyadic(exact: arb, bits: int) -> tuple[fmpq, fmpq]:
    """Round down and up to ``bits`` binary places."""
    mantissa, exponent = map(int, exact.man_exp())
    if exponent + mantissa.bit_length() > LARGEST_BITS:
        raise LimitError(f"a number has over {LARGEST_BITS:,} bits; try smaller values")
    dropped = max(-bits - exponent, 0)
    unit = fmpq(2) ** (exponent + dropped)
    return (mantissa >> dropped) * unit, -(-mantissa >> dropped) * unit
