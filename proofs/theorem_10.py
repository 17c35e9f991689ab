"""Theorem 10: polylog(1/ε) nodes are within ε of the Box–Muller map, off a set of measure ζ.

The radius √(−2 ln x₁) is unbounded, so the size depends on ζ too, which the paper leaves unsaid.
"""

from collections.abc import Iterator
from fractions import Fraction
from itertools import product

import mpmath
import sympy
from flint import arb
from sympy import Le, Rational, exp, log

from exactrelu.arithmetic import rational
from exactrelu.checking import Case, Grid, Statement
from exactrelu.cli import check_script
from exactrelu.constructions.circuits import Certified, box_muller

from . import _circuits as shared
from ._circuits import MEAN, TENTH, E, N, eps

statement = Statement(
    "theorem-10",
    "The Box–Muller transform needs few nodes",
    rests_on=["theorem-5", "lemma-3"],
    idea="""
        The radius is the inverse of 1 − exp(−r²/2) at 1 − x₁. Lemma 3 finds it on [0, R] from a
        Maclaurin network, and fails only where x₁ < exp(−R²/2). Cosine and sine come from their
        series, and two products finish. The paper sketches networks for the logarithm and the
        square root instead; bisection needs no exception where the root is steep, at x₁ = 1.
        """,
    established="""
        For each listed ε and ζ the error of both outputs is certified from the weights, for all
        inputs outside a strip of measure at most ζ. The exact size obeys a bound in ln(1/(εζ)),
        and grows when ζ shrinks. Inside the strip these networks do miss ε.
        """,
    not_established="""
        The size bounds are checked on the listed instances. That the size grows with 1/ζ is
        shown for this construction, not for every network. The integrals of the error are
        cross-checks in floating point.
        """,
)

R, zeta, ell, FINER = sympy.symbols("R zeta ell N_finer", positive=True)
HOLDS = {"error": eps >= E, "excepted measure": exp(-(R**2) / 2) <= zeta}
LOG = {ell: log(3 / (eps * zeta))}
INSTANCES = Grid(eps=shared.ACCURACIES, zeta=[TENTH, TENTH**6])
MORE_INSTANCES = Grid(eps=shared.MORE_ACCURACIES, zeta=[Fraction(1, 2), TENTH**3, TENTH**30])


def measure(built: Certified) -> Case:
    return Case({**shared.certified_case(built).values, R: built.parameters["radius"]})


@statement.reading(
    "printed",
    "Off a set of measure ζ, at most 100 ln⁴(3/(εζ)) nodes are within ε of both outputs.",
    HOLDS | {"size": 100 * ell**4 >= N},
    where=LOG,
    over=INSTANCES,
    thorough=MORE_INSTANCES,
    note="For each fixed ζ this is polylogarithmic in 1/ε, with a constant that depends on ζ.",
)
def maclaurin(eps: Fraction, zeta: Fraction) -> Case:
    return measure(box_muller(eps, "paper", zeta))


@statement.reading(
    "sharpened",
    "Clenshaw's recurrence does the same with at most 50 ln³(3/(εζ)) nodes.",
    HOLDS | {"size": 50 * ell**3 >= N},
    where=LOG,
    over=INSTANCES,
    thorough=MORE_INSTANCES,
)
def clenshaw(eps: Fraction, zeta: Fraction) -> Case:
    return measure(box_muller(eps, "clenshaw", zeta))


@statement.reading(
    "sharpened",
    "The size depends on ζ: at ε = 1/10, going from ζ = 10^−k to ζ² more than doubles it.",
    2 * N < FINER,
    over=Grid(k=[2, 4, 8, 16, 32]),
)
def dependence(k: int) -> Case:
    coarse, fine = (box_muller(TENTH, "paper", TENTH**power) for power in (k, 2 * k))
    return Case({N: coarse.nodes, FINER: fine.nodes})


def mean_of_both(built: Certified, first: mpmath.mpf) -> mpmath.mpf:
    """The larger error of the two outputs, averaged by a Gauss rule over x₁ ≥ ``first``."""
    rule = list(zip(*mpmath.mp.gauss_quadrature(6, "legendre01"), strict=True))
    network, mean = built.network(), 0
    for (node, weight), (x2, other_weight) in product(rule, rule):
        x1 = first + (1 - first) * node
        wanted = mpmath.sqrt(-2 * mpmath.log(x1)) * mpmath.expjpi(2 * x2)
        cosine, sine = map(shared.real, network([x1, x2]))
        mean += weight * other_weight * max(abs(cosine - wanted.real), abs(sine - wanted.imag))
    return mean


@statement.reading(
    "printed",
    "At ε = ζ = 1/10 the mean error off the excepted set is at most ε; cross-checked by mpmath.",
    Le(MEAN, Rational(1, 10)),
    over=Grid(method=shared.METHODS),
    note="""The radius is integrated stair by stair. The outputs' mean is only a rough estimate,
    by a 6 × 6 Gauss rule.""",
)
def mean_error(method: str) -> Iterator[Case]:
    built = box_muller(TENTH, method)
    radius = built.parts["radius"]
    with mpmath.workdps(shared.DIGITS):
        excepted = shared.real(TENTH)
        of_radius = shared.mean_stair_error(
            shared.stairs(radius, Fraction(0)),
            lambda r: r * mpmath.exp(-r * r / 2),
            lambda y: mpmath.sqrt(-2 * mpmath.log1p(-y)),
            (mpmath.mpf(0), 1 - excepted),
        )
        of_both = mean_of_both(built, excepted)
    yield shared.cross_check(of_radius, radius.error_bound, "radius")
    yield shared.cross_check(of_both, built.error_bound, "outputs", digits=1)


@statement.reading(
    "control",
    "The network for ζ = ε needs no excepted set, and so serves every smaller ζ.",
    eps >= E,
    over=Grid(eps=[TENTH, TENTH**2]),
    note="At x₁ = ε⁴ and x₂ = 0 the radius has stopped at R, about half of what it should be.",
)
def no_exception(eps: Fraction) -> Case:
    cosine, _ = box_muller(eps, "paper")([eps**4, 0])
    return Case({E: shared.witness(cosine, lambda: (-2 * arb(rational(eps**4)).log()).sqrt())})


if __name__ == "__main__":
    check_script(__file__)
