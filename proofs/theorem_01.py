"""Theorem 1: with N > dL, some network f: [0, 1] → [0, 1]^d has W ≤ √d ⌊(N − dL)/L⌋^−⌊L/(d−1)⌋.

The paper's notation section lets L count affine maps, and read that way the bound fails. It is
a slip of convention: with L counting hidden layers, the tent-map curves achieve it.
"""

from fractions import Fraction
from typing import TYPE_CHECKING

import sympy
from sympy import Eq, Le, Rational, Sum, floor, sqrt

import exactrelu as er
from exactrelu.checking import Case, Grid, Statement, chain
from exactrelu.cli import check_script
from exactrelu.constructions import tent
from exactrelu.measures.transport import box_coupling, box_masses, cube_distance, range_distance

if TYPE_CHECKING:
    from . import _cubes as cubes
else:  # A script that is run by its path is in no package.
    from exactrelu.proofs import _cubes as cubes

L, N, W, a, d = cubes.L, cubes.N, cubes.W, cubes.a, cubes.d

statement = Statement(
    "theorem-1",
    "One uniform input can nearly fill a cube",
    idea="""
        The tent map t_K sweeps [0, 1] back and forth K times, and m layers of k nodes compute it
        for K = k^m. The curve (x, t_K(x), t_K²(x), …) spends the same time in every box of the
        grid with K boxes a side, so no mass need move farther than a box's diameter √d/K.
        """,
    established="""
        If L counts affine maps, no network at all meets the bound at the listed sizes. If L
        counts hidden layers, the network built for each listed size meets it. The tent map's
        identities hold for all parameters.
        """,
    not_established="""
        The repaired bound at sizes that are not listed. With one affine map the counterexample
        stands alone; with more, its lower bound is Theorem 3's, whose volume step is argued and
        not computed.
        """,
)

BOUND = sqrt(d) * floor((N - d * L) / L) ** -floor(L / (d - 1))


@statement.reading(
    "printed",
    "Some network with N > dL nodes and L affine maps is within √d ⌊(N − dL)/L⌋^−⌊L/(d−1)⌋ of "
    "the uniform cube.",
    cubes.as_printed(BOUND),
    over=Grid.rows("d N L", [(2, 9, 1), (2, 38, 2)]),
    thorough=Grid.rows("d N L", [(2, 20, 1), (2, 100, 2), (3, 200, 2)]),
    expect="refuted",
    note="""
        W is the least distance over every network of the size. The bound needs L layers of
        tents, and L affine maps leave room for only L − 1. This is a slip of convention in the
        main text, and the result stands once L counts hidden layers.
        """,
)
def printed(d: int, N: int, L: int) -> Case | None:
    return cubes.best_network(1, d, N, L)


@statement.reading(
    "repaired",
    "The same bound holds when L counts hidden layers.",
    cubes.as_repaired(BOUND),
    over=Grid(d=[2, 3, 4], N=[9, 14, 21], L=[1, 2, 3]),
    thorough=Grid(d=[2, 3, 4], N=range(3, 24), L=range(1, 5)),
)
def repaired(d: int, N: int, L: int) -> Case | None:
    return cubes.built_network(1, d, N, L)


x = sympy.Symbol("x", real=True)
k, b, K = sympy.symbols("k b K", positive=True, integer=True)
j, p = sympy.symbols("j p", nonnegative=True, integer=True)
HALF = Rational(1, 2)


def branch(teeth: sympy.Expr, index: sympy.Expr, at: sympy.Expr) -> sympy.Expr:
    """The affine map of [index, index + 1]/teeth onto [0, 1], rising if the index is even."""
    return HALF + (-1) ** index * (teeth * at - index - HALF)


def hinge(index: sympy.Expr) -> sympy.Expr:
    """What node ``index`` > 0 of t_k adds to the output once it is active."""
    return 2 * k * (-1) ** index * (x - index / k)


