"""Networks built to strain the sign filter: nearly degenerate, subnormal, huge or very deep."""

from fractions import Fraction
from itertools import pairwise

import numpy as np

import exactrelu as er
from tests import oracle


def stacked(matrices, units="r"):
    """Layers from matrices whose last columns are biases, with their sum as the output."""
    layers = [(m[:, :-1], m[:, -1], (units * len(m))[: len(m)]) for m in matrices]
    return [*layers, (np.ones((1, len(matrices[-1]))), np.zeros(1), "i")]


def gaussian(rng, *widths):
    return [rng.normal(size=(width, fan_in + 1)) for fan_in, width in pairwise(widths)]


def whole(rng, reach, *widths):
    shapes = [(width, fan_in + 1) for fan_in, width in pairwise(widths)]
    return [rng.integers(-reach, reach + 1, shape).astype(object) for shape in shapes]


def nudged(rng, matrix, bits):
    return matrix + rng.integers(-3, 4, matrix.shape).astype(object) * Fraction(1, 2**bits)


def concurrent(rng, inputs, bits):
    """Hyperplanes that all but pass through one point, and a second layer that all but does."""
    first, second = (m * Fraction(1, 7) for m in whole(rng, 9, inputs, inputs + 3, 2))
    first[:, -1] = -first[:, :-1] @ [Fraction(1, k + 3) for k in range(inputs)]
    second[:, -1] = 0
    return stacked([nudged(rng, first, bits), nudged(rng, second, bits)])


def parallel(rng, inputs, bits):
    """Near copies of one hyperplane, whose differences are then magnified."""
    first, second = whole(rng, 9, inputs, 4, 3)
    first[0, -1] = 1
    second[:, -2], second[:, -1] = -second[:, :-2].sum(axis=1), 0
    return stacked([nudged(rng, first[[0] * 4] * Fraction(1, 3), bits), second * 2**bits])


def cancelling(rng, inputs, bits):
    """Exact float weights that add a large term and take it away again."""
    first, second, third = gaussian(rng, inputs, 4, 3, 2)
    first[1], second[:, 0] = first[0], second[:, 0] * 2.0 ** (bits - 10)
    second[:, 1] = -second[:, 0]
    second = second[:, [0, 2, 3, 1, 4]]
    return stacked([first[[0, 2, 3, 1]], second, third])


def scaled(*exponents):
    def build(rng, inputs):
        matrices = gaussian(rng, inputs, *[3] * len(exponents))
        # Later biases would swamp what comes before, or be swamped by it.
        for matrix in matrices[1:]:
            matrix[:, -1] = 0
        return stacked([m * 2.0**e for m, e in zip(matrices, exponents, strict=True)])

    return build


def ragged(rng, inputs):
    """Every weight at a scale of its own."""
    exponents = [-1070, -1040, -600, -295, -60, 0, 0, 0, 0, 0, 60, 295, 600, 1020]
    return stacked([m * 2.0 ** rng.choice(exponents, m.shape) for m in gaussian(rng, inputs, 4, 3)])


def deep(rng, inputs):
    """Rotations that are far from every kink, so that errors grow for 60 layers before a cut."""
    first, last = gaussian(rng, inputs, 2, 3)
    turn = np.array([[0.6, -0.8, 0], [0.8, 0.6, 0]])
    return [*stacked([first, *[turn] * 60], "i")[:-1], *stacked([last])]


def deep_folds(rng, inputs):
    """Cells that shrink threefold in each layer."""
    fold = np.array([[Fraction(-31, 10), 1]])
    return stacked([gaussian(rng, inputs, 1)[0], *[fold] * 36])


def wide(rng, inputs):
    """Several words of units, of which a few cross the cube."""
    first, second = gaussian(rng, inputs, 140, 70)
    first[:, -1] *= 10.0 ** rng.choice([0, 4], 140, p=[0.03, 0.97])
    second[[3, 66], -1] -= second[[3, 66], :-1] @ np.maximum(first[:, -1], 0)
    return stacked([first, second])


def long_sum(rng, inputs):
    """Three hundred equal terms, whose roundings lean one way."""
    first = np.tile(gaussian(rng, inputs, 1)[0], (300, 1))
    second = np.full((3, 301), 0.1) * rng.normal(size=(3, 1))
    second[:, -1] = rng.normal(size=3)
    return stacked([first, second])


def sparse(rng, inputs):
    first = whole(rng, 9, inputs, 4)[0][np.arange(100) % 4] * Fraction(1, 3)
    second = np.zeros((90, 101), object)
    for unit, row in enumerate(second):
        row[[unit, (unit + 65) % 100, 100]] = 2, -3, Fraction(unit % 2, 3**20)
    return stacked([first, second], "rrrs" if inputs == 1 else "r")


