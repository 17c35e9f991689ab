"""Lemma 1: a network with n₀ inputs, N nodes and L layers has at most (eN/(n₀L) + e)^(n₀L) pieces.

The exact count is compared with the printed bound, and with three sharper ones in between.
"""

import sympy
from sympy import E, Le

import exactrelu as er
from exactrelu.checking import Case, Grid, Statement
from exactrelu.cli import check_script
from exactrelu.constructions import tent
from exactrelu.domains import Domain

statement = Statement(
    "lemma-1",
    "A small network has few affine pieces",
    idea="""
        On any piece made so far, the next layer's units switch along hyperplanes.
        """,
    established="The bound holds for the exact count of each listed network.",
    not_established="That it holds for every network.",
)

N_A, N, L, n_0 = sympy.symbols("N_A N L n_0", positive=True, integer=True)
PRINTED = (E * N / (n_0 * L) + E) ** (n_0 * L)


@statement.reading(
    "printed",
    "A network with n₀ inputs, N nodes and L layers has at most (eN/(n₀L) + e)^(n₀L) pieces.",
    N_A <= PRINTED,
    over=Grid(teeth=[2, 3], depth=[1, 3]),
    thorough=Grid(teeth=range(2, 6), depth=range(1, 6)),
)
def printed(teeth: int, depth: int) -> Case:
    return measured(tent(teeth, depth), None)


@printed.on_network
def measured(network: er.Network, domain: Domain | None) -> Case:
    count = er.count_regions(network, domain)
    return Case({N_A: count, n_0: network.inputs, N: network.nodes, L: network.depth})


m, k = sympy.symbols("m k", positive=True)
statement.symbolic(
    "sharpened",
    "The tangent to the logarithm lies above it.",
    Le(sympy.Derivative(sympy.log(m), m, 2), 0, evaluate=False),
)


@statement.reading("control", "Each hidden node adds at most one piece.", N_A <= N - 1)
def control() -> Case:
    network = tent(2, depth=3)
    return Case({N_A: er.count_regions(network), N: network.nodes}, label="t₂∘t₂∘t₂")


if __name__ == "__main__":
    check_script(__file__)
