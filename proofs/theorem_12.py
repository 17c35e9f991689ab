"""Theorem 12: the normalised sum of n uniforms is within O(1/√n) of the normal law."""

from functools import cache

import sympy
from sympy import Abs, Eq, Integral, Rational, sqrt

import exactrelu as er
from exactrelu.checking import Case, Grid, Statement, phi
from exactrelu.cli import check_script
from exactrelu.constructions.generators import normalised_sum
from exactrelu.measures import quadrature

statement = Statement(
    "theorem-12",
    "Summing uniform inputs gives nearly normal noise, with no hidden layer",
    rests_on=["proposition-1"],
    idea="""
        This is the central limit theorem with a rate. For standardised summands X, Stein's
        method bounds the distance by E|X|³/√n, and by 2E|X* − X|/√n, where X* has the zero-bias
        law of X. A uniform summand is symmetric, so the term of order 1/√n in the Edgeworth
        expansion vanishes and the true rate is 1/n.
        """,
    established="""
        For each listed n the distance is enclosed from the exact law of the sum, with every
        crossing of the two distribution functions certified, and lies below both bounds. The
        bounds' constants for a uniform summand are worked out symbolically.
        """,
    not_established="""
        The two bounds for all n are published results of Goldstein and of Tyurin, and are not
        reproved. The approach of n·W to its limit is seen on the listed n only.
        """,
)

n = sympy.Symbol("n", positive=True, integer=True)
W, A, x = sympy.symbols("W A x")
THIRD_MOMENT_BOUND = 3 * sqrt(3) / (4 * sqrt(n))
ZERO_BIAS_BOUND = sqrt(3) / (4 * sqrt(n))

SUMS = Grid(n=[1, 2, 3, 4, 6, 12, 27, 50])
MORE_SUMS = Grid(n=[*range(1, 33), 75, 100, 200])


@cache
def measure(n: int) -> Case:
    """The distance for the exact scale √(12/n), which the network has to round."""
    network = normalised_sum(n)
    law = er.pushforward(network, er.Uniform())
    # Scaling a sum of variance 1 by r moves it by at most |r − 1|, and that is at most |r² − 1|.
    rounding = abs(law.variance(exact=True).lower - 1)

    @cache
    def distance(digits: int) -> er.Enclosure:
        found = er.wasserstein(law, er.Normal(), digits)
        return er.Enclosure(found.lower - rounding, found.upper + rounding, found.converged)

    return Case({W: distance}, second_opinions={W: quadrature(law, er.Normal())})


statement.reading(
    "printed",
    "The normalised sum of n uniforms is within C/√n of the normal law; C = 3√3/4 will do.",
    W <= THIRD_MOMENT_BOUND,
    over=SUMS,
    thorough=MORE_SUMS,
)(measure)

statement.reading(
    "sharpened",
    "A third of that constant, √3/4, will do.",
    W <= ZERO_BIAS_BOUND,
    over=SUMS,
    thorough=MORE_SUMS,
)(measure)

# X is uniform on [−√3, √3]. Its zero-bias law has the density E[X; X > x]. On the right half,
# that law's distribution function lies above X's own by x(3 − x²)/(12√3).
y = sympy.Symbol("y")
DENSITY = 1 / (2 * sqrt(3))
ZERO_BIAS_DENSITY = Integral(y * DENSITY, (y, x, sqrt(3)))
EXCESS = y * (3 - y**2) / (12 * sqrt(3))

statement.symbolic(
    "sharpened",
    "For a uniform summand, E|X|³/√n and 2E|X* − X|/√n are the two bounds above.",
    {
        "the third moment": Eq(
            2 * Integral(x**3 * DENSITY, (x, 0, sqrt(3))) / sqrt(n),
            THIRD_MOMENT_BOUND,
            evaluate=False,
        ),
        "the gap between the distribution functions": Eq(
            sympy.Derivative(EXCESS.subs(y, x), x), ZERO_BIAS_DENSITY - DENSITY, evaluate=False
        ),
        "the area of that gap": Eq(
            4 * Integral(EXCESS, (y, 0, sqrt(3))) / sqrt(n), ZERO_BIAS_BOUND, evaluate=False
        ),
    },
)

statement.reading(
    "sharpened",
    "The true rate is 1/n: n·W is within 1/(12n) of the Edgeworth constant A.",
    Abs(n * W - A) <= 1 / (12 * n),
    where={A: (phi(0) + 4 * phi(sqrt(3))) / 10},
    over=SUMS,
    thorough=MORE_SUMS,
)(measure)

statement.reading(
    "control",
    "The distance is at most 0.07/n.",
    n * W <= Rational(7, 100),
    over=Grid(n=[1, 2, 3, 12, 50]),
    note="The rate is right, but n·W stays above the Edgeworth constant, 0.0755.",
)(measure)


if __name__ == "__main__":
    check_script(__file__)
