"""Regions as polygons, and their edges by layer. Only the last step, to coordinates, rounds."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from fractions import Fraction
from itertools import zip_longest
from operator import itemgetter
from typing import NamedTuple, TypeAlias

from exactrelu.errors import InputError
from exactrelu.partition import Region

Point: TypeAlias = tuple[float, float]
Segment: TypeAlias = tuple[Point, Point]
_Corner: TypeAlias = Sequence[Fraction]

_WALL = -1


class _Edge(NamedTuple):
    is_positive: bool
    label: Hashable
    corners: tuple[_Corner, _Corner]
    points: Segment


class Tiling:
    """Collects bounded regions of a plane, each with a label such as its class.

    A unit's zero set is one chord of each region of the layer before it. Two neighbours always
    lie on opposite sides of one chord, so edges are filed by chord and never searched for.

    Attributes
    ----------
    polygons
        Each region's corners, in order around it.
    """

    def __init__(self) -> None:
        self.polygons: list[list[Point]] = []
        self._chords: defaultdict[tuple[int, int, Hashable], list[_Edge]] = defaultdict(list)

    def add(self, region: Region, label: Hashable = None) -> None:
        """File one region."""
        corners = region.vertices
        if len(corners) < 3:
            raise InputError("the domain is flat: its inequalities leave no area to draw")
        points = [(float(x), float(y)) for x, y in corners]
        neighbours: list[list[int]] = [[] for _ in corners]
        for layer, unit, parent, is_active, (i, j) in region.facets:
            neighbours[i].append(j)
            neighbours[j].append(i)
            edge = _Edge(is_active, label, (corners[i], corners[j]), (points[i], points[j]))
            self._chords[_WALL if layer is None else layer, unit, parent].append(edge)
        ring = [0, neighbours[0][0]]
        while len(ring) < len(corners):
            ring.append(next(k for k in neighbours[ring[-1]] if k != ring[-2]))
        self.polygons.append([points[k] for k in ring])

    def cuts(self) -> dict[int, list[Segment]]:
        """The chords by the layer that made them; the domain's walls are layer −1."""
        by_layer = defaultdict(list)
        for (layer, *_), edges in self._chords.items():
            by_layer[layer].append(_extremes([point for edge in edges for point in edge.points]))
        return dict(sorted(by_layer.items()))

    def boundary(self) -> Iterator[Segment]:
        """The segments that have different labels on their two sides."""
        for (layer, *_), edges in self._chords.items():
            if layer >= 0 and len({edge.label for edge in edges}) > 1:
                yield from _disagreements(edges)


def _extremes(points: Sequence[Point]) -> Segment:
    """The ends of a chord. Rounding keeps the order of x and of y, but may tie either."""
    xs, ys = zip(*points, strict=True)
    left, right, bottom, top = min(xs), max(xs), min(ys), max(ys)
    rises = (left, bottom) in points and (right, top) in points
    return ((left, bottom), (right, top)) if rises else ((left, top), (right, bottom))


def _disagreements(edges: Sequence[_Edge]) -> Iterator[Segment]:
    """Walk along a chord, whose two sides may be divided at different places."""
    (x, _), (other_x, _) = edges[0].corners
    axis = int(x == other_x)
    placed = []
    for edge in edges:
        first, second = (corner[axis] for corner in edge.corners)
        placed.append(
            (first, edge.points, edge) if first < second else (second, edge.points[::-1], edge)
        )
    placed.sort(key=itemgetter(0))
    sides: dict[bool, Hashable] = {}
    for (start, (point, end), edge), following in zip_longest(placed, placed[1:]):
        sides[edge.is_positive] = edge.label
        if following is not None and following[0] == start:
            continue
        if sides[True] != sides[False]:
            yield point, end if following is None else following[1][0]


def endpoints(region: Region) -> Iterator[tuple[Fraction, int]]:
    """Each end of a bounded region of a line, with the layer that made it, or −1 for a wall."""
    for layer, *_, (vertex,) in region.facets:
        yield region.vertices[vertex][0], _WALL if layer is None else layer
