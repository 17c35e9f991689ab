"""A crude bracket for networks too large to decompose, from a box around their range."""

from fractions import Fraction

from flint import arb, ctx, fmpq

from exactrelu.arithmetic import fraction
from exactrelu.network import Network

from ._boxes import PRECISION, BoxCost
from ._range import norm_below


def interval_bounds(network: Network) -> tuple[Fraction, BoxCost]:
    """Return a lower bound on W, and the cost of drawing both points independently."""
    ranges = _output_ranges(network)
    # E dist(U, [low, high]) is the mean of (low − U)⁺ plus that of (U − high)⁺.
    lower = norm_below(fraction(_excess(low) + _excess(1 - high)) for low, high in ranges)
    half = fmpq(1, 2)
    with ctx.workprec(PRECISION):
        squares = (arb(max(half - low, high - half) ** 2 + fmpq(1, 12)) for low, high in ranges)
        return lower, BoxCost(sum(squares, arb(0)), arb(0))


def _excess(level: fmpq) -> fmpq:
    """E(level − U)⁺ for U uniform on [0, 1]."""
    return (max(level, fmpq(0)) ** 2 - max(level - 1, fmpq(0)) ** 2) / 2


def _output_ranges(network: Network) -> list[tuple[fmpq, fmpq]]:
    lows, highs = [fmpq(0)] * network.inputs, [fmpq(1)] * network.inputs
    for layer in network.layers:
        ends = [
            [
                sum((w * (same[j] if w > 0 else other[j]) for j, w in row.items()), offset)
                for row, offset in zip(layer.affine.rows, layer.affine.offsets, strict=True)
            ]
            for same, other in ((lows, highs), (highs, lows))
        ]
        # Every activation is monotone.
        lows, highs = (layer.activate(end, fmpq(1)) for end in ends)
    return list(zip(lows, highs, strict=True))
