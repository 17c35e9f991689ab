import itertools
import math

import mpmath
import pytest

import exactrelu as er


def serra_by_enumeration(inputs, widths):
    total = 0
    for off in itertools.product(*(range(width + 1) for width in widths)):
        ranks = [inputs, *(width - j for width, j in zip(widths, off, strict=True))]
        if all(j <= min(ranks[: layer + 1]) for layer, j in enumerate(off)):
            total += math.prod(map(math.comb, widths, off))
    return total


@pytest.mark.parametrize(
    ("inputs", "widths", "expected"),
    [
        (1, [3, 3], (12, 16, 16, 16)),
        (2, [4, 4], (44, 121, 121, 121)),
        (3, [2, 4], (None, 22, 44, 60)),
        (10, [8], (None, 256, 256, 256)),
        (4, [], (1, 1, 1, 1)),
    ],
)
def test_known_values(inputs, widths, expected):
    found = er.counting_bounds(inputs, widths)
    assert (found.constructed, found.serra, found.montufar, found.zaslavsky) == expected


@pytest.mark.parametrize("inputs", range(1, 7))
def test_serra_is_its_defining_sum_and_the_bounds_are_ordered(inputs):
    for depth in (1, 2, 3):
        for widths in itertools.product((1, 2, 3, 5, 7), repeat=depth):
            found = er.counting_bounds(inputs, widths)
            assert found.serra == serra_by_enumeration(inputs, widths)
            assert (found.constructed or 1) <= found.serra <= found.montufar <= found.zaslavsky
            assert found.zaslavsky <= found.printed.lower


def test_printed_bound_is_enclosed_tightly_beyond_floats():
    printed = er.counting_bounds(784, [500] * 3, 10).printed
    with mpmath.workdps(80):
        assert (mpmath.e * 2294 / (784 * 4) + mpmath.e) ** (784 * 4) in printed
    assert printed.width < printed.lower / 10**25


@pytest.mark.parametrize("shape", [(0, [2]), (2, [0]), (2, [1.5]), (2, "33"), (2, [2], 0)])
def test_impossible_shapes_are_refused(shape):
    with pytest.raises(er.InputError):
        er.counting_bounds(*shape)


@pytest.mark.parametrize("shape", [(10**9, [2]), (150_000, [800_000])])
def test_vast_shapes_are_refused(shape):
    with pytest.raises(er.LimitError):
        er.counting_bounds(*shape)
