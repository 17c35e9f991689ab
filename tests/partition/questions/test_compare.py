from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest

import exactrelu as er

UNIT = er.Box([(-1, 1)])
IDENTITY = er.Network([([[1]], [0])])
ZERO = er.Network([([[0]], [0])])


def steps(slopes, weights, bias=0):
    hidden = [[slope] for slope in slopes], [0] * len(slopes), "step"
    return er.Network([hidden, ([weights], [bias])])


@pytest.mark.parametrize("seed", range(12))
def test_against_ppl(seed, random_network, ppl_pieces):
    # Weights from {-1, 0, 1} make shared units common, and the depths differ.
    f = random_network(seed, 2, 4, 3, 2, size=1 + seed % 2)
    g = random_network(seed + 100 * (seed % 3), 2, 4, 2, size=1 + seed % 2)
    corners = set()
    for piece in ppl_pieces(f):
        for other in ppl_pieces(g):
            other.shape.intersection_assign(piece.shape)
            corners |= other.vertices
    expected = max(abs(a - b) for x in corners for a, b in zip(f(x), g(x), strict=True))
    found = er.compare(f, g, er.Box.cube(2, -1, 1))
    assert found.difference == expected
    assert abs(f(found.at)[found.output] - g(found.at)[found.output]) == expected
    assert (found.is_attained, found.only_on_boundaries) == (True, False)


def test_the_same_function_from_different_units():
    split = er.Network([([[1], [-1]], [0, 0]), ([[1, -1]], [0])])
    assert er.compare(split, IDENTITY).is_same
    maximum = er.Network([([[1, -1], [0, 1]], [0, 0], ["relu", "identity"]), ([[1, 1]], [0])])
    mirrored = er.Network([([[-1, 1], [1, 0]], [0, 0], ["relu", "identity"]), ([[1, 1]], [0])])
    assert er.compare(maximum, mirrored).is_same


def test_a_permuted_and_rescaled_copy_with_many_inputs():
    rng = np.random.default_rng(0)
    sizes = pairwise([100, 20, 20, 3])
    (a, p), (b, q), (c, r) = layers = [
        (rng.normal(size=(m, n)), rng.normal(size=m)) for n, m in sizes
    ]
    order, scale = rng.permutation(20), 2.0 ** rng.integers(-3, 4, 20)
    copy = [((a * scale[:, None])[order], (p * scale)[order]), ((b / scale)[:, order], q), (c, r)]
    assert er.compare(er.Network(layers), er.Network(copy)).is_same


def test_only_the_unit_that_changed_is_searched():
    weights = np.random.default_rng(0).integers(-9, 10, (60, 30))
    f, g = (er.Network([(weights, [0] * 60), ([[first, *[1] * 59]], [0])]) for first in (1, 3))
    found = er.compare(f, g)
    assert found.difference is None
    assert f(found.at) != g(found.at)


def test_a_negative_factor_is_another_unit():
    f, g = (er.Network([([[sign]], [0]), ([[1]], [0])]) for sign in (1, -1))
    assert er.compare(f, g, UNIT).difference == 1


def test_a_spike_that_no_sample_would_find():
    width = Fraction(1, 10**50)
    knots = [Fraction(1, 3) + k * width for k in (-1, 0, 1)]
    spike = er.Network([([[1]] * 3, [-knot for knot in knots]), ([[1, -2, 1]], [0])])
    found = er.compare(spike, ZERO)
    assert (found.difference, found.at) == (width, (Fraction(1, 3),))


def test_a_constant_difference():
    assert er.compare(steps([1], [1], 2), steps([5], [1]), UNIT).difference == 2


def test_steps_that_differ_only_at_their_jump():
    f, g = steps([1], [1]), steps([-1], [-1], 1)
    for domain in (UNIT, er.Box([(0, 1)]), None):
        found = er.compare(f, g, domain)
        assert (found.difference, found.at, found.is_attained) == (1, (0,), True)
        assert found.only_on_boundaries
    assert er.compare(f, g, er.Box([("1e-9", 1)])).is_same


def test_a_difference_at_a_single_point_of_the_plane():
    signs = [[1, 0], [-1, 0], [0, 1], [0, -1]], [0] * 4, "step"
    at_origin = er.Network([signs, ([[-1] * 4], [1], "relu")])
    found = er.compare(at_origin, er.Network([([[0, 0]], [0])]))
    assert (found.difference, found.at, found.only_on_boundaries) == (1, (0, 0), True)


def test_a_difference_that_is_only_approached():
    found = er.compare(steps([1], [1]), IDENTITY, er.Box([(0, 1)]))
    assert (found.difference, found.at, found.is_attained) == (1, (0,), False)
    found = er.compare(steps([1], [1]), IDENTITY, UNIT)
    assert (found.difference, found.at, found.is_attained) == (1, (-1,), True)


def test_a_slice():
    x, y = (er.Network([([row], [0])]) for row in ([1, 0], [0, 1]))
    assert er.compare(x, y, er.Slice([[0, 0], [1, 1]])).is_same
    found = er.compare(x, y, er.Slice([[0, 0], [1, 4]]))
    assert (found.difference, found.at) == (3, (1,))


def test_the_box_of_either_network_applies():
    boxed = er.Network(ZERO.layers, domain=er.Box([(0, 7)]))
    assert er.compare(IDENTITY, boxed).difference == er.compare(boxed, IDENTITY).difference == 7
    with pytest.raises(er.InputError, match="different boxes"):
        er.compare(boxed, er.Network(ZERO.layers, domain=UNIT))


def test_refusals():
    with pytest.raises(er.InputError, match="have 1 and 2 outputs"):
        er.compare(IDENTITY, er.Network([([[1], [1]], [0, 0])]))
    with pytest.raises(er.InputError, match="ends in Tanh"):
        er.compare(IDENTITY, er.Network(IDENTITY.layers, trailing="Tanh"))


@pytest.mark.parametrize("seed", range(30))
def test_steps_against_brute_force(seed, random_network):
    # With Steps alone the difference is constant between the first layer's multiples of 1/4.
    f, g = (random_network(s, 1, 3, 2, 1, kinds=("step",), size=2) for s in (seed, seed + 50))
    gaps = [abs(f(x)[0] - g(x)[0]) for x in (Fraction(k, 8) for k in range(-8, 9))]
    found = er.compare(f, g, UNIT)
    assert (found.difference, found.is_attained) == (max(gaps), True)
    assert found.only_on_boundaries == (any(gaps) and not any(gaps[1::2]))
