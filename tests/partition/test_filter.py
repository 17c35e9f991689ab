"""The compiled kernel, stepped in lockstep with exact arithmetic.

At every stop each form must lie within its slack, each point within its radius, and each decided
sign must be right. A bound that is too small fails here long before it causes a miscount.
"""

from collections import Counter
from fractions import Fraction
from itertools import pairwise
from math import isfinite

import numpy as np
import pytest
from flint import fmpq, fmpq_mat
from numba import njit

import exactrelu as er
from exactrelu.partition import _search
from exactrelu.partition._cells import list_cells, read_cells
from exactrelu.partition._exact import ExactForms, lowest_terms
from exactrelu.partition._kernel.entry import kernel
from exactrelu.partition._kernel.layout import (
    COUNT,
    EXTREMES,
    LIST,
    NEGATIVE,
    ON,
    PAUSED,
    WITHOUT,
    workspace_at,
)
from exactrelu.partition._kernel.points import combine_integers, interpolate
from exactrelu.partition._memory import Capacity, Memory
from exactrelu.partition._problem import pose
from exactrelu.partition._rounded import round_layer
from tests import oracle
from tests.random_networks import network_of

UNIT, SMALL = fmpq(1, 2**53), 2**26


def exact(value):
    return fmpq(*value.as_integer_ratio())


def mask(words):
    return int.from_bytes(words.tobytes(), "little")


