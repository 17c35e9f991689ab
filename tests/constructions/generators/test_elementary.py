from fractions import Fraction
from itertools import pairwise

import mpmath
import pytest

import exactrelu as er
from exactrelu.constructions.generators import normalised_sum, shallow_normal


def distance(network):
    return er.wasserstein(er.pushforward(network, er.Uniform()), er.Normal(), digits=15)


@pytest.mark.parametrize("pieces", [1, 8, 33, 34, 128, 1056])
def test_shallow_normal_has_the_reference_distance(reference, pieces):
    expected = float(reference[f"shallow.W1(pieces={pieces})"])
    assert float(distance(shallow_normal(pieces))) == pytest.approx(expected, rel=5e-5)


@pytest.mark.parametrize("pieces", [1, 2, 3, 10, 501])
def test_shallow_normal_is_increasing_symmetric_and_dyadic(pieces):
    network = shallow_normal(pieces)
    found = er.pieces(network)
    assert (network.nodes, len(found)) == (pieces + 2, pieces)
    slopes = [piece.slopes[0] for piece in found]
    assert min(slopes) > 0
    assert slopes == slopes[::-1]
    assert [piece.left for piece in found] == [1 - piece.right for piece in reversed(found)]
    assert all(x.denominator.bit_count() == 1 for p in found for x in (p.left, *p.slopes))


def test_shallow_normal_approaches_the_sharp_constant():
    sharp = 9 * mpmath.gamma(mpmath.mpf(2) / 3) ** 3 / (8 * mpmath.sqrt(2 * mpmath.pi))
    assert float(distance(shallow_normal(2000))) * 2000**2 == pytest.approx(float(sharp), rel=2e-4)


@pytest.mark.slow
def test_a_million_knots_stay_distinct_where_floats_would_merge_them():
    knots = [-bias for bias in shallow_normal(10**6).layers[0].affine.offsets]
    assert all(a < b < 1 for a, b in pairwise(knots))
    assert float(knots[-1]) == pytest.approx(1, abs=2e-16)


@pytest.mark.parametrize("n", [1, 2, 3, 12, 50])
def test_normalised_sum_is_centred_with_variance_one(n):
    network = normalised_sum(n)
    [weights] = network.layers[0].affine.weights
    variance = sum(w * w for w in weights) / 12
    assert network([Fraction(1, 2)] * n) == (0,)
    assert variance == 1 if n in (3, 12) else 1 - Fraction(1, 2**127) < variance < 1


@pytest.mark.parametrize("build", [shallow_normal, normalised_sum])
@pytest.mark.parametrize(
    ("size", "message"),
    [(0, "at least 1"), ("5/2", "whole number"), ("many", "not a finite"), (10**9, "1,000,000,00")],
)
def test_bad_sizes_are_refused(build, size, message):
    with pytest.raises(er.InputError, match=message):
        build(size)