def integers(reach):
    return lambda rng, inputs: stacked(whole(rng, reach, inputs, 4, 3, 2))


def fractions(rng, inputs):
    matrices = whole(rng, 9, inputs, 4, 4)
    return stacked(
        [m * Fraction(1) / rng.integers(1, 999, m.shape).astype(object) for m in matrices]
    )


def steps(rng, inputs):
    return stacked([m * Fraction(1, 10) for m in whole(rng, 4, inputs, 4, 4, 3)], "rsri")


def steps_in_floats(rng, inputs):
    return stacked([m.astype(np.float32) for m in gaussian(rng, inputs, 4, 4, 2)], "srri")


def absorbing(rng, inputs):
    """A sum that loses its only lasting term even in twice the precision."""
    first = whole(rng, 3, inputs, 2)[0][[0, 0, 1, 0, 0]] + np.eye(1, inputs + 1, dtype=int) * 4
    second = np.array([[2.0**120, 2.0**60, 1, -(2.0**60), -(2.0**120), -0.5]])
    return [*stacked([first], "i")[:-1], *stacked([second])]


def integers_then_floats(rng, inputs):
    """Large exact points, at which rounded forms vanish."""
    first, second = whole(rng, 2 ** (20 // inputs), inputs, 3)[0], gaussian(rng, 3, 5)[0]
    second[:, -1] = 0
    return stacked([first, second])


def integers_then_fractions(rng, inputs):
    """Exact forms, under weights whose roundings are all that their sum would show."""
    first, second = whole(rng, 3, inputs, 2, 3)
    first[:, 0] += 4
    large = Fraction(2**56, 3)
    second = np.column_stack([second[:, 0] + large, [-large] * 3, second[:, 1:]])
    return [*stacked([first[[0, 0, 1]]], "i")[:-1], *stacked([second])]


def near_twins(rng, inputs):
    """Multiples of a unit, and others that agree with it on a part of the domain or nearly."""
    first, second = gaussian(rng, inputs, 2, 5)
    first[:, 1:-1] *= [[0], [1]]
    first[0, -1] = 0
    second[:] = second[0]
    second[:, 2] = 0
    second[1:] *= [[-2, -2, 0], [1, 3, 0], [0.5, 0.5, 0], [-1, -1 - 2.0**-50, 0]]
    return stacked([first, second], "rri")


def convolution(rng, inputs):
    """A layer so wide and sparse that exact forms are found one by one."""
    first, last = whole(rng, 9, inputs, 3)[0] * Fraction(1, 3**20), whole(rng, 2, 256, 2)[0]
    second = np.zeros((256, 301), object)
    second[range(256), range(256)], second[range(256), range(1, 257)] = Fraction(1, 7), -1
    return stacked([first[np.arange(300) % 3], second, last], "rrs")


def with_gap(build, bits):
    return lambda rng, inputs: build(rng, inputs, bits)


FAMILIES = {
    **{
        f"{build.__name__}-{bits}": with_gap(build, bits)
        for build in (concurrent, parallel, cancelling)
        for bits in (20, 35, 45, 50, 55, 80)
    },
    "subnormal": scaled(-1060, 0),
    "underflowing": scaled(-290, -290, -290, -190, 290),
    "huge": scaled(1020, 0),
    "overflowing": scaled(290, 290, 290, 140, 10),
    **{f"integers-{bits}": integers(2**bits) for bits in (1, 7, 12, 13, 24, 60)},
    **{
        build.__name__: build
        for build in (
            ragged,
            deep,
            deep_folds,
            wide,
            long_sum,
            sparse,
            convolution,
            fractions,
            steps,
            steps_in_floats,
            absorbing,
            integers_then_floats,
            integers_then_fractions,
            near_twins,
        )
    },
}


def domain_of(shape, inputs):
    """The same domain for the product and for the oracle."""
    if shape == "space":
        return er.Space(inputs), oracle.polyhedron(inputs)
    if shape == "wedge":
        normals, offsets = [[0.3] * inputs, [-0.7, *[0.1] * (inputs - 1)]], [0.9, 1.1]
        walls = zip(normals, offsets, strict=True)
        return er.Polytope(normals, offsets), oracle.polyhedron(inputs, walls)
    bounds = [(-1, 1) if shape == "cube" else (-0.7, Fraction(4, 3))] * inputs
    return er.Box(bounds), oracle.box(bounds)
