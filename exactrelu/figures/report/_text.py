"""Numbers, names and sentences as the pages show them."""

import re
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from fractions import Fraction

from markupsafe import Markup, escape

from exactrelu.arithmetic import Enclosure
from exactrelu.checking import Comparison

_RAISED = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")


def number(value: int | Fraction | Enclosure, digits: int = 5) -> str:
    """Write a number without claiming a digit that is not certain.

    Examples
    --------
    >>> number(Fraction(-1, 3)), number(2**100), number(Enclosure(Fraction(0), Fraction(2, 3)))
    ('−1/3', '1.2676…×10³⁰', '[0, 0.66667]')
    """
    enclosure = Enclosure.of(value)
    exact = enclosure.lower
    if enclosure.is_exact and exact.denominator == 1 and abs(exact) < 10**15:
        return f"{exact.numerator:,}".replace("-", "−")
    if enclosure.is_exact and max(abs(exact.numerator), exact.denominator) < 10**4:
        return str(exact).replace("-", "−")
    lower, upper = map(Decimal, enclosure.decimals(digits))
    if lower == upper:
        return _decimal(lower.normalize(_context(digits)))
    if _context(digits).next_plus(lower) == upper and upper not in (0, enclosure.upper):
        return _decimal(min(lower, upper, key=Decimal.copy_abs), "…")
    return f"[{_decimal(lower)}, {_decimal(upper)}]"


def room(comparison: Comparison) -> str:
    """A factor by which a verified inequality could be tightened and still hold, if it has one."""
    small, large = comparison.left, comparison.right
    if comparison.operator.startswith(">"):
        small, large = large, small
    if not (small and large) or comparison.operator == "==" or not 0 < small.upper <= large.lower:
        return ""
    return f"× {_decimal(Decimal(Enclosure.of(large.lower / small.upper).decimals(3)[0]))}"


def heading(statement_id: str) -> str:
    """``Lemma 1`` for ``lemma-1``."""
    return statement_id.replace("-", " ").capitalize()


def prose(text: str) -> Markup:
    """Escape a sentence, then raise its ^exponents and lower its _subscripts.

    Examples
    --------
    >>> print(prose("N_A < 2^(N−2)"))
    N<sub>A</sub> &lt; 2<sup>N−2</sup>
    """
    script = r"([_^])(?:\(((?:[^()]|\([^()]*\))*)\)|\{([^{}]*)\}|(−?⌊[^⌋]*⌋|−?[A-Za-zα-ω0-9₀-₉]+))"

    def shifted(match: re.Match[str]) -> str:
        tag = "sub" if match[1] == "_" else "sup"
        return f"<{tag}>{match[2] or match[3] or match[4]}</{tag}>"

    return Markup(re.sub(script, shifted, str(escape(text))))


def printable(value: object) -> object:
    """Write control characters and undecodable bytes in a name as escapes."""
    if isinstance(value, Markup) or not isinstance(value, str):
        return value
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in value)


def _context(digits: int) -> Context:
    return Context(digits, Emin=MIN_EMIN, Emax=MAX_EMAX)


def _decimal(value: Decimal, tail: str = "") -> str:
    # Padding with zeros would pass them off as digits.
    padded = int(value.as_tuple().exponent) > 0
    if not value or (value.adjusted() >= -4 and not padded):
        return f"{value:,f}{tail}".replace("-", "−")
    mantissa, exponent = f"{value:e}".split("e")
    power = f"10{str(int(exponent)).translate(_RAISED)}"
    return re.sub("^(-?)1×", r"\1", f"{mantissa}{tail}×{power}").replace("-", "−")
