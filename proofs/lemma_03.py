"""Lemma 3: if f′ > L and N nodes are within ε of f, then O(tN) nodes invert f by bisection.

The printed error is (b − a)2^−t + εL. It should be (b − a)2^−t + ε/L: the flatter f is, the
further an error in its value moves its inverse.
"""

from fractions import Fraction
from functools import cache

import sympy

import exactrelu as er
from exactrelu.checking import Case, Grid, Statement, chain
from exactrelu.cli import check_script
from exactrelu.constructions import tent
from exactrelu.constructions.circuits import Certified, Circuit, polynomial

from . import _circuits as shared
from ._circuits import BOUND, TENTH, E, N, eps

statement = Statement(
    "lemma-3",
    "An increasing function can be inverted by bisection",
    rests_on=["lemma-2"],
    idea="""
        Each of t rounds compares y with the approximant at the midpoint, by a ramp of width δ,
        and keeps one half. A comparison can go wrong, or land on the ramp, only if the true
        inverse is within (ε + δ)/L of that midpoint. So the inverse never strays further than
        that from the current interval, for any y: no set need be excepted.
        """,
    established="""
        On the listed instances, from the networks' exact pieces: the construction exceeds the
        printed error on most inputs when L = 1/5, and never exceeds the repaired one. For
        larger t the repaired error is certified from the weights.
        """,
    not_established="""
        The counterexample refutes the printed guarantee of the paper's construction. It does
        not show that no other network of that size meets the printed error.
        """,
)

L, t, delta, zeta, EXCEEDS, N_f = sympy.symbols("L t delta zeta exceeds N_f", positive=True)
SPARE = Fraction(5, 4)
"""The instances are f(x) = 5Lx/4 on [0, 1], so that f′ > L."""

SMALL = Grid(
    L=[Fraction(1, 5), 1, 4], eps=[Fraction(1, 20), TENTH**3], t=[2, 5], shape=["raised", "zigzag"]
)
MORE = Grid(L=[TENTH**2, TENTH, 10], eps=shared.ACCURACIES, t=[1, 8], shape=["raised", "zigzag"])
FLAT = Grid(L=[Fraction(1, 5)], eps=[Fraction(1, 20)], t=[5, 7], shape=["raised"])


def invert(
    approximant: er.Network | Certified, top: Fraction, L: Fraction, eps: Fraction, t: int
) -> Certified:
    """The bisection of [0, 1], for y from 0 to ``top``."""
    circuit = Circuit((0, top))
    [y] = circuit.inputs
    settings = {"error": eps, "slope": L, "ramp_width": ramp_width(eps)}
    return circuit.compile(circuit.bisection(approximant, y, interval=(0, 1), rounds=t, **settings))


def ramp_width(eps: Fraction) -> Fraction:
    return Fraction(eps) / 50


def line(L: Fraction, eps: Fraction, shape: str) -> er.Network:
    """f + ε, or f plus a zigzag between −ε and ε, which need not be increasing."""
    if shape == "raised":
        return er.Network([([[SPARE * L]], [eps])])
    if shape != "zigzag":
        raise er.InputError(f"shape: choose raised or zigzag; got {shape!r}")
    both = er.parallel(er.carry([0], 1), tent(7), shared_input=True)
    return er.compose(both, er.Network([([[SPARE * L, 2 * eps]], [-eps])]))


def measure(L: Fraction, eps: Fraction, t: int, shape: str, power: int) -> Case:
    """The true largest error, and the share of inputs on which it exceeds 2^−t + ε·L^power."""
    if min(L, eps) <= 0:
        raise er.InputError(f"L and eps must be positive, got {L} and {eps}")
    if t > 12:
        raise er.LimitError("t: exact pieces are listed for at most 12 rounds")
    approximant, slope = line(L, eps, shape), SPARE * L
    built = invert(approximant, slope, L, eps, t)
    claimed = Fraction(1, 2**t) + eps * Fraction(L) ** power
    largest = exceeds = Fraction(0)
    for left, right, rise, intercept in shared.lines(built.network()):
        low, high = sorted((rise - 1 / slope) * y + intercept for y in (left, right))
        largest = max(largest, -low, high)
        if low == high:
            inside = Fraction(abs(low) <= claimed)
        else:
            inside = max(min(high, claimed) - max(low, -claimed), Fraction(0)) / (high - low)
        exceeds += (1 - inside) * (right - left) / slope
    return Case(
        {E: largest, EXCEEDS: exceeds, BOUND: built.error_bound, delta: ramp_width(eps)}
        | {N: built.nodes, N_f: approximant.nodes}
    )


SIZE = {"size": 3 * t * N_f >= N}


@statement.reading(
    "printed",
    "The error exceeds (b − a)2^−t + εL only on a share ζ of the inputs.",
    zeta >= EXCEEDS,
    where={zeta: sympy.Rational(1, 2)},
    over=FLAT,
    expect="refuted",
    note="""For f = x/4 and the approximant f + 1/20, the search finds the inverse of the
    approximant, which lies 1/5 to the left. The printed bound allows 1/100 for that.""",
)
def printed(L: Fraction, eps: Fraction, t: int, shape: str) -> Case:
    return measure(L, eps, t, shape, power=1)


@cache
def divided(L: Fraction, eps: Fraction, t: int, shape: str) -> Case:
    return measure(L, eps, t, shape, power=-1)


statement.reading(
    "repaired",
    "The error exceeds (b − a)2^−t + ε/L only on a share ζ of the inputs, with 3tN nodes.",
    {"error": zeta >= EXCEEDS} | SIZE,
    where={zeta: sympy.Rational(1, 100)},
    over=SMALL,
    thorough=MORE,
)(divided)

SHARP = 2 ** (-t - 1) + (eps + delta) / L

statement.reading(
    "sharpened",
    "For every input the true error is under the certified (b − a)2^(−t−1) + (ε + δ)/L.",
    chain(E, BOUND, SHARP),
    over=SMALL,
    thorough=MORE,
)(divided)


@statement.reading(
    "sharpened",
    "The same bound is certified for f = x/4 + x³, with t rounds such that 2^−t ≤ ε.",
    {"error": E <= SHARP} | SIZE,
    where={L: sympy.Rational(1, 5)},
    over=shared.EPS,
    thorough=shared.MORE_EPS,
)
def cubic(eps: Fraction) -> Case:
    approximant = polynomial([0, Fraction(1, 4), 0, 1], (0, 1), eps)
    rounds = int(1 / eps).bit_length()
    built = invert(approximant, Fraction(5, 4), Fraction(1, 5), eps, rounds)
    sizes = {N_f: approximant.nodes, t: rounds, delta: ramp_width(eps)}
    return Case({**shared.certified_case(built).values, **sizes})


statement.reading(
    "control",
    "The approximant's error does not matter: the result is within (b − a)2^−t.",
    2**-t >= E,
    over=FLAT,
)(divided)


if __name__ == "__main__":
    check_script(__file__)
