"""Activation regions, one at a time."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from math import factorial
from typing import TypeAlias

from flint import fmpq, fmpq_mat, fmpz, fmpz_mat

from exactrelu.arithmetic import AffineMap, fraction, fractions
from exactrelu.domains import Box, Domain, Polytope, Space
from exactrelu.errors import InputError
from exactrelu.network import Activation, Network

from ._cells import Cell, list_cells
from ._chart import identity_forms
from ._exact import ExactForms, lowest_terms
from ._problem import pose, whole_domain
from ._volume import determinant, triangulate, volume

Point: TypeAlias = tuple[Fraction, ...]


def regions(network: Network, domain: Domain | None = None) -> Iterator["Region"]:
    """Yield the activation regions of a network, lazily and in depth-first order.

    Parameters
    ----------
    network
        Any network.
    domain
        By default the network's own box, or else all of Rⁿ.

    Examples
    --------
    >>> import exactrelu as er
    >>> absolute = er.Network([([[1], [-1]], [0, 0]), ([[1, 1]], [0])])
    >>> for region in er.regions(absolute, er.Box([(-1, 3)])):
    ...     print(region.pattern, region.affine, region.share)
    ((0, 1),) AffineMap([['-1']], ['0']) 1/4
    ((1, 0),) AffineMap([['1']], ['0']) 3/4
    """
    partition = Partition(*network.on(domain))
    return (Region(partition, cell) for cell in list_cells(partition.problem))


class Partition:
    """What the regions of one network on one domain have in common."""

    def __init__(self, network: Network, domain: Box | Polytope | Space) -> None:
        self.network, self.domain = network, domain
        self.problem = pose(network, domain)
        self.chart = self.problem.chart

    @cached_property
    def forms(self) -> ExactForms:
        """Forms in the network's own inputs, not the chart's coordinates."""
        return ExactForms(identity_forms(self.network.inputs), self.network.layers)

    @cached_property
    def embedding(self) -> fmpz_mat:
        return self.chart.embedding.numer_denom()[0]

    @cached_property
    def volume(self) -> fmpq:
        """d! times the domain's volume in the chart."""
        if self.chart.is_cube:
            return fmpq(factorial(self.chart.dimension) << self.chart.dimension)
        cell = whole_domain(self.chart)
        if self.chart.ignored or not all(corner[-1] for corner in cell.corners):
            raise InputError(f"{self.domain} is unbounded, so regions have no share of its volume")
        return volume(_affine_points(cell), cell.corner_sets.values())


