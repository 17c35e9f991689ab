"""Taylor expansions with bounded remainders, in ball arithmetic.

A cell is given by its ends, and its polynomial is in the s that runs over it from −1 to 1.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

from flint import arb, arb_poly, fmpq, fmpq_poly

from exactrelu.arithmetic import normal_density

from . import _curves

_DISC = fmpq(15, 16)
"""Cauchy's estimate is taken this share of the way to the nearest singularity."""


class Expansion(NamedTuple):
    """A function, by functions of a cell's ends and a number of terms.

    Attributes
    ----------
    terms
        Encloses the coefficients of a polynomial.
    remainder
        Bounds how far the function is from that polynomial on the cell.
    rate
        The terms for each unit of ln(1/eps) at which cells and products cost about the same.
    """

    terms: Callable[[fmpq, fmpq, int], list[arb]]
    remainder: Callable[[fmpq, fmpq, int], arb]
    rate: float


def _quantile_terms(start: fmpq, stop: fmpq, order: int) -> list[arb]:
    y = _curves.QUANTILE.value((start + stop) / 2)
    step = (stop - start) / 2 / normal_density(y)
    return [y, *(arb_poly(_numerator(n))(y) * step**n for n in range(1, order))]


def _quantile_remainder(start: fmpq, stop: fmpq, order: int) -> arb:
    # The numerators have no negative coefficient, so each derivative grows with |y|.
    far = abs(_curves.QUANTILE.value(min(start, 1 - stop)))
    step = (stop - start) / 2 / normal_density(far)
    remainder: arb = arb_poly(_numerator(order))(far) * step**order
    return remainder


@cache
def _numerator(n: int) -> fmpq_poly:
    """The P with (Φ⁻¹)⁽ⁿ⁾/n! = P(y)/φ(y)ⁿ at the point Φ(y)."""
    if n == 1:
        return fmpq_poly([1])
    before = _numerator(n - 1)
    return (before.derivative() + fmpq_poly([0, n - 1]) * before) / n


def _radius_terms(start: fmpq, stop: fmpq, order: int) -> list[arb]:
    if not _fits_disc(start, stop):
        return [_curves.RADIUS.value(start) / 2, *[arb(0)] * (order - 1)]
    # Compare powers of s in r² = r(middle)² − 2 ln(1 + ratio·s).
    ratio = arb((stop - start) / (start + stop))
    terms = [_curves.RADIUS.value((start + stop) / 2)]
    for n in range(1, order):
        known = sum(terms[i] * terms[n - i] for i in range(1, n))
        terms.append((2 * (-ratio) ** n / n - known) / (2 * terms[0]))
    return terms


def _radius_remainder(start: fmpq, stop: fmpq, order: int) -> arb:
    if not _fits_disc(start, stop):
        # The radius falls, and stays above 0.
        return _curves.RADIUS.value(start) / 2
    middle, disc = (start + stop) / 2, _disc(start, stop)
    # On the disc, |ln x| ≤ −ln(middle) − ln(1 − disc/middle) = −ln(middle − disc).
    largest, share = _curves.RADIUS.value(middle - disc), arb((stop - start) / 2 / disc)
    return largest * share**order / (1 - share)


def _disc(start: fmpq, stop: fmpq) -> fmpq:
    """The radius of a disc around the cell's middle on which √(−2 ln x) is analytic."""
    return _DISC * min(start + stop, 2 - start - stop) / 2


def _fits_disc(start: fmpq, stop: fmpq) -> bool:
    return bool(stop - start <= _disc(start, stop))


def _wave_terms(lag: int, start: fmpq, stop: fmpq, order: int) -> list[arb]:
    """Of cos 2πx, delayed by ``lag`` quarter turns."""
    phases = (arb(start + stop + fmpq(n - lag, 2)).cos_pi() for n in range(order))
    return [phase * _wave_remainder(start, stop, n) for n, phase in enumerate(phases)]


def _wave_remainder(start: fmpq, stop: fmpq, order: int) -> arb:
    return (arb.pi() * (stop - start)) ** order / arb.fac_ui(order)


QUANTILE = Expansion(_quantile_terms, _quantile_remainder, 0.55)
RADIUS = Expansion(_radius_terms, _radius_remainder, 0.4)
COSINE = Expansion(partial(_wave_terms, 0), _wave_remainder, 0.16)
SINE = Expansion(partial(_wave_terms, 1), _wave_remainder, 0.16)