class Lockstep:
    """A search whose kernel takes one step at a time, and is audited before and after each."""

    def __init__(self, problem, mode):
        self.search = _search.Search(problem, mode)
        self.search._kernel = self._step
        self.seen = Counter()
        self._memory = None
        self._matrices = [
            fmpq_mat([[*map(exact, row), exact(bias)] for row, bias in _rows(layer.affine)])
            for layer in problem.layers
        ]

    def run(self):
        while not self.search.is_finished:
            self.search.advance()
            self.search.take_output()
        return self.search.counts[-1]

    def _step(self, address, _):
        kernel()(address, -1)  # This only derives the bounds of what Python has written.
        self._audit(after_python=True)
        status = kernel()(address, 0)
        self._audit(after_python=False)
        return status

    def _audit(self, after_python):
        memory = self.search.memory
        if memory is not self._memory:
            self._memory, self._frames, self._points = memory, [], {}
        if height := memory.space["height"]:
            cell = memory.cells[height - 1]
            self._audit_frames(int(cell["frame"]), after_python)
            self._audit_corners(cell)

    def _audit_frames(self, last, after_python):
        memory, frames = self._memory, self._frames
        del frames[last + 1 :]
        for index in range(last + 1):
            patterns = mask(memory.ints("patterns")[: memory.word_offsets[index]])
            if index == len(frames) or frames[index]["patterns"] != patterns:
                forms = self._true_forms(index, patterns >> 64 * memory.word_offsets[index - 1])
                frames[index:] = [{"patterns": patterns, "forms": forms, "bytes": None}]
            frame, floats = frames[index], memory.forms(index)
            if frame["bytes"] == floats.tobytes():
                continue
            frame["bytes"] = floats.tobytes()
            is_integral = memory.frames[index]["is_integral"]
            # A frame holds its forms times a positive number, which depends on who wrote it.
            if after_python:
                integers, denominator = frame["forms"].numer_denom()
                highest = 1 if is_integral else max(map(abs, integers.entries()))
                frame["scale"] = fmpq(denominator, highest)
            else:
                constant = self.search.problem.rounded[index].weights[-16]
                frame["scale"] = frames[index - 1]["scale"] * exact(constant)
            *units, one = (frame["forms"] * frame["scale"]).tolist()
            table = floats.transpose(0, 2, 1).reshape(-1, floats.shape[1]).tolist()
            for true, row in [*zip(units, table, strict=False), (one, table[-16])]:
                self._audit_form(true, row, is_integral)

    def _true_forms(self, index, pattern):
        """A frame's forms on the current cell, and then the constant's."""
        problem = self.search.problem
        one = [0] * problem.chart.dimension + [1]
        if index == 0:
            matrix, denominator = problem.chart.forms
            return fmpq_mat([*(fmpq_mat(matrix) / denominator).tolist(), one])
        outputs = self._frames[index - 1]["forms"].tolist()[: self._matrices[index - 1].ncols() - 1]
        for unit, kind in enumerate(problem.layers[index - 2].units if index > 1 else ()):
            if kind != er.Activation.IDENTITY and not pattern >> unit & 1:
                outputs[unit] = [0] * len(one)
            elif kind == er.Activation.STEP:
                outputs[unit] = one
        return fmpq_mat([*(self._matrices[index - 1] * fmpq_mat([*outputs, one])).tolist(), one])

    def _audit_form(self, true, row, is_integral):
        coefficients, (slack, norm) = row[1 : len(true) + 1], row[-2:]
        if not isfinite(slack):
            return
        self.seen["forms"] += 1
        coefficients = [*map(exact, coefficients)]
        length = sum(map(abs, coefficients))
        if is_integral:
            assert coefficients == true
            assert length <= SMALL
            assert all(c.q == 1 for c in coefficients)
        else:
            error = sum(abs(c - t) for c, t in zip(coefficients, true, strict=True))
            assert error + (len(true) + 1) * UNIT * length <= exact(slack)
            assert slack >= 2.0**-600 or not any(true)
        if isfinite(norm):
            assert max(length, sum(map(abs, true))) <= exact(norm)
            assert isfinite(norm * SMALL), "a value could overflow"

    def _audit_corners(self, cell):
        memory, frame, corners = self._memory, int(cell["frame"]), int(cell["corners"])
        path = memory.path[: cell["depth"]].tolist()
        if cell["birth_frame"] >= 0:
            path[-1] = [int(cell[name]) for name in ("birth_frame", "unit", "side", "slot")]
        facets = {slot: (at, unit, side) for at, unit, side, slot in path if slot >= 0}
        units = mask(self.search.problem.rounded[frame].masks[0])
        units &= ~sum(1 << unit for _, unit, side, _ in path if side == WITHOUT)
        table = memory.ints_at(int(cell["points"]), corners * (1 + memory.facet_words))
        forms = self._frames[frame]["forms"]
        first, last = memory.word_offsets[frame : frame + 2]
        for corner, point in enumerate(table[:corners].tolist()):
            coordinates = memory.floats("coordinates").reshape(-1, memory.stride)[point]
            signs = memory.ints("signs").reshape(-1, memory.sign_stride)[
                point, 2 * first : 2 * last
            ]
            radius, size = float(memory.floats("radius")[point]), memory.floats("size")[point]
            state = coordinates.tobytes(), radius, size, signs.tobytes(), path
            known = self._points.get(point)
            if known and known[0] is forms and known[1] == state:
                continue
            true = self._true_corner(facets, mask(table[corners + corner :: corners]))
            self._points[point] = forms, state, true.entries()
            self._audit_point(true.entries(), coordinates[: true.nrows()].tolist(), radius, size)
            self._audit_signs((forms * true).entries(), units, mask(signs[::2]), mask(signs[1::2]))

    def _true_corner(self, facets, incidence):
        size = self.search.problem.chart.dimension + 1
        through, others = [], []
        for slot, (at, unit, side) in facets.items():
            forms, sign = self._frames[at]["forms"], -1 if side == NEGATIVE else 1
            assert side != ON or incidence >> slot & 1
            row = [sign * forms[unit, k] for k in range(size)]
            (through if incidence >> slot & 1 else others).append(row)
        basis, nullity = fmpq_mat(through).numer_denom()[0].nullspace()
        assert nullity == 1
        corner = fmpq_mat([[basis[k, 0]] for k in range(size)])
        values = (fmpq_mat(others) * corner).entries()
        assert all(value * values[0] > 0 for value in values), "the incidences are wrong"
        return corner if values[0] > 0 else -corner

    def _audit_point(self, true, coordinates, radius, size):
        if not isfinite(radius) or not all(map(isfinite, coordinates)):
            return
        self.seen["points"] += 1
        largest = max(map(abs, coordinates))
        if radius == 0:
            assert largest == size <= SMALL
            assert all(x.is_integer() for x in coordinates)
        else:
            assert largest <= size * (1 + 2.0**-30)
        # Each coordinate confines the multiple of the true point to an interval.
        allowed = exact(radius) - 20 * UNIT if radius else 0
        lows, highs = [0], []
        for x, t in zip(map(exact, coordinates), true, strict=True):
            if t:
                lows.append(x / t - allowed / abs(t))
                highs.append(x / t + allowed / abs(t))
            else:
                assert abs(x) <= allowed
        assert max(lows) <= min(highs)

    def _audit_signs(self, values, units, may_be_positive, may_be_negative):
        decided = units & ~(may_be_positive & may_be_negative)
        self.seen["decided"] += decided.bit_count()
        self.seen["undecided"] += (units & ~decided).bit_count()
        assert (
            sum((z > 0) << i for i, z in enumerate(values)) & decided == may_be_positive & decided
        )
        assert (
            sum((z < 0) << i for i, z in enumerate(values)) & decided == may_be_negative & decided
        )


