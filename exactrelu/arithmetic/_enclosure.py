"""Intervals that are certain to hold a real number, and comparisons that may stay undecided."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, Context
from fractions import Fraction

from flint import arb, ctx, fmpq

from exactrelu.errors import InputError

from ._rational import Number, exact_text, fraction, rational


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
        if self.lower > self.upper:
            raise InputError("an enclosure's lower end is above its upper end")

    @classmethod
    def of(cls, value: "Enclosure | arb | Number") -> "Enclosure":
        """Enclose a finite ball or an exact number, without rounding."""
        if isinstance(value, Enclosure):
            return value
        if not isinstance(value, arb):
            exact = fraction(rational(value))
            return cls(exact, exact)
        if not value.is_finite():
            raise ArithmeticError("the ball is not finite, so it encloses nothing useful")
        centre, radius = _dyadic(value.mid()), _dyadic(value.rad())
        return cls(fraction(centre - radius), fraction(centre + radius))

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
        if ball.is_finite() and 2 * _dyadic(ball.rad()) <= fmpq(10) ** -digits:
            return Enclosure.of(ball)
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


def _dyadic(exact: arb) -> fmpq:
    mantissa, exponent = exact.man_exp()
    return mantissa * fmpq(2) ** int(exponent)
