from fractions import Fraction
from itertools import product

import mpmath
import pytest
from flint import fmpq

import exactrelu as er
from exactrelu.arithmetic import fraction, rational
from exactrelu.constructions.circuits import CertificateError
from exactrelu.constructions.generators import dice_error, shallow_normal, uniform_to_normal
from exactrelu.constructions.generators._cramer import _mean_gap_to_normal, cramer_distance
from exactrelu.constructions.generators._dice import Dice

LOPSIDED = Dice(fmpq(4, 5), tuple(fmpq(k, 16) for k in (1, 3, 7, 4, 1)), (3, 2), fmpq(1, 2**30))


def distance(network):
    return er.wasserstein(er.pushforward(network, er.Uniform()), er.Normal(), digits=12)


def deconvolved(h, radius, flips):
    """Weights by a 256-point transform in mpmath, floored, with the rest given to the centre."""

    def spectrum(angle):
        coins = mpmath.fprod(mpmath.cos(angle / 2 ** (b + 1)) ** p for b, p in enumerate(flips, 1))
        uniform = mpmath.sinc(angle / 2 ** (len(flips) + 1))
        return mpmath.exp(-(angle**2) / (2 * mpmath.mpf(h) ** 2)) / (coins * uniform)

    with mpmath.workdps(40):
        samples = [(a, spectrum(a)) for a in (mpmath.pi * k / 128 for k in range(-128, 128))]
        half = [
            max(int(mpmath.fsum(s * mpmath.cos(j * a) for a, s in samples) * 2**56), 1)
            for j in range(1, radius + 1)
        ]
    counts = [*half[::-1], 2**64 - 2 * sum(half), *half]
    return Dice(rational(h), tuple(fmpq(c, 2**64) for c in counts), flips, fmpq(1, 2**70))


@pytest.mark.parametrize("eps", ["1e-3", "1e-6", "1e-12"])
def test_the_reference_dice_get_the_reference_bound(reference, eps):
    expected = reference[f"dice(eps={eps})"]
    dice = deconvolved(expected["h"], int(expected["R"]), tuple(map(int, expected["p"])))
    assert dice.network().nodes == int(expected["nodes"])
    assert float(cramer_distance(dice)) / float(expected["cramer_D"]) == pytest.approx(1, rel=1e-9)
    bound = float(dice_error(dice.network()))
    assert 0.99 < bound / float(expected["certified_W1_upper"]) <= 1
    assert uniform_to_normal(eps, "dice").nodes <= int(expected["nodes"])


def test_the_cramer_distance_agrees_with_quadrature_over_all_outcomes():
    masses = {}
    for outcome in product(*map(enumerate, LOPSIDED.laws)):
        (j, v), (a, w), (b, x) = outcome
        masses[4 * j + 2 * a + b] = masses.get(4 * j + 2 * a + b, 0) + v * w * x
    with mpmath.workdps(25):
        grain = mpmath.mpf(1) / 5
        edge, below = -grain * len(masses) / 2, 0
        total = 2 * mpmath.quad(lambda y: mpmath.ncdf(y) ** 2, [-12, edge])
        for mass in (mpmath.mpf(float(masses[k])) for k in sorted(masses)):
            line = (below, mass, edge)
            total += grain * mpmath.quad(
                lambda s, c=line: (c[0] + s * c[1] - mpmath.ncdf(c[2] + s * grain)) ** 2,
                [0, 1],
                method="gauss-legendre",
            )
            edge, below = edge + grain, below + mass
    enclosure = cramer_distance(LOPSIDED)
    assert enclosure.width < 1e-40
    assert abs(enclosure.lower - fraction(rational(total))) < 1e-20


@pytest.mark.parametrize(
    "eps", ["1e-1", "1e-2", "1e-3", "1e-4", pytest.param("1e-6", marks=pytest.mark.slow)]
)
def test_the_integrated_distance_lies_under_the_bound(eps):
    built = uniform_to_normal(eps, "dice")
    assert built.error_bound / 4 < distance(built.network()).upper <= built.error_bound


def test_wide_ramps_are_charged_to_the_bound():
    sharp = Dice.read(uniform_to_normal("1e-3", "dice").network())
    blunt = Dice(sharp.spacing, sharp.weights, sharp.flips, fmpq(1, 256)).network()
    assert dice_error(sharp.network()) < distance(blunt).lower <= dice_error(blunt)


@pytest.mark.parametrize("terms", [2, 5, 10])
def test_a_series_cut_short_still_encloses_the_mean_gap(terms):
    assert _mean_gap_to_normal(LOPSIDED, terms).contains(_mean_gap_to_normal(LOPSIDED, 60))


def test_the_tails_beyond_narrow_dice_are_charged():
    narrow = Dice(fmpq(1, 100), LOPSIDED.weights, LOPSIDED.flips, LOPSIDED.ramp).network()
    assert distance(narrow).upper <= dice_error(narrow) < 1


def test_the_network_throws_the_dice():
    # 3/8 is 2/7 along J = 0's cell; 2/7 is 3/7 along the falling cell of one head in three;
    # 4/7 is 9/14 along the falling cell of one head in two.
    total = (
        Fraction(1 - Fraction(3, 2), 2)
        + Fraction(1 - 1, 4)
        + (Fraction(5, 14) - Fraction(1, 2)) / 4
    )
    assert LOPSIDED.network()("3/8") == (Fraction(4, 5) * total,)


def test_every_changed_weight_fails(nudged):
    network = LOPSIDED.network()
    assert Dice.read(network) == LOPSIDED
    for i, layer in enumerate(network.layers):
        for row, column in product(range(layer.width), [None, *range(layer.affine.inputs)]):
            with pytest.raises(CertificateError, match="not those of chained dice"):
                dice_error(nudged(network, i, row, column, fmpq(1, 2**80)))


@pytest.mark.parametrize("eps", ["1e-3", "1e-12"])
def test_a_doubled_output_fails(doubled, eps):
    built = uniform_to_normal(eps, "dice")
    # W(2Z, Z) = E|Z| = 0.797…
    assert dice_error(doubled(built.network())) > Fraction(79, 100)
    with pytest.raises(CertificateError):
        built.check(doubled(built.network()))


def test_a_huge_scale_gets_a_valid_bound_at_once():
    network = er.compose(LOPSIDED.network(), er.Network([([[10**6]], [0])]))
    assert distance(network).upper <= dice_error(network)


@pytest.mark.parametrize("pieces", [1, 3, 4, 7])
def test_other_networks_are_not_taken_for_dice(pieces):
    with pytest.raises(CertificateError):
        dice_error(shallow_normal(pieces))
