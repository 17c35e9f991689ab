"""The lower bound that any potential gives, verified in integers.

Let g be affine on each simplex of the image. Then h(x) = min_y (|x − y| − g(y)) is 1-Lipschitz
and at most −g on the image, so W ≥ E h(U) + E g(Y). For any |u| ≤ 1, the minimum over a simplex
is at least that of u·(x − y) − g(y) over its vertices. With one u for each cell and simplex, h
thus dominates a concave function on each cell, whose mean is at least its mean at the corners.
"""

from fractions import Fraction
from itertools import combinations, product
from math import isqrt
from typing import NamedTuple

import numpy as np

from ._mesh import MASS, Floats, Integers, Mesh, squares

_FRACTION_BITS = 24
_PAIRS_AT_ONCE = 2**19


class _Cover(NamedTuple):
    """Simplices whose terms bound those of the image from below, and a ball around each site."""

    vertices: Integers
    potentials: Integers
    starts: Integers
    sizes: Integers
    centres: Integers
    radii: Integers
    highest: Integers
    """The highest potential on each site."""


def lower_bound(mesh: Mesh, potentials: Floats) -> Fraction:
    """Bound W from below, given any number for each vertex of each simplex.

    With zeros, this bounds the mean distance from the cube to the image.
    """
    # A constant shift changes nothing, and the best potentials differ by at most the diameter.
    steps = np.nan_to_num((potentials - potentials.max()) * mesh.unit)
    g = steps.clip(-mesh.diameter, 0).astype(np.int64)
    # A crowded site is examined as a whole, so it takes a single potential.
    crowded = (mesh.sizes > mesh.crowd).repeat(mesh.sizes)
    g[crowded] = (np.add.reduceat(g[:, 0], mesh.starts) // mesh.sizes).repeat(mesh.sizes)[
        crowded, None
    ]

    cover, cells = _cover(mesh, g), len(mesh.centres)
    batches = min(cells, 1 + cells * len(cover.vertices) // _PAIRS_AT_ONCE)
    on_cube = sum(_corner_sum(b, mesh.half, cover) for b in np.array_split(mesh.centres, batches))
    # Mass that was rounded away lies somewhere, so it earns at least the least potential.
    lost = MASS - int(mesh.masses.sum())
    means = g.sum(axis=1) // g.shape[1]
    on_image = int(mesh.masses.astype(object) @ means.astype(object)) + lost * int(g.min())
    total = Fraction(on_cube, cells << mesh.dimension) + Fraction(on_image, MASS)
    return mesh.length(max(total - mesh.blur, Fraction(0)))


def _corner_sum(centres: Integers, half: int, cover: _Cover) -> int:
    """Sum, over cells and their corners, a concave function that lies below h on the cell."""
    dimension = centres.shape[1]
    radius = isqrt(dimension * half**2) + 1
    apart = squares(centres)[:, None] - 2 * centres @ cover.centres.T + squares(cover.centres)
    # Any ceiling keeps the function concave. Sites that stay above it on a cell are skipped.
    lowest = np.minimum.reduceat(cover.potentials.min(axis=1), cover.starts)
    ceiling = (np.sqrt(apart) + (cover.radii - lowest)).min(axis=1).astype(np.int64) + radius
    reach = (ceiling[:, None] + (cover.highest + cover.radii + radius)).clip(0, 2**31)
    cell, site = np.nonzero(apart < reach * reach)

    sizes = cover.sizes[site]
    simplex = np.repeat(cover.starts[site] + sizes - sizes.cumsum(), sizes) + np.arange(sizes.sum())
    cell = cell.repeat(sizes)
    offsets, g = centres[cell, None] - cover.vertices[simplex], cover.potentials[simplex]
    u = _directions(_best_offsets(offsets, g))
    at_centre = (np.einsum("pvi,pi->vp", offsets, u) - (g.T << _FRACTION_BITS)).min(axis=0)

    sums = np.zeros(len(centres), np.int64)
    for corner in product((-half, half), repeat=dimension):
        least = ceiling << _FRACTION_BITS
        np.minimum.at(least, cell, at_centre + u @ corner)
        sums += least >> _FRACTION_BITS
    # The image's potential is nowhere positive, so h is nowhere negative.
    return int(sums.clip(0).sum())


def _directions(vectors: Floats) -> Integers:
    """Scale to just under unit length, in fixed point; zero wherever that fails."""
    scale = (2**_FRACTION_BITS - 1) / np.sqrt(squares(vectors)).clip(1)
    u = (vectors * scale[:, None]).astype(np.int64).clip(-(2**30), 2**30)
    u[squares(u) > 4**_FRACTION_BITS] = 0
    return u


def _best_offsets(offsets: Integers, g: Integers) -> Floats:
    """Propose the x − y that minimises |x − y| − g(y) on each simplex, moving along its edges."""
    points = offsets.transpose(1, 0, 2).astype(np.float64)
    weights, best = np.full(points.shape[:2], 1 / len(points)), points.mean(axis=0)
    for i, j in list(combinations(range(len(points)), 2)) * (1 if len(points) == 2 else 3):
        edge = points[j] - points[i]
        square, rise = squares(edge).clip(1), (g[:, j] - g[:, i]).astype(np.float64)
        foot = -np.einsum("pi,pi->p", best, edge) / square
        height = (squares(best) / square - foot**2).clip(0)
        # At the optimum, the cosine of the angle to the edge equals the slope of g.
        step = foot + rise * np.sqrt(height / (square - rise**2).clip(1))
        step = step.clip(-weights[j], weights[i])
        weights[i] -= step
        weights[j] += step
        best += step[:, None] * edge
    return np.asarray(best)


def _cover(mesh: Mesh, g: Integers) -> _Cover:
    """Keep each site's simplices, but stand one thick segment in for a crowd of them."""
    order, starts = mesh.vertices.shape[1], mesh.starts
    low = np.minimum.reduceat(mesh.vertices.min(axis=1), starts)
    high = np.maximum.reduceat(mesh.vertices.max(axis=1), starts)
    centres = (low + high) // 2
    radii = np.array([isqrt(square) + 1 for square in squares(high - centres).tolist()])
    highest = np.maximum.reduceat(g.max(axis=1), starts)

    vertices, g = mesh.vertices.copy(), g.copy()
    kept, crowded = np.ones(len(vertices), bool), mesh.sizes > mesh.crowd
    for start, size in zip(starts[crowded], mesh.sizes[crowded], strict=True):
        points = mesh.vertices[start : start + size].reshape(-1, mesh.dimension)
        first = points[squares(points - points[0]).argmax()]
        last = points[squares(points - first).argmax()]
        edge = last - first
        shares = ((points - first) @ edge / max(edge @ edge, 1)).clip(0, 1)
        steps = (shares * 2**_FRACTION_BITS).astype(np.int64)[:, None] * edge
        feet = first + (steps >> _FRACTION_BITS)
        vertices[start] = [first] + [last] * (order - 1)
        # Thickness acts as a potential. The shift leaves a foot under a step off on each axis.
        g[start] += isqrt(int(squares(points - feet).max())) + 1 + mesh.dimension
        kept[start + 1 : start + size] = False
    sizes = np.where(crowded, 1, mesh.sizes)
    return _Cover(vertices[kept], g[kept], sizes.cumsum() - sizes, sizes, centres, radii, highest)
