import json
import math
from fractions import Fraction

import numpy as np
import pytest

import exactrelu as er
from exactrelu.constructions import space_filling, tent
from exactrelu.measures.transport import _cube, _mesh, cube_distance

# The mean distance from the unit square to its centre; to a corner it is twice that.
TO_CENTRE = (math.sqrt(2) + math.asinh(1)) / 6


def tents(*teeth):
    return er.parallel(*map(tent, teeth), shared_input=True)


def assert_narrow(bracket, gap=Fraction(1, 20)):
    assert bracket.converged
    assert bracket.width <= gap * bracket.lower


@pytest.fixture(scope="module")
def reference(shared):
    return {
        k: v["value"] for k, v in json.loads((shared / "reference-values.json").read_text()).items()
    }


@pytest.mark.parametrize("k", [2, 4, 8])
def test_tent_curves_match_the_reference(reference, k):
    bracket = cube_distance(tents(1, k))
    assert_narrow(bracket)
    assert reference[f"tent.W1(k={k})"] in bracket
    assert reference[f"tent.W1_pot(k={k})"] in bracket
    for name in {f"tent.bracket(k={k})", f"bracket.tent k={k}"} & set(reference):
        assert bracket.overlaps(er.Enclosure(*map(Fraction, reference[name])))


def test_other_curves_match_the_reference(reference, polyline):
    for name, network in {
        "(x,t_2,t_4)": tents(1, 2, 4),
        "polyline (0,0),(1,1/4),(1/4,1/2),(3/4,1)": polyline(
            (0, 0), (1, "1/4"), ("1/4", "1/2"), ("3/4", 1)
        ),
    }.items():
        bracket = cube_distance(network)
        assert_narrow(bracket)
        assert bracket.overlaps(er.Enclosure(*map(Fraction, reference[f"bracket.{name}"])))


def test_the_bracket_narrows_on_request():
    for gap in map(Fraction, ["0.5", "0.05", "0.01"]):
        bracket = cube_distance(tents(1, 2), gap=gap)
        assert_narrow(bracket, gap)
        assert 0.1591587167 in bracket


@pytest.mark.parametrize(
    ("points", "distance"),
    [
        ([(0.5, 0.5)] * 2, TO_CENTRE),
        ([(1, 0)] * 3, 2 * TO_CENTRE),
        ([(0, 0.5), (1, 0.5)], 0.25),
        ([(0, 0.5), (1, 0.5), (0, 0.5)], 0.25),
        ([(0, 0.5, 0.5), (1, 0.5, 0.5)], TO_CENTRE),
        ([(0, -3), (1, -3)], 3.5),
        ([(0, 511), (1, 511)], 510.5),
        ([(0, 512), (1, 512)], 511.5),
        ([(0, -512), (1, -512)], 512.5),
        ([(0, "-1e400"), (1, "-1e400")], 10**400 + Fraction(1, 2)),
        ([(2,), (4,)], 2.5),
    ],
)
def test_known_distances(polyline, points, distance):
    bracket = cube_distance(polyline(*points), gap="0.02")
    assert distance in bracket
    assert_narrow(bracket, Fraction(1, 50))


def test_a_jump_carries_no_mass():
    # Half the mass at each end of the bottom edge: two half-squares, each sent to its corner.
    jump = er.Network([([[1]], ["-1/2"], "step"), ([[1], [0]], [0, 0])])
    a, b = 0.5, 1
    diagonal = math.hypot(a, b)
    to_corner = diagonal / 3 + (a**2 / b * math.asinh(b / a) + b**2 / a * math.asinh(a / b)) / 6
    bracket = cube_distance(jump)
    assert to_corner in bracket
    assert_narrow(bracket)


@pytest.mark.parametrize(("share", "slope"), [("1e-9", "5e17"), ("1e-20", "4e22"), ("1e-6", "2e9")])
def test_a_little_mass_far_away_counts_and_spoils_nothing(share, slope):
    # The last stretch of the middle line climbs away, and adds its mean height to 1/4.
    share, slope = Fraction(share), Fraction(slope)
    spike = er.Network([([[1], [1]], [0, share - 1]), ([[1, 0], [0, slope]], [0, "1/2"])])
    bracket = cube_distance(spike)
    assert Fraction(1, 4) + slope * share**2 / 2 in bracket
    assert_narrow(bracket)


def test_many_short_pieces_give_the_same_distance(polyline):
    points = [(Fraction(i, 2000), 1 - abs(1 - Fraction(i, 1000))) for i in range(2001)]
    bracket = cube_distance(polyline(*points))
    assert 0.1591587167 in bracket
    assert_narrow(bracket)


