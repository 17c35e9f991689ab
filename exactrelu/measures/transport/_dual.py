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
from numpy.typing import NDArray

from ._mesh import MASS, Floats, Integers, Mesh, squares, tiles

_FRACTION_BITS = 24
_FEW_SIMPLICES = 4096
_PAIRS_AT_ONCE = 2**19


class _Cover(NamedTuple):
    """Simplices whose terms bound those of the image from below, and a ball around each site."""

    vertices: Integers
    potentials: Integers
    starts: Integers
    sizes: Integers
    centres: Integers
    radii: Integers
    lowest: Integers
    highest: Integers
    """The extremes of the potential on each site."""


def lower_bound(mesh: Mesh, potentials: Floats) -> Fraction:
    """Bound W from below, given any number for each vertex of each simplex.

    With zeros, this bounds the mean distance from the cube to the image.
    """
    # A constant shift changes nothing, and the best potentials differ by at most the diameter.
    steps = np.nan_to_num((potentials - potentials.max()) * mesh.unit)
    g = steps.clip(-mesh.diameter, 0).astype(np.int64)
    cover, cells = _cover(mesh, g), len(mesh.centres)
    on_cube = sum(_tile_sum(mesh.centres[tile], mesh.half, cover) for tile in tiles(mesh.centres))
    # Mass that was rounded away lies somewhere, so it earns at least the least potential.
    lost = MASS - int(mesh.masses.sum())
    means = g.sum(axis=1) // g.shape[1]
    on_image = int(mesh.masses.astype(object) @ means.astype(object)) + lost * int(g.min())
    total = Fraction(on_cube, cells << mesh.dimension) + Fraction(on_image, MASS)
    return mesh.length(max(total - mesh.blur, Fraction(0)))


def _tile_sum(centres: Integers, half: int, cover: _Cover) -> int:
    """Rule out sites for a whole tile of cells, then for each cell, and sum over the corners."""
    middle = (centres.min(axis=0) + centres.max(axis=0)) // 2
    radius = isqrt(centres.shape[1] * half**2) + 1
    spread = isqrt(int(squares(centres - middle).max())) + 1
    highest, near = _screened(middle[None], radius + spread, cover, np.arange(len(cover.sizes)))
    sites, total = np.flatnonzero(near), 0
    pairs = len(centres) * int(cover.sizes[sites].sum())
    for batch in np.array_split(centres, min(len(centres), 1 + pairs // _PAIRS_AT_ONCE)):
        ceiling, near = _screened(batch, radius, cover, sites)
        cell, site = np.nonzero(near)
        total += _corner_sum(batch, half, cover, np.minimum(ceiling, highest), cell, sites[site])
    return total


def _screened(
    centres: Integers, radius: int, cover: _Cover, sites: Integers
) -> tuple[Integers, NDArray[np.bool_]]:
    """Choose a ceiling for each ball, and mark the sites whose terms may fall below it there.

    Any ceiling is sound, since the minimum with a constant is still concave and below h.
    """
    others, radii = cover.centres[sites], cover.radii[sites]
    apart = squares(centres)[:, None] - 2 * centres @ others.T + squares(others)
    terms = np.sqrt(apart) + (radii - cover.lowest[sites])
    ceiling = terms.min(axis=1, initial=2**32).astype(np.int64) + radius
    reach = (ceiling[:, None] + (cover.highest[sites] + radii + radius)).clip(0, 2**31)
    return ceiling, apart < reach * reach


def _corner_sum(
    centres: Integers, half: int, cover: _Cover, ceiling: Integers, cell: Integers, site: Integers
) -> int:
    """Sum, over cells and their corners, the least of a ceiling and the listed sites' terms."""
    sizes = cover.sizes[site]
    simplex = np.repeat(cover.starts[site] + sizes - sizes.cumsum(), sizes) + np.arange(sizes.sum())
    cell = cell.repeat(sizes)
    offsets, g = centres[cell, None] - cover.vertices[simplex], cover.potentials[simplex]
    u = _directions(_best_offsets(offsets, g))
    at_centre = (np.einsum("pvi,pi->vp", offsets, u) - (g.T << _FRACTION_BITS)).min(axis=0)

    sums = np.zeros(len(centres), np.int64)
    for corner in product((-half, half), repeat=centres.shape[1]):
        least = ceiling << _FRACTION_BITS
        np.minimum.at(least, cell, at_centre + u @ corner)
        sums += least >> _FRACTION_BITS
    # The image's potential is nowhere positive, so h is nowhere negative.
    return int(sums.clip(0).sum())


def _directions(vectors: Floats) -> Integers:
    """Scale to just under unit length, in fixed point; zero wherever that fails."""
    scale = (2**_FRACTION_BITS - 1) / np.sqrt(squares(vectors)).clip(1)
    u: Integers = (vectors * scale[:, None]).astype(np.int64).clip(-(2**30), 2**30)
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
    lowest = np.minimum.reduceat(g.min(axis=1), starts)
    highest = np.maximum.reduceat(g.max(axis=1), starts)

    vertices, g = mesh.vertices.copy(), g.copy()
    kept, sizes = np.ones(len(vertices), bool), mesh.sizes.copy()
    # A segment loses the site's thickness, which only a great many simplices make worthwhile.
    bearable = mesh.half // 8 if len(vertices) <= _FEW_SIMPLICES else mesh.half * 8
    for site in np.flatnonzero(sizes > mesh.crowd):
        start, stop = starts[site], starts[site] + sizes[site]
        points, potentials = vertices[start:stop].reshape(-1, mesh.dimension), g[start:stop].ravel()
        first, last, loss = _stand_in(points, potentials)
        if loss <= bearable:
            ends = [first] + [last] * (order - 1)
            vertices[start], g[start] = points[ends], potentials[ends] + loss
            kept[start + 1 : stop], sizes[site] = False, 1
    mesh.require_work(int(sizes.sum()))
    return _Cover(
        vertices[kept], g[kept], sizes.cumsum() - sizes, sizes, centres, radii, lowest, highest
    )


def _stand_in(points: Integers, g: Integers) -> tuple[int, int, int]:
    """Pick two points, and a rise in potential that puts their segment's term below the hull's."""
    first = squares(points - points[0]).argmax()
    last = squares(points - points[first]).argmax()
    offsets, edge = points - points[first], points[last] - points[first]
    shares = ((offsets @ edge / max(edge @ edge, 1)).clip(0, 1) * 2**_FRACTION_BITS).astype(
        np.int64
    )
    # Moving a point to its foot on the segment gains at most its distance and potential.
    # The shift leaves a foot less than a step off on each axis.
    apart = squares(offsets - (shares[:, None] * edge >> _FRACTION_BITS))
    gained = g - g[first] - (shares * (g[last] - g[first]) >> _FRACTION_BITS)
    return int(first), int(last), isqrt(int(apart.max())) + 1 + len(edge) + int(gained.max())
