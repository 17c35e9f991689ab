"""What the scripts on circuits measure, against plain evaluation of the same networks."""

from fractions import Fraction as F

import mpmath
import pytest
from exactrelu.proofs import _circuits as shared
from exactrelu.proofs import lemma_02, lemma_03, theorem_05, theorem_06, theorem_08, theorem_09

import exactrelu as er
from exactrelu.checking import check
from exactrelu.constructions import circuits


def middles(low, high, count):
    return [low + (high - low) * F(2 * k + 1, 2 * count) for k in range(count)]


def values(network, points):
    return [float(output[-1]) for output in network.evaluate(points)]


def quantile(y):
    return mpmath.sqrt(2) * mpmath.erfinv(2 * float(y) - 1)


def test_the_largest_and_the_mean_error_of_a_power():
    network, points = theorem_05.small(3, 1).network(), middles(-1, 1, 2001)
    errors = [abs(y - x**3) for x, y in zip(points, values(network, points), strict=True)]
    mean = theorem_05.mean_error.cases(3, 1).second_opinions[shared.MEAN]

    assert max(errors) <= theorem_05.largest_error(network, 3).upper < 1.02 * max(errors)
    assert float(mean) == pytest.approx(sum(errors) / len(errors), rel=1e-3)


def test_the_radius_of_the_powers_need_not_be_whole():
    assert check("theorem-5", settings={"M": F(3, 2), "radius": F(1, 2)}).verdict == "verified"


def test_a_chord_is_furthest_from_a_power_between_its_ends():
    for side in (-1, 1):
        chord = er.Network([([[1]] * 4, [0] * 4)], domain=er.Box([sorted((0, side))]))
        assert float(theorem_05.largest_error(chord, 3)) == pytest.approx(2 / 27**0.5)
    line = map(F, (-1, 1, 1, 0))
    assert float(theorem_05.area(3, *line)) == pytest.approx(0.5, abs=1e-14)


@pytest.mark.parametrize("method", shared.METHODS)
def test_the_largest_error_from_the_normal_cdf(method):
    network, points = circuits.normal_cdf("0.1", method).network(), [*middles(-3, 3, 1201), -9, 9]
    pairs = zip(points, values(network, points), strict=True)
    largest = max(abs(y - mpmath.ncdf(float(x))) for x, y in pairs)
    found = theorem_06.true_error.cases(F(1, 10), method).values[shared.E]
    assert largest - 1e-12 <= float(found) <= 1.05 * largest


def test_the_density_has_each_slope_at_its_tangencies():
    points = theorem_06.tangencies(er.Enclosure.of(mpmath.npdf(2)).ball())
    assert list(map(float, points)) == pytest.approx([-2, 2])


def test_the_stairs_are_the_networks_values_and_cover_almost_everything():
    built = circuits.uniform_to_normal("0.1")
    network, stairs = built.network(), shared.stairs(built, -built.parameters["radius"])
    assert all(network(s.left) == network(s.right) == (s.level,) for s in stairs)
    assert 0 < 1 - sum(s.right - s.left for s in stairs) < F(1, 10**6)


def test_the_mean_error_of_the_quantile():
    low = F(float(mpmath.ncdf(-mpmath.log(10))))
    network, points = circuits.normal_quantile("0.1").network(), middles(low, 1 - low, 401)
    errors = [abs(y - quantile(x)) for x, y in zip(points, values(network, points), strict=True)]
    mean = theorem_08.mean_error.cases("clenshaw").second_opinions[shared.MEAN]
    assert float(mean) == pytest.approx(float(sum(errors)) / len(errors), rel=0.03)


def test_the_mass_on_ramps_widens_the_distance():
    built = circuits.uniform_to_normal("0.1")
    radius, width = built.parameters["radius"], built.parameters["ramp_width"]
    assert theorem_09.distance("clenshaw").width >= 4 * radius * width


def test_the_share_of_inputs_past_the_printed_error():
    settings = F(1, 5), F(1, 20), 5
    found = lemma_03.measure(*settings, "raised", power=1).values
    built = lemma_03.invert(lemma_03.line(*settings[:2], "raised"), F(1, 4), *settings)
    points = middles(0, F(1, 4), 1000)
    errors = [abs(x - 4 * y) for y, x in zip(points, values(built.network(), points), strict=True)]

    assert float(found[shared.E]) == pytest.approx(max(errors), abs=0.002)
    share = sum(error > 0.04125 for error in errors) / len(errors)
    assert float(found[lemma_03.EXCEEDS]) == pytest.approx(share, abs=0.002)


def test_the_share_on_which_two_networks_differ():
    ramped = circuits.replace_steps(lemma_02.THRESHOLD, "1/10")
    assert lemma_02.differing_share(lemma_02.THRESHOLD, ramped, None) == F(1, 30)


def test_leaving_the_steps_in_place_refutes_lemma_2(monkeypatch):
    def untouched(network, zeta, domain):
        return circuits.Ramped(network, F(1), F(0))

    monkeypatch.setattr(lemma_02, "remove_steps", untouched)
    assert check(lemma_02.statement, network=lemma_02.THRESHOLD).readings[0].verdict == "refuted"


def test_a_bound_alone_refutes_nothing():
    assert shared.certified_case(circuits.powers(2, 1, "0.1")).values[shared.E].lower == 0
