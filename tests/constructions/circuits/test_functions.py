"""Powers, and users' own polynomials and Taylor series."""

import math
import random
from fractions import Fraction as F

import mpmath as mp
import pytest
import sympy
from flint import arb, fmpq

import exactrelu as er
from exactrelu.constructions.circuits import polynomial, powers, taylor
from exactrelu.constructions.circuits._series import Series

METHODS = ["paper", "clenshaw"]


@pytest.mark.parametrize(
    ("degree", "radius", "eps", "nodes"),
    [(4, 2, "1e-3", 171), (8, 3, "1e-6", 1137), (1, 5, "1e-9", 3), (3, F(1, 2), "1e-2", 42)],
)
def test_powers(degree, radius, eps, nodes):
    built = powers(degree, radius, eps)
    network = built.network()

    assert network.nodes == nodes
    assert built.error_bound <= F(eps)
    for x in (radius * F(k, 37) for k in range(-37, 38)):
        assert all(abs(y - x**j) <= built.error_bound for j, y in enumerate(network(x)))


@pytest.mark.parametrize("degree", range(8))
def test_chebyshev_coefficients_rebuild_the_polynomial(degree):
    u = sympy.Symbol("u")
    series = Series(tuple(fmpq(j * j - 5, j + 2) for j in range(degree + 1)))
    waves = sum(
        sympy.Rational(str(c)) * sympy.chebyshevt(j, u) for j, c in enumerate(series.chebyshev)
    )
    monomials = sum(sympy.Rational(str(c)) * u**j for j, c in enumerate(series.coefficients))
    assert sympy.expand(waves - monomials) == 0


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("seed", range(24))
def test_random_polynomials(seed, method):
    rng = random.Random(seed)
    coefficients = [F(rng.randint(-9, 9), rng.randint(1, 9)) for _ in range(1 + seed % 12)]
    low, width = F(rng.randint(-20, 20), 7), F(rng.randint(1, 30), 11)
    eps = F(1, 10 ** rng.randint(0, 15))
    built = polynomial(coefficients, (low, low + width), eps, method)
    network = built.network()

    assert built.error_bound <= eps
    for x in (low + width * F(k, 13) for k in range(14)):
        wanted = sum(c * x**j for j, c in enumerate(coefficients))
        assert abs(network(x)[0] - wanted) <= built.error_bound


@pytest.mark.parametrize("method", METHODS)
def test_the_true_largest_error_of_a_cubic_is_under_its_bound(method):
    built = polynomial([0, -1, 0, 1], (-1, 1), "1/100", method)
    errors = []
    for p in er.pieces(built.network()):
        # The gap to x³ − x peaks at an end, or where 3x² − 1 is the piece's slope.
        root = math.sqrt(max(p.slopes[0] + 1, 0) / 3)
        for x in (min(max(F(x), p.left), p.right) for x in (p.left, p.right, root, -root)):
            errors.append(abs(p.slopes[0] * x + p.intercepts[0] - x**3 + x))
    assert built.error_bound / 10 < max(errors) <= built.error_bound


@pytest.mark.parametrize("method", METHODS)
def test_taylor_series_with_irrational_coefficients(method):
    balls = [arb(1).exp() / math.factorial(j) for j in range(16)]
    built = taylor(balls, F(8, math.factorial(16)), ("1/2", 2), "1e-9", centre=1, method=method)
    network = built.network()
    with mp.workdps(40):
        for k in range(10, 41):
            [y] = network(F(k, 20))
            error = abs(mp.mpf(y.numerator) / y.denominator - mp.exp(mp.mpf(k) / 20))
            assert error <= float(built.error_bound) <= 1e-9


def test_the_remainder_and_the_coefficients_widths_are_charged():
    slope = er.Enclosure(F(99, 100), F(101, 100))
    assert taylor([0, slope], "1/1000", (-3, 3), 1).error_bound == F(31, 1000)


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: polynomial([], (0, 1), "1e-3"), "coefficients: the list is empty"),
        (lambda: polynomial([1, "x"], (0, 1), "1e-3"), r"coefficients\[1\]"),
        (lambda: polynomial([1] * 5000, (0, 1), "1e-3"), "degree may be at most 1,000"),
        (lambda: polynomial([1] * 900, (0, "1e900"), "1e-3"), "round the ends"),
        (lambda: polynomial([1, 2], (1, 1), "1e-3"), "interval: the low end"),
        (lambda: polynomial([1, 2], (0, 1), -1), "eps: must be positive"),
        (lambda: taylor([1, 1], "1/2", (0, 1), "1/10"), "eps: must exceed the 0.5"),
        (lambda: taylor([1, 1], -1, (0, 1), "1/10"), "remainder: must be at least 0"),
        (lambda: taylor([arb("nan")], 0, (0, 1), "1/10"), "not finite"),
        (lambda: powers(0, 1, "1e-3"), "degree: must be a whole number"),
        (lambda: powers(1000, "1e9999", "1e-3"), "round the ends"),
    ],
)
def test_bad_input_is_refused(build, message):
    with pytest.raises(er.InputError, match=message):
        build()
