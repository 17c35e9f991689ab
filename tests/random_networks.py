"""Seeded small networks of each awkward kind, with domains of each shape."""

from fractions import Fraction
from itertools import pairwise

import numpy as np

import exactrelu as er
from tests import oracle

KINDS = ("random", "integer", "zero-bias", "pruned", "deep", "scaled", "decimal", "twins", "mixed")
SHAPES = ("cube", "flat-box", "polytope", "flat-polytope", "space")
_NAMES = {"r": "relu", "s": "step", "i": "identity"}


def layers_of(kind, inputs, rng, outputs=2):
    hidden = (
        [2] * 25 if kind == "deep" else rng.integers(2, 9 - inputs, rng.integers(1, 4)).tolist()
    )
    widths = [inputs, *hidden, outputs]
    layers = []
    for fan_in, width in pairwise(widths):
        matrix = rng.normal(size=(width, fan_in + 1))
        if kind in ("integer", "mixed"):
            matrix = rng.integers(-2, 3, matrix.shape).astype(float)
        if kind in ("zero-bias", "pruned"):
            matrix[:, -1] *= kind == "pruned" and rng.integers(2)
            matrix *= kind == "zero-bias" or rng.random(matrix.shape) < 0.5
        if kind == "twins":
            matrix[-1] = matrix[0] * rng.choice([-2, -1, 1])
        if kind == "scaled":
            matrix *= 2.0 ** rng.choice([-900, -320, -60, 0, 0, 0, 60, 320, 900], (width, 1))
        if kind == "decimal":
            matrix = rng.integers(-9, 10, matrix.shape).astype(object) * Fraction(1, 10)
        units = "".join(rng.choice(list("rrsi" if kind == "mixed" else "r"), width))
        layers.append((matrix[:, :-1], matrix[:, -1], units))
    layers[-1] = (*layers[-1][:2], "i" * outputs)
    return layers


def network_of(layers):
    return er.Network([(w, b, [_NAMES[unit] for unit in units]) for w, b, units in layers])


def domain_of(shape, inputs, rng):
    """The same domain for the product and for the oracle."""
    if shape == "space":
        return er.Space(inputs), oracle.polyhedron(inputs)
    if shape in ("cube", "flat-box"):
        bounds = [(-1, 1)] * inputs
        if shape == "flat-box":
            bounds = [(Fraction(-1, 3), Fraction(7, 5))] * inputs
            bounds[rng.integers(inputs)] = (Fraction(int(rng.integers(2)), 7),) * 2
        return er.Box(bounds), oracle.box(bounds)
    normals = rng.integers(-2, 3, (rng.integers(1, 3 * inputs + 1), inputs)).tolist()
    offsets = rng.integers(0, 3, len(normals)).tolist()
    if shape == "flat-polytope":
        normals, offsets = [*normals, [-a for a in normals[0]]], [0, *offsets[1:], 0]
    return er.Polytope(normals, offsets), oracle.polyhedron(
        inputs, zip(normals, offsets, strict=True)
    )


def case(kind, shape, seed):
    """A network, a domain, and the oracle's regions of the one on the other."""
    rng = np.random.default_rng([KINDS.index(kind), SHAPES.index(shape), seed])
    inputs = 1 + seed % 4
    layers = layers_of(kind, inputs, rng)
    domain, polyhedron = domain_of(shape, inputs, rng)
    return network_of(layers), domain, list(oracle.regions(layers, polyhedron))
