from fractions import Fraction

import mpmath
import pytest
from flint import arb, fmpq

import exactrelu as er
from exactrelu.arithmetic import at_most, enclose, normal_cdf, normal_cdf_integral, normal_density


def between(lower, upper):
    return er.Enclosure(Fraction(lower), Fraction(upper))


@pytest.mark.parametrize("digits", [1, 30, 300])
def test_enclose_holds_the_value_within_the_digits_asked(digits):
    # The large terms cancel, so the first precision is not enough.
    found = enclose(lambda: arb(2).sqrt() + arb(10) ** 200 - arb(10) ** 200, digits)
    assert found.lower**2 < 2 < found.upper**2
    assert found.width <= Fraction(1, 10**digits)


def test_a_ball_that_stays_wide_is_marked():
    found = enclose(lambda: arb(0, 1))
    assert (found.converged, -1 in found, 1 in found) == (False, True, True)
    assert "wider than asked" in str(found)


def test_nothing_encloses_nan_or_an_empty_interval():
    with pytest.raises(ArithmeticError):
        er.Enclosure.of(arb(-1).sqrt())
    with pytest.raises(er.InputError):
        between(1, 0)


@pytest.mark.parametrize(
    ("left", "right", "answer"),
    [
        ((0, 1), (1, 2), True),
        ((1, 1), (1, 1), True),
        ((1, 2), (0, 1), None),
        ((2, 3), (0, 1), False),
    ],
)
def test_at_most(left, right, answer):
    assert at_most(between(*left), between(*right)) is answer


def test_decimals_round_outwards():
    assert between("-2/3", "1/3").decimals(3) == ("-0.667", "0.334")
    assert er.Enclosure.of("3e-5000").decimals(3) == ("3e-5000", "3e-5000")


@pytest.mark.parametrize("x", [-30, -1, 0, 2])
def test_the_normal_law_agrees_with_mpmath(x):
    with mpmath.workdps(120):
        cdf, density = mpmath.ncdf(x), mpmath.npdf(x)
        expected = {
            normal_cdf: cdf,
            normal_density: density,
            normal_cdf_integral: x * cdf + density,
        }
    for function, value in expected.items():
        found = enclose(lambda function=function: function(fmpq(x)))
        assert value in found
        assert found.width < found.lower / 10**25
