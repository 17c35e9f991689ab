import math
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

import exactrelu as er
from exactrelu.constructions import tent
from exactrelu.measures.transport import box_coupling, box_masses, cube_distance, range_distance

TO_CENTRE = (math.sqrt(2) + math.asinh(1)) / 6


def tents(*teeth):
    return er.parallel(*map(tent, teeth), shared_input=True)


def test_a_space_filling_curve_gives_each_box_the_same_mass():
    boxes = product(range(3), repeat=3)
    assert box_masses(tents(1, 3, 9), 3) == dict.fromkeys(boxes, Fraction(1, 27))
    assert len(box_masses(tents(1, 3, 3), 3)) == 9


def test_boxes_are_half_open_and_the_outer_ones_are_unbounded(polyline):
    assert box_masses(polyline((0.5, 1), (0.5, 1)), 2) == {(1, 1): 1}
    assert box_masses(polyline((-1, 7), (3, 7)), 2) == {(0, 1): 0.375, (1, 1): 0.625}


def test_box_masses_of_two_inputs_are_areas():
    mean = er.Network([([["1/2", "1/2"]], [0])])
    assert box_masses(mean, 4) == {(0,): 0.125, (1,): 0.375, (2,): 0.375, (3,): 0.125}


@pytest.mark.parametrize(("teeth", "grid"), [((1, 5), 5), ((1, 2, 4), 2), ((1, 2, 4, 8), 2)])
def test_the_coupling_costs_what_the_formula_says(teeth, grid):
    exact_square = Fraction(len(teeth), 6 * grid**2)
    assert 0 <= box_coupling(tents(*teeth), grid) ** 2 - exact_square < 1e-20


@pytest.mark.parametrize("seed", range(10))
def test_both_bounds_agree_with_transport_when_masses_are_uneven(polyline, seed):
    rng = np.random.default_rng(seed)
    network = polyline(*rng.integers(-2, 11, (5, 2)) / 8)
    bracket = cube_distance(network)
    assert 0 < range_distance(network, 32) <= bracket.upper
    assert all(box_coupling(network, grid) >= bracket.lower for grid in (1, 2, 7))


@pytest.mark.parametrize("k", [1, 2, 8, 40])
def test_the_distance_to_a_tent_curve(k):
    exact = 1 / (3 * math.hypot(k, 1))
    assert 0.95 * exact < range_distance(tents(1, k), 9 * k + 20) <= exact


@pytest.mark.parametrize(
    ("weights", "biases", "exact"),
    [
        ([[0], [0]], [0.5, 0.5], TO_CENTRE),
        ([["1e400"], [0]], [-1, 0.5], 0.25),
        ([[4, 4], [4, -4], [0, 0]], [-4, 0, 0.5], 0.25),
        ([[1], [0], [0]], [0, 0.5, 0.5], TO_CENTRE),
    ],
)
def test_the_distance_to_a_flat(weights, biases, exact):
    bound = range_distance(er.Network([(weights, biases)]))
    assert 0.97 * exact < bound <= exact


def test_many_outputs_are_bounded_through_projections():
    # The distance from the 30-cube to its diagonal is a little under √(29/12).
    assert 1.1 < range_distance(tents(*[1] * 30)) < math.sqrt(29 / 12)


@pytest.mark.parametrize("function", [box_masses, box_coupling, range_distance])
@pytest.mark.parametrize("grid", [0, -2, 1.5, "many"])
def test_a_bad_grid_is_refused(function, grid):
    with pytest.raises(er.InputError, match=r"^grid: "):
        function(tents(1, 2), grid)


def test_limits_are_named():
    with pytest.raises(er.LimitError, match="boxes fit along an axis"):
        box_masses(tents(1, 2), 10**9)
    with pytest.raises(er.LimitError, match="6 inputs"):
        range_distance(er.Network([([[1] * 7] * 8, [0] * 8)]))


def test_the_coupling_brings_surplus_mass_all_the_way_back(polyline):
    assert box_coupling(polyline((100, 0.5), (100, 0.5)), 2) >= 99.5


def test_the_coupling_keeps_outputs_together_if_they_share_any_input():
    nearly_diagonal = er.Network([([[1, 0], [1, "1e-9"]], [0, 0])])
    assert box_coupling(nearly_diagonal, 8) > math.sqrt(2) / 6 - 1e-8
