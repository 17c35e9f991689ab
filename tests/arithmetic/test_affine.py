import pickle
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import exactrelu as er

finite = st.floats(allow_nan=False, allow_infinity=False)


@given(arrays(np.float64, (2, 3), elements=finite | st.integers(-4, 4).map(float)))
def test_every_view_of_a_float_array_is_exact(matrix):
    expected = [[Fraction(entry) for entry in row] for row in matrix.tolist()]
    affine = er.AffineMap(matrix[:, :-1], matrix[:, -1])
    integers, denominator = affine.integers

    assert [[*w, b] for w, b in zip(affine.weights, affine.biases, strict=True)] == expected
    assert [[Fraction(int(n), int(denominator)) for n in r] for r in integers.tolist()] == expected
    assert pickle.loads(pickle.dumps(affine)) == affine


@pytest.mark.parametrize("dtype", [np.int32, np.int64, np.uint64])
def test_integers_that_floats_cannot_hold_stay_exact(dtype):
    largest = np.iinfo(dtype).max
    assert er.AffineMap(np.array([[largest]], dtype))([1]) == (int(largest),)


def test_a_map_does_not_follow_its_array():
    weights = np.ones((1, 1))
    affine = er.AffineMap(weights)
    weights[0, 0] = 2
    assert affine([1]) == (1,)


def test_composition_and_stacking():
    inner, outer = er.AffineMap([[1, 2], [3, 4]], [5, 6]), er.AffineMap([[3, -1]], ["1/2"])
    assert outer.after(inner) == er.AffineMap.sparse([{1: 2}], ["19/2"], 2)
    assert er.AffineMap.stack([inner, outer])([1, 1, 2, 0]) == (8, 13, 6.5)
    assert er.AffineMap.stack([inner, outer], shared_input=True)([1, 1]) == (8, 13, 2.5)


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda: er.AffineMap([[1, 2], [3]]), r"weights\[1\]: has 1 entries"),
        (lambda: er.AffineMap([]), "empty"),
        (lambda: er.AffineMap([[1]], [1, 2]), "biases: has 2"),
        (lambda: er.AffineMap(np.array([[1, np.nan]])), r"weights\[0\]\[1\]"),
        (lambda: er.AffineMap.sparse([{2: 1}], None, 2), "outside 0 to 1"),
        (lambda: er.AffineMap([[1, 2]]).after(er.AffineMap([[1]])), "cannot feed"),
    ],
)
def test_malformed_maps_are_refused(build, cause):
    with pytest.raises(er.InputError, match=cause):
        build()
