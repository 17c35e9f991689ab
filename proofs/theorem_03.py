"""Theorem 3: a map with N_A affine pieces has W(U_B, f#P) ≥ k (l⁻ⁿ m(B)/N_A)^(1/(d−n)).

The paper leaves k unnamed. With q = d − n and ω_j the volume of the unit j-ball, it can be
q/(q + 1) · (ω_n ω_q)^(−1/q). B is the unit cube in the instances.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import sympy
from sympy import Eq, Ge, Integral, sqrt

import exactrelu as er
from exactrelu.checking import Case, Grid, Statement
from exactrelu.cli import check_script
from exactrelu.constructions import tent
from exactrelu.domains import Domain
from exactrelu.measures.transport import cube_distance
from exactrelu.network import Activation

if TYPE_CHECKING:
    from . import _cubes as cubes
else:  # A script that is run by its path is in no package.
    from exactrelu.proofs import _cubes as cubes

N_A, W, ball_volume, d, n = cubes.N_A, cubes.W, cubes.ball_volume, cubes.d, cubes.n

statement = Statement(
    "theorem-3",
    "Few affine pieces leave most of a body far away",
    idea="""
        Each piece's image lies in an n-flat. Within a ball of radius l, the points within s of
        a flat have volume at most ω_n lⁿ ω_q s^q, so a uniform point of B is that near the range
        with probability at most (s/ρ)^q, where ρ^q = m(B)/(N_A ω_n ω_q lⁿ). Integrating bounds
        the mean distance to the range, and no coupling costs less than that.
        """,
    established="""
        The bound holds on the unit cube for each listed network and every law P on its inputs'
        cube, by a verified distance to the range that does not use the theorem. The proof's
        integral holds for all parameters.
        """,
    not_established="The volume bound around a flat, and so the theorem for every f and B.",
)

k, radius, volume, bound = sympy.symbols("k l m_B bound", positive=True)
q = sympy.Symbol("q", positive=True, integer=True)
s, rho, omega_n, omega_q = sympy.symbols("s rho omega_n omega_q", positive=True)
PRINTED = k * (radius**-n * volume / N_A) ** (1 / (d - n))
CUBE = {k: cubes.CONSTANT, radius: sqrt(d) / 2, volume: sympy.Integer(1)}
RHO = (volume / (N_A * omega_n * omega_q * radius**n)) ** (1 / q)
FARTHER_THAN_S = 1 - (s / rho) ** q


@statement.reading(
    "printed",
    "A map from n to d > n dimensions with N_A affine pieces is at least "
    "k (l⁻ⁿ m(B)/N_A)^(1/(d−n)) from the uniform law on B, whatever its input law.",
    Ge(W, bound),
    where={bound: PRINTED, **CUBE},
    over=Grid.rows(
        "n d N L", [(1, 2, 7, 1), (1, 2, 12, 2), (1, 3, 12, 2), (2, 3, 11, 1), (2, 4, 12, 1)]
    ),
    thorough=Grid(n=[1, 2], d=[2, 3, 4], N=[10, 14, 18], L=[1, 2]),
)
def printed(n: int, d: int, N: int, L: int) -> Iterator[Case]:
    for label, network in cubes.examples(n, d, N, L):
        yield replace(measured(network, None), label=label)


@printed.on_network
def measured(network: er.Network, domain: Domain | None) -> Case:
    values = cubes.measured(network, domain)
    sizes = {symbol: values[symbol] for symbol in (n, d, N_A)}
    shape = {omega_n: ball_volume(n), omega_q: ball_volume(q), **CUBE}
    spare = network.outputs - network.inputs
    reach = RHO.subs(shape).subs({q: spare, **sizes})
    integral = cubes.quadrature(FARTHER_THAN_S.subs({rho: reach, q: spare}), s, reach)
    jumps = any(Activation.STEP in layer.units for layer in network.layers)
    note = "the input law must give no mass to the points where f jumps" if jumps else ""
    return Case({W: values[W], **sizes}, note=note, second_opinions={bound: integral})


statement.symbolic(
    "sharpened",
    "The proof's integral gives the constant k = q/(q + 1) · (ω_n ω_q)^(−1/q), with q = d − n.",
    {
        "integral": Eq(Integral(FARTHER_THAN_S, (s, 0, rho)), rho * q / (q + 1), evaluate=False),
        "constant": Eq(
            RHO * q / (q + 1),
            PRINTED.subs({d: n + q, k: q / (q + 1) * (omega_n * omega_q) ** (-1 / q)}),
            evaluate=False,
        ),
    },
)


@statement.reading(
    "control", "The bound holds with twice the constant.", Ge(W, 2 * PRINTED), where=CUBE
)
def control() -> Case:
    curve = er.parallel(tent(1), tent(2), shared_input=True)
    pieces = len(er.pieces(curve, er.Box.cube(1)))
    return Case({W: cube_distance(curve), n: 1, d: 2, N_A: pieces}, label="(x, t₂(x))")


if __name__ == "__main__":
    check_script(__file__)
