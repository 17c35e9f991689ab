"""Theorem 9: polylog(1/ε) nodes turn uniform noise into a law within ε of the normal one."""

from fractions import Fraction
from functools import cache

from sympy import Le, Rational

import exactrelu as er
from exactrelu.checking import Case, Grid, Statement
from exactrelu.cli import check_script
from exactrelu.constructions.circuits import uniform_to_normal

from . import _circuits as shared
from ._circuits import BOUND, LAMBDA, TENTH, N, W, eps

statement = Statement(
    "theorem-9",
    "Uniform noise becomes normal with few nodes",
    rests_on=["theorem-8", "proposition-1"],
    idea="""
        Φ⁻¹(U) is exactly normal. Pair it with the output of Theorem 8's bisection of [−b, b] on
        the same U. Inside, each pair is close. Collapsing the tails onto ±b moves the law by
        2(φ(b) − bΦ(−b)), so b near √(2 ln(1/ε)) is enough.
        """,
    established="""
        For each listed ε the distance is bounded through the network's certified error and the
        tails, and the exact size obeys an explicit bound. At ε = 1/10 the true distance is
        enclosed as the area between the two distribution functions.
        """,
    not_established="The size bounds are checked on the listed ε, not for all ε.",
)


@statement.reading(
    "printed",
    "Bisection with Maclaurin networks gives a law within ε of normal, in 300 ln⁴(3/ε) nodes.",
    {"distance": eps >= W, "size": N <= 300 * LAMBDA**4},
    where=shared.LOG,
    over=shared.EPS,
    thorough=shared.MORE_EPS,
)
def maclaurin(eps: Fraction) -> Case:
    return shared.certified_case(uniform_to_normal(eps, "paper"), W)


@statement.reading(
    "sharpened",
    "Clenshaw's recurrence does the same with at most 60 ln³(3/ε) nodes.",
    {"distance": eps >= W, "size": N <= 60 * LAMBDA**3},
    where=shared.LOG,
    over=shared.EPS,
    thorough=shared.MORE_EPS,
)
def clenshaw(eps: Fraction) -> Case:
    return shared.certified_case(uniform_to_normal(eps, "clenshaw"), W)


@cache
def distance(method: str, shift: Fraction = Fraction(0)) -> er.Enclosure:
    """The true distance at ε = 1/10, with ``shift`` added to the output.

    The law is discrete, but for the mass that falls on ramps. That mass stays in [−b, b], so
    moving it onto the stairs changes the distance by at most 2b times as much.
    """
    built = uniform_to_normal(TENTH, method)
    radius = Fraction(built.parameters["radius"])
    stairs = shared.stairs(built, -radius)
    masses = [stair.right - stair.left for stair in stairs]
    law = er.Discrete([stair.level + shift for stair in stairs], masses)
    discrete, slack = er.wasserstein(law, er.Normal(), digits=12), 2 * radius * (1 - sum(masses))
    return er.Enclosure(discrete.lower - slack, discrete.upper + slack)


@statement.reading(
    "sharpened",
    "At ε = 1/10 the true distance, integrated by Proposition 1, is under the certified bound.",
    Le(W, BOUND),
    over=Grid(method=shared.METHODS),
)
def true_distance(method: str) -> Case:
    return Case({W: distance(method), BOUND: uniform_to_normal(TENTH, method).error_bound})


@statement.reading(
    "control",
    "At ε = 1/10 the law stays within ε of normal when 3ε is added to the output.",
    Le(W, Rational(1, 10)),
    note="By the triangle inequality the distance is then at least 2ε.",
)
def shifted() -> Case:
    return Case({W: distance("clenshaw", 3 * TENTH)})


if __name__ == "__main__":
    check_script(__file__)