class Saboteur(Lockstep):
    """Also moves each new form and point to the very edge of a wider bound.

    Roundings seldom come near their bounds, but these errors do, so the kernel has to carry every
    one of them forward in full.
    """

    def __init__(self, problem, mode, rng, bits):
        super().__init__(problem, mode)
        self._rng, self._error = rng, 2.0**-bits

    def _step(self, address, effort):
        status = super()._step(address, effort)
        memory = self._memory
        if status == PAUSED and self._rng.random() < 0.5:
            cell = memory.cells[memory.space["height"] - 1]
            if self._rng.random() < 0.3:
                self._move_forms(int(cell["frame"]), address)
            for point in memory.ints_at(int(cell["points"]), int(cell["corners"])).tolist():
                self._move_point(point)
        return status

    def _move_forms(self, frame, address):
        memory = self._memory
        forms = memory.forms(frame)[:-2]
        errors = forms[:, -1] * self._error * self._rng.choice([-1, 0, 1], forms[:, 0].shape)
        forms[:, 0] += abs(errors)
        forms[:, 1 + self._rng.integers(memory.space["dimension"] + 1)] += errors
        memory.frames[frame]["is_integral"], memory.frames[frame]["is_raw"] = False, True
        kernel()(address, -1)
        self._frames[frame]["bytes"] = memory.forms(frame).tobytes()

    def _move_point(self, point):
        memory, true = self._memory, self._points[point][2]
        radius = self._error * self._rng.choice([2.0**-12, 1])
        coordinates = np.array([float(x / max(map(abs, true))) for x in true]) * (1 - radius)
        coordinates += radius * self._rng.choice([-1, 1], len(true))
        memory.floats("coordinates")[point * memory.stride :][: len(true)] = coordinates
        memory.floats("radius")[point], memory.floats("size")[point] = radius + 2.0**-48, 1
        memory.ints("is_derived")[point] = self._rng.random() < 0.8


def _rows(affine):
    return zip(affine.weights, affine.biases, strict=True)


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


SETTINGS = [("cube", 1, COUNT), ("cube", 2, LIST), ("box", 3, COUNT), ("space", 2, COUNT)]
SETTINGS += [("wedge", 2, LIST)]


ODD_WEIGHTS = [3, 0.5, 2.0**-17, 0.1, 256, 2**24 + 1, 2**53 + 1, Fraction(1, 3), Fraction(1, 3**40)]
ODD_WEIGHTS += [2.0**-299, 2.0**-301, 5e-324, 2.0**301, Fraction(1, 10**400), 10**400]