@pytest.mark.parametrize("seed", range(12))
def test_symmetries_of_the_cube_and_the_triangle_inequality(polyline, seed):
    rng = np.random.default_rng(seed)
    points = rng.integers(-4, 13, (4, 2 + seed % 2)) / 8
    points[1] = points[2 if seed % 3 else 1]
    bracket = cube_distance(polyline(*points), gap="0.04")
    assert_narrow(bracket, Fraction(1, 25))
    assert bracket.overlaps(cube_distance(polyline(*(1 - points[::-1, ::-1]))))
    moved = cube_distance(polyline(*(points + np.eye(points.shape[1])[0] / 16)))
    assert moved.lower <= bracket.upper + Fraction(1, 16)
    assert bracket.lower <= moved.upper + Fraction(1, 16)


@pytest.mark.parametrize("scale", [1, 100])
def test_a_tangled_curve_converges_near_the_cube_and_far_from_it(polyline, scale):
    walk = np.random.default_rng(6).normal(size=(401, 2)).cumsum(axis=0) * scale / 40
    bracket = cube_distance(polyline(*(walk + 0.5)))
    assert_narrow(bracket)
    to_centre = np.linalg.norm(walk, axis=1).mean()
    assert to_centre - TO_CENTRE < bracket.upper < to_centre + TO_CENTRE


def test_a_surface_in_the_cube():
    sheet = er.Network([([[1, 0], [0, 1], [0, 0]], [0, 0, "1/2"])])
    bracket = cube_distance(sheet, gap="0.2")
    assert "1/4" in bracket
    assert_narrow(bracket, Fraction(1, 5))


def test_the_work_limit_leaves_a_wider_bracket(monkeypatch):
    monkeypatch.setattr(_mesh, "CELLS", 300)
    bracket = cube_distance(tents(1, 2), gap="0.001")
    assert not bracket.converged
    assert 0.1591587167 in bracket
    assert bracket.width < 0.03


def test_distance_zero_is_enclosed_but_never_converges(monkeypatch):
    monkeypatch.setattr(_mesh, "CELLS", 300)
    bracket = cube_distance(tent(3))
    assert (bracket.lower, bracket.converged) == (0, False)
    assert bracket.upper < 0.001


def test_many_inputs_and_outputs_in_independent_blocks():
    # Ten copies of (x, t₂): √10 times one copy's distance below, √(20/6)/2 above.
    bracket = cube_distance(er.parallel(*[tents(1, 2)] * 10))
    assert 0.148 < bracket.lower / math.sqrt(10) < 0.1591587167
    assert float(bracket.upper) == pytest.approx(math.sqrt(20 / 6) / 2)


def test_a_network_too_large_to_decompose_still_gets_a_bracket():
    # Both outputs are 5 + mean(x), near (5.5, 5.5): at least √2·5 away on average.
    bracket = cube_distance(er.Network([([["1/40"] * 40] * 2, [5, 5])]))
    assert not bracket.converged
    assert 6.3 < bracket.lower < 5 * math.sqrt(2) < 7.1 < bracket.upper < 7.8


@pytest.mark.slow
def test_a_curve_too_fine_for_transport_is_coupled_by_boxes():
    bracket = cube_distance(space_filling(1, 2, 36, 2).network())
    assert bracket.lower <= 1 / (3 * math.hypot(256, 1)) < bracket.upper < 0.58 / 256


@pytest.mark.parametrize("gap", [0, -1, "5%", float("nan"), None])
def test_a_bad_gap_is_refused(gap):
    with pytest.raises(er.InputError, match=r"^gap: "):
        cube_distance(tents(1, 2), gap=gap)


def test_a_trailing_function_is_refused():
    with pytest.raises(er.InputError, match="ends in Tanh"):
        cube_distance(er.Network([([[1], [1]], [0, 0])], trailing="Tanh"))


def test_mass_far_away_pays_for_its_spread(polyline):
    # The mean of √(10¹⁸ + y²) over |y| ≤ 10⁷ is 10⁹ + 16,666.4, and the cube is half a unit nearer.
    bracket = cube_distance(polyline((10**9, -(10**7)), (10**9, 10**7)))
    assert bracket.lower < 10**9 + 16_665 < bracket.upper


@pytest.mark.parametrize("weight", ["1e-9", "-1e-9", "-1/4"])
def test_too_large_to_decompose_but_symmetric_about_the_centre(weight):
    # Each output has the deviation √(40/12)·|weight|, so the point is within 3|weight| on average.
    weight = Fraction(weight)
    bracket = cube_distance(er.Network([([[weight] * 40] * 2, [Fraction(1, 2) - 20 * weight] * 2)]))
    assert bracket.lower < TO_CENTRE + 3 * abs(weight)
    assert bracket.upper > TO_CENTRE - 3 * abs(weight)


def test_shortening_the_ends_rounds_outwards():
    assert "1/3" in _cube._common([er.Enclosure.of("1/3")], Fraction(1))