i = sympy.Symbol("i", positive=True, integer=True)
UP_TO_2P = k * x + Sum(hinge(2 * i - 1) + hinge(2 * i), (i, 1, p))
statement.symbolic(
    "repaired",
    "The k nodes of t_k map each of k equal intervals onto [0, 1], and t_k∘t_b = t_kb.",
    {
        "even pieces": Eq(UP_TO_2P, branch(k, 2 * p, x), evaluate=False),
        "odd pieces": Eq(UP_TO_2P + hinge(2 * p + 1), branch(k, 2 * p + 1, x), evaluate=False),
        "after a rising piece": Eq(
            branch(k, j, branch(b, 2 * p, x)), branch(k * b, 2 * p * k + j, x), evaluate=False
        ),
        "after a falling piece": Eq(
            branch(k, j, branch(b, 2 * p + 1, x)),
            branch(k * b, 2 * (p + 1) * k - 1 - j, x),
            evaluate=False,
        ),
    },
)

statement.symbolic(
    "sharpened",
    "No line is nearer to the uniform square than a diagonal, at mean distance √2/6.",
    {
        "mean distance": Eq(cubes.line_distance(), a / 6 + 1 / (12 * a), evaluate=False),
        "excess over √2/6": Eq(
            a / 6 + 1 / (12 * a) - sqrt(2) / 6, (sqrt(2) * a - 1) ** 2 / (12 * a), evaluate=False
        ),
    },
    note="""
        The line has unit normal (a, b) with a ≥ b ≥ 0. The mean distance is convex in the
        line's offset and symmetric about the centre, so central lines are the nearest.
        """,
)


def curve(*teeth: int) -> er.Network:
    """The curve whose coordinates are these tent maps; t₁ is x itself."""
    return er.parallel(*map(tent, teeth), shared_input=True)


lightest = sympy.Symbol("lightest", nonnegative=True)


@statement.reading(
    "sharpened",
    "The curve (x, t_K, t_K², …) gives each of the K^d boxes exactly the same mass.",
    Eq(lightest, K**-d),
    over=Grid(K=[2, 3, 8], d=[2, 3]),
    thorough=Grid(K=range(2, 10), d=[2, 3, 4]),
)
def boxes(K: int, d: int) -> Case | None:
    if min(K, d) < 1:
        return None
    masses = box_masses(curve(*(K**power for power in range(d))), K)
    return Case({lightest: min(masses.values()) if len(masses) == K**d else 0})


@statement.reading(
    "sharpened",
    "The curve (x, t_k(x)) is between 1/(3√(k² + 1)) and 1/(3k) from the uniform square.",
    chain(1 / (3 * sqrt(k**2 + 1)), W, 1 / (3 * k)),
    over=Grid(k=[2, 3]),
    thorough=Grid(k=[4, 5]),
)
def tent_curve(k: int) -> Case | None:
    if k < 2:
        return None
    bracket = cube_distance(curve(1, k), gap=Fraction(1, 6 * k**2))
    return Case({W: bracket}, second_opinions={W: along_rays(k)})


def along_rays(teeth: int) -> Fraction:
    """Integrate the cost of the plan that feeds each point of a tooth along two straight rays."""
    width = Rational(1, teeth)
    tilt = sympy.atan(width)
    turn = sympy.asin(sympy.sin(2 * tilt) * (1 - 2 * x) / (1 - 2 * x + 2 * x**2)) / 2
    cost = sympy.Integer(0)
    for side, run in ((1, width * x), (-1, width * (1 - x))):
        slope = sympy.tan(turn + side * tilt)
        moment = (1 + side * width * slope) * run**2 / 2 + slope.diff(x) * run**3 / 3
        cost += sqrt(1 + slope**2) * moment
    return cubes.quadrature(teeth * cost, x, sympy.Integer(1))


@statement.reading(
    "control",
    "One frequency serves every axis: (x, t_K, t_K) is within √3/K of the uniform cube.",
    Le(W, sqrt(3) / K),
)
def control() -> Case:
    flat = curve(1, 8, 8)
    distance = er.Enclosure(range_distance(flat, 16), box_coupling(flat, 1))
    return Case({W: distance, K: 8}, label="K=8", note="the curve lies in a plane")


if __name__ == "__main__":
    check_script(__file__)