@pytest.mark.parametrize("storage", ["floats", "dense", "sparse"])
@pytest.mark.parametrize("weight", ODD_WEIGHTS, ids=range(len(ODD_WEIGHTS)))
def test_rounded_weights_are_what_the_kernel_assumes(weight, storage):
    size = 100 if storage == "sparse" else 2
    matrix = np.eye(size, dtype=int).astype(object)
    matrix[1, 0] = -weight
    if storage == "floats" and abs(weight) < 1e300:
        matrix = matrix.astype(float)
    affine = er.AffineMap(matrix)
    layer = round_layer(affine, bytes(size))
    assert (layer.block_entries is not None) == (storage == "sparse")
    rounded, true = float(layer.weights[1]), affine.rows[1].get(0, 0) * exact(layer.weights[-16])
    if layer.has_integer_weights:
        assert rounded.is_integer()
        assert exact(rounded) == true
    if isfinite(rounded):
        assert abs(exact(rounded) - true) <= (0 if layer.is_exact else UNIT * abs(true))
        assert not true or 2.0**-300 <= abs(rounded) <= 2.0**300


def test_a_rounded_sum_of_integer_points_is_not_taken_for_exact():
    @njit
    def combine(address, weight):
        return combine_integers(workspace_at(address, 0), 0, weight, 1, 1.0, 2)

    problem = pose(er.Network([([[1]], [0])]), er.Box([(-1, 1)]))
    memory = Memory(problem.chart, problem.rounded, COUNT, Capacity())
    assert combine(memory.address("workspace"), 3.0)
    assert memory.floats("coordinates")[2 * memory.stride :][:2].tolist() == [-2, 4]
    assert not combine(memory.address("workspace"), 2.0**27), "exact, but too large to multiply"
    # Floats would lose the second end altogether, and reduce the sum to the first.
    assert not combine(memory.address("workspace"), 2.0**54)


def test_a_new_point_allows_for_the_worst_place_of_an_end():
    @njit
    def place(address):
        interpolate(workspace_at(address, 0), 0, 1, 2, 0.0, 1.0)

    problem = pose(er.Network([([[1, 0]], [0])]), er.Box.cube(2, -1, 1))
    memory = Memory(problem.chart, problem.rounded, COUNT, Capacity())
    coordinates = memory.floats("coordinates").reshape(-1, memory.stride)[:, :3]
    coordinates[:2] = [-1 / 4, 0, 1], [1 / 4, 1 / 2, 1 / 2]
    memory.floats("radius")[:2], memory.floats("plane")[0] = [2.0**-40, 1 / 8], 1
    place(memory.address("workspace"))
    # If the second end is truly (1, 5, 3)/8, the edge meets x = 0 at (0, 5, 7)/12: 1/6 away.
    assert coordinates[2].tolist() == [0, 1 / 4, 3 / 4]
    assert 1 / 6 < memory.floats("radius")[2] < 0.167


@pytest.mark.parametrize("seed", range(20))
def test_no_extreme_is_lost_with_a_cell_that_is_dropped_uncut(seed):
    matrices = gaussian(np.random.default_rng(seed), 2, 6, 6, 1)
    network, box = er.Network([(m[:, :-1], m[:, -1]) for m in matrices]), er.Box.cube(2, -3, 3)
    values = network.evaluate(list({v for r in er.regions(network, box) for v in r.vertices}))
    (found,) = er.output_range(network, box)
    assert [(found.lower,), (found.upper,)] == [min(values), max(values)]


def test_forms_found_one_by_one_agree_with_whole_layers():
    rng = np.random.default_rng(0)
    problem = pose(network_of(convolution(rng, 2)), er.Box.cube(2, -1, 1))
    forms = ExactForms(problem.chart.forms, problem.layers)
    for _ in range(3):
        patterns = [0, mask(rng.integers(2**63, size=4)), mask(rng.integers(2**63, size=4))]
        expected = forms.along(patterns)[-1].row(1)
        assert lowest_terms(forms.row(patterns, 1)) == lowest_terms(expected)


@pytest.mark.parametrize("family", FAMILIES)
def test_every_bound_holds_at_every_step(family):
    seen = Counter()
    for seed, (shape, inputs, mode) in enumerate(SETTINGS):
        if family in ("wide", "sparse", "convolution") and shape != "cube":
            continue
        layers = FAMILIES[family](np.random.default_rng([seed, *family.encode()]), inputs)
        domain, polyhedron = domain_of(shape, inputs)
        lockstep = Lockstep(pose(network_of(layers), domain), mode)
        assert lockstep.run() == sum(1 for _ in oracle.regions(layers, polyhedron))
        seen += lockstep.seen
    assert min(seen["forms"], seen["points"], seen["decided"]) > 20


