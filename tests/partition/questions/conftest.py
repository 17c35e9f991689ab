"""Small random networks, and their regions as the Parma Polyhedra Library finds them."""

import random
from fractions import Fraction
from itertools import pairwise
from math import lcm

import numpy as np
import pytest

import exactrelu as er


@pytest.fixture
def random_network():
    """Small integer weights, so that ties, repeated units and concurrent cuts are common."""

    def build(seed, *widths, kinds=("relu",), size=3):
        rng = random.Random(seed)
        layers = [
            (
                [[rng.randint(-size, size) for _ in range(before)] for _ in range(after)],
                [Fraction(rng.randint(-size, size), 2) for _ in range(after)],
                [rng.choice(kinds) for _ in range(after)],
            )
            for before, after in pairwise(widths)
        ]
        return er.Network([*layers[:-1], layers[-1][:2]])

    return build


class Piece:
    """A polytope inside [-1, 1]^n, and rows [W | b] of Fractions that hold on it."""

    def __init__(self, shape, forms, pattern=()):
        self.shape, self.forms, self.pattern = shape, forms, pattern

    def where(self, *forms):
        """The part on which the forms are nonnegative, or None if it has no volume."""
        import ppl

        shape = ppl.C_Polyhedron(self.shape)
        for form in forms:
            scale = lcm(*(Fraction(a).denominator for a in form))
            *normal, offset = (int(a * scale) for a in form)
            shape.add_constraint(ppl.Linear_Expression(normal, offset) >= 0)
        is_solid = shape.affine_dimension() == shape.space_dimension()
        return Piece(shape, self.forms, self.pattern) if is_solid else None

    @property
    def vertices(self):
        return {
            tuple(Fraction(int(a), int(point.divisor())) for a in point.coefficients())
            for point in self.shape.minimized_generators()
        }


@pytest.fixture
def ppl_pieces():
    ppl = pytest.importorskip("ppl")

    def split(piece, unit):
        form = piece.forms[unit]
        for is_on in (0, 1) if any(form) else (0,):
            if part := piece.where(form if is_on else -form):
                forms = part.forms.copy()
                forms[unit] *= is_on
                yield Piece(part.shape, forms, (*part.pattern, is_on))

    def pieces(network):
        """The regions of a network of ReLUs on [-1, 1]^n."""
        axes = np.eye(network.inputs + 1, dtype=int).astype(object)
        whole = Piece(ppl.C_Polyhedron(network.inputs, "universe"), axes[:-1])
        found = [whole.where(*(axes[-1] + sign * axis for axis in axes[:-1] for sign in (1, -1)))]
        for layer in network.layers:
            matrix = np.column_stack([layer.affine.weights, layer.affine.biases])
            for piece in found:
                piece.forms = matrix @ np.vstack([piece.forms, axes[-1]])
            for unit in range(layer.switching):
                found = [part for piece in found for part in split(piece, unit)]
        return found

    return pieces
