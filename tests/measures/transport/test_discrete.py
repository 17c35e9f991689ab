from fractions import Fraction
from itertools import permutations

import mpmath
import numpy as np
import pytest

import exactrelu as er
from exactrelu.measures.transport import discrete_distance


def test_the_cost_is_euclidean():
    assert discrete_distance([(0, 0)], [(3, 4)]) == er.Enclosure.of(5)
    assert discrete_distance([("1/7", 0)], [("4/7", "4/7")]) == er.Enclosure.of("5/7")


def test_order_repeats_and_empty_atoms_do_not_matter():
    distance = discrete_distance(
        [(1, 2), (0, 0), (1, 2)], [(0, 0), (9, 9), (1, 2)], second_weights=[0.5, 0, 1]
    )
    assert distance == er.Enclosure.of(0)


@pytest.mark.parametrize("seed", range(10))
def test_equal_masses_are_matched_by_the_best_permutation(seed):
    first, second = np.random.default_rng(seed).random((2, 5, 2 + seed % 3))
    with mpmath.workdps(70):
        costs = [[mpmath.norm(mpmath.matrix(a) - mpmath.matrix(b)) for b in second] for a in first]
        best = min(sum(costs[i][j] for i, j in enumerate(p)) for p in permutations(range(5))) / 5
    distance = discrete_distance(first, second, digits=50)
    assert best in distance
    assert distance.width <= Fraction(1, 10**50)


@pytest.mark.parametrize("seed", range(10))
def test_points_on_a_line_agree_with_the_area_between_distribution_functions(seed):
    rng = np.random.default_rng(seed)
    a, b, p, q = (rng.random(n) for n in (9, 14, 9, 14))
    first, second = ([(3 * Fraction(x), 4 * Fraction(x)) for x in xs] for xs in (a, b))
    on_line = er.wasserstein(er.Discrete(a, p), er.Discrete(b, q), exact=True)
    distance = discrete_distance(first, second, first_weights=p, second_weights=q)
    assert distance.converged
    assert 5 * on_line.lower in distance


@pytest.mark.parametrize("seed", range(5))
def test_symmetry_and_the_triangle_inequality(seed):
    rng = np.random.default_rng(seed)
    a, b, c = (rng.integers(0, 6, (n, 3)) for n in (20, 27, 31))
    direct = discrete_distance(a, c)
    assert direct.width <= Fraction(1, 10**30)
    assert direct.overlaps(discrete_distance(c, a))
    assert direct.upper < discrete_distance(a, b).lower + discrete_distance(b, c).lower


@pytest.mark.parametrize("sign", [-1, 1])
def test_a_tie_that_floats_cannot_break(sign):
    tiny = Fraction(1, 10**25)
    distance = discrete_distance([(0, 0), (1, 1)], [(1 + sign * tiny, 0), (0, 1)], digits=40)
    assert distance.width <= Fraction(1, 10**40)
    assert 1 - (tiny / 2 if sign < 0 else 0) in er.Enclosure(
        distance.lower - tiny**2, distance.upper + tiny**2
    )


def test_numbers_that_no_float_holds():
    distance = discrete_distance(
        [(0, 0), ("3e400", "4e400")], [("1e-400", 0)], first_weights=["1e400", 1]
    )
    assert distance.converged
    assert abs(distance.lower - 5) < 1e-29


@pytest.mark.parametrize(
    ("first", "options", "message"),
    [
        ([], {}, "first: needs at least one point"),
        ([(0, 0), (1,)], {}, r"first\[1\]: has 1 coordinates"),
        ([(0, 0, 0)], {}, "second: its points have 2 coordinates"),
        ([(0, float("nan"))], {}, r"first\[0\]\[1\]: nan"),
        ([(0, 0)], {"first_weights": [1, 1]}, "first_weights: has 2 entries"),
        ([(0, 0)], {"first_weights": [-1]}, "cannot be negative"),
        ([(0, 0)], {"second_weights": [0]}, "second_weights: all are zero"),
        ([(0, 0)], {"digits": -1}, "digits: "),
    ],
)
def test_bad_input_is_refused(first, options, message):
    with pytest.raises(er.InputError, match=message):
        discrete_distance(first, [(1, 1)], **options)


def test_too_many_pairs_are_refused():
    points = [(i, 0) for i in range(2001)]
    with pytest.raises(er.LimitError, match="4,000,000 pairs"):
        discrete_distance(points, points)


@pytest.mark.parametrize("side", [-1, 1])
def test_points_with_long_denominators_pay_for_their_rounding(side):
    point = Fraction(1, 3) + Fraction(1, 3**200)
    assert point in discrete_distance([(0,)], [(side * point,)], digits=5)
