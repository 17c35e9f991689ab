"""Theorem 2: with N > dL, some f: [0, 1]ⁿ → [0, 1]^d has W ≤ √d ⌊(N − dL)/(nL)⌋^−⌊L/⌈(d−n)/n⌉⌋.

As in Theorem 1, the bound fails if L counts affine maps and holds if L counts hidden layers.
The budget must also cover the n + d inputs and outputs, and n < d is implicit.
"""

from typing import TYPE_CHECKING

import sympy
from sympy import Eq, Le, Sum, sqrt

import exactrelu as er
from exactrelu.checking import Case, Grid, Statement
from exactrelu.cli import check_script
from exactrelu.constructions import tent
from exactrelu.measures.transport import box_coupling, range_distance

if TYPE_CHECKING:
    from . import _cubes as cubes
else:  # A script that is run by its path is in no package.
    from exactrelu.proofs import _cubes as cubes

W, d = cubes.W, cubes.d

statement = Statement(
    "theorem-2",
    "Several uniform inputs can nearly fill a larger cube",
    rests_on=["theorem-1"],
    idea="""
        Share the outputs as evenly as possible among the inputs, and let each input trace the
        curve of Theorem 1 through its share. The curves are independent, so every box of the
        grid again has the same mass.
        """,
    established="""
        If L counts affine maps, no network at all meets the bound at the listed sizes. If L
        counts hidden layers and N ≥ n + d, the network built for each listed size meets it.
        """,
    not_established="""
        The repaired bound at sizes that are not listed, and the big-O form. A counterexample
        whose note cites Theorem 3 rests on that theorem's volume step, which is not computed.
        """,
)


@statement.reading(
    "printed",
    "Some network with n inputs, N > dL nodes and L affine maps is within "
    "√d ⌊(N − dL)/(nL)⌋^−⌊L/⌈(d−n)/n⌉⌋ of the uniform cube.",
    cubes.as_printed(cubes.FROM_BUDGET),
    over=Grid.rows("n d N L", [(1, 2, 9, 1), (1, 2, 38, 2), (2, 4, 24, 1), (2, 4, 120, 2)]),
    thorough=Grid.rows("n d N L", [(2, 3, 4, 1), (2, 4, 200, 2), (3, 6, 60, 1)]),
    expect="refuted",
    note="""
        W is the least distance over every network of the size. As in Theorem 1 this is a slip
        of convention in the main text, and the result stands once L counts hidden layers.
        """,
)
def printed(n: int, d: int, N: int, L: int) -> Case | None:
    return cubes.best_network(n, d, N, L)


@statement.reading(
    "repaired",
    "The same bound holds when L counts hidden layers, n < d and N ≥ n + d.",
    cubes.as_repaired(cubes.FROM_BUDGET),
    over=Grid(n=[2, 3], d=[3, 4, 5, 7], N=[10, 23, 36], L=[1, 2, 3])
    | Grid.rows("n d N L", [(1, 2, 4, 1), (2, 5, 44, 4), (20, 60, 300, 2)]),
    thorough=Grid(n=range(1, 5), d=range(2, 9), N=range(4, 24), L=range(1, 4)),
)
def repaired(n: int, d: int, N: int, L: int) -> Case | None:
    return cubes.built_network(n, d, N, L)


g, k, m, s, K = sympy.symbols("g k m s K", positive=True, integer=True)
statement.symbolic(
    "repaired",
    "A curve with g outputs has (g − 1)mk + mg(g − 1)/2 + 2 nodes, and the coupling's factor √6 "
    "pays for one tooth fewer where the budget is short.",
    {
        # Stage s has m layers of k tent nodes and s carries, one of them a tent node at first.
        "nodes": Eq(
            1 + Sum(m * (k + s) - 1, (s, 1, g - 1)) + g,
            (g - 1) * m * k + m * g * (g - 1) / 2 + 2,
            evaluate=False,
        ),
        "k teeth for k + 1": Le(k + 1, sqrt(6) * k, evaluate=False),
    },
)


@statement.reading(
    "control",
    "The curves may share an input: (x, t_K(x), x, t_K(x)) is within √d/K of the uniform cube.",
    Le(W, sqrt(d) / K),
)
def control() -> Case:
    twice = er.parallel(tent(1), tent(8), tent(1), tent(8), shared_input=True)
    distance = er.Enclosure(range_distance(twice, 8), box_coupling(twice, 1))
    return Case({W: distance, d: twice.outputs, K: 8}, label="K=8")


if __name__ == "__main__":
    check_script(__file__)
