"""The normal quantile as a piecewise polynomial.

One hidden layer cuts the interval into cells. It yields a zigzag z that runs between −1 and 1
across each cell, and a staircase for each Taylor coefficient. Horner's rule joins them. All
stairs climb together, so on a ramp the result blends two polynomials that both fit there.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise

import numpy as np
from flint import arb, arb_poly, ctx, fmpq, fmpq_poly

from exactrelu.arithmetic import Enclosure, normal_density, rational
from exactrelu.constructions.circuits import Certified, Circuit
from exactrelu.network import Network

from ._curves import QUANTILE
from ._deviation import Corner
from ._errors import corners
from ._hinges import Floats, dyadics, hinges, shortened

_KNOT_BITS = 8
_TAYLOR_SHARE = 0.7
_PRODUCT_SHARE = 0.25
_RAMP_SHARE = 2.0**-8


@dataclass(frozen=True)
class Piecewise:
    """A plan for following Φ⁻¹ within ``tolerance`` on [floor, 1 − floor]."""

    tolerance: float
    floor: fmpq

    @property
    def degree(self) -> int:
        """The degree that about balances the cost of the cells with that of the products."""
        return round(0.55 * math.log(1 / self.tolerance)) + 1

    @property
    def nodes(self) -> int:
        """The size, but for a few nodes that depend on how ranges are rounded."""
        sizes = np.abs(self._coefficients).max(axis=1)
        levels = np.ceil(np.log2(sizes[1:] / self._product_error) / 2).clip(1)
        # The product of z with coefficient j carries z and the j lower coefficients along.
        horner = levels @ (np.arange(1, self.degree + 1) + 6) - self.degree - levels[0]
        return 4 * len(self._edges) - 2 + int(horner)

    def certified(self) -> tuple[Certified, fmpq]:
        """Build the circuit, and bound its error from Φ⁻¹ by its weights."""
        table = self._table()
        graphs = corners(table, fmpq(0), fmpq(1))
        ranges = [(min(y for _, y in graph), max(y for _, y in graph)) for graph in graphs]
        circuit = Circuit((0, 1))
        z, *lower, value = circuit.apply(
            table, circuit.inputs, ranges=ranges, errors=[0] * len(ranges)
        )
        for coefficient in reversed(lower):
            value = coefficient + circuit.product(z, value, error=self._product_error)
        horner = circuit.compile(value)
        return horner, rational(horner.error_bound) + table_error(table, self.floor)

    @property
    def _product_error(self) -> float:
        return _PRODUCT_SHARE * self.tolerance / self.degree

    @cached_property
    def _edges(self) -> Floats:
        """The knots up to 1/2, each cell as wide as Lagrange's remainder allows."""
        from scipy.special import ndtri

        order = self.degree + 1
        numerator = _float_numerator(order)
        edges = [float(self.floor)]
        while edges[-1] < 0.5:
            y = -ndtri(edges[-1])
            share = (_TAYLOR_SHARE * self.tolerance / numerator(y)) ** (1 / order)
            width = 2 * share * _density(y)
            # Rounding to nearest moves a knot by less than this much of itself.
            edge = np.array((edges[-1] + width) * (1 - 2.0**-_KNOT_BITS))
            edges.append(min(float(shortened(edge, _KNOT_BITS)), 0.5))
        return np.array(edges)

    @cached_property
    def _coefficients(self) -> Floats:
        """For each power of z, its coefficient on each cell up to 1/2."""
        from scipy.special import ndtri

        y = ndtri((self._edges[:-1] + self._edges[1:]) / 2)
        steps = np.diff(self._edges) / 2 / _density(y) * (-1) ** np.arange(len(y))
        powers = range(1, self.degree + 1)
        return np.array([y, *(_float_numerator(n)(y) * steps**n for n in powers)])

    def _table(self) -> Network:
        """The layer that outputs z and the coefficients."""
        left = dyadics(self._edges)
        edges = [*left, *(1 - edge for edge in reversed(left[:-1]))]
        widths = [b - a for a, b in pairwise(edges)]
        rises = [2 * (-1) ** cell / width for cell, width in enumerate(widths)]
        knots, zigzag, ramps = [edges[0]], [rises[0]], []
        for edge, pair, rise in zip(edges[1:], pairwise(widths), rises[1:], strict=False):
            size = math.frexp(float(min(pair)) * self.tolerance * _RAMP_SHARE)[1]
            ramps.append(fmpq(2) ** size)
            knots += [edge, edge + ramps[-1]]
            zigzag += [rise, rise]
        slopes, starts = [[*zigzag, fmpq(0)]], [fmpq(-1)]
        for row in self._coefficients:
            # The zigzag is symmetric about 1/2, and Φ⁻¹ is odd.
            stairs = dyadics(np.concatenate([row, -row[::-1]]))
            climbs = ((b - a) / ramp for (a, b), ramp in zip(pairwise(stairs), ramps, strict=True))
            slopes.append([fmpq(0), *(s for climb in climbs for s in (climb, fmpq(0))), fmpq(0)])
            starts.append(stairs[0])
        return hinges([*knots, edges[-1]], slopes, starts)


def table_error(table: Network, floor: fmpq) -> fmpq:
    """Bound |Σ c_j z^j − Φ⁻¹| on [floor, 1 − floor], for a network that outputs z, c_0, c_1, …."""
    by_corner = zip(*corners(table, floor, 1 - floor), strict=True)
    with ctx.workprec(96):
        bound = max(_piece_error(left, right) for left, right in pairwise(by_corner))
    return rational(Enclosure.of(bound).upper)


def _piece_error(left: Sequence[Corner], right: Sequence[Corner]) -> arb:
    """An exact upper bound on one affine piece, by Taylor's theorem in s from −1 to 1."""
    z, *coefficients = (
        arb_poly([(a + b) / 2, (b - a) / 2]) for (_, a), (_, b) in zip(left, right, strict=True)
    )
    value = arb_poly([])
    for coefficient in reversed(coefficients):
        value = value * z + coefficient

    start, stop, order = left[0][0], right[0][0], len(coefficients)
    y = QUANTILE.value((start + stop) / 2)
    step = (stop - start) / 2 / normal_density(y)
    taylor = arb_poly([y, *(_numerator(n)(y) * step**n for n in range(1, order))])
    # The numerators have no negative coefficient, so each derivative grows with |y|.
    far = abs(QUANTILE.value(min(start, 1 - stop)))
    remainder = _numerator(order)(far) * ((stop - start) / 2 / normal_density(far)) ** order
    error: arb = sum(map(abs, (value - taylor).coeffs()), remainder).upper()
    return error


@cache
def _exact_numerator(n: int) -> fmpq_poly:
    """The P with (Φ⁻¹)⁽ⁿ⁾/n! = P(y)/φ(y)ⁿ at the point Φ(y)."""
    if n == 1:
        return fmpq_poly([1])
    before = _exact_numerator(n - 1)
    return (before.derivative() + fmpq_poly([0, n - 1]) * before) / n


@cache
def _numerator(n: int) -> arb_poly:
    return arb_poly(_exact_numerator(n).coeffs())


def _float_numerator(n: int) -> np.polynomial.Polynomial:
    return np.polynomial.Polynomial([float(c) for c in _exact_numerator(n).coeffs()])


def _density(y: Floats) -> Floats:
    return np.exp(-y * y / 2) / math.sqrt(2 * math.pi)