@pytest.mark.parametrize("bits", [3, 6, 12, 24])
@pytest.mark.parametrize("family", ["fractions", "integers-1", "parallel-20"])
def test_errors_as_large_as_their_bounds_are_carried_in_full(family, bits):
    for seed, (shape, inputs, mode) in enumerate(SETTINGS):
        rng = np.random.default_rng([seed, bits])
        layers = FAMILIES[family](rng, inputs)
        domain, polyhedron = domain_of(shape, inputs)
        saboteur = Saboteur(pose(network_of(layers), domain), mode, rng, bits)
        assert saboteur.run() == sum(1 for _ in oracle.regions(layers, polyhedron))


@pytest.mark.parametrize(("shape", "inputs"), [("cube", 5), ("space", 5), ("wedge", 9)])
def test_bounds_hold_in_many_dimensions(shape, inputs):
    rng = np.random.default_rng(inputs)
    layers = stacked(gaussian(rng, inputs, 6 if inputs > 7 else 4, 1))
    domain, polyhedron = domain_of(shape, inputs)
    lockstep = Lockstep(pose(network_of(layers), domain), COUNT)
    assert lockstep.run() == sum(1 for _ in oracle.regions(layers, polyhedron))


def test_cells_with_hundreds_of_corners_keep_them_all():
    (forms,) = whole(np.random.default_rng(0), 999, 9, 3)
    layers = stacked([forms])
    domain, polyhedron = domain_of("cube", 9)
    cells = list_cells(pose(network_of(layers), domain))
    assert sorted(len(cell.incidence) for cell in cells) == sorted(
        len(cell.minimized_generators()) for _, cell, _ in oracle.regions(layers, polyhedron)
    )


@pytest.mark.parametrize("family", FAMILIES)
def test_outputs_stay_within_their_reaches_and_attain_their_records(family):
    rng = np.random.default_rng([*family.encode()])
    layers = FAMILIES[family](rng, 2)
    layers[-1] = (rng.choice([-3.0, -1.0, 2.0], layers[-1][0].shape), *layers[-1][1:])
    network, (domain, polyhedron) = network_of(layers), domain_of("cube", 2)
    search = _search.Search(pose(network, domain, outputs=True), EXTREMES)
    written = []
    for cell, floats in read_cells(search):
        forms = cell.forms(network.depth)
        reaches = np.frombuffer(floats).reshape(len(cell.corners), -1)[:, [0, 8]].tolist()
        for corner, (below, above) in zip(cell.corners, reaches, strict=True):
            value = sum(a * x for a, x in zip(forms.row(0), corner, strict=True))
            written.append(Fraction(int(value), int(forms.one * corner[-1])))
            assert not below < -written[-1]
            assert not above < written[-1]
    values = [
        Fraction(int(form @ corner), int(one @ corner))
        for _, cell, (form, one) in oracle.regions(layers, polyhedron)
        for vertex in cell.minimized_generators()
        for corner in [np.array([*map(int, vertex.coefficients()), int(vertex.divisor())], object)]
    ]
    assert (min(written), max(written)) == (min(values), max(values))
    below, above = search.memory.floats("records")[[0, 8]].tolist()
    assert below <= -min(values)
    assert above <= max(values)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_cell_that_ties_with_a_mere_limit_is_not_dropped(sign):
    # The output tends to 0 as sign·x falls to −1, where it jumps to −5, and is 0 at sign·x = 1.
    hidden = [[sign]] * 4, [1, 1, 0, -1], ["step", "relu", "relu", "relu"]
    network = er.Network([hidden, ([[5, -1, 2, -2]], [-5])])
    (found,) = er.output_range(network, er.Box([(-2, 2)]))
    assert (found.upper, found.upper_is_attained) == (0, True)