class Region:
    """The closure of one activation region: a convex polyhedron on which the network is affine.

    Every attribute is exact, and computed when first read. With Step units the function may
    jump on the boundary, and `affine` describes the interior.
    """

    def __init__(self, partition: Partition, cell: Cell) -> None:
        self._partition, self._cell = partition, cell

    @cached_property
    def pattern(self) -> tuple[tuple[int, ...], ...]:
        """For each hidden layer, 1[pre-activation > 0] over its ReLU and Step units."""
        identity = int(Activation.IDENTITY)
        return tuple(
            tuple([bits >> i & 1 for i, unit in enumerate(layer.units) if unit != identity])
            for layer, bits in zip(self._partition.network.hidden, self._bits[1:], strict=False)
        )

    @property
    def splits(self) -> tuple[tuple[int, int, bool], ...]:
        """The cuts that made the region, in order, as (layer, unit, is active)."""
        cuts = reversed([cut for cut in self._cell.path() if cut.plane.frame])
        return tuple((cut.plane.frame - 1, cut.plane.unit, cut.is_positive) for cut in cuts)

    @cached_property
    def vertices(self) -> tuple[Point, ...]:
        """The vertices or, if the region holds a line, a point of each minimal face."""
        return tuple(fractions([fmpq(x, w) for x in point]) for *point, w in self._corners if w)

    @cached_property
    def rays(self) -> tuple[Point, ...]:
        """Directions that, with the vertices, generate the region. A line gives two."""
        corners = zip(self._corners, self._cell.is_line, strict=True)
        directions = [(lowest_terms(ray), is_line) for (*ray, w), is_line in corners if not w]
        return tuple(
            fractions([fmpq(sign) * x for x in ray])
            for ray, is_line in [*directions, *((r, 1) for r in self._partition.chart.ignored)]
            for sign in (1, -1)[: 1 + is_line]
        )

    @cached_property
    def inequalities(self) -> tuple[tuple[Point, Fraction], ...]:
        """Irredundant pairs (normal, offset), each meaning normal · x ≤ offset.

        They are in coprime integers. On a flat domain, its equations follow as opposite pairs.
        """
        chart = self._partition.chart
        forms = [
            fmpq_mat([self._cell.inward(cut)]) * chart.projection for cut in self._cell.facets()
        ]
        forms += [fmpq_mat([form]) * sign for form in chart.equations for sign in (1, -1)]
        rows = (lowest_terms(form.numer_denom()[0].entries()) for form in forms)
        return tuple(
            (tuple(Fraction(-int(a)) for a in normal), Fraction(int(offset)))
            for *normal, offset in rows
        )

    @cached_property
    def affine(self) -> AffineMap:
        """The map from inputs to outputs on the region."""
        self._partition.network.require_values()
        return self.pre_activations(self._partition.network.depth - 1)

    def pre_activations(self, layer: int) -> AffineMap:
        """The map from inputs to a layer's pre-activations on the region; layers start at 0."""
        network = self._partition.network
        if not 0 <= layer < network.depth:
            raise InputError(f"layer: must be from 0 to {network.depth - 1}, got {layer}")
        matrix, one = self._partition.forms.along(self._bits[: layer + 1])[-1]
        rows = (fmpq_mat(matrix) / one).tolist()
        weights = (dict(enumerate(row[:-1])) for row in rows)
        return AffineMap.sparse(weights, [row[-1] for row in rows], network.inputs)

    @cached_property
    def interior_point(self) -> Point:
        """A point strictly inside, relative to the domain: the mean vertex plus every ray."""
        mean = [sum(xs, Fraction()) / len(xs) for xs in zip(*self.vertices, strict=True)]
        return tuple(sum(xs, Fraction()) for xs in zip(mean, *self.rays, strict=True))

    @cached_property
    def share(self) -> Fraction:
        """The region's part of a bounded domain's volume, in the domain's own dimension."""
        whole = self._partition.volume
        return fraction(volume(_affine_points(self._cell), self._cell.corner_sets.values()) / whole)

    def simplices(self) -> list[tuple[tuple[Point, ...], Fraction]]:
        """A triangulation on a bounded domain, as the vertices and share of each simplex."""
        whole, points = self._partition.volume, _affine_points(self._cell)
        return [
            (
                tuple(self.vertices[i] for i in simplex),
                fraction(determinant(points, simplex) / whole),
            )
            for simplex in triangulate((1 << len(points)) - 1, self._cell.corner_sets.values())
        ]

    def __repr__(self) -> str:
        return f"<Region with {len(self.vertices)} vertices and {len(self.rays)} rays>"

    @property
    def _bits(self) -> list[int]:
        """Each frame's pattern, including the layers after the last that splits."""
        patterns = self._cell.patterns
        return patterns + [0] * (self._partition.network.depth - len(patterns))

    @cached_property
    def _corners(self) -> list[list[fmpz]]:
        """The cell's corners as homogeneous inputs."""
        corners = fmpz_mat(self._cell.corners).transpose()
        return (self._partition.embedding * corners).transpose().tolist()


def _affine_points(cell: Cell) -> Sequence[Sequence[fmpq]]:
    return [[fmpq(entry, corner[-1]) for entry in corner] for corner in cell.corners]
