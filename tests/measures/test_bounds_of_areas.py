"""Each error term of an area, in a case where the true value needs all of it."""

from fractions import Fraction as F

import mpmath
import pytest
from flint import arb, arb_poly, ctx, fmpq, fmpq_poly

import exactrelu as er
from exactrelu.measures import _area
from exactrelu.measures._formula import Bell, Formula
from exactrelu.measures._signs import ball_area


def normal_cdf_integral(x):
    return x * mpmath.ncdf(x) + mpmath.npdf(x)


def law_on_unit_interval(coefficients):
    """The law whose distribution function is this polynomial, rising from 0 to 1."""
    beyond = fmpq_poly(coefficients)(fmpq_poly([1, 1])) - 1
    terms = [(fmpq(0), m, fmpq(c)) for m, c in enumerate(coefficients)]
    terms += [(fmpq(1), m, -c) for m, c in enumerate(beyond.coeffs())]
    return er.measures.Law(Formula(terms))


def test_a_negligible_polynomial_keeps_its_whole_area():
    found = ball_area(arb_poly([arb(0.5, 0.5)]), arb(1))
    assert 2 in er.Enclosure.of(found)


@pytest.mark.parametrize(
    ("coefficients", "slack"),
    [
        # The quadratic part's root is accepted as it is, though the true one is elsewhere.
        ([-0.5, 1, 0, 0.125], 0.5),
        # The quadratic part sees one of three roots.
        ([0, -0.25, 0, 1], 1e-9),
    ],
)
def test_proposed_roots_are_never_trusted(coefficients, slack):
    def polynomial(t):
        return mpmath.polyval(coefficients[::-1], t)

    roots = [r.real for r in mpmath.polyroots(coefficients[::-1]) if abs(r.imag) < 1e-9]
    expected = mpmath.quad(lambda t: abs(polynomial(t)), [-1, *sorted(roots), 1])
    found = ball_area(arb_poly(coefficients), arb(slack))
    assert found is None or expected in er.Enclosure.of(found + arb(0, 1e-13))


@pytest.mark.parametrize(("centre", "radius"), [(-1, "1/100"), (-3, 2), (-6, 5), (-2, 1)])
@pytest.mark.parametrize("slack", [0.7, 0.1, 1e-3])
def test_a_stretch_holds_its_area_however_loose_the_slack(centre, radius, slack):
    bells, half = ((Bell(fmpq(0), fmpq(1)), fmpq(1)),), er.arithmetic.rational(radius)
    area = _area.Area(Formula([]), fmpq(1))
    found = area._stretch(arb_poly([]), bells, fmpq(centre), half, arb(slack))
    low, high = (normal_cdf_integral(centre + side * float(half)) for side in (-1, 1))
    assert found is None or (high - low) / float(half) in er.Enclosure.of(found)


def test_a_stretch_counts_its_remainder_over_its_whole_length(monkeypatch):
    # Φ(9 + t) is all but 1, so the polynomial 3/4 is off by nearly the whole remainder.
    monkeypatch.setattr(_area.Area, "_taylor", lambda *_: (arb_poly([0.75]), arb(0.25)))
    bells = ((Bell(fmpq(0), fmpq(1)), fmpq(1)),)
    area = _area.Area(Formula([]), fmpq(1))
    found = area._stretch(arb_poly([]), bells, fmpq(9), fmpq(1), arb(1))
    assert F(1999, 1000) in er.Enclosure.of(found)


def test_a_cell_that_is_never_halved_is_bounded_in_full(monkeypatch):
    monkeypatch.setattr(_area, "HALVINGS", 0)
    zero = er.Network([([[0]], [0])])
    assert 99 in er.measures.normal_cdf_error(zero, -1, 99, digits=3)


def test_tails_beyond_the_cut_count(monkeypatch):
    monkeypatch.setattr(_area, "isqrt", lambda _: 1)
    gap = er.Normal().formula - er.Normal(1).formula
    with ctx.workprec(100):
        assert 1 in er.Enclosure.of(_area.Area(gap, fmpq(1, 10**9)).total())


def test_irrational_crossings_are_not_overlooked():
    # F = y² and G = 1/2 cross at √(1/2).
    found = er.wasserstein(law_on_unit_interval([0, 0, 1]), er.Discrete([0, 1]))
    with mpmath.workdps(200):
        assert (2 * mpmath.sqrt(2) - 1) / 6 in found


def test_a_triple_crossing_is_a_crossing():
    # F − 1/2 = 4(y − 1/2)³.
    found = er.wasserstein(law_on_unit_interval([0, 3, -6, 4]), er.Discrete([0, 1]))
    assert found == er.Enclosure.of("1/8")
